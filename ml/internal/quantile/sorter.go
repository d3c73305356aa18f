package quantile

import (
	"math"

	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/internal/radix"
)

// A Sorter keeps its buffers from one list of numbers to the next. The zero value is ready.
type Sorter struct {
	radix  radix.Sorter
	keys   []uint64
	wanted []int
}

// load takes the values that are not NaN, and returns their number.
func (r *Sorter) load(values []float64) (n int) {
	keys := mem.Resize(r.keys, len(values))
	for _, x := range values {
		if keys[n] = radix.Key(x); !math.IsNaN(x) {
			n++
		}
	}
	r.keys = keys[:n]
	return n
}

// Rank replaces values, which hold no NaN, by their ranks from 0. Equal values share the mean of their ranks.
func (r *Sorter) Rank(values []float64) {
	n := r.load(values)
	order := r.radix.Sort(r.keys)
	for from, to := 0, 0; from < n; from = to {
		for to < n && r.keys[to] == r.keys[from] {
			to++
		}
		for _, i := range order[from:to] {
			values[i] = float64(from+to-1) / 2
		}
	}
}
