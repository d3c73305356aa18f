package classification

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/trees"
	"github.com/goml/goml/ml/internal/walk"
	"github.com/goml/goml/ml/tree"
)

func init() {
	ml.RegisterEstimator(DecisionTreeClassifier.Fit, "A decision tree that predicts a class.")
}

// DecisionTreeClassifier splits the rows again and again by the test of one feature that best parts their classes.
type DecisionTreeClassifier struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors, in which NaN is a missing value."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's weight in the row's leaf."`
	ProbabilityCol   string `default:"probability" writes:"vector" doc:"The column of each class's probability."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`
	LeafCol          string `writes:"float" doc:"A column of the row's leaf, counted from the left."`
	ContributionCol  string `writes:"vector" doc:"A column of each feature's Shapley value, and then the baseline, which add up to the positive or likeliest class's probability."`

	MaxDepth                 *int    `default:"5" range:"[0,30]" doc:"The most tests on the way to a leaf."`
	MaxBins                  *int    `default:"32" range:"[2,)" doc:"The most ranges that a quantity is cut into."`
	MinInstancesPerNode      *int    `default:"1" range:"[1,)" doc:"The fewest rows in a child."`
	MinWeightFractionPerNode float64 `range:"[0,0.5)" doc:"The least share of all the weight in a child."`
	MinInfoGain              float64 `range:"[0,)" doc:"The least by which a split must lower the impurity."`
	Impurity                 string  `default:"gini" oneof:"gini,entropy" doc:"What a split lowers."`
	Seed                     int64   `doc:"The seed of the sample that places the thresholds, if there are many rows."`

	PositiveLabel string    `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Thresholds    []float64 `range:"[0,)" doc:"Predict the class whose probability over its threshold is largest."`
}

// Validate checks what the tags cannot.
func (dt DecisionTreeClassifier) Validate() error {
	return validateThresholds(dt.Thresholds)
}

// Fit grows the tree.
func (dt DecisionTreeClassifier) Fit(ctx context.Context, data frame.Frame) (*DecisionTreeClassificationModel, error) {
	dt, err := ml.Prepare(dt, data.Schema())
	if err != nil {
		return nil, err
	}
	fit, classes, err := fitTrees(ctx, data, dt, trees.Bag)
	if err != nil {
		return nil, err
	}
	return &DecisionTreeClassificationModel{dt, classes, fit.Ensemble}, nil
}

// FitStage implements [ml.Estimator].
func (dt DecisionTreeClassifier) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return dt.Fit(ctx, data)
}

// DecisionTreeClassificationModel is a fitted [DecisionTreeClassifier].
type DecisionTreeClassificationModel struct {
	Params  DecisionTreeClassifier
	Classes ml.Classes
	tree.Ensemble
}

// Bind implements [ml.Transformer].
func (m *DecisionTreeClassificationModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	walker, err := walk.Compile(&m.Ensemble, m.Classes.Len(), m.Params, schema, m.Params.FeaturesCol)
	if err != nil {
		return nil, err
	}
	if m.Trees[0].Width() != m.Classes.Len() {
		return nil, ml.ErrDamaged
	}
	c := classifierOf(m.Params, m.Classes)
	ops, err := c.ops(walker.LookupOp(c.rawField(), m.Trees[0].Value), toShares)
	return walker.WithOptional(ops, m.Params, true), err
}

// Evaluators implements [ml.Learner].
func (m *DecisionTreeClassificationModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.RawPredictionCol)
}
