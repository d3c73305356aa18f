package classification

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
	"github.com/goml/goml/ml/internal/optimize"
	"github.com/goml/goml/ml/internal/perceptron"
	"github.com/goml/goml/ml/internal/tally"
)

func init() {
	ml.RegisterEstimator(MultilayerPerceptronClassifier.Fit, "A neural network of fully connected sigmoid layers, with a softmax at the end.")
}

// MultilayerPerceptronClassifier lowers the mean log loss of a feed-forward network. It learns best from scaled features.
type MultilayerPerceptronClassifier struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's margin."`
	ProbabilityCol   string `default:"probability" writes:"vector" doc:"The column of each class's probability."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`

	Layers         []int     `required:"true" range:"[1,)" doc:"The size of each layer, from the number of features to the number of classes."`
	Solver         string    `default:"l-bfgs" oneof:"l-bfgs,gd" doc:"L-BFGS, or gradient descent with steps of stepSize."`
	StepSize       *float64  `default:"0.03" range:"(0,)" doc:"For gd, the share of the gradient in each step."`
	MaxIter        *int      `default:"100" range:"[0,)" doc:"The most iterations."`
	Tol            *float64  `default:"1e-06" range:"[0,)" doc:"Stop when the gradient's length, or the objective's fall over 20 iterations, is below this; for gd, the step's relative length."`
	InitialWeights []float64 `range:"(,)" doc:"Where to start, in the order of a model's weights; by default at random."`
	Seed           int64     `doc:"The seed of the initial weights."`

	PositiveLabel string    `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Thresholds    []float64 `range:"[0,)" doc:"Predict the class whose probability over its threshold is largest."`
}

// maxPerceptronLayers and maxPerceptronUnits bound a network's depth and its units after the input, which each tile of
// rows needs room for.
const maxPerceptronLayers, maxPerceptronUnits = 100, 1 << 16

// Validate checks the parameters that depend on each other.
func (mp MultilayerPerceptronClassifier) Validate() error {
	faults := []error{validateThresholds(mp.Thresholds)}
	units := 0
	for _, size := range mp.Layers[min(1, len(mp.Layers)):] {
		units += min(size, maxPerceptronUnits+1)
	}
	switch n := perceptron.Count(mp.Layers); {
	case len(mp.Layers) == 1:
		faults = append(faults, ml.BadParam("layers", "needs at least the number of features and the number of classes"))
	case len(mp.Layers) > maxPerceptronLayers || units > maxPerceptronUnits || n > linear.MaxCoefficients:
		faults = append(faults, ml.BadParam("layers", "a network may have %d layers, %d units after the first, and %d weights", maxPerceptronLayers, maxPerceptronUnits, linear.MaxCoefficients))
	case mp.InitialWeights != nil && mp.Layers != nil && len(mp.InitialWeights) != n:
		faults = append(faults, ml.BadParam("initialWeights", "these layers have %d weights, not %d", n, len(mp.InitialWeights)))
	}
	if mp.Solver == "l-bfgs" && mp.StepSize != nil && *mp.StepSize != 0.03 {
		faults = append(faults, ml.BadParam("stepSize", "l-bfgs finds its own steps; remove it, or set solver to gd"))
	}
	return errors.Join(faults...)
}

// Fit learns the weights.
func (mp MultilayerPerceptronClassifier) Fit(ctx context.Context, data frame.Frame) (*MultilayerPerceptronClassificationModel, error) {
	mp, err := ml.Prepare(mp, data.Schema())
	if err != nil {
		return nil, err
	}
	m := &MultilayerPerceptronClassificationModel{Params: mp, Weights: slices.Clone(mp.InitialWeights)}
	if m.Features, _ = data.Schema().Field(mp.FeaturesCol); m.Features.Size != mp.Layers[0] {
		return nil, ml.BadParam("layers", "must begin with %d, the size of column %q", m.Features.Size, mp.FeaturesCol)
	}
	if m.Classes, err = mp.classes(ctx, data); err != nil {
		return nil, err
	}
	blocks, err := classifierOf(mp, m.Classes).load(ctx, data)
	if err != nil {
		return nil, err
	}
	defer blocks.Release()

	if m.Weights == nil {
		m.Weights = perceptron.RandomWeights(mp.Layers, mp.Seed)
	}
	problem, record := perceptron.Objective(ctx, blocks, mp.Layers), ml.NewRecorder(ctx, *mp.MaxIter)
	if mp.Solver == "gd" {
		m.history, err = optimize.Descend(problem, optimize.Plain(*mp.StepSize), m.Weights, *mp.MaxIter, *mp.Tol, record)
	} else {
		m.history, err = optimize.Minimize(problem, m.Weights, *mp.MaxIter, *mp.Tol, record)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// classes matches the label's classes with the last layer. As in Spark, class indices need not reach its end.
func (mp MultilayerPerceptronClassifier) classes(ctx context.Context, data frame.Frame) (ml.Classes, error) {
	classes, err := classesOf(ctx, data, mp.LabelCol, mp.PositiveLabel)
	if err != nil {
		return classes, err
	}
	outputs := mp.Layers[len(mp.Layers)-1]
	if classes.Type == frame.Float && classes.Names == nil && classes.Labels[0] == "0" && mp.PositiveLabel == "" {
		for k := classes.Len(); k < min(outputs, tally.MaxClasses); k++ {
			classes.Labels = append(classes.Labels, strconv.Itoa(k))
		}
	}
	if classes.Len() != outputs {
		return classes, ml.BadParam("layers", "must end with %d, the number of classes of column %q", classes.Len(), mp.LabelCol)
	}
	return classes, matchThresholds(mp.Thresholds, outputs)
}

// FitStage implements [ml.Estimator].
func (mp MultilayerPerceptronClassifier) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return mp.Fit(ctx, data)
}

// MultilayerPerceptronClassificationModel is a fitted [MultilayerPerceptronClassifier].
type MultilayerPerceptronClassificationModel struct {
	Params  MultilayerPerceptronClassifier
	Classes ml.Classes
	// Weights is in Spark's order: for each layer, the weights from each of its inputs in turn, and then its intercepts.
	Weights  []float64
	Features frame.Field

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *MultilayerPerceptronClassificationModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	layers, c := m.Params.Layers, classifierOf(m.Params, m.Classes)
	classes := m.Classes.Len()
	if len(layers) < 2 || slices.Min(layers) < 1 || classes < 2 || layers[len(layers)-1] != classes || len(m.Weights) != perceptron.Count(layers) {
		return nil, ml.ErrDamaged
	}
	in, err := ml.VectorInput(m.Params, schema, c.FeaturesCol, layers[0])
	if err != nil {
		return nil, err
	}
	network := perceptron.Pack(layers, m.Weights)
	margins := c.rawOp(in, block.Domain{}, func(out, x *frame.Column, n int) {
		network.Margins(out.ResetDense(n, classes), &block.Block{Rows: n, X: x.Vectors})
	})
	return c.ops(margins, linear.Softmax)
}

// History implements [ml.Iterative].
func (m *MultilayerPerceptronClassificationModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner]. One margin alone does not rank rows, so the areas under curves are those of the
// probability.
func (m *MultilayerPerceptronClassificationModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.ProbabilityCol)
}
