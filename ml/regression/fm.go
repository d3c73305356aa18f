package regression

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/fm"
	"github.com/goml/goml/ml/internal/linear"
)

func init() {
	ml.RegisterEstimator(FMRegressor.Fit, "A factorization machine: linear regression that also learns the effect of each pair of features.")
}

// FMRegressor lowers the weighted mean squared error of
//
//	intercept + Σ wᵢxᵢ + Σ ⟨vᵢ, vⱼ⟩xᵢxⱼ over the pairs i < j.
//
// It learns best from features between 0 and 1.
type FMRegressor struct {
	FeaturesCol   string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol      string `default:"label" reads:"target" doc:"The column of numbers to predict."`
	WeightCol     string `reads:"weight" doc:"A column of row weights."`
	PredictionCol string `default:"prediction" writes:"float" doc:"The column of predictions."`

	FactorSize        *int     `default:"8" range:"[1,4096]" doc:"How many factors each feature has."`
	FitIntercept      *bool    `default:"true" doc:"Learn an intercept."`
	FitLinear         *bool    `default:"true" doc:"Learn a weight for each feature alone."`
	RegParam          float64  `range:"[0,)" doc:"The strength of the L2 penalty; for adamW, the share that each variable loses in a step."`
	InitStd           *float64 `default:"0.01" range:"(0,)" doc:"The standard deviation of the initial factors."`
	Solver            string   `default:"adamW" oneof:"adamW,gd" doc:"Adam with weight decay, or gradient descent with shrinking steps."`
	StepSize          *float64 `default:"1" range:"(0,)" doc:"The size of the steps."`
	MiniBatchFraction *float64 `default:"1" range:"(0,1]" doc:"The share of the rows that each iteration draws."`
	MaxIter           *int     `default:"100" range:"[0,)" doc:"The most iterations."`
	Tol               *float64 `default:"1e-06" range:"[0,)" doc:"Stop when a step's length, relative to the model's, is below this."`
	Seed              int64    `doc:"The seed of the initial factors and the mini-batches."`
}

// Fit learns the weights and the factors.
func (p FMRegressor) Fit(ctx context.Context, data frame.Frame) (*FMRegressionModel, error) {
	p, err := ml.Prepare(p, data.Schema())
	if err != nil {
		return nil, err
	}
	blocks, err := block.Load(ctx, data, rowsOf(p))
	if err != nil {
		return nil, err
	}
	defer blocks.Release()
	features, _ := data.Schema().Field(p.FeaturesCol)
	fit, err := fm.Fit(ctx, blocks, fm.ProblemOf(p, features.Size, linear.Squared{Scale: 1}, 2)) // that loss is half the squared error
	if err != nil {
		return nil, err
	}
	return &FMRegressionModel{p, fit.Intercept, fit.Linear, fit.Factors, features, fit.History}, nil
}

// FitStage implements [ml.Estimator].
func (p FMRegressor) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return p.Fit(ctx, data)
}

// FMRegressionModel is a fitted [FMRegressor].
type FMRegressionModel struct {
	Params    FMRegressor
	Intercept float64
	Linear    []float64 // each feature's own weight
	Factors   []float64 // FactorSize for each feature in turn
	Features  frame.Field

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *FMRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	machine, err := fm.Pack(m.Intercept, m.Linear, m.Factors)
	if err != nil {
		return nil, err
	}
	in, err := ml.VectorInput(m.Params, schema, m.Params.FeaturesCol, len(m.Linear))
	if err != nil {
		return nil, err
	}
	return []frame.Op{{In: []string{in.Name}, Out: numbers(m.Params.PredictionCol), Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		if err := block.CheckFinite(cols[0], in, n); err != nil {
			return err
		}
		machine.Margins(out.ResetFloats(n), &block.Block{Rows: n, X: cols[0].Vectors})
		return nil
	}}}, nil
}

// History implements [ml.Iterative].
func (m *FMRegressionModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *FMRegressionModel) Evaluators() []ml.Evaluator {
	return usualEvaluators(m.Params)
}
