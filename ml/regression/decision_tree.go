package regression

import (
	"context"
	"errors"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/trees"
	"github.com/goml/goml/ml/internal/walk"
	"github.com/goml/goml/ml/tree"
)

func init() {
	ml.RegisterEstimator(DecisionTreeRegressor.Fit, "A decision tree that predicts a number.")
}

// DecisionTreeRegressor splits the rows again and again by the test of one feature that most lowers the variance of
// their labels, and predicts the mean of a leaf.
type DecisionTreeRegressor struct {
	FeaturesCol     string `default:"features" reads:"vector" doc:"The column of feature vectors, in which NaN is a missing value."`
	LabelCol        string `default:"label" reads:"target" doc:"The column of numbers to predict."`
	WeightCol       string `reads:"weight" doc:"A column of row weights."`
	PredictionCol   string `default:"prediction" writes:"float" doc:"The column of predictions."`
	VarianceCol     string `writes:"float" doc:"A column of the variance of the labels in the row's leaf."`
	LeafCol         string `writes:"float" doc:"A column of the row's leaf, counted from the left."`
	ContributionCol string `writes:"vector" doc:"A column of each feature's Shapley value, and then the baseline, which add up to the prediction."`

	MaxDepth                 *int    `default:"5" range:"[0,30]" doc:"The most tests on the way to a leaf."`
	MaxBins                  *int    `default:"32" range:"[2,)" doc:"The most ranges that a quantity is cut into."`
	MinInstancesPerNode      *int    `default:"1" range:"[1,)" doc:"The fewest rows in a child."`
	MinWeightFractionPerNode float64 `range:"[0,0.5)" doc:"The least share of all the weight in a child."`
	MinInfoGain              float64 `range:"[0,)" doc:"The least by which a split must lower the impurity."`
	Impurity                 string  `default:"variance" oneof:"variance" doc:"What a split lowers."`
	Seed                     int64   `doc:"The seed of the sample that places the thresholds, if there are many rows."`
}

// Fit grows the tree.
func (dt DecisionTreeRegressor) Fit(ctx context.Context, data frame.Frame) (*DecisionTreeRegressionModel, error) {
	dt, err := ml.Prepare(dt, data.Schema())
	if err != nil {
		return nil, err
	}
	fit, err := trees.Bag(ctx, data, dt, nil)
	if err != nil {
		return nil, err
	}
	return &DecisionTreeRegressionModel{dt, fit.Ensemble}, nil
}

// FitStage implements [ml.Estimator].
func (dt DecisionTreeRegressor) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return dt.Fit(ctx, data)
}

// DecisionTreeRegressionModel is a fitted [DecisionTreeRegressor].
type DecisionTreeRegressionModel struct {
	Params DecisionTreeRegressor
	tree.Ensemble
}

// Bind implements [ml.Transformer].
func (m *DecisionTreeRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p := m.Params
	walker, err := walk.Compile(&m.Ensemble, 1, p, schema, p.FeaturesCol)
	if err != nil {
		return nil, err
	}
	ops := []frame.Op{walker.ScoreOp(numbers(p.PredictionCol))}
	if p.VarianceCol != "" {
		if m.Trees[0].Variance == nil {
			return nil, errors.New("the model was fitted without varianceCol")
		}
		ops = append(ops, walker.LookupOp(numbers(p.VarianceCol), m.Trees[0].Variance))
	}
	return walker.WithOptional(ops, p, true), nil
}

// Evaluators implements [ml.Learner].
func (m *DecisionTreeRegressionModel) Evaluators() []ml.Evaluator {
	return usualEvaluators(m.Params)
}
