package regression

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
)

// StreamingLinearRegression updates a [LinearRegressionModel] with one batch after another. Each batch gets a run of
// gradient descent on half its mean squared error plus RegParam/2·Σw², from the model so far.
type StreamingLinearRegression struct {
	StepSize       *float64 `default:"0.1" range:"(0,)" doc:"The first step on each batch; step i is this over √i."`
	NumIterations  *int     `default:"50" range:"[1,)" doc:"The most steps on each batch."`
	RegParam       float64  `range:"[0,)" doc:"The strength of the L2 penalty."`
	ConvergenceTol *float64 `default:"0.001" range:"[0,1]" doc:"Leave a batch when a step is below this share of the weights' length."`
}

// Update returns the model after a batch, without standard errors. The model names the columns, and tells whether
// there is an intercept. A nil model stands for zero weights, with the default parameters.
func (s StreamingLinearRegression) Update(ctx context.Context, m *LinearRegressionModel, batch frame.Frame) (*LinearRegressionModel, error) {
	s, err := ml.Resolve(s)
	if err != nil {
		return nil, err
	}
	next := &LinearRegressionModel{Scale: 1}
	if m != nil {
		next.Params, next.Coefficients, next.Intercept, next.FeatureStd = m.Params, m.Coefficients, m.Intercept, m.FeatureStd
	}
	if next.Params, err = ml.Prepare(next.Params, batch.Schema()); err != nil {
		return nil, err
	}
	lr := next.Params
	if lr.Loss == "huber" {
		return nil, errors.New("a stream learns by the squared error, and the model was trained with the huber loss")
	}
	if next.Features, _ = batch.Schema().Field(lr.FeaturesCol); m == nil {
		next.Coefficients, next.FeatureStd = make([]float64, next.Features.Size), slices.Repeat([]float64{1}, next.Features.Size)
	}
	if _, err := next.Bind(batch.Schema()); err != nil {
		return nil, err
	}
	blocks, err := block.Load(ctx, batch, block.Spec{Features: lr.FeaturesCol, Label: lr.LabelCol, Weight: lr.WeightCol})
	if errors.Is(err, ml.ErrNoRows) {
		return next, nil
	} else if err != nil {
		return nil, err
	}
	defer blocks.Release()
	p := linear.Problem{Loss: linear.Squared{Scale: 1}, Size: len(next.Coefficients), FitIntercept: *lr.FitIntercept, L2: s.RegParam, MaxIter: *s.NumIterations, Tol: *s.ConvergenceTol}
	moved, err := linear.Continue(ctx, blocks, linear.Model{Coefficients: [][]float64{next.Coefficients}, Intercepts: []float64{next.Intercept}}, p, *s.StepSize, 1)
	if err != nil {
		return nil, err
	}
	next.Coefficients, next.Intercept = moved.Coefficients[0], moved.Intercepts[0]
	return next, nil
}

// UpdateStage is Update for a stage of a pipeline.
func (s StreamingLinearRegression) UpdateStage(ctx context.Context, stage ml.Transformer, batch frame.Frame) (ml.Transformer, error) {
	m, ok := stage.(*LinearRegressionModel)
	if !ok {
		return nil, fmt.Errorf("streaming linear regression continues a LinearRegressionModel, not a %s", ml.TypeName(stage))
	}
	return s.Update(ctx, m, batch)
}
