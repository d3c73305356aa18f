package linear

import (
	"math/rand/v2"

	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml/internal/block"
)

// A sweeper holds each row's slope, and the coefficients that they add up to.
type sweeper struct {
	loss     dualLoss
	runs     []run
	features []dualFeature
	random   *rand.Rand
	// The intercept has no penalty, so the slopes must sum to zero. It is taken as one more feature, whose
	// penalty is centred anew after each sweep: the method of multipliers.
	intercept dualFeature
	slopes    float64
}

// A run is neighbouring rows, which are visited together as memory is slow to reach at random.
type run struct {
	block *block.Block
	from  int
	rows  []dualRow
}

type (
	dualRow     struct{ slope, give float64 }
	dualFeature struct{ weight, give float64 }
)

func newSweeper(a dualJob, blocks []block.Block) *sweeper {
	const (
		runs, longestRun = 256, 32
		interceptShare   = 0.01 // of a row's give: enough to move the intercept, too little to tie the rows together
	)
	gives := a.gives.Value()
	s := &sweeper{loss: a.loss.(dualLoss), features: mem.Make[dualFeature](len(gives)), random: rand.New(rand.NewPCG(0, 0))}
	for j, give := range gives {
		s.features[j].give = give
	}
	n, total := 0, 0.0
	for k := range blocks {
		b := &blocks[k]
		rows, length := make([]dualRow, b.Rows), min(1+b.Rows/runs, longestRun)
		for i := range rows {
			x, give := b.X.Row(i), 0.0
			for at, j := range x.Indices {
				give += x.Values[at] * x.Values[at] * gives[j]
			}
			if rows[i].give, total, n = give, total+give, n+1; i%length == 0 {
				s.runs = append(s.runs, run{b, i, rows[i:min(i+length, b.Rows)]})
			}
		}
	}
	if s.intercept.weight = a.intercept; a.fitIntercept {
		s.intercept.give = interceptShare * total / float64(n)
	}
	return s
}

// sweep settles each row once, in a random order, and returns the sum of their gaps.
func (s *sweeper) sweep() (sum float64) {
	s.random.Shuffle(len(s.runs), func(i, j int) { s.runs[i], s.runs[j] = s.runs[j], s.runs[i] })
	for _, run := range s.runs {
		for k := range run.rows {
			sum += s.settle(run.block, run.from+k, &run.rows[k])
		}
	}
	s.intercept.weight -= s.slopes * s.intercept.give
	return sum + s.slopes*s.slopes*s.intercept.give
}

func (s *sweeper) settle(b *block.Block, i int, r *dualRow) (gap float64) {
	from, to, features := b.X.Offsets[i], b.X.Offsets[i+1], s.features
	indices, values := b.X.Indices[from:to], b.X.Values[from:to]
	even, odd := s.intercept.weight, 0.0
	for k, j := range indices {
		even, odd = odd, even+values[k]*features[j].weight
	}
	slope, gap := s.loss.settle(even+odd, b.Y[i], b.Weight(i), r.slope, r.give+s.intercept.give)
	if change := slope - r.slope; change != 0 {
		for k, j := range indices {
			f := &features[j]
			f.weight -= change * values[k] * f.give
		}
		s.intercept.weight -= change * s.intercept.give
		r.slope, s.slopes = slope, s.slopes+change
	}
	return gap
}
