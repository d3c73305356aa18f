package regression

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
	"github.com/goml/goml/ml/internal/moments"
)

func init() {
	ml.RegisterEstimator(AFTSurvivalRegression.Fit, "Predicts the time until an event, from times of which some are censored: the Weibull accelerated failure time model.")
}

// AFTSurvivalRegression finds the coefficients of greatest likelihood where log(time) = x·w + intercept + scale·ε,
// and ε has the extreme value distribution.
type AFTSurvivalRegression struct {
	FeaturesCol   string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol      string `default:"label" reads:"target" doc:"The column of times, which are above 0."`
	CensorCol     string `default:"censor" reads:"target" doc:"The column that is 1 or true where the event happened, and 0 or false where the time is censored."`
	PredictionCol string `default:"prediction" writes:"float" doc:"The column of predicted times: the Weibull scale, by which 63% of the events happen."`
	QuantilesCol  string `writes:"vector" doc:"A column for the quantiles of each row's time."`

	QuantileProbabilities []float64 `default:"0.01,0.05,0.1,0.25,0.5,0.75,0.9,0.95,0.99" range:"(0,1)" doc:"The quantiles to give."`
	FitIntercept          *bool     `default:"true" doc:"Learn an intercept."`
	MaxIter               *int      `default:"100" range:"[0,)" doc:"The most iterations."`
	Tol                   *float64  `default:"1e-06" range:"[0,)" doc:"Stop when the gradient's length, or the objective's fall over 20 iterations, is below this."`
}

// Fit learns the coefficients and the scale.
func (aft AFTSurvivalRegression) Fit(ctx context.Context, data frame.Frame) (*AFTSurvivalRegressionModel, error) {
	aft, err := ml.Prepare(aft, data.Schema())
	if err != nil {
		return nil, err
	}
	blocks, err := block.Load(ctx, data, block.Spec{
		Features: aft.FeaturesCol, Label: aft.LabelCol, Log: true, Extra: aft.CensorCol,
		Labels: block.Domain{Range: block.Positive, Why: "a time must be above 0; correct it or remove the row"},
		Extras: block.Domain{Range: block.ZeroOrOne, Why: "it must be 1 where the event happened and 0 where the time is censored"},
	})
	if err != nil {
		return nil, err
	}
	defer blocks.Release()
	features, _ := data.Schema().Field(aft.FeaturesCol)
	problem, err := aft.problem(ctx, blocks, features.Size)
	if err != nil {
		return nil, err
	}
	fit, err := linear.Fit(ctx, blocks, problem)
	if err != nil {
		return nil, err
	}
	return &AFTSurvivalRegressionModel{aft, fit.Coefficients[0], fit.Intercepts[0], math.Exp(fit.Extras[0]), features, fit.Std, fit.History}, nil
}

// problem starts from about the best model without features.
func (aft AFTSurvivalRegression) problem(ctx context.Context, blocks *block.Set, size int) (p linear.Problem, err error) {
	logTimes, err := moments.OfLabels(ctx, blocks.Blocks)
	if err != nil {
		return p, err
	}
	censors, err := moments.OfExtras(ctx, blocks.Blocks)
	if err != nil {
		return p, err
	}
	mean, scale, events := logTimes.Mean[0], logTimes.Std()[0], censors.Mean[0]
	switch {
	case events == 0:
		return p, fmt.Errorf("column %q says that every time is censored, which leaves nothing to learn; it must be 1 where the event happened", aft.CensorCol)
	case scale == 0:
		return p, fmt.Errorf("column %q has the same time in every row, which no Weibull distribution fits", aft.LabelCol)
	}
	intercept := mean + scale*(0.5-math.Log(events))
	if !*aft.FitIntercept {
		intercept, scale = 0, math.Hypot(mean, scale)
	}
	return linear.Problem{
		Loss: linear.Weibull{Events: events}, Size: size, Intercepts: []float64{intercept}, Extras: []float64{math.Log(scale)},
		FitIntercept: *aft.FitIntercept, MaxIter: *aft.MaxIter, Tol: *aft.Tol,
	}, nil
}

// FitStage implements [ml.Estimator].
func (aft AFTSurvivalRegression) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return aft.Fit(ctx, data)
}

// AFTSurvivalRegressionModel is a fitted [AFTSurvivalRegression].
type AFTSurvivalRegressionModel struct {
	Params       AFTSurvivalRegression
	Coefficients []float64
	Intercept    float64
	Scale        float64 // of the errors in log time: 1 over the Weibull shape
	Features     frame.Field
	FeatureStd   []float64 // in training

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *AFTSurvivalRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p := m.Params
	in, err := ml.VectorInput(p, schema, p.FeaturesCol, len(m.Coefficients))
	if err != nil {
		return nil, err
	}
	ops := []frame.Op{{In: []string{in.Name}, Out: numbers(p.PredictionCol), Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		err := linearPredictor(out.ResetFloats(n), cols[0], in, m.Coefficients, m.Intercept)
		kernel.Exp(out.Floats, out.Floats)
		return err
	}}}
	if p.QuantilesCol == "" {
		return ops, nil
	}
	var factors []float64
	field := frame.Field{Name: p.QuantilesCol, Type: frame.Vector, Size: len(p.QuantileProbabilities)}
	for _, q := range p.QuantileProbabilities {
		factors, field.Slots = append(factors, math.Pow(-math.Log1p(-q), m.Scale)), append(field.Slots, fmt.Sprint("quantile ", q))
	}
	return append(ops, frame.Op{In: []string{p.PredictionCol}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		quantiles := out.ResetDense(n, len(factors))
		for i, time := range cols[0].Floats {
			floats.ScaleTo(quantiles[i*len(factors):][:len(factors)], time, factors)
		}
		return nil
	}}), nil
}

// History implements [ml.Iterative].
func (m *AFTSurvivalRegressionModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner]. There are none, as the usual errors would take censored times for true ones.
func (m *AFTSurvivalRegressionModel) Evaluators() []ml.Evaluator { return nil }

// LargestWeights implements [ml.Weighted]. Weights of zero are left out.
func (m *AFTSurvivalRegressionModel) LargestWeights(n int) []ml.Weight {
	return estimates{features: m.Features, coefficients: m.Coefficients}.largest(n, m.FeatureStd)
}
