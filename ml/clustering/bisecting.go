package clustering

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/centers"
)

func init() {
	ml.RegisterEstimator(BisectingKMeans.Fit, "Splits the rows in two by k-means, and then the parts, until there are k clusters.")
}

// BisectingKMeans grows a binary tree of clusters from the top (Steinbach, Karypis and Kumar, 2000). It splits all
// the clusters of one level together or, if that would make more than k, those with the most rows.
type BisectingKMeans struct {
	FeaturesCol             string   `default:"features" reads:"vector" doc:"The column of feature vectors."`
	WeightCol               string   `reads:"weight" doc:"A column of row weights."`
	PredictionCol           string   `default:"prediction" writes:"int" doc:"The column of cluster numbers, from 0."`
	K                       *int     `default:"4" range:"[2,)" doc:"The number of clusters; there are fewer if no more can be split."`
	DistanceMeasure         string   `default:"euclidean" oneof:"euclidean,cosine" doc:"How distance is measured."`
	MinDivisibleClusterSize *float64 `default:"1" range:"(0,)" doc:"The fewest rows that a cluster needs to be split; below 1, as a share of all the rows."`
	MaxIter                 *int     `default:"20" range:"[1,)" doc:"The most iterations of each split."`
	Seed                    int64    `doc:"The seed of each split's first direction."`
}

func (bk BisectingKMeans) cosine() bool { return bk.DistanceMeasure == "cosine" }

// Fit learns the tree.
func (bk BisectingKMeans) Fit(ctx context.Context, data frame.Frame) (*BisectingKMeansModel, error) {
	bk, err := ml.Prepare(bk, data.Schema())
	if err != nil {
		return nil, err
	}
	rows, err := load(ctx, data, block.Spec{Features: bk.FeaturesCol, Weight: bk.WeightCol, Unit: bk.cosine()})
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	k := int(min(int64(*bk.K), rows.Rows))
	if err := centers.CheckSize(2*k, rows.size); err != nil {
		return nil, err
	}
	record := ml.NewRecorder(ctx, min(*bk.MaxIter, math.MaxInt32>>6)*bits.Len(uint(k-1)))
	t := newBisector(bk, rows, k, record)
	defer t.memory.Destroy()
	if err := t.plant(ctx); err != nil {
		return nil, err
	}
	fewest := *bk.MinDivisibleClusterSize
	if fewest < 1 {
		fewest *= float64(rows.Rows)
	}
	leaves := func() int { return (len(t.nodes) + 1) / 2 }
	for first := 0; first < len(t.nodes); {
		level := t.divisible(first, fewest)
		first = len(t.nodes)
		// A split that leaves one side empty gives its turn to the next largest cluster.
		for len(level) > 0 && leaves() < k {
			n := min(len(level), k-leaves())
			if err := t.split(ctx, level[:n]); err != nil {
				return nil, err
			}
			level = level[n:]
		}
	}
	if leaves() < *bk.K {
		ml.Warn(ctx, "k is %d, but none of the %d clusters can be split: each is below minDivisibleClusterSize or has one distinct row", *bk.K, leaves())
	}

	m := &BisectingKMeansModel{Params: bk, TrainingCost: t.cost(nil)}
	for _, n := range t.nodes {
		n.Cost *= t.costScale()
		m.Nodes = append(m.Nodes, n.ClusterNode)
	}
	if t.unsettled > 0 {
		m.history = record.NotConverged(fmt.Sprintf("%d of %d splits reached maxIter = %d", t.unsettled, leaves()-1, *bk.MaxIter))
	} else {
		m.history = record.Converged("every split settled")
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (bk BisectingKMeans) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return bk.Fit(ctx, data)
}
