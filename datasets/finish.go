package datasets

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/goml/goml/datasets/internal/csv"
	"github.com/goml/goml/datasets/internal/rejects"
	"github.com/goml/goml/datasets/internal/textfile"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/rdd"
)

// declared returns the types that the source declares, by name. Vectors keep the size that Like has.
func (s Source) declared() (schema frame.Schema) {
	for _, name := range slices.Sorted(maps.Keys(s.Types)) {
		f := frame.Field{Name: name, Type: s.Types[name]}
		if like, _ := s.Like.Field(name); like.Type == f.Type {
			f = like
		}
		schema = append(schema, f)
	}
	return schema
}

// expected returns the columns of Like, and over them those that are declared.
func (s Source) expected() frame.Schema {
	return append(slices.DeleteFunc(slices.Clone(s.Like), func(f frame.Field) bool { return s.Types[f.Name] != "" }), s.declared()...)
}

// A finishing does what is the same for every format: it adds the columns that folders give, and casts those that
// the format's reader did not give their declared types.
type finishing struct {
	batches    rdd.RDD[frame.Batch]
	schema     frame.Schema // of the result
	files      map[string]int
	partitions []frame.Column // with a row for each file
	casts      []int
	log        rejects.Log
}

func (in input) finishing(read frame.Schema) (f finishing, err error) {
	var added frame.Schema
	if added, f.partitions, err = in.partitions(read, in.expected()); err != nil {
		return f, err
	}
	f.schema, f.files, f.log = slices.Concat(read, added), frame.IndexOf(in.files), in.log
	at := frame.IndexOf(f.schema.Names())
	for _, want := range in.declared() {
		j, ok := at[want.Name]
		if !ok && len(in.Like) == 0 {
			return f, fmt.Errorf("%s: types: %w", in.files[0], &frame.MissingColumnError{Name: want.Name, Have: f.schema.Names()})
		}
		if !ok || f.schema[j].Type == want.Type {
			continue
		}
		if have := f.schema[j]; !have.Type.IsScalar() || !want.Type.IsScalar() {
			reason := fmt.Sprint("it holds values of type ", have.Type)
			if have.Note != "" {
				reason = have.Note
			}
			return f, fmt.Errorf("%s: types: the column %q cannot be read as %s: %s", in.files[0], want.Name, want.Type, reason)
		}
		f.schema[j], f.casts = want, append(f.casts, j)
	}
	return f, nil
}

// finish returns the frame that takes over from what the format's reader has cached.
func (in input) finish(ctx context.Context, read frame.Frame) (frame.Frame, error) {
	f, err := in.finishing(read.Schema())
	if err == nil && len(f.partitions)+len(f.casts) == 0 {
		return read, nil
	}
	defer read.Unpersist()
	if err != nil {
		return frame.Frame{}, err
	}
	f.batches = read.RDD()
	batches := finished(f).Cache()
	n, err := batches.Count(ctx)
	if err == nil && n == 0 && in.log.Total().Count > 0 {
		err = rejects.ErrNoRows
	}
	if err != nil {
		batches.Unpersist()
		return frame.Frame{}, err
	}
	return frame.New(f.schema, batches), nil
}

var finished = rdd.Define("datasets.finish", func(f finishing) rdd.RDD[frame.Batch] {
	return rdd.MapPartitions(f.batches, func(t *rdd.Task, in iter.Seq[frame.Batch], yield func(frame.Batch) bool) error {
		skipped := f.log.NewList()
		for b := range in {
			b, err := f.cast(f.widen(b), skipped)
			if err != nil || b.Len > 0 && !yield(b) {
				return err
			}
		}
		f.log.Commit(t, rejects.Casting, skipped)
		return nil
	})
})

// widen returns the batch with its file's partition columns.
func (f finishing) widen(b frame.Batch) frame.Batch {
	added, file := make([]frame.Column, len(f.partitions)), []int32{int32(f.files[b.Origin.File])}
	for j := range added {
		var one frame.Column
		if one.Take(&f.partitions[j], file); one.Type == frame.Text { // stages work once for each entry
			one.Dict, one.Codes[0] = []string{one.Text(0)}, 0
		}
		added[j].Take(&one, make([]int32, b.Len))
	}
	b.Cols = slices.Concat(b.Cols, added)
	return b
}

// cast reads cells as CSV would read their text.
func (f finishing) cast(b frame.Batch, skipped *rejects.List) (frame.Batch, error) {
	if len(f.casts) == 0 {
		return b, nil
	}
	var fields frame.Schema
	for _, j := range f.casts {
		fields = append(fields, f.schema[j])
	}
	to := textfile.Columns(fields, b.Len)
	var good []int32
	text := make([]byte, 0, 64)
	for i := range b.Len {
		var err error
		for k, j := range f.casts {
			if text = text[:0]; !b.Cols[j].IsNull(i) {
				text = b.Cols[j].AppendText(text, i)
			}
			if fault := csv.Store(&to[k], i, b.Len, text); fault != "" && err == nil {
				err = frame.BadCell(i, fields[k].Name, "%s %s; correct it, or declare another type", textfile.Quote(text), fault)
			}
		}
		switch {
		case err == nil:
			good = append(good, int32(i))
		case skipped == nil:
			return b, b.Origin.Locate(err)
		default:
			skipped.Add(b.Origin.File, rejects.Line(b.Origin, i), err.Error())
		}
	}
	for k, j := range f.casts {
		b.Cols[j] = to[k]
	}
	if len(good) < b.Len {
		b = b.Take(good)
	}
	return b, nil
}
