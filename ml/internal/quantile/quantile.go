// Package quantile keeps mergeable summaries of numbers, for quantiles and modes.
package quantile

import (
	"slices"

	"github.com/goml/goml/internal/radix"
)

// A Summary is distinct values in increasing order, each with the number of values that it stands for.
type Summary []Bin

// A Bin is one value of a summary.
type Bin struct {
	Value float64
	Count int64
}

// Summarize keeps enough of values that no rank is off by more than relativeError·len(values). Merged summaries
// keep that share. It leaves out NaN.
func Summarize(values []float64, relativeError float64) Summary {
	return new(Sorter).Summarize(values, relativeError)
}

// Summarize is the function of that name, for many lists in turn.
func (r *Sorter) Summarize(values []float64, relativeError float64) Summary {
	n := r.load(values)
	// The middle of each run of sorted values stands for the run, so only the middles need their places.
	run := int(relativeError*float64(n)) + 1
	middle := func(from int) int { return from + min(run, n-from)/2 }
	r.wanted = r.wanted[:0]
	for from := 0; from < n; from += run {
		r.wanted = append(r.wanted, middle(from))
	}
	r.radix.Select(r.keys, r.wanted)
	s := make(Summary, 0, len(r.wanted))
	for k, at := range r.wanted {
		s = s.add(Bin{radix.Float(r.keys[at]), int64(min(run, n-k*run))})
	}
	if len(s) < cap(s)/2 {
		s = slices.Clone(s)
	}
	return s
}

func (s Summary) add(b Bin) Summary {
	if n := len(s); n > 0 && s[n-1].Value == b.Value {
		s[n-1].Count += b.Count
		return s
	}
	return append(s, b)
}

// Merge returns the summary of both sets of values.
func (s Summary) Merge(t Summary) Summary {
	merged, i, j := make(Summary, 0, len(s)+len(t)), 0, 0
	for i < len(s) && j < len(t) {
		both, next := [2]Bin{s[i], t[j]}, 0 // 0 or 1 is chosen without a branch
		if both[1].Value < both[0].Value {
			next = 1
		}
		merged, i, j = merged.add(both[next]), i+1-next, j+next
	}
	for _, rest := range [2]Summary{s[i:], t[j:]} {
		for _, b := range rest {
			merged = merged.add(b)
		}
	}
	return merged
}

// Quantile returns the least value that the share p of the values does not exceed. s must not be empty.
func (s Summary) Quantile(p float64) float64 { return s.Quantiles(p)[0] }

// Quantiles returns the Quantile of each share. The shares must not decrease.
func (s Summary) Quantiles(shares ...float64) []float64 {
	var total int64
	for _, b := range s {
		total += b.Count
	}
	quantiles, seen := make([]float64, len(shares)), s[0].Count
	for k, p := range shares {
		for float64(seen) < p*float64(total) {
			s = s[1:]
			seen += s[0].Count
		}
		quantiles[k] = s[0].Value
	}
	return quantiles
}

// Mode returns the most frequent value, the least on a tie. s must not be empty.
func (s Summary) Mode() float64 {
	best := s[0]
	for _, b := range s {
		if b.Count > best.Count {
			best = b
		}
	}
	return best.Value
}
