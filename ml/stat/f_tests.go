package stat

import (
	"context"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/moments"
	"github.com/goml/goml/rdd"
)

// ANOVATest is the one-way analysis of variance of each feature over the label's classes. Labels may be numbers,
// booleans or text. A constant feature's statistic and p-value are NaN. As in Spark, the degrees of freedom are
// those between and within the classes together.
func ANOVATest(ctx context.Context, data frame.Frame, featuresCol, labelCol string) ([]Test, error) {
	a, err := byClass(ctx, data, featuresCol, labelCol)
	if err != nil {
		return nil, err
	}
	weights, means, scatters, err := moments.ByClass(ctx, a.blocks, a.classes, a.size)
	if err != nil {
		return nil, err
	}
	// With no spread of their own, the classes merge into the spread between them.
	var between moments.Summary
	within := make([]float64, a.size)
	for class, weight := range weights {
		floats.Add(within, scatters[class])
		between = between.Merge(moments.Summary{Weight: weight, Mean: means[class], Scatter: make([]float64, a.size)})
	}
	k, n := float64(a.classes), between.Weight
	switch {
	case n == 0:
		return nil, ml.ErrNoRows
	case k < 2 || n == k:
		return nil, fmt.Errorf("column %q has %v classes in %v rows, and the analysis of variance needs two or more, and fewer than rows", labelCol, k, n)
	}
	tests := make([]Test, a.size)
	for j := range tests {
		tests[j] = fTest(between.Scatter[j], k-1, within[j], n-k)
		tests[j].DegreesOfFreedom = int64(n) - 1
	}
	return tests, nil
}

// FValueTest is the F test of the straight line between each feature and a numeric label. A constant feature's
// statistic and p-value are NaN.
func FValueTest(ctx context.Context, data frame.Frame, featuresCol, labelCol string) ([]Test, error) {
	if labelCol == "" {
		return nil, ml.BadParam("labelCol", "is required")
	}
	blocks, size, err := columns{FeaturesCol: featuresCol, LabelCol: labelCol}.pack(data)
	if err != nil {
		return nil, err
	}
	defer blocks.Cache().Unpersist()
	x, err := moments.Of(ctx, blocks)
	if err != nil {
		return nil, err
	}
	y, err := moments.OfLabels(ctx, blocks)
	switch {
	case err != nil:
		return nil, err
	case y.Weight == 0:
		return nil, ml.ErrNoRows
	case y.Weight < 3 || y.Scatter[0] == 0:
		return nil, fmt.Errorf("the F test needs three rows or more, and values of column %q that are not all the same", labelCol)
	}
	products, err := rdd.Merge(ctx, crossProducts(centering{blocks, x.Mean, y.Mean[0]}), block.Sums.Merge)
	if err != nil {
		return nil, err
	}
	tests := make([]Test, size)
	for j, product := range products {
		r := math.NaN()
		if x.Scatter[j] > 0 {
			r = min(math.Abs(product)/math.Sqrt(x.Scatter[j])/math.Sqrt(y.Scatter[0]), 1)
		}
		tests[j] = fTest(r*r, 1, 1-r*r, y.Weight-2)
	}
	return tests, nil
}

type centering struct {
	blocks rdd.RDD[block.Block]
	meanX  []float64
	meanY  float64
}

// crossProducts sums (x−meanX)(y−meanY) for each feature.
var crossProducts = rdd.Define("stat.crossProducts", func(a centering) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[block.Block]) (block.Sums, error) {
		sums, unused := block.NewSums(len(a.meanX)), make([]float64, len(a.meanX))
		var dy []float64
		for b := range in {
			dy = mem.Resize(dy, b.Rows)
			for i, y := range b.Y {
				dy[i] = y - a.meanY
			}
			if b.X.IsSparse() {
				kernel.SparseMatTVec(sums, b.X.Offsets, b.X.Indices, b.X.Values, dy)
				kernel.Axpy(sums, -floats.Sum(dy), a.meanX)
			} else {
				kernel.Moments(sums, unused, b.X.Values, a.meanX, dy)
			}
		}
		return sums, nil
	})
})

// fTest compares two sums of squares, which have d1 and d2 degrees of freedom.
func fTest(explained, d1, left, d2 float64) Test {
	f, p := explained/d1/(left/d2), math.NaN()
	if !math.IsNaN(f) {
		p = mathext.RegIncBeta(d2/2, d1/2, left/(left+explained))
	}
	return Test{f, int64(d2), p, f}
}
