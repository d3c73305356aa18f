package classification

import (
	"context"
	"errors"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/linear"
	"github.com/goml/goml/ml/internal/trees"
	"github.com/goml/goml/ml/tree"
)

func init() {
	ml.RegisterEstimator(GBTClassifier.Fit, "Gradient-boosted trees that predict a class.")
}

// GBTClassifier adds up small trees, each fitted to what those before it got wrong. The probabilities are the softmax
// of the margins. Two classes have opposite margins; of more, each has its own tree in every iteration.
type GBTClassifier struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors, in which NaN is a missing value."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's margin."`
	ProbabilityCol   string `default:"probability" writes:"vector" doc:"The column of each class's probability."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`
	LeafCol          string `writes:"vector" doc:"A column of the row's leaf in each tree, counted from the left."`
	ContributionCol  string `writes:"vector" doc:"A column of each feature's Shapley value, and then the baseline, which add up to the positive or likeliest class's margin."`

	MaxDepth                 *int    `default:"5" range:"[0,30]" doc:"The most tests on the way to a leaf."`
	MaxBins                  *int    `default:"32" range:"[2,)" doc:"The most ranges that a quantity is cut into."`
	MinInstancesPerNode      *int    `default:"1" range:"[1,)" doc:"The fewest rows in a child."`
	MinWeightFractionPerNode float64 `range:"[0,0.5)" doc:"The least share of all the weight in a child."`
	MinInfoGain              float64 `range:"[0,)" doc:"The least by which a split must lower the impurity."`
	Impurity                 string  `default:"variance" oneof:"variance" doc:"What a split lowers."`
	MaxLeaves                int     `range:"[0,)" doc:"If not 0, the most leaves of a tree, which then makes its best splits first."`

	LossType              string   `default:"logistic" oneof:"logistic" doc:"The loss to minimise."`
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

	PositiveLabel string    `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Thresholds    []float64 `range:"[0,)" doc:"Predict the class whose probability over its threshold is largest."`
}

// Validate checks what the tags cannot.
func (gbt GBTClassifier) Validate() error {
	return errors.Join(validateThresholds(gbt.Thresholds), trees.Validate(gbt))
}

// Fit grows the trees.
func (gbt GBTClassifier) Fit(ctx context.Context, data frame.Frame) (*GBTClassificationModel, error) {
	gbt, err := ml.Prepare(gbt, data.Schema())
	if err != nil {
		return nil, err
	}
	fit, classes, err := fitTrees(ctx, data, gbt, trees.Boost)
	if err != nil {
		return nil, err
	}
	return &GBTClassificationModel{gbt, classes, fit.Ensemble, fit.History}, nil
}

// FitStage implements [ml.Estimator].
func (gbt GBTClassifier) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return gbt.Fit(ctx, data)
}

// GBTClassificationModel is a fitted [GBTClassifier].
type GBTClassificationModel struct {
	Params  GBTClassifier
	Classes ml.Classes
	tree.Ensemble

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *GBTClassificationModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	margins := m.Classes.Len()
	if margins == 2 {
		margins = 1
	}
	return classifierOf(m.Params, m.Classes).bindEnsemble(&m.Ensemble, margins, m.Params, schema, linear.Softmax)
}

// History implements [ml.Iterative]. The objective is the mean loss, which in Spark is twice the log loss.
func (m *GBTClassificationModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *GBTClassificationModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.RawPredictionCol)
}
