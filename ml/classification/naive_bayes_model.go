package classification

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/linear"
)

// NaiveBayesModel is a fitted [NaiveBayes].
type NaiveBayesModel struct {
	Params  NaiveBayes
	Classes ml.Classes
	Pi      []float64 // each class's log prior; −∞ if it had no rows
	// Theta has, for each class, each feature's log probability, or its mean if the model is gaussian. For a
	// complement model it is minus the log probability in the other classes.
	Theta    [][]float64
	Sigma    [][]float64 // the variances, if the model is gaussian
	Features frame.Field
}

// Bind implements [ml.Transformer].
func (m *NaiveBayesModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, c := m.Params, classifierOf(m.Params, m.Classes)
	in, err := ml.VectorInput(p, schema, p.FeaturesCol, m.Features.Size)
	if err != nil {
		return nil, err
	}
	fits := func(rows [][]float64) bool {
		return linear.Model{Coefficients: rows, Intercepts: m.Pi}.Fits(m.Features.Size)
	}
	gaussian := p.ModelType == "gaussian"
	if len(m.Pi) < 2 || len(m.Pi) != m.Classes.Len() || !fits(m.Theta) || gaussian && !fits(m.Sigma) || p.Smoothing == nil {
		return nil, ml.ErrDamaged
	}
	if gaussian {
		return c.ops(c.rawOp(in, p.domain(), m.gaussianScorer()), linear.Softmax)
	}
	return c.ops(c.rawOp(in, p.domain(), m.countScorer()), linear.Softmax)
}

// Evaluators implements [ml.Learner]. A class's log likelihood alone ranks rows mostly by their length, so the areas
// under curves are those of the probability.
func (m *NaiveBayesModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.ProbabilityCol)
}

// countScorer scores by a linear model.
func (m *NaiveBayesModel) countScorer() scorer {
	packed, classes, complement := m.linearForm().Pack(), len(m.Pi), m.Params.ModelType == "complement"
	vetoed := math.Inf(-1)
	if complement {
		vetoed = math.Inf(1) // no other class had the feature
	}
	return func(out, x *frame.Column, n int) {
		raw := linearMargins(out, x, n, &packed)
		if len(packed.Intercepts) > classes {
			for i := range n {
				for k := range classes {
					if raw[i*classes+k] = raw[2*i*classes+k]; raw[(2*i+1)*classes+k] > 0 && m.Pi[k] > math.Inf(-1) {
						raw[i*classes+k] = vetoed
					}
				}
			}
			raw = out.ResetDense(n, classes)
		}
		for i := 0; complement && i < n; i++ {
			row := raw[i*classes:][:classes]
			total := floats.LogSumExp(row)
			for k, v := range row {
				if row[k] = 0; v != total { // which also serves an infinite score
					row[k] = v - total
				}
			}
		}
	}
}

// linearForm returns the scores as margins. Without smoothing, a probability of 0 makes a coefficient infinite, which no
// product can hold. Each class then has a second margin, after all the first, that is above 0 where a row meets one.
func (m *NaiveBayesModel) linearForm() linear.Model {
	kind := m.Params.ModelType
	finite := linear.Model{Coefficients: m.Theta, Intercepts: slices.Clone(m.Pi)}
	for k, pi := range m.Pi {
		if kind == "complement" && pi > math.Inf(-1) {
			finite.Intercepts[k] = 0
		}
	}
	infinite := func(theta []float64) bool {
		return slices.ContainsFunc(theta, func(v float64) bool { return math.IsInf(v, 0) || kind == "bernoulli" && v == 0 })
	}
	vetoes := slices.ContainsFunc(m.Theta, infinite)
	if !vetoes && kind != "bernoulli" {
		return finite
	}
	finite.Coefficients = nil
	veto := linear.Model{Intercepts: make([]float64, len(m.Pi))}
	for k, theta := range m.Theta {
		w, against := make([]float64, len(theta)), make([]float64, len(theta))
		for j, present := range theta {
			switch {
			case math.IsInf(present, 0):
				against[j] = 1
			case kind != "bernoulli":
				w[j] = present
			case present == 0:
				against[j] = -1
				veto.Intercepts[k]++
			default:
				absent := math.Log(-math.Expm1(present))
				w[j] = present - absent
				finite.Intercepts[k] += absent
			}
		}
		finite.Coefficients, veto.Coefficients = append(finite.Coefficients, w), append(veto.Coefficients, against)
	}
	if !vetoes {
		return finite
	}
	return linear.Model{Coefficients: append(finite.Coefficients, veto.Coefficients...), Intercepts: append(finite.Intercepts, veto.Intercepts...)}
}
