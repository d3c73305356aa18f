package grow

import (
	"math"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
)

// A cell of many classes is wide, so their rows are swept one by one: each changes the impurity by one class's term.

// A member is a row of a node.
type member struct {
	count, weight float64
	class         int32
}

// enlist makes members of a node's rows.
func (s *searcher) enlist(node nodeRows) {
	s.members, s.ordered = mem.Resize(s.members, len(node.rows)), mem.Resize(s.ordered, len(node.rows))
	for i, row := range node.rows {
		s.members[i] = member{count: node.stats[2*row], weight: node.stats[2*row+1], class: int32(node.data.y[row])}
	}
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
