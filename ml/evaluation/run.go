package evaluation

import (
	"sync"

	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/internal/radix"
)

// scored is the weight of the negative and of the positive rows that have one score.
type scored struct{ score, negative, positive float64 }

func (s scored) join(t scored) scored {
	return scored{t.score, s.negative + t.negative, s.positive + t.positive}
}

// A run is distinct scores in falling order.
type run []scored

func (r run) add(s scored) run {
	if n := len(r); n > 0 && r[n-1].score == s.score {
		r[n-1] = r[n-1].join(s)
		return r
	}
	return append(r, s)
}

func (r run) merge(s run) run {
	merged, i, j := run(mem.Make[scored](len(r) + len(s))[:0]), 0, 0
	for i < len(r) && j < len(s) {
		both, next := [2]*scored{&r[i], &s[j]}, 0 // 0 or 1 is chosen without a branch
		if both[1].score > both[0].score {
			next = 1
		}
		merged, i, j = merged.add(*both[next]), i+1-next, j+next
	}
	return append(append(merged, r[i:]...), s[j:]...).joinAt(len(merged))
}

// joinAt joins entry i to the one before, if their scores are the same.
func (r run) joinAt(i int) run {
	if i == 0 || i == len(r) || r[i-1].score != r[i].score {
		return r
	}
	r[i-1] = r[i-1].join(r[i])
	return append(r[:i], r[i+1:]...)
}

// A scoreSorter is the working memory of sorting.
type scoreSorter struct {
	radix.Sorter
	keys  []uint64
	given run
}

var scoreSorters = sync.Pool{New: func() any { return new(scoreSorter) }}

// sorted returns the run of scores that are in any order, in their array.
func (r run) sorted() run {
	s := scoreSorters.Get().(*scoreSorter)
	defer scoreSorters.Put(s)
	s.keys, s.given = mem.Resize(s.keys, len(r)), append(s.given[:0], r...)
	for i := range r {
		s.keys[i] = radix.Key(-r[i].score)
	}
	r = r[:0]
	for _, i := range s.Sort(s.keys) {
		r = r.add(s.given[i])
	}
	return r
}
