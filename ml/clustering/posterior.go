package clustering

import (
	"math"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
)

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
