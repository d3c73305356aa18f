package classification

import (
	"cmp"
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/fm"
	"github.com/goml/goml/ml/internal/linear"
)

func init() {
	ml.RegisterEstimator(FMClassifier.Fit, "A factorization machine for two classes: logistic regression that also learns the effect of each pair of features.")
}

// FMClassifier lowers the weighted mean log loss of the margin
//
//	intercept + Σ wᵢxᵢ + Σ ⟨vᵢ, vⱼ⟩xᵢxⱼ over the pairs i < j.
//
// It learns best from features between 0 and 1.
type FMClassifier struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's margin."`
	ProbabilityCol   string `default:"probability" writes:"vector" doc:"The column of each class's probability."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`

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

	PositiveLabel string    `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Thresholds    []float64 `range:"[0,)" doc:"Predict the class whose probability over its threshold is largest."`
}

// Validate checks the thresholds.
func (p FMClassifier) Validate() error {
	return cmp.Or(matchThresholds(p.Thresholds, 2), validateThresholds(p.Thresholds))
}

// Fit learns the weights and the factors.
func (p FMClassifier) Fit(ctx context.Context, data frame.Frame) (*FMClassificationModel, error) {
	p, err := ml.Prepare(p, data.Schema())
	if err != nil {
		return nil, err
	}
	classes, err := twoClassesOf(ctx, data, p.LabelCol, p.PositiveLabel)
	if err != nil {
		return nil, err
	}
	blocks, err := classifierOf(p, classes).load(ctx, data)
	if err != nil {
		return nil, err
	}
	defer blocks.Release()

	features, _ := data.Schema().Field(p.FeaturesCol)
	fit, err := fm.Fit(ctx, blocks, fm.ProblemOf(p, features.Size, linear.Binomial{}, 1))
	if err != nil {
		return nil, err
	}
	return &FMClassificationModel{p, classes, fit.Intercept, fit.Linear, fit.Factors, features, fit.History}, nil
}

// FitStage implements [ml.Estimator].
func (p FMClassifier) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return p.Fit(ctx, data)
}

// FMClassificationModel is a fitted [FMClassifier].
type FMClassificationModel struct {
	Params    FMClassifier
	Classes   ml.Classes
	Intercept float64
	Linear    []float64 // each feature's own weight
	Factors   []float64 // FactorSize for each feature in turn
	Features  frame.Field

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *FMClassificationModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	machine, err := fm.Pack(m.Intercept, m.Linear, m.Factors)
	if err != nil || m.Classes.Len() != 2 {
		return nil, ml.ErrDamaged
	}
	c := classifierOf(m.Params, m.Classes)
	in, err := ml.VectorInput(m.Params, schema, c.FeaturesCol, len(m.Linear))
	if err != nil {
		return nil, err
	}
	margins := c.rawOp(in, block.Domain{}, func(out, x *frame.Column, n int) {
		raw := out.ResetDense(n, 2)
		machine.Margins(raw[:n], &block.Block{Rows: n, X: x.Vectors})
		mirrorMargins(raw, 0)
	})
	return c.ops(margins, mirroredSoftmax)
}

// History implements [ml.Iterative].
func (m *FMClassificationModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *FMClassificationModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.RawPredictionCol)
}
