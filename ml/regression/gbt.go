package regression

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/trees"
	"github.com/goml/goml/ml/tree"
)

func init() {
	ml.RegisterEstimator(GBTRegressor.Fit, "Gradient-boosted trees that predict a number.")
}

// GBTRegressor adds up small trees, each fitted to what those before it got wrong.
type GBTRegressor struct {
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
	MaxLeaves                int     `range:"[0,)" doc:"If not 0, the most leaves of a tree, which then makes its best splits first."`

	LossType              string   `default:"squared" oneof:"squared,absolute" doc:"The loss to minimise."`
	MaxIter               *int     `default:"20" range:"[1,)" doc:"The most iterations."`
	StepSize              *float64 `default:"0.1" range:"(0,1]" doc:"The learning rate, by which each tree is shrunk."`
	Method                string   `default:"gradient" oneof:"gradient,newton" doc:"Fit each tree to the loss's slope, as Spark does, or to Newton's step, as XGBoost and LightGBM do."`
	RegParam              float64  `range:"[0,)" doc:"The L2 penalty on the leaves, for the method newton."`
	SubsamplingRate       *float64 `default:"1" range:"(0,1]" doc:"The share of the rows that each tree is given."`
	FeatureSubsetStrategy string   `default:"all" doc:"How many features a node chooses from: all, onethird, sqrt, log2, a number, a share, or auto, which is all."`
	Seed                  int64    `doc:"The seed of the draws of rows and features."`

	ValidationIndicatorCol string   `reads:"target" doc:"A column that is true for the rows to hold out, whose loss decides when to stop."`
	ValidationFraction     float64  `range:"[0,1)" doc:"The share of the rows to hold out at random, instead."`
	ValidationTol          *float64 `default:"0.01" range:"[0,)" doc:"The share by which the validation loss must fall for an iteration to be the best so far."`
	Patience               *int     `default:"1" range:"[1,)" doc:"Stop this many iterations after the best, and keep the model of that."`
}

// Validate checks what the tags cannot.
func (gbt GBTRegressor) Validate() error {
	return trees.Validate(gbt)
}

// Fit grows the trees.
func (gbt GBTRegressor) Fit(ctx context.Context, data frame.Frame) (*GBTRegressionModel, error) {
	gbt, err := ml.Prepare(gbt, data.Schema())
	if err != nil {
		return nil, err
	}
	fit, err := trees.Boost(ctx, data, gbt, nil)
	if err != nil {
		return nil, err
	}
	return &GBTRegressionModel{gbt, fit.Ensemble, fit.History}, nil
}

// FitStage implements [ml.Estimator].
func (gbt GBTRegressor) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return gbt.Fit(ctx, data)
}

// GBTRegressionModel is a fitted [GBTRegressor].
type GBTRegressionModel struct {
	Params GBTRegressor
	tree.Ensemble

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *GBTRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	return bindEnsemble(&m.Ensemble, m.Params, schema)
}

// History implements [ml.Iterative]. The objective is the mean loss.
func (m *GBTRegressionModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *GBTRegressionModel) Evaluators() []ml.Evaluator {
	return usualEvaluators(m.Params)
}
