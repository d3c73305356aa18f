package classification

import (
	"context"
	"errors"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/trees"
	"github.com/goml/goml/ml/tree"
)

func init() {
	ml.RegisterEstimator(RandomForestClassifier.Fit, "A random forest that predicts a class.")
}

// RandomForestClassifier averages the probabilities of decision trees, each grown on its own draw of the rows, with a
// new draw of the features at each node.
type RandomForestClassifier struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors, in which NaN is a missing value."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's probability, summed over the trees."`
	ProbabilityCol   string `default:"probability" writes:"vector" doc:"The column of each class's probability."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`
	LeafCol          string `writes:"vector" doc:"A column of the row's leaf in each tree, counted from the left."`
	ContributionCol  string `writes:"vector" doc:"A column of each feature's Shapley value, and then the baseline, which add up to the positive or likeliest class's probability."`

	MaxDepth                 *int    `default:"5" range:"[0,30]" doc:"The most tests on the way to a leaf."`
	MaxBins                  *int    `default:"32" range:"[2,)" doc:"The most ranges that a quantity is cut into."`
	MinInstancesPerNode      *int    `default:"1" range:"[1,)" doc:"The fewest rows in a child."`
	MinWeightFractionPerNode float64 `range:"[0,0.5)" doc:"The least share of all the weight in a child."`
	MinInfoGain              float64 `range:"[0,)" doc:"The least by which a split must lower the impurity."`
	Impurity                 string  `default:"gini" oneof:"gini,entropy" doc:"What a split lowers."`

	NumTrees              *int     `default:"20" range:"[1,100000]" doc:"The number of trees."`
	Bootstrap             *bool    `default:"true" doc:"Draw each tree's rows with replacement."`
	SubsamplingRate       *float64 `default:"1" range:"(0,1]" doc:"The share of the rows that each tree is given."`
	FeatureSubsetStrategy string   `default:"auto" doc:"How many features a node chooses from: all, onethird, sqrt, log2, a number, a share, or auto, which is sqrt for more than one tree."`
	Seed                  int64    `doc:"The seed of the draws of rows and features."`

	PositiveLabel string    `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Thresholds    []float64 `range:"[0,)" doc:"Predict the class whose probability over its threshold is largest."`
}

// Validate checks what the tags cannot.
func (rf RandomForestClassifier) Validate() error {
	return errors.Join(validateThresholds(rf.Thresholds), trees.Validate(rf))
}

// Fit grows the trees.
func (rf RandomForestClassifier) Fit(ctx context.Context, data frame.Frame) (*RandomForestClassificationModel, error) {
	rf, err := ml.Prepare(rf, data.Schema())
	if err != nil {
		return nil, err
	}
	fit, classes, err := fitTrees(ctx, data, rf, trees.Bag)
	if err != nil {
		return nil, err
	}
	return &RandomForestClassificationModel{rf, classes, fit.Ensemble}, nil
}

// FitStage implements [ml.Estimator].
func (rf RandomForestClassifier) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return rf.Fit(ctx, data)
}

// RandomForestClassificationModel is a fitted [RandomForestClassifier].
type RandomForestClassificationModel struct {
	Params  RandomForestClassifier
	Classes ml.Classes
	tree.Ensemble
}

// Bind implements [ml.Transformer].
func (m *RandomForestClassificationModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	return classifierOf(m.Params, m.Classes).bindEnsemble(&m.Ensemble, m.Classes.Len(), m.Params, schema, toShares)
}

// Evaluators implements [ml.Learner].
func (m *RandomForestClassificationModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.RawPredictionCol)
}
