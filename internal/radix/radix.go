// Package radix sorts numbers by their bits, the leading ones first.
package radix

import (
	"math"
	"math/bits"

	"github.com/goml/goml/internal/mem"
)

// Key returns an integer that compares as x does.
func Key(x float64) uint64 {
	b := math.Float64bits(x + 0) // adding 0 turns -0 into 0
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// Float is the inverse of Key.
func Float(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(int64(^key)>>63) | 1<<63))
}

// A Sorter keeps its buffers from one list of keys to the next. The zero value is ready.
type Sorter struct {
	keys, spareKeys   []uint64
	order, spareOrder []int32 // where each key came from; order is empty if that is not needed
	ends              [][]int32
}

// BytesPerKey is the memory that a key takes while it is sorted.
const BytesPerKey = 2 * (8 + 4)

// few is how many keys are sorted faster by comparing them.
const few = 24

// Sort sorts keys stably, and returns where each came from. That is valid until the next call.
func (s *Sorter) Sort(keys []uint64) (order []int32) {
	n := len(keys)
	s.keys, s.spareKeys = keys, mem.Resize(s.spareKeys, n)
	s.order, s.spareOrder = mem.Resize(s.order, n), mem.Resize(s.spareOrder, n)
	for i := range s.order {
		s.order[i] = int32(i)
	}
	s.group(0, n, 0)
	s.insert(0, n)
	return s.order
}

// group leaves each key between from and to within a few places of its own.
func (s *Sorter) group(from, to, depth int) {
	start := from
	for _, end := range s.distribute(from, to, depth) {
		if from+int(end)-start > few {
			s.group(start, from+int(end), depth+1)
		}
		start = from + int(end)
	}
}

// Select moves to each wanted place, of which the list rises, the key that sorting would put there.
func (s *Sorter) Select(keys []uint64, wanted []int) {
	s.keys, s.spareKeys, s.order = keys, mem.Resize(s.spareKeys, len(keys)), s.order[:0]
	s.settle(0, len(keys), wanted, 0)
}

func (s *Sorter) settle(from, to int, wanted []int, depth int) {
	ends := s.distribute(from, to, depth)
	if ends == nil {
		s.insert(from, to)
	}
	for b, start := 0, from; b < len(ends) && len(wanted) > 0; b++ {
		end := from + int(ends[b])
		if wanted[0] < end {
			n := 1
			for n < len(wanted) && wanted[n] < end {
				n++
			}
			if end-start > 1 {
				s.settle(start, end, wanted[:n], depth+1)
			}
			wanted = wanted[n:]
		}
		start = end
	}
}

// distribute orders keys by the leading bits in which they differ, and returns where each bucket ends, counted from
// from. It does nothing if they are few, or all the same.
func (s *Sorter) distribute(from, to, depth int) (ends []int32) {
	const mostBits = 13 // so many counters stay in the nearest cache
	keys, spare := s.keys[from:to], s.spareKeys[from:to]
	if len(keys) <= few {
		return nil
	}
	least, greatest := keys[0], keys[0]
	for _, key := range keys {
		least, greatest = min(least, key), max(greatest, key)
	}
	if least == greatest {
		return nil
	}
	shift := max(bits.Len64(greatest-least)-min(bits.Len(uint(len(keys))), mostBits), 0) & 63
	if depth == len(s.ends) {
		s.ends = append(s.ends, nil)
	}
	ends = mem.Zeros(s.ends[depth], int((greatest-least)>>shift)+1)
	s.ends[depth] = ends
	for _, key := range keys {
		ends[(key-least)>>shift]++
	}
	var total int32
	for b, count := range ends {
		ends[b], total = total, total+count
	}
	order, spareOrder := s.order[min(from, len(s.order)):], s.spareOrder
	for i, key := range keys {
		next := &ends[(key-least)>>shift]
		at := *next
		if spare[at], *next = key, at+1; i < len(order) {
			spareOrder[at] = order[i]
		}
	}
	if copy(keys, spare); len(order) > 0 {
		copy(order[:len(keys)], spareOrder)
	}
	return ends
}

// insert sorts keys that are nearly in order.
func (s *Sorter) insert(from, to int) {
	keys, order := s.keys, s.order
	for i := from + 1; i < to; i++ {
		for j := i; j > from && keys[j] < keys[j-1]; j-- {
			if keys[j], keys[j-1] = keys[j-1], keys[j]; j < len(order) {
				order[j], order[j-1] = order[j-1], order[j]
			}
		}
	}
}
