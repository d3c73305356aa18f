package regression

import (
	"fmt"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
)

// GeneralizedLinearRegressionModel is a fitted [GeneralizedLinearRegression].
type GeneralizedLinearRegressionModel struct {
	Params       GeneralizedLinearRegression
	Coefficients []float64
	Intercept    float64
	Features     frame.Field
	FeatureStd   []float64 // in training, with each row weighted by its information

	// StandardErrors has one for each coefficient and then, if there is an intercept, for that; NaN for a constant
	// feature. It is nil if the coefficients are not unique, or no rows are left to estimate the dispersion from.
	StandardErrors []float64
	// The null model has only the intercept, if any, and the offset.
	Deviance, NullDeviance                 float64
	DegreesOfFreedom, NullDegreesOfFreedom int64
	Dispersion                             float64 // 1 for the binomial and poisson families, and else Pearson's estimate
	AIC                                    float64 // NaN for a tweedie family of a power other than 0, 1 and 2

	history ml.History `codec:"-"`
}

// Terms returns a term for each feature, and then for the intercept if there is one. As in Spark and R, the test is a
// z-test for the binomial and poisson families, and else a t-test.
func (m *GeneralizedLinearRegressionModel) Terms() []Term {
	return m.estimates().terms(*m.Params.FitIntercept, m.Intercept)
}

func (m *GeneralizedLinearRegressionModel) estimates() estimates {
	e := estimates{m.Features, m.Coefficients, m.StandardErrors, float64(m.DegreesOfFreedom)}
	if m.Params.fixesDispersion() {
		e.freedom = math.Inf(1)
	}
	return e
}

// Tables implements [ml.Tabulated].
func (m *GeneralizedLinearRegressionModel) Tables() []ml.Table {
	number := func(x float64) string { return fmt.Sprintf("%.8g", x) }
	t := ml.Table{Title: "the fit to the training rows", Head: []string{"measure", "value", "degrees of freedom"}, Rows: [][]string{
		{"deviance", number(m.Deviance), fmt.Sprint(m.DegreesOfFreedom)},
		{"null deviance", number(m.NullDeviance), fmt.Sprint(m.NullDegreesOfFreedom)},
		{"dispersion", number(m.Dispersion), ""},
	}}
	if !math.IsNaN(m.AIC) {
		t.Rows = append(t.Rows, []string{"AIC", number(m.AIC), ""})
	}
	return []ml.Table{t}
}

// Bind implements [ml.Transformer].
func (m *GeneralizedLinearRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, law := m.Params, m.Params.law()
	in, err := ml.VectorInput(p, schema, p.FeaturesCol, len(m.Coefficients))
	if err != nil {
		return nil, err
	}
	inputs := slices.DeleteFunc([]string{in.Name, p.OffsetCol}, func(name string) bool { return name == "" })
	predictor := func(out *frame.Column, cols []*frame.Column, n int) error {
		eta := out.ResetFloats(n)
		if err := linearPredictor(eta, cols[0], in, m.Coefficients, m.Intercept); err != nil || len(cols) == 1 {
			return err
		}
		for i := range eta {
			offset := cols[1].Number(i)
			if !(math.Abs(offset) <= block.Largest) {
				return block.NotFinite(cols[1], i, p.OffsetCol, "the offset")
			}
			eta[i] += offset
		}
		return nil
	}
	ops := []frame.Op{{In: inputs, Out: numbers(p.PredictionCol), Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		err := predictor(out, cols, n)
		law.Predict(out.Floats, out.Floats)
		return err
	}}}
	if p.LinkPredictionCol != "" {
		ops = append(ops, frame.Op{In: inputs, Out: numbers(p.LinkPredictionCol), Apply: predictor})
	}
	return ops, nil
}

// History implements [ml.Iterative]. Its objective is half the deviance over the rows' weight, plus the penalty.
func (m *GeneralizedLinearRegressionModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *GeneralizedLinearRegressionModel) Evaluators() []ml.Evaluator {
	return usualEvaluators(m.Params)
}

// LargestWeights implements [ml.Weighted]. Weights of zero are left out.
func (m *GeneralizedLinearRegressionModel) LargestWeights(n int) []ml.Weight {
	return m.estimates().largest(n, m.FeatureStd)
}
