package classification

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/internal/moments"
)

// setVariances turns Sigma from each class's scatter into its variances. As in Spark, each is raised by a billionth of
// the largest over all the rows, so that a feature that is constant in a class has a density.
func (m *NaiveBayesModel) setVariances(weights []float64) {
	var all moments.Summary
	for k, w := range weights {
		if w > 0 {
			all = all.Merge(moments.Summary{Weight: w, Mean: slices.Clone(m.Theta[k]), Scatter: slices.Clone(m.Sigma[k])})
		}
	}
	floor := 1e-9 * slices.Max(append(all.Scatter, 0)) / all.Weight
	if floor == 0 { // every feature is constant, and any variance leaves the choice to the priors
		floor = 1
	}
	for k, w := range weights {
		if w > 0 {
			floats.Scale(1/w, m.Sigma[k])
		}
		floats.AddConst(floor, m.Sigma[k])
	}
}

func (m *NaiveBayesModel) gaussianScorer() scorer {
	bells := make([]bell, len(m.Pi))
	for k := range bells {
		bells[k] = newBell(m.Pi[k], m.Theta[k], m.Sigma[k])
	}
	return func(out, x *frame.Column, n int) {
		raw, distance := out.ResetDense(n, len(bells)), (*bell).denseDistance
		if x.Vectors.IsSparse() {
			distance = (*bell).sparseDistance
		}
		for i := range n {
			row := x.Vectors.Row(i)
			for k := range bells {
				raw[i*len(bells)+k] = bells[k].peak - distance(&bells[k], row)/2
			}
		}
	}
}

// A bell is one class's normal distribution. Distances are Σ(x−mean)²/variance.
type bell struct {
	peak            float64 // the score at the mean
	mean, precision []float64
	// A sparse row's distance starts from that of zeros, and is corrected for each entry. The features whose means lie so
	// far from 0 that this would cancel digits are left out of it. They are few, as nearly every row of the class has them.
	zeros float64
	far   []int32
}

func newBell(logPrior float64, mean, variance []float64) bell {
	b := bell{peak: logPrior, mean: mean, precision: make([]float64, len(mean))}
	for j, v := range variance {
		b.peak, b.precision[j] = b.peak-math.Log(v)/2, 1/v
		if d := mean[j] * mean[j] / v; d > 100 {
			b.far = append(b.far, int32(j))
		} else {
			b.zeros += d
		}
	}
	return b
}

func (b *bell) denseDistance(x frame.Vec) float64 {
	var even, odd float64
	mean, precision, j := b.mean[:len(x.Values)], b.precision[:len(x.Values)], 0
	for ; j < len(x.Values)-1; j += 2 {
		d, e := x.Values[j]-mean[j], x.Values[j+1]-mean[j+1]
		even, odd = even+d*d*precision[j], odd+e*e*precision[j+1]
	}
	if j < len(x.Values) {
		even += (x.Values[j] - mean[j]) * (x.Values[j] - mean[j]) * precision[j]
	}
	return even + odd
}

func (b *bell) sparseDistance(x frame.Vec) float64 {
	sum, far := b.zeros, b.far
	term := func(j int32, v float64) float64 { return (v - b.mean[j]) * (v - b.mean[j]) * b.precision[j] }
	for at, j := range x.Indices {
		for ; len(far) > 0 && far[0] < j; far = far[1:] {
			sum += term(far[0], 0)
		}
		if sum += term(j, x.Values[at]); len(far) > 0 && far[0] == j {
			far = far[1:]
		} else {
			sum -= term(j, 0)
		}
	}
	for _, j := range far {
		sum += term(j, 0)
	}
	return sum
}
