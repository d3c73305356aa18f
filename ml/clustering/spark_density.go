package clustering

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
)

// sparkEpsilon is what Spark adds to every weighted density, and the share of the largest variance that it takes for none.
const sparkEpsilon = 0x1p-52

// sparkProbabilities returns [density.probabilities] as Spark computes it, for Gaussians that newDensity accepts.
// A Gaussian ignores the directions in which it does not vary, and a row far from all is equally likely in each.
func sparkProbabilities(gaussians []Gaussian) (func(dst []float64, x *frame.Vectors, n int), error) {
	size := len(gaussians[0].Mean)
	axes, peaks := make([][][]float64, len(gaussians)), make([]float64, len(gaussians))
	for c, g := range gaussians {
		var eigen mat.EigenSym
		if !eigen.Factorize(mat.NewSymDense(size, g.Covariance), true) {
			return nil, ml.ErrDamaged
		}
		variances := eigen.RawValues()
		peaks[c] = -float64(size) / 2 * math.Log(2*math.Pi)
		for j, variance := range variances {
			if variance > sparkEpsilon*variances[size-1]*float64(size) {
				axis := mat.Col(nil, j, eigen.RawQ())
				floats.Scale(1/math.Sqrt(variance), axis)
				axes[c], peaks[c] = append(axes[c], axis), peaks[c]-math.Log(variance)/2
			}
		}
	}
	rows := &sync.Pool{New: func() any { return new(make([]float64, size)) }}
	return func(dst []float64, x *frame.Vectors, n int) {
		row := rows.Get().(*[]float64)
		defer rows.Put(row)
		for i := range n {
			shares := dst[i*len(gaussians):][:len(gaussians)]
			for c, g := range gaussians {
				centred, score := x.Row(i).Dense(*row), peaks[c]
				kernel.Axpy(centred, -1, g.Mean)
				for _, axis := range axes[c] {
					along := kernel.Dot(axis, centred)
					score -= along * along / 2
				}
				shares[c] = sparkEpsilon + g.Weight*math.Exp(score)
			}
			floats.Scale(1/floats.Sum(shares), shares)
		}
	}, nil
}
