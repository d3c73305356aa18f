package classification

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
)

// StreamingLogisticRegression updates a [LogisticRegressionModel] with one batch after another. Each batch gets a run
// of gradient descent on its mean log loss plus RegParam/2·Σw², from the model so far.
type StreamingLogisticRegression struct {
	StepSize       *float64 `default:"0.1" range:"(0,)" doc:"The first step on each batch; step i is this over √i."`
	NumIterations  *int     `default:"50" range:"[1,)" doc:"The most steps on each batch."`
	RegParam       float64  `range:"[0,)" doc:"The strength of the L2 penalty."`
	ConvergenceTol *float64 `default:"0.001" range:"[0,1]" doc:"Leave a batch when a step is below this share of the weights' length."`
}

// Update returns the model after a batch. The model names the columns and the classes, and tells whether there is an
// intercept. A nil model stands for zero weights for the classes 0 and 1, with the default parameters.
func (s StreamingLogisticRegression) Update(ctx context.Context, m *LogisticRegressionModel, batch frame.Frame) (*LogisticRegressionModel, error) {
	s, err := ml.Resolve(s)
	if err != nil {
		return nil, err
	}
	next, err := continued(m, batch.Schema())
	if err != nil {
		return nil, err
	}
	lr := next.Params
	blocks, err := block.Load(ctx, batch, block.Spec{Features: lr.FeaturesCol, Label: lr.LabelCol, Classes: next.Classes.Labels, Weight: lr.WeightCol})
	if errors.Is(err, ml.ErrNoRows) {
		return next, nil
	} else if err != nil {
		return nil, err
	}
	defer blocks.Release()
	p := linear.Problem{Loss: linear.Binomial{}, Size: next.Features.Size, FitIntercept: *lr.FitIntercept, L2: s.RegParam, MaxIter: *s.NumIterations, Tol: *s.ConvergenceTol}
	bend := 0.25
	if len(next.Intercepts) > 1 {
		p.Loss, bend = linear.Multinomial{}, 0.5
	}
	start := linear.Model{Coefficients: next.Coefficients, Intercepts: slices.Clone(next.Intercepts)}
	for k, b := range start.Intercepts {
		if math.IsInf(b, 0) { // it was fitted on one class
			start.Intercepts[k] = 0
		}
	}
	moved, err := linear.Continue(ctx, blocks, start, p, *s.StepSize, bend)
	if err != nil {
		return nil, err
	}
	next.Coefficients, next.Intercepts = moved.Coefficients, moved.Intercepts
	return next, nil
}

// continued returns a copy of the model for a stream to change, once it is known to fit the columns.
func continued(m *LogisticRegressionModel, in frame.Schema) (_ *LogisticRegressionModel, err error) {
	var next LogisticRegressionModel
	if m != nil {
		next = *m
	}
	if next.Params, err = ml.Prepare(next.Params, in); err != nil {
		return nil, err
	}
	p := next.Params
	if p.LowerBoundsOnCoefficients != nil || p.UpperBoundsOnCoefficients != nil || p.LowerBoundsOnIntercepts != nil || p.UpperBoundsOnIntercepts != nil {
		return nil, errors.New("a stream cannot keep a model within bounds; train it without them")
	}
	if m == nil {
		next.Features, _ = in.Field(p.FeaturesCol)
		next.Classes = ml.Classes{Type: frame.Float, Labels: []string{"0", "1"}}
		next.Coefficients, next.Intercepts = [][]float64{make([]float64, next.Features.Size)}, []float64{0}
		next.FeatureStd = slices.Repeat([]float64{1}, next.Features.Size)
	}
	next.history = ml.History{}
	_, err = next.Bind(in)
	return &next, err
}

// UpdateStage is Update for a stage of a pipeline.
func (s StreamingLogisticRegression) UpdateStage(ctx context.Context, stage ml.Transformer, batch frame.Frame) (ml.Transformer, error) {
	m, ok := stage.(*LogisticRegressionModel)
	if !ok {
		return nil, fmt.Errorf("streaming logistic regression continues a LogisticRegressionModel, not a %s", ml.TypeName(stage))
	}
	return s.Update(ctx, m, batch)
}
