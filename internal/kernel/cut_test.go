package kernel

import (
	"math"
	"testing"
)

func TestCut(t *testing.T) {
	eachSet(t, func(f *fixture) {
		for n := range 140 {
			for _, width := range []int{2, 4} {
				cells, counts, at := f.normal(n*width), f.indices(n, 3), width/4
				c := Cut{Rows: 1, Weight: 1, Sum: 0.5, AllRows: 2, AllWeight: 2, Mean: 0.1, MinRows: float64(1 + n%7), MinWeight: float64(1 + n%5), Tie: 1 - 1e-11}
				for i, count := range counts {
					cell := cells[i*width:]
					cell[at], cell[at+1] = math.Abs(cell[at])*float64(count), cell[at+1]*float64(count)
					cell[0] = float64(count)
					c.AllRows, c.AllWeight = c.AllRows+cell[0], c.AllWeight+cell[at]
				}
				want, wantGain, left := -1, 0.0, c
				for i, count := range counts {
					cell := cells[i*width:]
					left.Rows, left.Weight, left.Sum = left.Rows+cell[0], left.Weight+cell[at], left.Sum+cell[at+1]
					d, right := left.Sum-left.Weight*c.Mean, c.AllWeight-left.Weight
					gain := d * d / (left.Weight * right)
					if count > 0 && gain > wantGain && min(left.Rows, c.AllRows-left.Rows) >= c.MinRows && min(left.Weight, right) >= c.MinWeight {
						want, wantGain = i, gain
					}
				}
				again := c
				if got := c.Search(cells, width); got != want || math.Abs(c.Gain-wantGain) > 1e-12 {
					f.Fatalf("%d cells of %d: got %d with %v, want %d with %v", n, width, got, c.Gain, want, wantGain)
				}
				if again.Gain = c.Gain; again.Search(cells, width) != -1 {
					f.Fatalf("%d cells of %d: a tie won", n, width)
				}
			}
		}
	})
}
