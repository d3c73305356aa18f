package clustering

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/centers"
	"github.com/goml/goml/rdd"
)

// StreamingKMeans updates a [KMeansModel] with one batch after another. A centre c of weight n that is nearest to m
// rows of the batch, whose mean is x, becomes
//
//	(a·n·c + m·x) / (a·n + m), of weight a·n + m,
//
// where a is the decay.
type StreamingKMeans struct {
	DecayFactor *float64 `default:"1" range:"[0,1]" doc:"The share of its weight that the past keeps in each unit of time: 1 forgets nothing, 0 everything."`
	HalfLife    float64  `range:"[0,)" doc:"Instead of decayFactor, the time in which the past loses half its weight."`
	TimeUnit    string   `default:"batches" oneof:"batches,points" doc:"What time is counted in."`
}

// Validate checks the parameters that depend on each other.
func (s StreamingKMeans) Validate() error {
	if s.HalfLife > 0 && s.DecayFactor != nil && *s.DecayFactor != 1 {
		return ml.BadParam("halfLife", "give halfLife or decayFactor, not both")
	}
	return nil
}

// RandomCenters returns a model to start a stream from: k centres of the given size and weight, drawn from the
// standard normal distribution.
func RandomCenters(k, size int, weight float64, seed int64) *KMeansModel {
	m, random := &KMeansModel{Params: KMeans{K: &k, Seed: seed}}, rand.New(rand.NewPCG(uint64(seed), 0))
	m.Params, _ = ml.Resolve(m.Params) // Update reports a bad k
	for range k {
		center := make([]float64, size)
		for j := range center {
			center[j] = random.NormFloat64()
		}
		m.Centers, m.ClusterWeights = append(m.Centers, center), append(m.ClusterWeights, weight)
	}
	return m
}

// Update returns the model after a batch; its TrainingCost is that of the batch. The model to start from needs only
// its Centers. A batch with no rows changes nothing.
func (s StreamingKMeans) Update(ctx context.Context, m *KMeansModel, batch frame.Frame) (*KMeansModel, error) {
	s, err := ml.Resolve(s)
	if err != nil {
		return nil, err
	}
	if m == nil || len(m.ClusterWeights) > 0 && len(m.ClusterWeights) != len(m.Centers) {
		return nil, errors.New("streaming k-means starts from a model with centres, and a weight for each or none; fit one, or call RandomCenters")
	}
	next := &KMeansModel{Centers: m.Centers, ClusterWeights: make([]float64, len(m.Centers)), TrainingCost: m.TrainingCost}
	copy(next.ClusterWeights, m.ClusterWeights)
	if next.Params, err = ml.Prepare(m.Params, batch.Schema()); err != nil {
		return nil, err
	}
	if _, err := next.Bind(batch.Schema()); err != nil {
		return nil, err
	}
	km := next.Params
	rows, err := load(ctx, batch, block.Spec{Features: km.FeaturesCol, Weight: km.WeightCol, Unit: km.cosine()})
	if errors.Is(err, ml.ErrNoRows) {
		return next, nil
	} else if err != nil {
		return nil, err
	}
	defer rows.Release()
	old, _ := centers.Of(m.Centers) // Bind has checked them
	memory := rdd.NewScratch[*bounds]()
	defer memory.Destroy()
	totals, pass, err := assign(ctx, rows.Set, round{number: 1, centers: old}, memory)
	if err != nil {
		return nil, err
	}
	defer totals.Sums.Free()

	// The past joins the batch's totals as one heavy row at each centre.
	decay := s.decay(rows.Rows)
	for c, weight := range next.ClusterWeights {
		if next.ClusterWeights[c] = decay*weight + totals.Weights()[c]; totals.Weights()[c] > 0 {
			kernel.Axpy(totals.Sums[c*old.Size:][:old.Size], decay*weight, old.Point(c))
			totals.Weights()[c] = next.ClusterWeights[c]
		}
	}
	moved, _ := km.update(old, totals)
	next.Centers, next.TrainingCost = slices.Collect(slices.Chunk(moved.Values, moved.Size)), pass.cost
	if km.cosine() {
		next.TrainingCost /= 2
	}
	next.replaceDying()
	return next, nil
}

// decay returns the share of its weight that the past keeps over a batch.
func (s StreamingKMeans) decay(rows int64) float64 {
	factor := *s.DecayFactor
	if s.HalfLife > 0 {
		factor = math.Pow(0.5, 1/s.HalfLife)
	}
	if s.TimeUnit == "points" {
		return math.Pow(factor, float64(rows))
	}
	return factor
}

// replaceDying gives up the lightest cluster, if it has next to no weight, and splits the heaviest in two.
func (m *KMeansModel) replaceDying() {
	const dying, nudge = 1e-8, 1e-14
	w := m.ClusterWeights
	light, heavy := floats.MinIdx(w), floats.MaxIdx(w)
	if w[light] >= dying*w[heavy] {
		return
	}
	w[light] = (w[light] + w[heavy]) / 2
	w[heavy] = w[light]
	for j, x := range m.Centers[heavy] {
		apart := nudge * max(math.Abs(x), 1)
		m.Centers[heavy][j], m.Centers[light][j] = x+apart, x-apart
	}
}

// UpdateStage is Update for a stage of a pipeline.
func (s StreamingKMeans) UpdateStage(ctx context.Context, stage ml.Transformer, batch frame.Frame) (ml.Transformer, error) {
	m, ok := stage.(*KMeansModel)
	if !ok {
		return nil, fmt.Errorf("streaming k-means continues a KMeansModel, not a %s", ml.TypeName(stage))
	}
	return s.Update(ctx, m, batch)
}
