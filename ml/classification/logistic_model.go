package classification

import (
	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/linear"
)

// LogisticRegressionModel is a fitted [LogisticRegression].
type LogisticRegressionModel struct {
	Params  LogisticRegression
	Classes ml.Classes
	// Coefficients and Intercepts have one entry, for the positive class, if the model is binomial, and else one for each class.
	Coefficients [][]float64
	Intercepts   []float64
	Features     frame.Field
	FeatureStd   []float64 // in training

	history ml.History `codec:"-"`
}

// Bind implements [ml.Transformer].
func (m *LogisticRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	c, model := classifierOf(m.Params, m.Classes), linear.Model{Coefficients: m.Coefficients, Intercepts: m.Intercepts}
	margins, err := c.marginsOp(m.Params, schema, model, m.Features.Size)
	if err != nil {
		return nil, err
	}
	if m.Params.Threshold != nil {
		c.threshold = *m.Params.Threshold
	}
	if len(m.Intercepts) == 1 {
		return c.ops(margins, mirroredSoftmax)
	}
	return c.ops(margins, linear.Softmax)
}

// History implements [ml.Iterative].
func (m *LogisticRegressionModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *LogisticRegressionModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.RawPredictionCol)
}

// LargestWeights implements [ml.Weighted]. Weights of zero are left out.
func (m *LogisticRegressionModel) LargestWeights(n int) []ml.Weight {
	return largestClassWeights(n, m.Features, m.Classes, m.Coefficients, m.FeatureStd)
}
