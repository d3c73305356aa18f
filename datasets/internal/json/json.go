// Package json reads JSON objects into frames, from lines or from an array.
//
// The head of a file gives a guess at the columns. All of it is then parsed into those, noting what the values really
// are. Only a wrong guess costs a second pass.
package json

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/goml/goml/datasets/internal/rejects"
	"github.com/goml/goml/datasets/internal/textfile"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/rdd"
)

// Options say how to read.
type Options struct {
	Like     frame.Schema
	PartSize int64 // see [textfile.Split]
	Lines    bool  // each line is an object, whatever the first looks like
}

// A table is all that a task needs to parse a part.
type table struct {
	columns []column
	like    map[string]frame.Field
}

type column struct {
	field  frame.Field
	sparse bool
}

func (t *table) schema() frame.Schema {
	schema := make(frame.Schema, len(t.columns))
	for j, c := range t.columns {
		schema[j] = c.field
	}
	return schema
}

// settle makes the columns that the findings call for, and reports whether rows must be parsed again to have them.
func (t *table) settle(found findings) (changed bool) {
	old := t.columns
	t.columns = nil
	for _, f := range found.columns {
		if f.kinds&^null != object { // whose members are columns
			t.columns = append(t.columns, column{f.fieldLike(t.like[f.name]), f.kinds&(array|sparse) != array})
		}
	}
	return !slices.EqualFunc(old, t.columns, func(a, b column) bool {
		return a.field.Name == b.field.Name && a.field.Type == b.field.Type && a.field.Size == b.field.Size && a.sparse == b.sparse
	})
}

// guess makes a table from the head of a file.
func guess(f textfile.File, o Options) (table, error) {
	t := table{like: map[string]frame.Field{}}
	for _, field := range o.Like {
		if field.Type != frame.Opaque {
			t.like[field.Name] = field
		}
	}
	for size := textfile.HeadSize; ; size = min(8*size, textfile.MaxRecord) {
		head, whole, err := f.Head(size)
		if err != nil {
			return t, err
		}
		found, err := t.parse(head, func(frame.Batch) bool { return true })
		if err != nil || found.rows > 0 || whole || size == textfile.MaxRecord {
			t.settle(found)
			return t, err
		}
	}
}

// Peek returns the columns that the head of a file has. Later rows may add more.
func Peek(f textfile.File, o Options) (frame.Schema, error) {
	f, err := asLines(f)
	if err != nil {
		return nil, err
	}
	t, err := guess(f, o)
	return t.schema(), err
}

// Open reads files into a cached frame.
func Open(ctx context.Context, files []textfile.File, o Options) (_ frame.Frame, err error) {
	files = slices.Clone(files)
	for i := 0; i < len(files) && !o.Lines; i++ {
		if files[i], err = asLines(files[i]); err != nil {
			return frame.Frame{}, err
		}
	}
	t, err := guess(files[0], o)
	if err != nil {
		return frame.Frame{}, err
	}
	plan, err := textfile.Split(ctx, files, nil, o.PartSize)
	if err != nil {
		return frame.Frame{}, err
	}
	for {
		r := reading{plan, t, rdd.NewAccumulator[findings]()}
		batches := parsed(r).Cache()
		_, err := batches.Count(ctx)
		found := r.found.Value()
		changed := t.settle(found)
		if err == nil {
			err = t.check(found, files[0].Name)
		}
		if err == nil && !changed {
			return frame.New(t.schema(), batches), nil
		}
		if batches.Unpersist(); err != nil {
			return frame.Frame{}, err
		}
	}
}

const keysAreData = "if keys are data, such as ids or words, make them values"

var errTooWide = fmt.Errorf("there are more than the limit of %d columns; %s", textfile.MaxColumns, keysAreData)

// check refuses JSON that is no table.
func (t *table) check(found findings, file string) error {
	const manyCells, cellsPerValue = 1 << 27, 500
	cells := found.rows * int64(len(t.columns))
	switch {
	case len(t.columns) == 0:
		return fmt.Errorf("%s: the file has %w with values", file, rejects.ErrNoRows)
	case len(t.columns) > textfile.MaxColumns:
		return fmt.Errorf("%s: %w", file, errTooWide)
	case cells > manyCells && cells > cellsPerValue*found.values:
		return fmt.Errorf("%s: there are %d columns, and a row has under 1 in %d of them; %s", file, len(t.columns), cellsPerValue, keysAreData)
	case found.rows > 1:
		return nil
	}
	numbered := func(c column) bool {
		key := strings.TrimRight(c.field.Name, "0123456789")
		return key != c.field.Name && strings.HasSuffix(key, ".")
	}
	if !slices.ContainsFunc(t.columns, func(c column) bool { return !numbered(c) }) {
		return fmt.Errorf(`%s: the file has an object for each column, not for each row; in pandas, write it with orient="records"`, file)
	}
	for _, f := range found.columns {
		if f.kinds&((object|array)<<ofItems) != 0 && len(t.like) == 0 {
			return fmt.Errorf("%s: the file is one object, whose rows seem to be in %q; save that array alone, with an object for each row", file, f.name)
		}
	}
	return nil
}

type reading struct {
	plan  textfile.Plan
	table table
	found rdd.Accumulator[findings]
}

var parsed = rdd.Define("json.parse", func(r reading) rdd.RDD[frame.Batch] {
	return textfile.Source(r.plan, func(t *rdd.Task, p textfile.Part, yield func(frame.Batch) bool) error {
		found, err := r.table.parse(p, yield)
		r.found.Add(t, found)
		return err
	})
})
