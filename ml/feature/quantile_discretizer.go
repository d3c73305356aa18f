package feature

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEstimator(QuantileDiscretizer.Fit, "Puts numbers in buckets that hold about as many rows each.")
}

// QuantileDiscretizer is a [Bucketizer] whose splits are quantiles, with the outer two infinite. Equal quantiles make
// one split, so there may be fewer buckets than asked for. Nulls and NaN are left out of the fit.
type QuantileDiscretizer struct {
	InputCol        string   `reads:"number" doc:"The column of numbers."`
	OutputCol       string   `writes:"float" doc:"The column of bucket indices."`
	InputCols       []string `reads:"number" doc:"Several columns of numbers, instead of inputCol."`
	OutputCols      []string `writes:"float" doc:"A column of bucket indices for each of inputCols."`
	NumBuckets      *int     `default:"2" range:"[2,1000000]" doc:"The most buckets."`
	NumBucketsArray []int    `range:"[2,1000000]" doc:"The most buckets of each of inputCols, instead of one number for all."`
	RelativeError   *float64 `default:"0.001" range:"[0,1]" doc:"How far a split's rank may be off, as a share of the rows; 0 is exact."`
	HandleInvalid   string   `default:"error" oneof:"error,skip,keep" doc:"On NaN: fail, drop the row (as with a null), or use one extra bucket."`
}

func (d QuantileDiscretizer) columns() columns {
	return columns{d.InputCol, d.OutputCol, d.InputCols, d.OutputCols}
}

// Validate checks that the columns and the numbers of buckets pair up.
func (d QuantileDiscretizer) Validate() error {
	return d.columns().validateEach("numBuckets", d.NumBuckets != nil && *d.NumBuckets != 2, "numBucketsArray", len(d.NumBucketsArray))
}

// Fit learns each column's splits.
func (d QuantileDiscretizer) Fit(ctx context.Context, data frame.Frame) (*QuantileDiscretizerModel, error) {
	d, err := ml.Prepare(d, data.Schema())
	if err != nil {
		return nil, err
	}
	inputs, _ := d.columns().names()
	batches, err := data.Batches(inputs...)
	if err != nil {
		return nil, err
	}
	summaries, err := rdd.Merge(ctx, columnQuantiles(columnQuantileJob{batches, len(inputs), *d.RelativeError}), mergeQuantiles)
	if err != nil {
		return nil, err
	}
	m := &QuantileDiscretizerModel{Params: d}
	for j, values := range summaries {
		if len(values) == 0 {
			return nil, fmt.Errorf("column %q has no value to take quantiles of; leave it out", inputs[j])
		}
		n := forColumn(j, *d.NumBuckets, d.NumBucketsArray)
		shares := make([]float64, n+1)
		for k := range shares {
			shares[k] = float64(k) / float64(n)
		}
		splits := values.Quantiles(shares...)
		splits[0], splits[n] = math.Inf(-1), math.Inf(1)
		if splits = slices.Compact(splits); len(splits) <= n {
			ml.Warn(ctx, "column %q has %d buckets, not %d, as some of its quantiles are equal", inputs[j], len(splits)-1, n)
		}
		m.Splits = append(m.Splits, splits)
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (d QuantileDiscretizer) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return d.Fit(ctx, data)
}

// QuantileDiscretizerModel is a fitted [QuantileDiscretizer].
type QuantileDiscretizerModel struct {
	Params QuantileDiscretizer
	Splits [][]float64 // of each column
}

// Bind implements [ml.Transformer].
func (m *QuantileDiscretizerModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	if slices.ContainsFunc(m.Splits, func(splits []float64) bool { return !areSplits(splits, 2) }) {
		return nil, ml.ErrDamaged
	}
	return m.Params.columns().bind(m.Params, schema, len(m.Splits), func(j int, in frame.Field, output string) []frame.Op {
		return buckets{m.Splits[j], m.Params.HandleInvalid, "QuantileDiscretizer"}.bind(in, output)
	})
}
