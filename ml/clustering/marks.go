package clustering

import "math/bits"

// appendMarked appends from+i for each bit i of marks. Where an outcome is a coin toss, marking it is faster than
// branching on it, or than storing to a place that depends on it.
func appendMarked(rows []int32, from int, marks uint64) []int32 {
	for ; marks != 0; marks &= marks - 1 {
		rows = append(rows, int32(from+bits.TrailingZeros64(marks)))
	}
	return rows
}

// count is 1 or 0, without a branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
