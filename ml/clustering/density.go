package clustering

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
)

// A density is a mixture laid out for evaluation. It works in logarithms, so no number or scale of features makes
// it underflow.
type density struct {
	origin []float64 // the mixture's mean, which is taken from the rows first so that products do not cancel
	parts  []part
}

// A part is a Gaussian of covariance LLᵀ. Its weighted log density is peak − ½|L⁻¹(x−μ)|².
type part struct {
	weight, peak float64
	shift        []float64 // (0, μ)
	// bands holds the matrix that takes (1, x−origin) to L⁻¹(x−μ), bandRows rows at a time. Each band ends at its last
	// row's diagonal, which saves nearly half the product.
	bands [][]float64
}

const bandRows = 8

var errDamagedMixture = errors.New("the model is damaged: it does not hold a mixture of Gaussians")

func newDensity(gaussians []Gaussian) (*density, error) {
	if len(gaussians) == 0 {
		return nil, errDamagedMixture
	}
	size := len(gaussians[0].Mean)
	d := &density{origin: slices.Clone(gaussians[0].Mean)}
	for _, g := range gaussians {
		if size == 0 || len(g.Mean) != size || len(g.Covariance) != size*size || !(g.Weight >= 0 && g.Weight < 2) {
			return nil, errDamagedMixture
		}
		for j, v := range g.Mean {
			d.origin[j] += g.Weight * (v - gaussians[0].Mean[j])
		}
	}
	ridge := ridgeOf(gaussians, d.origin)
	for _, g := range gaussians {
		lower, ok := factor(g.Covariance, ridge)
		if !ok {
			return nil, errDamagedMixture
		}
		d.parts = append(d.parts, newPart(g, lower, d.origin))
	}
	return d, nil
}

// ridgeOf returns what to add to every variance, so that a Gaussian whose rows lie in a plane or at a point still has
// a density. It follows each feature's scale. A constant feature gets 1, which leaves it out as Spark does.
func ridgeOf(gaussians []Gaussian, origin []float64) []float64 {
	ridge := make([]float64, len(origin))
	for j, mean := range origin {
		var within, between float64
		for _, g := range gaussians {
			within += g.Weight * g.Covariance[j*len(origin)+j]
			between += g.Weight * (g.Mean[j] - mean) * (g.Mean[j] - mean)
		}
		if ridge[j] = 1e-8*within + 1e-14*between; within+between <= 1e-30*mean*mean+1e-290 {
			ridge[j] = max(1, 1e-24*mean*mean) // above what rounding leaves of a large constant
		}
	}
	return ridge
}

// factor returns the Cholesky factor of a covariance with the ridge, or with a larger one if rounding outweighs that.
func factor(covariance, ridge []float64) (lower []float64, ok bool) {
	size, width := len(ridge), kernel.Pad(len(ridge))
	lower = make([]float64, size*width)
	for boost := 1.0; boost < 1e20 && !ok; boost *= 100 {
		for i := range size {
			copy(lower[i*width:], covariance[i*size:][:size])
			lower[i*width+i] += boost * ridge[i]
		}
		ok = kernel.Cholesky(lower, size)
	}
	return lower, ok
}

func newPart(g Gaussian, lower, origin []float64) part {
	size := len(origin)
	p := part{weight: g.Weight, peak: math.Log(g.Weight) - float64(size)/2*math.Log(2*math.Pi), shift: append([]float64{0}, g.Mean...)}
	rows := make([][]float64, size)
	for top := 0; top < size; top += bandRows {
		bottom := min(top+bandRows, size)
		band := make([]float64, (bottom-top)*(bottom+1))
		for i := top; i < bottom; i++ { // forward substitution
			l := lower[i*kernel.Pad(size):][:i+1]
			rows[i] = band[(i-top)*(bottom+1):][:i+2]
			rows[i][0], rows[i][i+1] = (origin[i]-g.Mean[i])/l[i], 1/l[i]
			for j, above := range rows[:i] {
				kernel.Axpy(rows[i][:len(above)], -l[j]/l[i], above)
			}
			p.peak -= math.Log(l[i])
		}
		p.bands = append(p.bands, band)
	}
	return p
}

// runRows is how many rows are scored together: a multiple of every product's panel.
const runRows = 192

// A posterior is how likely each part is for each of a run of rows. It holds a row in a column, so that every loop
// fills its vectors however few features and parts there are.
type posterior struct {
	n, width      int              // the rows, and the columns that they are padded to
	rows          []float64        // (1, x) for each row
	columns       []float64        // (1, x−origin), transposed
	odds          []float64        // each part's weighted density over the row's largest
	top, scale    [runRows]float64 // the logarithm of that largest, and 1 over the sum of the odds
	shares, spare [runRows]float64
	taken         [runRows]int32
	band          [bandRows * runRows]float64
	kept          []float64
}

