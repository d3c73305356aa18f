package kernel

import "math"

// Centers finds the nearest of a fixed set of points. It is immutable, so
// goroutines may share it.
type Centers struct {
	c      []float64
	k, d   int
	screen *screen // nil where screening would not be safe
	grid   *grid   // nil where it would not pay
}

// NewCenters prepares the k ≥ 1 rows of c[k×d]. It keeps c, which must not
// change afterwards.
func NewCenters(c []float64, k, d int) *Centers {
	if k < 1 || d < 0 || len(c) != k*d {
		panic(misfit("NewCenters(c[%d], k %d, d %d)", len(c), k, d))
	}
	s := newScreen(c, k, d)
	return &Centers{c: c, k: k, d: d, screen: s, grid: newGrid(c, k, d, s)}
}

// Nearest takes each row i of x that rows lists, or every row if rows is nil.
// It sets best[i] to the centre with the least [SquaredDistance], the first on
// a tie, and second[i] to a nearly tight lower bound on the distance, not
// squared, to every other centre: +Inf if there is none. Both slices have an
// element for every row of x.
func (c *Centers) Nearest(best []int32, second []float32, x []float64, rows []int32) {
	if len(second) != len(best) || len(x) != len(best)*c.d {
		panic(misfit("Nearest(best[%d], second[%d], x[%d]) with d %d", len(best), len(second), len(x), c.d))
	}
	checkIndices("Nearest", rows, len(best))
	n := len(rows)
	if rows == nil {
		n = len(best)
	}
	work := scratchPool.Get().(*scratch)
	defer scratchPool.Put(work)
	left := work.rows.take(n)
	if copy(left, rows); rows == nil {
		for i := range left {
			left[i] = int32(i)
		}
	}
	if c.grid != nil && (active == avx2 || active == avx512) { // the others multiply pairs no faster
		left = c.grid.nearest(work, best, second, x, left)
	}
	if c.screen == nil {
		for _, i := range left {
			best[i], second[i] = c.nearestExact(x, i, nil, 0)
		}
		return
	}
	for len(left) > 0 {
		tile := left[:min(screenRows, len(left))]
		left = left[len(tile):]
		c.nearestScreened(work, best, second, x, tile, left[:min(screenRows, len(left))])
	}
}

// nearestExact measures the distance from row i of x to every centre, except those
// whose floor, if floors are given, is above limit.
func (c *Centers) nearestExact(x []float64, i int32, floors []float32, limit float32) (best int32, second float32) {
	if c.k == 1 {
		return 0, float32(math.Inf(1))
	}
	row := x[int(i)*c.d:][:c.d]
	least, next := math.Inf(1), math.Inf(1)
	for j := range c.k {
		if floors != nil && floors[j] > limit {
			continue
		}
		if s := squaredDistance(row, c.c[j*c.d:][:c.d]); s < least {
			best, least, next = int32(j), s, least
		} else if s < next {
			next = s
		}
	}
	return best, rootBelow(next * (1 - float64(c.d)*0x1p-52))
}

// rootBelow returns a float32 a little below the square root of s.
func rootBelow(s float64) float32 { return below(math.Sqrt(s)) }

// below returns a float32 a little below x ≥ 0.
func below(x float64) float32 {
	switch {
	case x < 0x1p-125:
		return 0
	case x > 0x1p128:
		return math.MaxFloat32
	}
	return float32(x * (1 - 0x1p-23))
}

// Distances sets dst[i] to the [SquaredDistance], bit for bit, from row i of x
// to centre assigned[i].
func (c *Centers) Distances(dst, x []float64, assigned []int32) {
	if len(assigned) != len(dst) || len(x) != len(dst)*c.d {
		panic(misfit("Distances(dst[%d], x[%d], assigned[%d]) with d %d", len(dst), len(x), len(assigned), c.d))
	}
	checkIndices("Distances", assigned, c.k)
	distances(dst, x, c.c, assigned, c.d)
}

func distancesPlain(dst, x, centers []float64, assigned []int32, d int) {
	for i, j := range assigned {
		dst[i] = squaredDistancePlain(x[i*d:][:d], centers[int(j)*d:])
	}
}
