package clustering

import (
	"context"
	"fmt"
	"iter"
	"math"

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
		change := sums[partial] - m.LogLikelihood
		m.LogLikelihood = sums[partial]
		moved := maximizeAll(m.Gaussians, sums, rows.Weight)
		sums.Free()
		record.Add(ml.Step{Iteration: iteration, Objective: -m.LogLikelihood, StepSize: moved})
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

// maximizeAll fits each Gaussian to its scatter, and returns the furthest that a mean moved.
func maximizeAll(gaussians []Gaussian, scatters []float64, total float64) (moved float64) {
	for c, g := range gaussians {
		size := scatterSize(len(g.Mean))
		gaussians[c] = g.maximize(scatters[c*size:][:size], total)
		moved = max(moved, kernel.SquaredDistance(gaussians[c].Mean, g.Mean))
	}
	return math.Sqrt(moved)
}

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
