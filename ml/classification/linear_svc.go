package classification

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/linear"
)

func init() {
	ml.RegisterEstimator(LinearSVC.Fit, "A linear support vector machine for two classes: the hinge loss with an L2 penalty.")
}

// LinearSVC minimises the weighted mean hinge loss plus RegParam/2·Σw². For more than two classes, put it in a [OneVsRest].
type LinearSVC struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's margin."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`

	RegParam        float64  `range:"[0,)" doc:"The strength of the L2 penalty."`
	FitIntercept    *bool    `default:"true" doc:"Learn an intercept."`
	Standardization *bool    `default:"true" doc:"Penalise the coefficients of features scaled to unit variance."`
	MaxIter         *int     `default:"100" range:"[0,)" doc:"The most iterations."`
	Tol             *float64 `default:"1e-06" range:"[0,)" doc:"Stop when the objective is within about this of its least value."`

	PositiveLabel string  `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Threshold     float64 `range:"[,]" doc:"Predict the positive class if its margin is above this."`
}

// Fit learns the coefficients.
func (svc LinearSVC) Fit(ctx context.Context, data frame.Frame) (*LinearSVCModel, error) {
	svc, err := ml.Prepare(svc, data.Schema())
	if err != nil {
		return nil, err
	}
	classes, err := twoClassesOf(ctx, data, svc.LabelCol, svc.PositiveLabel)
	if err != nil {
		return nil, err
	}
	blocks, err := classifierOf(svc, classes).load(ctx, data)
	if err != nil {
		return nil, err
	}
	defer blocks.Release()

	features, _ := data.Schema().Field(svc.FeaturesCol)
	fit, err := linear.Fit(ctx, blocks, linear.Problem{
		Loss: linear.Hinge{Rounding: 2}, Revise: linear.Sharpen(), Size: features.Size, Intercepts: []float64{0},
		FitIntercept: *svc.FitIntercept, Standardize: *svc.Standardization, L2: svc.RegParam, MaxIter: *svc.MaxIter, Tol: *svc.Tol,
	})
	if err != nil {
		return nil, err
	}
	return &LinearSVCModel{svc, classes, fit.Coefficients[0], fit.Intercepts[0], features, fit.Std, fit.History}, nil
}

// FitStage implements [ml.Estimator].
func (svc LinearSVC) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return svc.Fit(ctx, data)
}

// LinearSVCModel is a fitted [LinearSVC].
type LinearSVCModel struct {
	Params       LinearSVC
	Classes      ml.Classes
	Coefficients []float64 // of the positive class's margin
	Intercept    float64
	Features     frame.Field
	FeatureStd   []float64 // in training

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *LinearSVCModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, model := m.Params, linear.Model{Coefficients: [][]float64{m.Coefficients}, Intercepts: []float64{m.Intercept}}
	margins, err := classifierOf(p, m.Classes).marginsOp(p, schema, model, m.Features.Size)
	if err != nil {
		return nil, err
	}
	return []frame.Op{margins, m.Classes.PredictionOp(p.RawPredictionCol, p.PredictionCol, chooser(nil, p.Threshold))}, nil
}

// History implements [ml.Iterative].
func (m *LinearSVCModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *LinearSVCModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.RawPredictionCol)
}

// LargestWeights implements [ml.Weighted]. Weights of zero are left out.
func (m *LinearSVCModel) LargestWeights(n int) []ml.Weight {
	return largestClassWeights(n, m.Features, m.Classes, [][]float64{m.Coefficients}, m.FeatureStd)
}
