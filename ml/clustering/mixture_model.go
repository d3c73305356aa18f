package clustering

import (
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
)

// GaussianMixtureModel is a fitted [GaussianMixture].
type GaussianMixtureModel struct {
	Params    GaussianMixture
	Gaussians []Gaussian
	// LogLikelihood is that of the training rows in the last iteration, before it moved the Gaussians, as in Spark.
	LogLikelihood  float64
	TrainingWeight float64 // of all the training rows
	// FromSpark makes the model score by Spark's arithmetic, which differs for far rows and singular covariances.
	FromSpark bool `cbor:",omitempty"`

	history ml.History `codec:"-"`
}

// A Gaussian is one part of a mixture.
type Gaussian struct {
	Weight     float64 // its share of the mixture
	Mean       []float64
	Covariance []float64 // by rows
}

// Bind implements [ml.Transformer].
func (m *GaussianMixtureModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	d, err := newDensity(m.Gaussians)
	if err != nil {
		return nil, err
	}
	in, err := ml.VectorInput(m.Params, schema, m.Params.FeaturesCol, len(d.origin))
	if err != nil {
		return nil, err
	}
	k, fill := len(d.parts), d.probabilities
	if m.FromSpark {
		if fill, err = sparkProbabilities(m.Gaussians); err != nil {
			return nil, err
		}
	}
	probability := frame.Field{Name: m.Params.ProbabilityCol, Type: frame.Vector, Size: k}
	return []frame.Op{{In: []string{in.Name}, Out: probability, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		if err := block.CheckFinite(cols[0], in, n); err != nil {
			return err
		}
		fill(out.ResetDense(n, k), &cols[0].Vectors, n)
		return nil
	}}, {In: []string{probability.Name}, Out: frame.Field{Name: m.Params.PredictionCol, Type: frame.Int}, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		clusters := out.ResetInts(n)
		for i := range clusters {
			row := cols[0].Vectors.Values[i*k:][:k]
			clusters[i] = int64(slices.Index(row, slices.Max(row)))
		}
		return nil
	}}}, nil
}

// ClusterSizes implements [ml.Clustered]. A row counts towards each Gaussian by its probability.
func (m *GaussianMixtureModel) ClusterSizes() (sizes []float64) {
	for _, g := range m.Gaussians {
		sizes = append(sizes, g.Weight*m.TrainingWeight)
	}
	return sizes
}

// History implements [ml.Iterative]. The objective is the negative log-likelihood.
func (m *GaussianMixtureModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *GaussianMixtureModel) Evaluators() []ml.Evaluator {
	return silhouette(m.Params.FeaturesCol, m.Params.PredictionCol, m.Params.WeightCol, false)
}
