package regression

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/trees"
	"github.com/goml/goml/ml/tree"
)

func init() {
	ml.RegisterEstimator(RandomForestRegressor.Fit, "A random forest that predicts a number.")
}

// RandomForestRegressor averages decision trees, each grown on its own draw of the rows, with a new draw of the
// features at each node.
type RandomForestRegressor struct {
	FeaturesCol     string `default:"features" reads:"vector" doc:"The column of feature vectors, in which NaN is a missing value."`
	LabelCol        string `default:"label" reads:"target" doc:"The column of numbers to predict."`
	WeightCol       string `reads:"weight" doc:"A column of row weights."`
	PredictionCol   string `default:"prediction" writes:"float" doc:"The column of predictions."`
	LeafCol         string `writes:"vector" doc:"A column of the row's leaf in each tree, counted from the left."`
	ContributionCol string `writes:"vector" doc:"A column of each feature's Shapley value, and then the baseline, which add up to the prediction."`

	MaxDepth                 *int    `default:"5" range:"[0,30]" doc:"The most tests on the way to a leaf."`
	MaxBins                  *int    `default:"32" range:"[2,)" doc:"The most ranges that a quantity is cut into."`
	MinInstancesPerNode      *int    `default:"1" range:"[1,)" doc:"The fewest rows in a child."`
	MinWeightFractionPerNode float64 `range:"[0,0.5)" doc:"The least share of all the weight in a child."`
	MinInfoGain              float64 `range:"[0,)" doc:"The least by which a split must lower the impurity."`
	Impurity                 string  `default:"variance" oneof:"variance" doc:"What a split lowers."`

	NumTrees              *int     `default:"20" range:"[1,100000]" doc:"The number of trees."`
	Bootstrap             *bool    `default:"true" doc:"Draw each tree's rows with replacement."`
	SubsamplingRate       *float64 `default:"1" range:"(0,1]" doc:"The share of the rows that each tree is given."`
	FeatureSubsetStrategy string   `default:"auto" doc:"How many features a node chooses from: all, onethird, sqrt, log2, a number, a share, or auto, which is onethird for more than one tree."`
	Seed                  int64    `doc:"The seed of the draws of rows and features."`
}

// Validate checks what the tags cannot.
func (rf RandomForestRegressor) Validate() error {
	return trees.Validate(rf)
}

// Fit grows the trees.
func (rf RandomForestRegressor) Fit(ctx context.Context, data frame.Frame) (*RandomForestRegressionModel, error) {
	rf, err := ml.Prepare(rf, data.Schema())
	if err != nil {
		return nil, err
	}
	fit, err := trees.Bag(ctx, data, rf, nil)
	if err != nil {
		return nil, err
	}
	for i := range fit.Trees {
		fit.Trees[i].Scale /= float64(len(fit.Trees))
	}
	return &RandomForestRegressionModel{rf, fit.Ensemble}, nil
}

// FitStage implements [ml.Estimator].
func (rf RandomForestRegressor) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return rf.Fit(ctx, data)
}

// RandomForestRegressionModel is a fitted [RandomForestRegressor].
type RandomForestRegressionModel struct {
	Params RandomForestRegressor
	tree.Ensemble
}

// Bind implements [ml.Transformer].
func (m *RandomForestRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	return bindEnsemble(&m.Ensemble, m.Params, schema)
}

// Evaluators implements [ml.Learner].
func (m *RandomForestRegressionModel) Evaluators() []ml.Evaluator {
	return usualEvaluators(m.Params)
}
