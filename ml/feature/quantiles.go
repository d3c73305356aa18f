package feature

import (
	"iter"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/quantile"
	"github.com/goml/goml/rdd"
)

type columnQuantileJob struct {
	batches       rdd.RDD[frame.Batch]
	columns       int
	relativeError float64
}

// columnQuantiles summarises each column of numbers.
var columnQuantiles = rdd.Define("discretizer.quantiles", func(a columnQuantileJob) rdd.RDD[[]quantile.Summary] {
	return rdd.ReducePartitions(a.batches, func(_ *rdd.Task, in iter.Seq[frame.Batch]) ([]quantile.Summary, error) {
		batches, summaries := slices.Collect(in), make([]quantile.Summary, a.columns)
		var sorter quantile.Sorter
		var values []float64
		for j := range summaries {
			values = values[:0]
			for _, b := range batches {
				values = append(values, b.Cols[j].Numbers(b.Len)...)
			}
			summaries[j] = sorter.Summarize(values, a.relativeError)
		}
		return summaries, nil
	})
})

type featureQuantileJob struct {
	blocks        rdd.RDD[block.Block]
	relativeError float64
}

// featureQuantiles summarises each feature, or gives nil for no rows. Zeros that are not stored are only counted.
var featureQuantiles = rdd.Define("robust.quantiles", func(a featureQuantileJob) rdd.RDD[[]quantile.Summary] {
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[block.Block]) (features []quantile.Summary, _ error) {
		var transposed []frame.Vectors
		rows := 0
		for b := range in {
			if features == nil {
				features = make([]quantile.Summary, b.X.Size)
			}
			transposed, rows = append(transposed, block.Transpose(&b.X, b.Rows)), rows+b.Rows
		}
		var sorter quantile.Sorter
		var values []float64
		for j := range features {
			values = values[:0]
			for i := range transposed {
				values = append(values, transposed[i].Row(j).Values...)
			}
			if features[j] = sorter.Summarize(values, a.relativeError); len(values) < rows {
				features[j] = features[j].Merge(quantile.Summary{{Count: int64(rows - len(values))}})
			}
		}
		return features, nil
	})
})

func mergeQuantiles(a, b []quantile.Summary) []quantile.Summary {
	if a == nil {
		return b
	}
	for j := range b {
		a[j] = a[j].Merge(b[j])
	}
	return a
}
