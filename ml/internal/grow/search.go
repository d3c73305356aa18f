package grow

import (
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
)

// rules say which splits a tree may have.
type rules struct {
	layout
	maxDepth, maxLeaves int // maxLeaves is 0 for no limit
	maxBins             int
	subset, slots       int // a node chooses from subset of the vectors' slots
	minRows, minGain    float64
	minWeight, minShare float64 // of a child: outright, and as a share of the root
	newton              bool
	l2, maxValue        float64
	seed                int64
}

// A candidate is the best split of a node.
type candidate struct {
	split
	gain     float64
	children [2][]float64 // their cells
}

func (c *candidate) makeChildren(width int) {
	both := make([]float64, 2*width)
	c.children = [2][]float64{both[:width], both[width:]}
}

// A searcher finds the split of a node that lowers its impurity most, the first on a tie.
type searcher struct {
	*rules
	*binning
	rootWeight float64

	total        []float64
	least        float64 // weight of a child
	bar          float64 // the gain to beat
	best         candidate
	left, right  []float64
	groups       []group
	sorted, pool []float64

	members []member
	ordered []uint32
	ownBins []byte
	blank   [256][4]float64 // zeros, except within countFew
}

// margin is by what share a gain must be higher than another not to be a tie.
const margin = 1 + 10*rounding

// search returns the best split, if any gains more than rounding errors can in sums of values of the bud's size.
func (s *searcher) search(total []float64, t *trial) (candidate, bool) {
	w := total[s.weight]
	noise := 100 * rounding * rounding * t.size * t.size
	if !s.bySquares() {
		noise = rounding
	}
	s.total, s.least, s.bar = total, max(s.minWeight, s.minShare*s.rootWeight, rounding*w), w*max(noise, s.minGain/margin)
	s.left, s.right, s.best = mem.Resize(s.left, s.width), mem.Resize(s.right, s.width), candidate{}
	var bestCells []float64
	cells := t.cells[s.width:]
	for _, j := range s.orAll(t.features) {
		f, before := &s.features[j], s.best.gain
		own := cells[:f.bins*s.width]
		if cells = cells[len(own):]; f.column < 0 && !s.fillZero(f, own) {
			continue
		}
		if f.categories > 0 {
			s.searchCategories(f, own)
		} else {
			s.searchQuantity(f, own)
		}
		if s.best.gain > before {
			s.best.feature, bestCells = j, own
		}
	}
	c := &s.best
	switch {
	case len(t.scanned) > 0 && s.scan(t.rows, t.scanned):
	case bestCells == nil:
		return *c, false
	default:
		c.makeChildren(s.width)
		f := &s.features[c.feature]
		for bin, at := int32(0), 0; at < len(bestCells); bin, at = bin+1, at+s.width {
			if bestCells[at] > 0 {
				addCell(c.children[c.side(f, bin)], bestCells[at:])
			}
		}
	}
	if !s.hasMissing(&s.features[c.feature], bestCells) {
		c.missingLeft = c.children[0][s.weight] >= c.children[1][s.weight]
	}
	return *c, true
}

func (s *searcher) cell(cells []float64, bin int32) []float64 {
	return cells[int(bin)*s.width:][:s.width]
}

func (s *searcher) hasMissing(f *feature, cells []float64) bool {
	return f.missing >= 0 && s.cell(cells, f.missing)[0] > 0
}

// fillZero gives the bin of zero the rows that no other has, and reports whether any other has rows.
func (s *searcher) fillZero(f *feature, cells []float64) bool {
	zero := s.cell(cells, f.zero)
	copy(zero, s.total)
	for bin := range int32(f.bins) {
		if cell := s.cell(cells, bin); cell[0] > 0 && bin != f.zero {
			for i, v := range cell {
				zero[i] -= v
			}
		}
	}
	return zero[0] < s.total[0]
}

// searchQuantity tries each threshold, with the missing values on either side.
func (s *searcher) searchQuantity(f *feature, cells []float64) {
	values := cells[:(len(f.cuts)+1)*s.width]
	clear(s.left)
	if last := s.sweep(values); last >= 0 {
		s.best.split = split{last: int32(last)}
	}
	if s.hasMissing(f, cells) {
		copy(s.left, s.cell(cells, f.missing))
		if last := s.sweep(values); last >= 0 {
			s.best.split = split{last: int32(last), missingLeft: true}
		}
	}
}

// sweep moves cells into left one by one. It returns the last to be moved for the best split so far, or −1.
func (s *searcher) sweep(cells []float64) (last int) {
	if s.bySquares() {
		return s.sweepSquares(cells)
	}
	last, parent := -1, s.disorder(s.total)
	for i := 0; len(cells) > 0; i, cells = i+1, cells[s.width:] {
		if cells[0] == 0 {
			continue
		}
		if addCell(s.left, cells); !s.allows(s.left[0], s.left[s.weight]) {
			continue
		}
		for k, v := range s.left {
			s.right[k] = s.total[k] - v
		}
		if gain := parent - s.disorder(s.left) - s.disorder(s.right); gain > s.bar {
			last, s.best.gain, s.bar = i, gain, gain*margin
		}
	}
	return last
}

// allows reports whether a left child of so many rows and such weight, and the right one, are large enough.
func (s *searcher) allows(rows, weight float64) bool {
	return rows >= s.minRows && s.total[0]-rows >= s.minRows && weight >= s.least && s.total[s.weight]-weight >= s.least
}

// bySquares reports whether the impurity is a variance, as Gini's of two classes is, times 2.
func (l *layout) bySquares() bool { return l.classes <= 2 && !l.entropy }

// sweepSquares is sweep for the gain Σ sum²/(weight+l2) of the children less that of the parent. With a and b the
// children's denominators, that is (a+b)·d²/(ab) plus a constant, where d is the left sum less its share a/(a+b) of
// the whole. This form does not cancel.
func (s *searcher) sweepSquares(cells []float64) (last int) {
	at := s.weight
	both, sum := s.total[at]+2*s.l2, s.total[at+1]
	mean, factor := sum/both, both*float64(1+one(s.classes == 2))
	constant := -sum * mean * s.l2 / (both - s.l2)
	c := kernel.Cut{
		Rows: s.left[0], Weight: s.left[at] + s.l2, Sum: s.left[at+1], AllRows: s.total[0], AllWeight: both, Mean: mean,
		MinRows: s.minRows, MinWeight: s.least + s.l2, Tie: 1 / margin, Gain: (s.bar - constant) / (factor * margin),
	}
	if last = c.Search(cells, s.width); last >= 0 {
		s.best.gain, s.bar = c.Gain*factor+constant, c.Gain*margin*factor+constant
	}
	return last
}
