package linear

import (
	"context"
	"math"
	"slices"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/seeded"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/optimize"
)

// Continue moves a model towards one batch of a stream by gradient descent on the raw features, with steps of
// stepSize/√iteration. Of p it takes the Loss, Size, FitIntercept, L2, MaxIter and Tol. bend bounds the loss's second
// derivative by a margin.
func Continue(ctx context.Context, batch *block.Set, m Model, p Problem, stepSize, bend float64) (Model, error) {
	if !m.Fits(p.Size) {
		return m, ml.ErrDamaged
	}
	// A step beyond 2/curvature overshoots further than it started, which on unscaled features ruins the model.
	spread, err := largestSpread(ctx, batch, p)
	if err != nil {
		return m, err
	}
	if curvature := bend*spread + p.L2; stepSize*curvature > 2 {
		ml.Warn(ctx, "stepSize would overshoot on features of this scale, so smaller steps are taken: %.3g, not %g; a StandardScaler before the model lets it learn faster", 1/curvature, stepSize)
		stepSize = 1 / curvature
	}
	o := rawObjective(ctx, batch, p, len(m.Intercepts))
	x := o.variables(m, 0)
	quiet := ml.WithObserver(ctx, ml.Observer{Step: ml.ObserverOf(ctx).Step, Warning: func(string) {}}) // a batch is not meant to converge
	_, err = optimize.Descend(optimize.Problem{Eval: o.eval, Metrics: o.metrics}, optimize.Shrinking(stepSize, 0), x, p.MaxIter, p.Tol, ml.NewRecorder(quiet, p.MaxIter))
	return o.model(x), err
}

// rawObjective is p on features that are neither scaled nor centred.
func rawObjective(ctx context.Context, data *block.Set, p Problem, margins int) *objective {
	ones := slices.Repeat([]float64{1}, p.Size)
	return &objective{Problem: p, ctx: ctx, data: data, margins: margins, std: ones, scale: ones, center: make([]float64, p.Size), l2: p.penalties(p.L2, 2, ones)}
}

// largestSpread estimates the largest eigenvalue of the mean of x·xᵀ by power iteration. That matrix times v is the
// gradient at v of the squared error in predicting 0.
func largestSpread(ctx context.Context, data *block.Set, p Problem) (float64, error) {
	const passes = 4
	o := rawObjective(ctx, data, Problem{Loss: Squared{Scale: math.Inf(1)}, Size: p.Size, FitIntercept: p.FitIntercept}, 1)
	v, product := make([]float64, p.Size+1), make([]float64, p.Size+1)
	for j := range p.Size {
		product[j] = 0.5 + seeded.New(0).Float64(int64(j))
	}
	length := math.Sqrt(kernel.Dot(product, product))
	for pass := 0; pass < passes && length > 0; pass++ {
		clear(v)
		kernel.Axpy(v, 1/length, product)
		if _, err := o.eval(product, v); err != nil {
			return 0, err
		}
		length = math.Sqrt(kernel.Dot(product, product))
	}
	return length, nil
}
