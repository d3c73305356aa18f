package grow

import (
	"math"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
)

// A histogram of many classes is wide, and for a small node mostly zeros. A grower that has the rows at hand then goes
// through those instead, in the order of their bins, as each changes the impurity by one class's term only.

// nodeRows is the rows of a node, in a shard that holds them all.
type nodeRows struct {
	rows  []int32
	stats []float64
	data  *shard
}

// A member is one of them.
type member struct {
	count, weight float64
	class         int32
}

// isScanned reports whether a feature is better searched by its rows in a node of so many.
func (l *layout) isScanned(f *feature, rows float64) bool {
	return l.classes > 2 && f.column >= 0 && f.categories == 0 && f.missing < 0 && rows < float64(min(f.bins*l.width, 1<<24))
}

// scan tries each threshold of the features, and reports whether one is the best so far. If so it sets the children.
func (s *searcher) scan(node nodeRows, features []int32) (found bool) {
	s.members, s.ordered = mem.Resize(s.members, len(node.rows)), mem.Resize(s.ordered, len(node.rows))
	for i, row := range node.rows {
		s.members[i] = member{count: node.stats[2*row], weight: node.stats[2*row+1], class: int32(node.data.y[row])}
	}
	sweep := (*searcher).sweepGini
	if s.entropy {
		sweep = (*searcher).sweepEntropy
	}
	for _, j := range features {
		s.order(node.rows, node.data.column(&s.features[j]), s.features[j].bins)
		clear(s.left)
		if last := sweep(s); last >= 0 {
			s.best.split, found = split{feature: j, last: int32(last)}, true
		}
	}
	if found {
		s.best.makeChildren(s.width)
		column := node.data.column(&s.features[s.best.feature])
		for i, m := range s.members {
			cell := s.best.children[one(int32(column[node.rows[i]]) > s.best.last)]
			cell[0], cell[1], cell[2+m.class] = cell[0]+m.count, cell[1]+m.weight, cell[2+m.class]+m.weight
		}
	}
	return found
}

// order lists the members by their bins in a column, by counting. Each entry is a member's number, and its bin in a byte.
func (s *searcher) order(rows []int32, column []byte, bins int) {
	var next [256]int32
	own, ordered := mem.Resize(s.ownBins, len(rows)), s.ordered
	for i, row := range rows {
		own[i] = column[row]
		next[column[row]]++
	}
	start := int32(0)
	for bin, n := range next[:bins] {
		next[bin], start = start, start+n
	}
	for i, bin := range own {
		ordered[next[bin]] = uint32(i)<<8 | uint32(bin)
		next[bin]++
	}
	s.ownBins = own
}

// sweepGini moves the ordered members to the left. It returns the last bin of the best split so far, or −1.
// The gain is the sum over the children of their classes' squared weights over their weight, less the parent's.
func (s *searcher) sweepGini() (last int) {
	all, left, whole, members, ordered := s.total[2:], s.left[2:], s.total[1], s.members, s.ordered
	var rows, weight, leftSquares float64
	rightSquares := kernel.Dot(all, all)
	last, parent := -1, rightSquares/whole
	for i := 0; i+1 < len(ordered); i++ {
		m := &members[ordered[i]>>8]
		both := 2*left[m.class] + m.weight
		leftSquares, rightSquares = leftSquares+m.weight*both, rightSquares+m.weight*(both-2*all[m.class])
		left[m.class], rows, weight = left[m.class]+m.weight, rows+m.count, weight+m.weight
		gain := (leftSquares*(whole-weight)+rightSquares*weight)/(weight*(whole-weight)) - parent
		if bin := byte(ordered[i]); gain > s.bar && bin != byte(ordered[i+1]) && s.allows(rows, weight) {
			last, s.best.gain, s.bar = int(bin), gain, gain*margin
		}
	}
	return last
}

// sweepEntropy is sweepGini for the terms w·log w of the classes, less those of the children.
func (s *searcher) sweepEntropy() (last int) {
	term := func(w float64) float64 { return w * math.Log(max(w, math.SmallestNonzeroFloat64)) }
	all, left, whole, ordered := s.total[2:], s.left[2:], s.total[1], s.ordered
	var rows, weight float64
	last, terms := -1, term(whole)
	for i := 0; i+1 < len(ordered); i++ {
		m := &s.members[ordered[i]>>8]
		here, there := left[m.class], all[m.class]-left[m.class]
		terms += term(here+m.weight) - term(here) + term(there-m.weight) - term(there)
		left[m.class], rows, weight = here+m.weight, rows+m.count, weight+m.weight
		if bin := byte(ordered[i]); bin != byte(ordered[i+1]) && s.allows(rows, weight) {
			if gain := (terms - term(weight) - term(whole-weight)) / math.Ln2; gain > s.bar {
				last, s.best.gain, s.bar = int(bin), gain, gain*margin
			}
		}
	}
	return last
}
