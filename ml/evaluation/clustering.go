package evaluation

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/centers"
	"github.com/goml/goml/ml/internal/tally"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEvaluator[ClusteringEvaluator]("Measures how much nearer rows are to their own cluster than to the next.")
}

// ClusteringEvaluator measures the mean silhouette (b−a)/max(a,b), where a is a row's mean distance to the rest of
// its cluster and b its least mean distance to another.
//
// A row's mean squared distance to a cluster is that to the cluster's mean plus the cluster's spread, so no pair of
// rows is compared.
type ClusteringEvaluator struct {
	MetricName      string `default:"silhouette" oneof:"silhouette" doc:"What is measured."`
	FeaturesCol     string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	PredictionCol   string `default:"prediction" reads:"number,text" doc:"The column of clusters."`
	WeightCol       string `reads:"weight" doc:"A column of row weights."`
	DistanceMeasure string `default:"squaredEuclidean" oneof:"squaredEuclidean,cosine" doc:"How distance is measured."`
}

// Metric implements [ml.Evaluator].
func (e ClusteringEvaluator) Metric() string { return resolved(e).MetricName }

// LargerIsBetter implements [ml.Evaluator].
func (ClusteringEvaluator) LargerIsBetter() bool { return true }

// Evaluate returns the silhouette. A single cluster has none: it warns and returns NaN.
func (e ClusteringEvaluator) Evaluate(ctx context.Context, predictions frame.Frame) (float64, error) {
	e, err := ml.Prepare(e, predictions.Schema())
	if err != nil {
		return 0, err
	}
	counts, err := tally.Values(ctx, predictions, []string{e.PredictionCol}, 0)
	if err != nil {
		return 0, err
	}
	labels := slices.Sorted(maps.Keys(counts[0]))
	features, _ := predictions.Schema().Field(e.FeaturesCol)
	if err := centers.CheckSize(len(labels), features.Size); err != nil {
		return 0, err
	}
	data, err := block.Load(ctx, predictions, block.Spec{
		Features: e.FeaturesCol, Label: e.PredictionCol, Classes: labels, Weight: e.WeightCol, Unit: e.DistanceMeasure == "cosine",
	})
	if err != nil {
		return 0, err
	}
	defer data.Release()
	if slices.Contains(data.Classes, data.Weight) {
		ml.Warn(ctx, "the silhouette is undefined, as the rows are all in one cluster")
		return math.NaN(), nil
	}

	job := clusterJob{blocks: data.Grouped(float64(data.Entries), len(labels)*features.Size/8), size: features.Size, weights: data.Classes}
	totals, err := rdd.Merge(ctx, clusterTotals(job), centers.Totals.Merge)
	if err != nil {
		return 0, err
	}
	job.means = rdd.NewBroadcast(totals.Means())
	defer job.means.Destroy()
	if job.scatter, err = rdd.Merge(ctx, clusterScatter(job), block.Sums.Merge); err != nil {
		return 0, err
	}
	total, err := rdd.Merge(ctx, silhouettes(job), mean.plus)
	return total.value(err)
}

// A clusterJob gains the means and the scatters as the passes find them.
type clusterJob struct {
	blocks  rdd.RDD[block.Block]
	size    int
	weights []float64
	means   rdd.Broadcast[*centers.Set]
	scatter block.Sums // Σ w·|x−mean|²
}

var clusterTotals = rdd.Define("evaluation.clusterTotals", func(a clusterJob) rdd.RDD[centers.Totals] {
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[block.Block]) (centers.Totals, error) {
		totals := centers.NewTotals(len(a.weights), a.size)
		totals.AddLabelled(in)
		return totals, nil
	})
})

var clusterScatter = rdd.Define("evaluation.clusterScatter", func(a clusterJob) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[block.Block]) (block.Sums, error) {
		means, work, scatter := a.means.Value(), centers.NewWork(), block.NewSums(len(a.weights))
		defer work.Free()
		for b := range in {
			for i, c := range b.Y {
				if x := b.X.Row(i); b.X.IsSparse() {
					scatter[int(c)] += b.Weight(i) * means.All(work, x)[int(c)]
				} else {
					scatter[int(c)] += b.Weight(i) * kernel.SquaredDistance(x.Values, means.Point(int(c)))
				}
			}
		}
		return scatter, nil
	})
})

var silhouettes = rdd.Define("evaluation.silhouette", func(a clusterJob) rdd.RDD[mean] {
	spreads := make([]float64, len(a.weights))
	for c, w := range a.weights {
		if spreads[c] = math.Inf(1); w > 0 {
			spreads[c] = a.scatter[c] / w
		}
	}
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[block.Block]) (total mean, _ error) {
		means, work := a.means.Value(), centers.NewWork()
		defer work.Free()
		for b := range in {
			for i, y := range b.Y {
				own, w, distances := int(y), b.Weight(i), means.All(work, b.X.Row(i))
				kernel.Axpy(distances, 1, spreads)
				silhouette := 0.0 // of a row alone in its cluster
				if rest := a.weights[own] - w; rest > 0 {
					within := distances[own] * a.weights[own] / rest
					distances[own] = math.Inf(1)
					between := slices.Min(distances)
					silhouette = ratio(between-within, max(within, between))
				}
				total = total.plus(mean{w * silhouette, w})
			}
		}
		return total, nil
	})
})
