package linear

import (
	"iter"
	"math"
	"slices"

	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/rdd"
)

// Under an L2 penalty the best coefficients are a sum of the rows, each times the slope of its loss. Where sparse rows
// are fewer than the features, they hardly overlap, and settling one slope at a time (dual coordinate ascent; Hsieh
// and others, 2008) ends in a few sweeps, none of which goes over a vector as long as the model.

// A dualLoss has one margin, and can be minimised row by row.
type dualLoss interface {
	Loss
	// settle is given a row whose slope is was, and whose margin would fall by give for each unit added to that.
	// It returns the slope that the loss has at the margin so reached, and the row's share of the duality gap before.
	settle(margin, y, weight, was, give float64) (slope, gap float64)
	// goal returns the loss that settle minimises, and the mean gap that meets a tolerance.
	goal(tol float64) (Loss, float64)
}

// entriesPerFeature bounds the data of a dual solution. One task holds it all, in about the memory that L-BFGS takes.
const entriesPerFeature = 32

// sweepsPerIteration is how many sweeps cost about as much as an iteration of L-BFGS, and so count as one of maxIter.
const sweepsPerIteration = 3

// solveDual returns false if the problem does not suit the method, or the sweeps gain too slowly.
func (o *objective) solveDual() (Result, bool, error) {
	loss, ok := o.Loss.(dualLoss)
	if !ok || o.L2 == 0 || o.L1 > 0 || o.Bounded() ||
		o.data.Sparse < o.data.Entries || o.data.Rows > int64(o.Size) || o.data.Entries > entriesPerFeature*int64(o.Size) {
		return Result{}, false, nil
	}
	record := ml.NewRecorder(o.ctx, o.MaxIter)
	gives := mem.Make[float64](o.Size)
	for j, scale := range o.scale {
		gives[j] = scale * scale / (o.l2[j] * o.data.Weight)
	}
	shared := rdd.NewBroadcast(gives)
	defer shared.Destroy()
	exact, gap := loss.goal(o.Tol)
	found, err := duals(dualJob{o.data.Blocks, exact, shared, o.Intercepts[0], o.FitIntercept, gap * o.data.Weight, sweepsPerIteration * o.MaxIter}).Collect(o.ctx)
	if err != nil || found[0].weights == nil {
		return Result{}, false, err
	}
	d, mean := found[0], 1/o.data.Weight
	var penalty, length float64
	for j, w := range d.weights {
		w *= o.std[j]
		penalty, length = penalty+o.l2[j]*w*w/2, length+w*w
	}
	step := func(iteration int, loss, penalty, length float64, passes int) {
		record.Add(ml.Step{Iteration: iteration, Objective: (loss*mean + penalty) * o.unit(), StepSize: math.Sqrt(length),
			Metrics: map[string]float64{"loss": loss * mean, "rows": float64(o.data.Rows), "passes": float64(passes)}})
	}
	step(0, d.firstLoss, 0, 0, 1)
	step(1, d.loss, penalty, length, d.sweeps+1)
	model := Model{Coefficients: [][]float64{d.weights}, Intercepts: []float64{d.intercept}}
	history := record.Converged("the objective is within tol of its least value")
	// The sweeps ran before either step was recorded, but their cost is the second's.
	start, solved := &history.Steps[0], &history.Steps[1]
	start.Seconds, solved.Seconds = solved.Seconds, start.Seconds
	start.CacheHits, solved.CacheHits = solved.CacheHits, start.CacheHits
	start.CacheMisses, solved.CacheMisses = solved.CacheMisses, start.CacheMisses
	return Result{model, o.std, history}, true, nil
}

type dualJob struct {
	blocks       rdd.RDD[block.Block]
	loss         Loss
	gives        rdd.Broadcast[[]float64] // how far each coefficient falls for a unit of slope on a value of 1
	intercept    float64
	fitIntercept bool
	gap          float64 // at which to stop
	most         int     // sweeps
}

// A dual is the outcome of the sweeps. It has no weights if they gave up.
type dual struct {
	weights         []float64
	intercept       float64
	firstLoss, loss float64
	sweeps          int
}

var duals = rdd.Define("linear.duals", func(a dualJob) rdd.RDD[dual] {
	return rdd.ReducePartitions(a.blocks.Coalesce(1), func(t *rdd.Task, in iter.Seq[block.Block]) (dual, error) {
		blocks := slices.Collect(in)
		s := newSweeper(a, blocks)
		var gaps []float64
		for len(gaps) == 0 || gaps[len(gaps)-1] > a.gap {
			if t.Err() != nil || hopeless(gaps, a.gap, a.most) {
				return dual{}, t.Err()
			}
			gaps = append(gaps, s.sweep())
		}
		d := dual{weights: mem.Make[float64](len(s.features)), intercept: s.intercept.weight, sweeps: len(gaps)}
		d.firstLoss = totalLoss(a.loss, blocks, d.weights, a.intercept)
		for j, f := range s.features {
			d.weights[j] = f.weight
		}
		d.loss = totalLoss(a.loss, blocks, d.weights, d.intercept)
		return d, nil
	})
})

// hopeless reports whether the gaps, at their recent rate, would need far more sweeps than the most to reach the goal.
func hopeless(gaps []float64, goal float64, most int) bool {
	const recent = 10
	last := len(gaps) - 1
	if last < recent {
		return last+1 >= most
	}
	rate := math.Log(gaps[last]/gaps[last-recent]) / recent
	return last+1 >= most || !(math.Log(goal/gaps[last]) >= rate*float64(2*most-last))
}

func totalLoss(loss Loss, blocks []block.Block, weights []float64, intercept float64) (sum float64) {
	d := newDeriver(loss, Packed{Weights: weights, Intercepts: []float64{intercept}, Width: 1})
	defer d.free()
	slopes := make([]float64, 2)
	for _, b := range blocks {
		for _, tile := range b.Tiles() {
			sum += d.derive(&tile, slopes)
		}
	}
	return sum
}
