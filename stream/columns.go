package stream

import (
	"context"
	"iter"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

// A few rows do not show a column's type, and in JSON not even the column. So a stream keeps a schema, which starts
// from the model's and only ever widens, and every batch is given that.

// mostNewColumns keeps JSON whose keys are data from widening the schema for ever.
const mostNewColumns = 10_000

// wider returns the field that holds the values of both, if there is one.
func wider(a, b frame.Field) (frame.Field, bool) {
	order := []frame.Type{frame.Int, frame.Float, frame.Text, frame.Bool}
	switch i, j := slices.Index(order, a.Type), slices.Index(order, b.Type); {
	case a.Type == b.Type:
		return a, a.Size == b.Size
	case i < 0 || j < 0:
		return a, false
	default:
		return frame.Field{Name: a.Name, Type: order[min(max(i, j), 2)]}, true
	}
}

func isEmpty(ctx context.Context, f frame.Frame, column string) (empty bool, _ error) {
	batches, err := f.Batches(column)
	if field, _ := f.Schema().Field(column); err != nil || field.Type == frame.Opaque { // whose values were not read
		return false, err
	}
	empty = true
	err = batches.Scan(ctx, func(b frame.Batch) error {
		empty = empty && len(b.Cols[0].Nulls) > 0 && !slices.Contains(b.Cols[0].Nulls, false)
		return nil
	})
	return empty, err
}

// widen returns the schema with room for f's columns. Those that are new start from their types in trained.
func widen(ctx context.Context, schema, trained frame.Schema, f frame.Frame) (frame.Schema, error) {
	at, begun := frame.IndexOf(schema.Names()), len(schema) > 0
	schema = slices.Clone(schema)
	for _, have := range f.Schema() {
		j, ok := at[have.Name]
		if !ok && begun && len(schema) >= len(trained)+mostNewColumns && trained.Index(have.Name) < 0 {
			ml.Warn(ctx, "the stream has the limit of %d columns beside the model's, so new ones are left out: %q", mostNewColumns, have.Name)
			continue
		} else if !ok {
			j, schema = len(schema), append(schema, have)
			if like, err := trained.Field(have.Name); err == nil {
				schema[j] = like
			}
			if begun {
				ml.Warn(ctx, "column %q is new, and earlier batches lack it", have.Name)
			}
		}
		wide, fits := wider(schema[j], have)
		if fits && wide.Type == schema[j].Type {
			continue
		}
		switch empty, err := isEmpty(ctx, f, have.Name); {
		case err != nil:
			return nil, err
		case empty:
		case !fits:
			ml.Warn(ctx, "column %q is left empty where it holds %s, as it has been %s", have.Name, have.Type, schema[j].Type)
		default:
			if begun && ok {
				ml.Warn(ctx, "column %q has been %s, and is %s from here on", have.Name, schema[j].Type, wide.Type)
			}
			schema[j] = wide
		}
	}
	return schema, nil
}

// unite returns the rows of all the frames, in the given schema.
func unite(schema frame.Schema, frames []frame.Frame) frame.Frame {
	if len(frames) == 0 {
		return frame.FromBatches(schema, nil)
	}
	return frame.New(schema, united(union{schema, frames}))
}

type union struct {
	schema frame.Schema
	frames []frame.Frame
}

var united = rdd.Define("stream.unite", func(u union) rdd.RDD[frame.Batch] {
	parts := make([]rdd.RDD[frame.Batch], len(u.frames))
	for i, f := range u.frames {
		at := frame.IndexOf(f.Schema().Names())
		parts[i] = rdd.MapPartitions(f.RDD(), func(_ *rdd.Task, in iter.Seq[frame.Batch], yield func(frame.Batch) bool) error {
			for b := range in {
				cols := make([]frame.Column, len(u.schema))
				for j, want := range u.schema {
					var from *frame.Column
					if k, ok := at[want.Name]; ok {
						from = &b.Cols[k]
					}
					cols[j] = convert(from, want, b.Len)
				}
				if b.Cols = cols; !yield(b) {
					break
				}
			}
			return nil
		})
	}
	return parts[0].Union(parts[1:]...)
})

// convert returns c as the wanted field, or nulls if c is nil or does not fit that.
func convert(c *frame.Column, want frame.Field, n int) (out frame.Column) {
	switch {
	case c == nil:
	case c.Type == want.Type && (c.Type != frame.Vector || c.Vectors.Size == want.Size):
		return *c
	case c.Type == frame.Int && want.Type == frame.Float:
		return frame.Column{Type: frame.Float, Floats: c.Numbers(n), Nulls: c.Nulls}
	case want.Type == frame.Text && (c.Type == frame.Int || c.Type == frame.Float || c.Type == frame.Bool):
		for i := range out.ResetText(n, make([]string, n)) {
			out.Codes[i], out.Dict[i] = int32(i), c.Text(i)
		}
		out.Nulls = c.Nulls
		return out
	}
	switch out.Type = want.Type; want.Type {
	case frame.Float:
		out.Floats = make([]float64, n)
	case frame.Int:
		out.Ints = make([]int64, n)
	case frame.Bool:
		out.Bools = make([]bool, n)
	case frame.Text:
		out.Codes, out.Dict = make([]int32, n), []string{""}
	case frame.List:
		out.Starts = make([]int32, n+1)
	case frame.Vector:
		out.Vectors = frame.Vectors{Size: want.Size, Offsets: make([]int32, n+1)}
	}
	out.Nulls = slices.Repeat([]bool{true}, n)
	return out
}
