package grow

import (
	"math/bits"

	"github.com/goml/goml/internal/mem"
)

// The histogram of a small node is mostly zeros. A grower that has the rows at hand goes through those instead.

// nodeRows is the rows of a node, in a shard that holds them all.
type nodeRows struct {
	rows  []int32
	stats []float64
	data  *shard
}

// isScanned reports whether a feature is better searched by its rows in a node of so many.
func (l *layout) isScanned(f *feature, rows float64) bool {
	most := f.bins / 3
	if l.classes > 2 {
		most = f.bins * l.width
	}
	return f.column >= 0 && f.categories == 0 && f.missing < 0 && rows < float64(most)
}

// scan tries each threshold of the features, and reports whether one is the best so far. If so it sets the children.
func (s *searcher) scan(node nodeRows, features []int32) (found bool) {
	if s.classes > 2 {
		s.enlist(node)
	}
	for _, j := range features {
		if last := s.scanFeature(node, &s.features[j]); last >= 0 {
			s.best.split, found = split{feature: j, last: int32(last)}, true
		}
	}
	if !found {
		return false
	}
	s.best.makeChildren(s.width)
	column, width := node.data.column(&s.features[s.best.feature]), s.rowWidth()
	for _, row := range node.rows {
		cell, stats := s.best.children[one(int32(column[row]) > s.best.last)], node.stats[int(row)*width:]
		if addCell(cell[:width], stats); s.classes > 2 {
			cell[2+int(node.data.y[row])] += stats[1]
		}
	}
	return true
}

// scanFeature returns the last bin to go left for the best split so far, or −1.
func (s *searcher) scanFeature(node nodeRows, f *feature) (last int) {
	clear(s.left)
	if s.classes > 2 {
		if s.order(node.rows, node.data.column(f), f.bins); s.entropy {
			return s.sweepEntropy()
		}
		return s.sweepGini()
	}
	s.countFew(node, node.data.column(f))
	if last = s.sweep(s.sorted); last >= 0 {
		last = int(s.ownBins[last])
	}
	return last
}

// countFew makes sorted the histogram of a column without its empty cells, and ownBins the bins of the others.
func (s *searcher) countFew(node nodeRows, column []byte) {
	var occupied [4]uint64
	all, width, wide := &s.blank, s.width, s.width == 4
	for _, row := range node.rows {
		bin, stats := column[row], node.stats[int(row)*width:][:width]
		cell := &all[bin]
		occupied[bin>>6] |= 1 << (bin & 63)
		if cell[0], cell[1] = cell[0]+stats[0], cell[1]+stats[1]; wide {
			cell[2], cell[3] = cell[2]+stats[2], cell[3]+stats[3]
		}
	}
	cells, own, n := mem.Resize(s.sorted, len(node.rows)*width+2), mem.Resize(s.ownBins, len(node.rows)), 0
	for k, word := range occupied {
		for ; word != 0; word, n = word&(word-1), n+1 {
			bin := byte(64*k + bits.TrailingZeros64(word))
			cell := all[bin]
			own[n], all[bin], *(*[4]float64)(cells[n*width:]) = bin, [4]float64{}, cell
		}
	}
	s.sorted, s.ownBins = cells[:n*width], own
}
