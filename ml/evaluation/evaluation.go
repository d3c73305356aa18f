// Package evaluation provides the evaluators that measure predictions.
//
// Labels may be class indices, −1 and 1, booleans or text, as the classifiers take them.
package evaluation

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/tally"
	"github.com/goml/goml/rdd"
)

// pairs is a label column and a column to compare with it, then the weights if there are any.
type pairs struct {
	batches              rdd.RDD[frame.Batch]
	label, other, weight frame.Field
}

func pairsOf(f frame.Frame, label, other, weight string) (p pairs, err error) {
	names := []string{label, other}
	if weight != "" {
		names = append(names, weight)
	}
	fields, err := f.Schema().Select(names...)
	if err != nil {
		return p, err
	}
	p.label, p.other, p.weight.Name = fields[0], fields[1], weight
	p.batches, err = f.Batches(names...)
	return p, err
}

// weights returns the weight of each row of b, after checking that neither column has a null or NaN.
func (p pairs) weights(b frame.Batch) ([]float64, error) {
	for j, name := range []string{p.label.Name, p.other.Name} {
		if i := slices.Index(b.Cols[j].Nulls, true); i >= 0 {
			return nil, tally.MissingLabel(i, name)
		}
		if x := b.Cols[j].Floats; b.Cols[j].Type == frame.Float && math.IsNaN(kernel.Dot(x, x)) {
			return nil, frame.BadCell(slices.IndexFunc(x, math.IsNaN), name, "the value is NaN; fill it in or remove the row")
		}
	}
	switch {
	case p.weight.Name != "":
		return block.Weights(&b.Cols[2], b.Len, p.weight.Name)
	case b.Len <= frame.MaxBatchRows:
		return ones()[:b.Len], nil
	}
	return slices.Repeat([]float64{1}, b.Len), nil
}

var ones = sync.OnceValue(func() []float64 { return slices.Repeat([]float64{1}, frame.MaxBatchRows) })

// reduce builds a job that folds each partition's batches into a zero value with add, and then calls finish if it is not nil.
func reduce[T any](p pairs, add func(sum *T, b frame.Batch, weights []float64) error, finish func(*T)) rdd.RDD[T] {
	return rdd.ReducePartitions(p.batches, func(_ *rdd.Task, in iter.Seq[frame.Batch]) (sum T, _ error) {
		for b := range in {
			weights, err := p.weights(b)
			if err == nil {
				err = add(&sum, b, weights)
			}
			if err != nil {
				return sum, b.Origin.Locate(err)
			}
		}
		if finish != nil {
			finish(&sum)
		}
		return sum, nil
	})
}

// resolved returns an evaluator with its defaults. Evaluate reports any fault.
func resolved[E any](e E) E {
	e, _ = ml.Resolve(e)
	return e
}

// ratio is a/b, and 0 if b is, as in Spark's metrics.
func ratio(a, b float64) float64 { return a / cmp.Or(b, math.Inf(1)) }
