package grow

import (
	"math"
	"slices"

	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/internal/radix"
	"github.com/goml/goml/ml/internal/block"
)

// A point is a value and the weight of the rows that have it.
type point struct{ value, weight float64 }

// A sample is some rows by slot, without their zeros.
type sample struct {
	rows   int
	weight float64
	points [][]point
}

func transpose(blocks []block.Block, size int) *sample {
	each := func(visit func(slot int, p point)) {
		for _, b := range blocks {
			for i := range b.Rows {
				x, w := b.X.Row(i), b.Weight(i)
				for k, v := range x.Values {
					if v != 0 {
						visit(x.Index(k), point{v, w})
					}
				}
			}
		}
	}
	s, counts := &sample{points: make([][]point, size)}, make([]int, size)
	each(func(slot int, _ point) { counts[slot]++ })
	for slot, n := range counts {
		if n > 0 {
			s.points[slot] = make([]point, 0, n+1)
		}
	}
	each(func(slot int, p point) { s.points[slot] = append(s.points[slot], p) })
	for _, b := range blocks {
		s.rows += b.Rows
		for i := range b.Rows {
			s.weight += b.Weight(i)
		}
	}
	return s
}

// share returns the share of the rows in which a slot is not 0.
func (s *sample) share(slot int) float64 {
	return float64(len(s.points[slot])) / float64(max(s.rows, 1))
}

// cuts returns Spark's thresholds for a slot, which it can give only once: between all the distinct values if the
// bins allow that, and else between those that come nearest to equal weights.
func (s *sample) cuts(slot, bins int, room *sortRoom) (cuts []float64) {
	points, total := s.distinct(slot, room)
	step := total / float64(bins)
	seen, target := 0.0, step
	for i := 1; i < len(points) && len(cuts) < bins-1; i++ {
		low, high := points[i-1].value, points[i].value
		seen += points[i-1].weight
		if len(points) > bins && math.Abs(seen-target) >= math.Abs(seen+points[i].weight-target) {
			continue
		}
		cuts, target = append(cuts, min((low+high)/2, math.Nextafter(high, low))), target+step
	}
	return cuts
}

// distinct returns a slot's values that are not missing, in order, and their weight.
func (s *sample) distinct(slot int, room *sortRoom) (points []point, total float64) {
	points, zeros := s.points[slot], s.weight
	for _, p := range points {
		zeros -= p.weight
	}
	if len(points) < s.rows {
		points = append(points, point{0, zeros})
	}
	points = slices.DeleteFunc(points, func(p point) bool { return math.IsNaN(p.value) })
	room.keys, room.points = mem.Resize(room.keys, len(points)), append(room.points[:0], points...)
	for i, p := range points {
		room.keys[i] = radix.Key(p.value)
	}
	n := 0
	for _, i := range room.Sort(room.keys) {
		p := room.points[i]
		if total += p.weight; n > 0 && points[n-1].value == p.value {
			points[n-1].weight += p.weight
		} else {
			points[n], n = p, n+1
		}
	}
	return points[:n], total
}

// A sortRoom is the working memory of sorting one slot after another.
type sortRoom struct {
	radix.Sorter
	keys   []uint64
	points []point
}
