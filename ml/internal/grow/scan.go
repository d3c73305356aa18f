package grow

import (
	"math"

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
	bin           byte
}

// isScanned reports whether a feature is better searched by its rows in a node of so many.
func (l *layout) isScanned(f *feature, rows float64) bool {
	return l.classes > 2 && f.column >= 0 && f.categories == 0 && f.missing < 0 && rows < float64(2*f.bins*l.width)
}

// scan tries each threshold of the features, and reports whether one is the best so far. If so it sets the children.
func (s *searcher) scan(node nodeRows, features []int32) (found bool) {
	s.members, s.ordered = mem.Resize(s.members, len(node.rows)), mem.Resize(s.ordered, len(node.rows))
	for i, row := range node.rows {
		s.members[i] = member{count: node.stats[2*row], weight: node.stats[2*row+1], class: int32(node.data.y[row])}
	}
	for _, j := range features {
		s.order(node.rows, node.data.column(&s.features[j]), s.features[j].bins)
		if last := s.sweepMembers(); last >= 0 {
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

// order sorts the members by their bins in a column, by counting.
func (s *searcher) order(rows []int32, column []byte, bins int) {
	var next [256]int32
	members, ordered := s.members[:len(rows)], s.ordered
	for i, row := range rows {
		members[i].bin = column[row]
		next[column[row]]++
	}
	start := int32(0)
	for bin, n := range next[:bins] {
		next[bin], start = start, start+n
	}
	for i := range members {
		at := &next[members[i].bin]
		ordered[*at] = members[i]
		*at++
	}
}

// sweepMembers moves the ordered members to the left. It returns the last bin of the best split so far, or −1.
func (s *searcher) sweepMembers() (last int) {
	entropy, all, left, ordered := s.entropy, s.total[2:], s.left[2:], s.ordered
	term := func(weight float64) float64 {
		if !entropy {
			return weight * weight
		}
		return weight * math.Log2(max(weight, math.SmallestNonzeroFloat64))
	}
	// purity is disorder's opposite, less what is the same for every split.
	purity := func(terms, weight float64) float64 {
		if !entropy {
			return terms / weight
		}
		return terms - term(weight)
	}
	var rows, weight, leftTerms, rightTerms float64
	for k, w := range all {
		left[k], rightTerms = 0, rightTerms+term(w)
	}
	whole := s.total[1]
	last, parent := -1, purity(rightTerms, whole)
	for i := 0; i+1 < len(ordered); i++ {
		m := &ordered[i]
		here, there := left[m.class], all[m.class]-left[m.class]
		leftTerms, rightTerms = leftTerms+(term(here+m.weight)-term(here)), rightTerms+(term(there-m.weight)-term(there))
		left[m.class], rows, weight = here+m.weight, rows+m.count, weight+m.weight
		if gain := purity(leftTerms, weight) + purity(rightTerms, whole-weight) - parent; gain > s.bar && m.bin != ordered[i+1].bin && s.allows(rows, weight) {
			last, s.best.gain, s.bar = int(m.bin), gain, gain*margin
		}
	}
	return last
}
