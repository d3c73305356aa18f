package feature

import (
	"fmt"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/rdd"
)

// An lshSearch is what the searches need of a model that hashes by locality.
type lshSearch struct {
	model         ml.Transformer
	input, output string
	tables        int
	metric        lshMetric
}

// hashedRows is the batches of a frame with vectors and their buckets.
type hashedRows struct {
	batches          rdd.RDD[frame.Batch]
	schema           frame.Schema
	vectors, buckets int // their columns
}

// hashed adds the buckets to data, unless it has them.
func (s lshSearch) hashed(data frame.Frame) (h hashedRows, err error) {
	if at := data.Schema().Index(s.output); at < 0 {
		data, err = data.Transform(s.model)
	} else if f := data.Schema()[at]; f.Type != frame.Vector || f.Size != s.tables {
		err = fmt.Errorf("column %q does not hold the buckets of the model's %d tables; give it another name", s.output, s.tables)
	} else {
		_, err = s.model.Bind(slices.Delete(slices.Clone(data.Schema()), at, at+1))
	}
	if err != nil {
		return h, err
	}
	schema := data.Schema()
	return hashedRows{data.RDD(), schema, schema.Index(s.input), schema.Index(s.output)}, nil
}

// check fails on a vector that has no distance to any other, or no buckets.
func (h hashedRows) check(b frame.Batch) error {
	err := block.CheckFinite(&b.Cols[h.vectors], h.schema[h.vectors], b.Len)
	if err == nil {
		err = block.CheckFinite(&b.Cols[h.buckets], h.schema[h.buckets], b.Len)
	}
	return b.Origin.Locate(err)
}

// withDistance returns the schema with a column of distances.
func withDistance(schema frame.Schema, name string) (frame.Schema, error) {
	if name == "" {
		return nil, ml.BadParam("distCol", "is required")
	}
	return schema.After([]frame.Op{{Out: frame.Field{Name: name, Type: frame.Float}}})
}

type lshMetric int

const (
	euclideanMetric lshMetric = iota
	jaccardMetric
)

func (m lshMetric) distance(x, y frame.Vec) float64 {
	if m == euclideanMetric && len(x.Values) == x.Size && len(y.Values) == y.Size {
		return math.Sqrt(kernel.SquaredDistance(x.Values, y.Values))
	}
	var squares float64
	var both, either int
	for p, q := 0, 0; p < len(x.Values) || q < len(y.Values); {
		i, j := indexOrEnd(x, p), indexOrEnd(y, q)
		var u, v float64
		if i <= j {
			u, p = x.Values[p], p+1
		}
		if j <= i {
			v, q = y.Values[q], q+1
		}
		if squares += (u - v) * (u - v); u != 0 || v != 0 {
			either++
		}
		if u != 0 && v != 0 {
			both++
		}
	}
	if m == euclideanMetric {
		return math.Sqrt(squares)
	}
	return 1 - float64(both)/float64(either)
}

func indexOrEnd(x frame.Vec, k int) int {
	if k == len(x.Values) {
		return math.MaxInt
	}
	return x.Index(k)
}
