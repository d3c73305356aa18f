//go:build unix

package main

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/feature"
	"github.com/goml/goml/ml/stat"
	"github.com/goml/goml/pipeline"
)

// transform fits the stages and computes the columns. It keeps them whole in memory, as the peers do.
func transform(ctx context.Context, t *trial) {
	batches := timed(t, func() []frame.Batch {
		output := must(must(t.file.Pipeline.Fit(ctx, t.data)).Transform(ctx, t.data))
		return must(must(output.Batches(t.args...)).Collect(ctx))
	})
	for _, b := range batches {
		for _, c := range b.Cols {
			t.Quality["entries"] += float64(len(c.Floats) + len(c.Codes) + len(c.Vectors.Values))
			t.Quality["sum"] += floats.Norm(c.Floats, 1) + floats.Norm(c.Vectors.Values, 1)
		}
	}
}

func summarize(ctx context.Context, t *trial) {
	summary := timed(t, func() stat.Summary { return must(stat.Summarize(ctx, t.data, "features", "")) })
	t.Quality["sum"] = floats.Sum(summary.Variance)
}

func correlate(ctx context.Context, t *trial) {
	method := stat.Method(t.args[0])
	matrix := timed(t, func() *mat.SymDense { return must(stat.Correlation(ctx, t.data, "features", method)) })
	t.Quality["sum"] = floats.Norm(mat.DenseCopyOf(matrix).RawMatrix().Data, 1)
}

func chiSquare(ctx context.Context, t *trial) {
	for _, test := range timed(t, func() []stat.Test { return must(stat.ChiSquareTest(ctx, t.data, "features", "label")) }) {
		t.Quality["sum"] += test.Statistic
	}
}

// search times the fit of a hashing model and a search of the rows for some of the first ones.
func search(ctx context.Context, t *trial, find func(m *feature.BucketedRandomProjectionLSHModel, rows frame.Frame, keys *mat.Dense) (frame.Frame, error)) {
	rows, x := must(t.data.Select("features")), must(frame.ToMatrix(ctx, t.data, "features"))
	keys := x.Slice(0, 100, 0, x.RawMatrix().Cols).(*mat.Dense)
	t.Quality["rows"] = float64(timed(t, func() int64 {
		model, _ := pipeline.Find[*feature.BucketedRandomProjectionLSHModel](must(t.file.Pipeline.Fit(ctx, rows)))
		return must(must(find(model, rows, keys)).Count(ctx))
	}))
}

func neighbours(ctx context.Context, t *trial) {
	search(ctx, t, func(m *feature.BucketedRandomProjectionLSHModel, rows frame.Frame, keys *mat.Dense) (frame.Frame, error) {
		key := keys.RawRowView(0)
		return m.ApproxNearestNeighbors(ctx, rows, frame.Vec{Size: len(key), Values: key}, 10, "distance")
	})
}

func join(ctx context.Context, t *trial) {
	search(ctx, t, func(m *feature.BucketedRandomProjectionLSHModel, rows frame.Frame, keys *mat.Dense) (frame.Frame, error) {
		return m.ApproxSimilarityJoin(ctx, rows, must(frame.FromMatrix(keys, nil)), 1, "distance")
	})
}
