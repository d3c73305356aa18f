package clustering

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEstimator(GaussianMixture.Fit, "Fits a mixture of k Gaussians, and gives each row its probability of each.")
}

// GaussianMixture maximises the likelihood of k Gaussians with full covariances, by expectation-maximisation from
// the clusters of a short [KMeans].
type GaussianMixture struct {
	FeaturesCol    string   `default:"features" reads:"vector" doc:"The column of feature vectors."`
	WeightCol      string   `reads:"weight" doc:"A column of row weights."`
	ProbabilityCol string   `default:"probability" writes:"vector" doc:"The column of each Gaussian's probability."`
	PredictionCol  string   `default:"prediction" writes:"int" doc:"The column of the likeliest Gaussian's number, from 0."`
	K              *int     `default:"2" range:"[2,)" doc:"The number of Gaussians; there are fewer if there are fewer distinct rows."`
	MaxIter        *int     `default:"100" range:"[0,)" doc:"The most iterations."`
	Tol            *float64 `default:"0.01" range:"[0,)" doc:"Stop when the log-likelihood of all the rows changes by no more than this."`
	Seed           int64    `doc:"The seed of the first means."`
}

// maxCovarianceValues bounds the covariances, of which each running task holds a copy.
const maxCovarianceValues = 1 << 26

// Fit learns the Gaussians.
func (gm GaussianMixture) Fit(ctx context.Context, data frame.Frame) (*GaussianMixtureModel, error) {
	gm, err := ml.Prepare(gm, data.Schema())
	if err != nil {
		return nil, err
	}
	rows, err := load(ctx, data, block.Spec{Features: gm.FeaturesCol, Weight: gm.WeightCol})
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	if k, d := min(float64(*gm.K), float64(rows.Rows)), float64(rows.size); k*d*d > maxCovarianceValues {
		return nil, fmt.Errorf("%.0f covariance matrices of %d features are over the limit of %d values; use a smaller k, or fewer features, as PCA gives",
			k, rows.size, maxCovarianceValues)
	}
	m := &GaussianMixtureModel{Params: gm}
	if m.Gaussians, err = gm.start(ctx, rows); err != nil {
		return nil, err
	}
	warnOfFewRows(ctx, *gm.K, len(m.Gaussians))

	partial := len(m.Gaussians) * scatterSize(rows.size)
	blocks := rows.Grouped(float64(rows.Rows)*float64(partial)/8, partial)
	record := ml.NewRecorder(ctx, *gm.MaxIter)
	for iteration := 1; iteration <= *gm.MaxIter; iteration++ {
		sums, err := expect(ctx, blocks, m.Gaussians)
		if err != nil {
			return nil, err
		}
		change, moved := sums[partial]-m.LogLikelihood, 0.0
		m.LogLikelihood = sums[partial]
		for c, scatter := range slices.Collect(slices.Chunk(sums[:partial], scatterSize(rows.size))) {
			next := m.Gaussians[c].maximize(scatter, rows.Weight)
			moved, m.Gaussians[c] = max(moved, kernel.SquaredDistance(next.Mean, m.Gaussians[c].Mean)), next
		}
		sums.Free()
		record.Add(ml.Step{Iteration: iteration, Objective: -m.LogLikelihood, StepSize: math.Sqrt(moved)})
		if iteration > 1 && math.Abs(change) <= *gm.Tol {
			m.history = record.Converged("the log-likelihood changed by no more than tol")
			break
		}
	}
	if !m.history.Converged {
		m.history = record.OutOfIterations()
	}
	m.TrainingWeight = rows.Weight
	return m, nil
}

// start gives the clusters of k-means their shares of the weight, and all the same round shape.
func (gm GaussianMixture) start(ctx context.Context, rows *rowSet) (gaussians []Gaussian, _ error) {
	km, _ := ml.Resolve(KMeans{K: gm.K, Seed: gm.Seed, MaxIter: new(10), Tol: new(0.0)})
	clusters, err := km.fit(ml.WithObserver(ctx, ml.Observer{Warning: func(string) {}}), rows)
	if err != nil {
		return nil, err
	}
	for c, mean := range clusters.Centers {
		g := Gaussian{clusters.ClusterWeights[c] / rows.Weight, mean, make([]float64, rows.size*rows.size)}
		for j := range mean {
			g.Covariance[j*rows.size+j] = clusters.TrainingCost / rows.Weight / float64(rows.size)
		}
		gaussians = append(gaussians, g)
	}
	return gaussians, nil
}

// scatterSize is the length of one Gaussian's Σ r·(1, x−μ)(1, x−μ)ᵀ over the rows x, whose responsibilities are r.
func scatterSize(size int) int { return (size + 1) * kernel.Pad(size+1) }

// expect returns each Gaussian's scatter, and after them the log-likelihood.
func expect(ctx context.Context, blocks rdd.RDD[block.Block], gaussians []Gaussian) (block.Sums, error) {
	d, err := newDensity(gaussians)
	if err != nil {
		return nil, err
	}
	shared := rdd.NewBroadcast(d)
	defer shared.Destroy()
	return rdd.Merge(ctx, expectations(expectJob{blocks, shared}), block.Sums.Merge)
}

type expectJob struct {
	blocks  rdd.RDD[block.Block]
	density rdd.Broadcast[*density]
}

var expectations = rdd.Define("mixture.expect", func(a expectJob) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[block.Block]) (block.Sums, error) {
		d, p := a.density.Value(), posteriors.Get().(*posterior)
		defer posteriors.Put(p)
		size := scatterSize(len(d.origin))
		sums := block.NewSums(len(d.parts)*size + 1)
		for b := range in {
			for from := 0; from < b.Rows; from += p.n {
				p.compute(d, &b.X, from, b.Rows)
				var weights []float64
				if b.W != nil {
					weights = b.W[from:][:p.n]
				}
				sums[len(sums)-1] += p.logLikelihood(weights)
				for c := range d.parts {
					p.addScatter(sums[c*size:][:size], c, &d.parts[c], weights)
				}
			}
		}
		return sums, nil
	})
})

// maximize returns the Gaussian that fits a scatter about g's mean. One that has no rows keeps its shape.
func (g Gaussian) maximize(scatter []float64, total float64) Gaussian {
	size, weight := len(g.Mean), scatter[0]
	if !(weight > 0) {
		return Gaussian{0, g.Mean, g.Covariance}
	}
	next, shift := Gaussian{weight / total, make([]float64, size), make([]float64, size*size)}, make([]float64, size)
	for i := range size {
		row := scatter[(i+1)*kernel.Pad(size+1):]
		shift[i] = row[0] / weight
		next.Mean[i] = g.Mean[i] + shift[i]
		for j := range i + 1 {
			v := row[j+1]/weight - shift[i]*shift[j]
			next.Covariance[i*size+j], next.Covariance[j*size+i] = v, v
		}
		next.Covariance[i*size+i] = max(next.Covariance[i*size+i], 0)
	}
	return next
}

// FitStage implements [ml.Estimator].
func (gm GaussianMixture) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return gm.Fit(ctx, data)
}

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