var posteriors = sync.Pool{New: func() any { return new(posterior) }}

func (p *posterior) oddsOf(c int) []float64 { return p.odds[c*p.width:][:p.n] }

// probabilities sets dst to how likely each part is, for each of n rows in turn.
func (d *density) probabilities(dst []float64, x *frame.Vectors, n int) {
	k, p := len(d.parts), posteriors.Get().(*posterior)
	defer posteriors.Put(p)
	for from := 0; from < n; from += p.n {
		p.compute(d, x, from, n)
		for c := range k {
			for i, odds := range p.oddsOf(c) {
				dst[(from+i)*k+c] = odds * p.scale[i]
			}
		}
	}
}

// compute takes the next run of x's rows, from from and before end.
func (p *posterior) compute(d *density, x *frame.Vectors, from, end int) {
	p.read(d.origin, x, from, min(end-from, runRows))
	p.odds = mem.Zeros(p.odds, len(d.parts)*p.width)
	const never = -math.MaxFloat64 / 2
	top, scale := p.top[:p.n], p.scale[:p.n]
	for i := range top {
		top[i], scale[i] = math.Inf(-1), 0
	}
	for c := range d.parts {
		part := &d.parts[c]
		p.addSquares(p.odds[c*p.width:][:p.width], part.bands, x.Size)
		scores, peak := p.oddsOf(c), part.peak
		for i, square := range scores {
			score := peak - 0.5*square
			if !(score > never) { // so far out that the square overflowed
				score = never
			}
			scores[i], top[i] = score, max(top[i], score)
		}
	}
	for c := range d.parts {
		odds := p.oddsOf(c)
		kernel.Axpy(odds, -1, top)
		kernel.Exp(odds, odds)
		kernel.Axpy(scale, 1, odds)
	}
	for i, total := range scale {
		scale[i] = 1 / total
	}
}

func (p *posterior) read(origin []float64, x *frame.Vectors, from, n int) {
	stride, width := x.Size+1, kernel.Pad(n)
	p.n, p.width, p.rows, p.columns = n, width, mem.Resize(p.rows, n*stride), mem.Resize(p.columns, stride*width)
	if n < width {
		clear(p.columns)
	}
	for i := range n {
		row := p.rows[i*stride:][:stride]
		row[0], p.columns[i] = 1, 1
		columns := p.columns[width+i:]
		for j, v := range x.Row(from + i).Dense(row[1:]) {
			columns[j*width] = v - origin[j]
		}
	}
}

var noShift [runRows]float64

// addSquares adds each row's squared Mahalanobis distance to dst.
func (p *posterior) addSquares(dst []float64, bands [][]float64, size int) {
	for b, band := range bands {
		bottom := min((b+1)*bandRows, size)
		white := p.band[:(bottom-b*bandRows)*p.width]
		clear(white)
		kernel.MatMul(white, band, p.columns[:(bottom+1)*p.width], bottom-b*bandRows, bottom+1, p.width)
		kernel.Moments(p.spare[:p.width], dst, white, noShift[:p.width], nil)
	}
}

// logLikelihood returns that of the run. Nil weights are ones.
func (p *posterior) logLikelihood(weights []float64) (total float64) {
	if weights != nil {
		for i, w := range weights {
			total += w * (p.top[i] - math.Log(p.scale[i]))
		}
		return total
	}
	// A scale is at least 1/k, so many of them can share one logarithm.
	product := 1.0
	for i, scale := range p.scale[:p.n] {
		if total, product = total+p.top[i], product*scale; product < 1e-250 {
			total, product = total-math.Log(product), 1
		}
	}
	return total - math.Log(product)
}

// addScatter adds the run to the scatter of part c. It leaves out the rows that are too unlikely to matter, which are
// most of them once the Gaussians have drawn apart.
func (p *posterior) addScatter(scatter []float64, c int, part *part, weights []float64) {
	stride, negligible, odds, taken := len(part.shift), 1e-14*part.weight, p.oddsOf(c), p.taken[:0]
	for from := 0; from < p.n; from += 64 {
		var marks uint64
		for i := min(from+64, p.n) - 1; i >= from; i-- {
			marks = marks<<1 | uint64(count(odds[i]*p.scale[i] > negligible))
		}
		taken = appendMarked(taken, from, marks)
	}
	rows, shares := p.rows, p.shares[:len(taken)]
	for at, i := range taken {
		if shares[at] = odds[i] * p.scale[i]; weights != nil {
			shares[at] *= weights[i]
		}
	}
	if len(taken) < p.n {
		p.kept = mem.Resize(p.kept, len(rows))
		rows = p.kept[:len(taken)*stride]
		for at, i := range taken {
			copy(rows[at*stride:], p.rows[int(i)*stride:][:stride])
		}
	}
	kernel.Gram(scatter, rows, part.shift, shares)
}
