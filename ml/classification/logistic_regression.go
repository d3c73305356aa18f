package classification

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
)

func init() {
	ml.RegisterEstimator(LogisticRegression.Fit, "Binomial or multinomial logistic regression, with an elastic-net penalty.")
}

// LogisticRegression minimises the weighted mean log loss plus
//
//	RegParam · (ElasticNetParam·Σ|w| + (1−ElasticNetParam)/2·Σw²).
//
// Labels may be class indices, −1 and 1, booleans or text, and predictions come back in the same form.
type LogisticRegression struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's margin."`
	ProbabilityCol   string `default:"probability" writes:"vector" doc:"The column of each class's probability."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`

	RegParam        float64  `range:"[0,)" doc:"The strength of the penalty."`
	ElasticNetParam float64  `range:"[0,1]" doc:"The penalty's share of L1: 0 is ridge, 1 is lasso."`
	FitIntercept    *bool    `default:"true" doc:"Learn an intercept."`
	Standardization *bool    `default:"true" doc:"Penalise the coefficients of features scaled to unit variance."`
	Family          string   `default:"auto" oneof:"auto,binomial,multinomial" doc:"One margin or one for each class; auto takes binomial for two classes."`
	MaxIter         *int     `default:"100" range:"[0,)" doc:"The most iterations."`
	Tol             *float64 `default:"1e-06" range:"[0,)" doc:"Stop when the gradient's length, or the objective's fall over 20 iterations, is below this."`

	PositiveLabel string    `doc:"Of two classes, the one that the threshold and the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Threshold     *float64  `default:"0.5" range:"[0,1]" doc:"Of two classes, predict the positive one if its probability is above this."`
	Thresholds    []float64 `range:"[0,)" doc:"Predict the class whose probability over its threshold is largest."`

	LowerBoundsOnCoefficients [][]float64 `doc:"The least coefficients: one row if binomial, else one for each class."`
	UpperBoundsOnCoefficients [][]float64 `doc:"The greatest coefficients, likewise."`
	LowerBoundsOnIntercepts   []float64   `doc:"The least intercepts: one if binomial, else one for each class."`
	UpperBoundsOnIntercepts   []float64   `doc:"The greatest intercepts, likewise."`
}

// Validate checks the parameters that depend on each other.
func (lr LogisticRegression) Validate() error {
	faults := []error{validateThresholds(lr.Thresholds)}
	if lr.Thresholds != nil && lr.movesThreshold() {
		faults = append(faults, ml.BadParam("thresholds", "give threshold or thresholds, not both"))
	}
	onIntercepts := lr.LowerBoundsOnIntercepts != nil || lr.UpperBoundsOnIntercepts != nil
	if lr.ElasticNetParam != 0 && (onIntercepts || lr.LowerBoundsOnCoefficients != nil || lr.UpperBoundsOnCoefficients != nil) {
		faults = append(faults, ml.BadParam("elasticNetParam", "must be 0 when there are bounds"))
	}
	if onIntercepts && lr.FitIntercept != nil && !*lr.FitIntercept {
		faults = append(faults, ml.BadParam("fitIntercept", "must be true when the intercepts have bounds"))
	}
	return errors.Join(faults...)
}

func (lr LogisticRegression) movesThreshold() bool {
	return lr.Threshold != nil && *lr.Threshold != 0.5
}

// Fit learns the coefficients.
func (lr LogisticRegression) Fit(ctx context.Context, data frame.Frame) (*LogisticRegressionModel, error) {
	lr, err := ml.Prepare(lr, data.Schema())
	if err != nil {
		return nil, err
	}
	classes, err := classesOf(ctx, data, lr.LabelCol, lr.PositiveLabel)
	if err != nil {
		return nil, err
	}
	features, _ := data.Schema().Field(lr.FeaturesCol)
	problem, err := lr.problem(classes.Len(), features.Size)
	if err != nil {
		return nil, err
	}
	blocks, err := classifierOf(lr, classes).load(ctx, data)
	if err != nil {
		return nil, err
	}
	defer blocks.Release()

	fit, err := maximizeLikelihood(ctx, blocks, problem)
	if err != nil {
		return nil, err
	}
	return &LogisticRegressionModel{lr, classes, fit.Coefficients, fit.Intercepts, features, fit.Std, fit.History}, nil
}

// FitStage implements [ml.Estimator].
func (lr LogisticRegression) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return lr.Fit(ctx, data)
}

// problem states the optimisation, and checks the parameters that depend on the data's shape.
func (lr LogisticRegression) problem(classes, size int) (linear.Problem, error) {
	p := linear.Problem{
		Loss: linear.Binomial{}, Size: size, Intercepts: make([]float64, 1),
		FitIntercept: *lr.FitIntercept, Standardize: *lr.Standardization,
		L1: lr.RegParam * lr.ElasticNetParam, L2: lr.RegParam * (1 - lr.ElasticNetParam),
		Lower:   linear.Model{Coefficients: lr.LowerBoundsOnCoefficients, Intercepts: lr.LowerBoundsOnIntercepts},
		Upper:   linear.Model{Coefficients: lr.UpperBoundsOnCoefficients, Intercepts: lr.UpperBoundsOnIntercepts},
		MaxIter: *lr.MaxIter, Tol: *lr.Tol,
	}
	if lr.Family == "multinomial" || classes > 2 {
		p.Loss, p.Intercepts = linear.Multinomial{}, make([]float64, classes)
	}
	switch {
	case classes > 2 && lr.Family == "binomial":
		return p, ml.BadParam("family", "binomial takes two classes, but column %q has %d", lr.LabelCol, classes)
	case classes > 2 && lr.movesThreshold():
		return p, ml.BadParam("threshold", "takes two classes, but column %q has %d; use thresholds", lr.LabelCol, classes)
	}
	if err := p.CheckBounds(); err != nil {
		return p, fmt.Errorf("the bounds do not fit: %w", err)
	}
	return p, matchThresholds(lr.Thresholds, classes)
}

// maximizeLikelihood searches from the classes' shares.
func maximizeLikelihood(ctx context.Context, blocks *block.Set, p linear.Problem) (linear.Result, error) {
	if only := onlyClass(blocks.Classes); only >= 0 && p.FitIntercept && !p.Bounded() {
		return certainOf(ctx, blocks, p, only)
	}
	if p.FitIntercept {
		priorIntercepts(p.Intercepts, blocks.Classes)
	}
	fit, err := linear.Fit(ctx, blocks, p)
	if len(fit.Intercepts) > 1 && !p.Bounded() {
		center(fit.Intercepts) // only their differences matter; this is the form that Spark gives
	}
	return fit, err
}

// certainOf fits rows that are all of one class. The optimum is an infinite intercept, which no search reaches.
func certainOf(ctx context.Context, blocks *block.Set, p linear.Problem, class int) (linear.Result, error) {
	p.MaxIter, p.Tol = 0, math.Inf(1)
	fit, err := linear.Fit(ctx, blocks, p)
	if err != nil {
		return fit, err
	}
	fit.History.Steps[0].Objective, fit.History.StopReason = 0, "there is only one class"
	if len(fit.Intercepts) == 1 {
		fit.Intercepts[0] = math.Inf(2*class - 1)
	} else {
		fit.Intercepts[class] = math.Inf(1)
	}
	return fit, nil
}

// priorIntercepts sets the intercepts that are best without features, which is where Spark starts too.
func priorIntercepts(intercepts, weights []float64) {
	if len(intercepts) > 1 {
		for k, w := range weights {
			intercepts[k] = math.Log1p(w)
		}
		center(intercepts)
	} else if weights[0] > 0 && weights[1] > 0 {
		intercepts[0] = math.Log(weights[1] / weights[0])
	}
}

func center(x []float64) {
	mean := 0.0
	for _, v := range x {
		mean += v / float64(len(x))
	}
	for i := range x {
		x[i] -= mean
	}
}
