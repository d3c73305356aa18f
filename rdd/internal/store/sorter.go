package store

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/goml/goml/internal/radix"
	"github.com/goml/goml/internal/sizeof"
)

// fanIn is how many runs are merged at once, with a chunk of each in memory.
const fanIn = 64

// A Sorter sorts any number of elements, stably, in the memory that the budget grants. It must be closed.
type Sorter[T any] struct {
	// Vet, if set, may refuse to have an element encoded.
	Vet func(T) error

	compare func(a, b T) int
	number  func(*T) uint64 // instead of compare
	stopped func() error
	shelf   *Shelf
	claim   *Claim
	sizer   sizeof.Sizer[ranked[T]]
	meter   sizeof.Meter
	claimed int64
	pending []ranked[T]
	runs    [][]Chunk
}

type ranked[T any] struct {
	value T
	rank  int
}

// NewSorter returns an empty sorter, which gives up a long merge once stopped returns an error.
func NewSorter[T any](s *Store, compare func(a, b T) int, stopped func() error) *Sorter[T] {
	shelf := s.Temporary()
	return &Sorter[T]{compare: compare, stopped: stopped, shelf: shelf, claim: shelf.Claim(), sizer: sizeof.For[ranked[T]]()}
}

// NewNumberSorter is [NewSorter] for elements that sort by a number, which is several times faster.
func NewNumberSorter[T any](s *Store, number func(*T) uint64, stopped func() error) *Sorter[T] {
	sorter := NewSorter[T](s, nil, stopped)
	sorter.number = number
	return sorter
}

// Close frees the sorter's memory and disk.
func (s *Sorter[T]) Close() {
	s.claim.Release()
	s.shelf.Close()
}

// Add adds an element.
func (s *Sorter[T]) Add(x T) error {
	n := len(s.pending)
	s.pending = append(s.pending, ranked[T]{x, n})
	if s.sizer.Add(&s.meter, &s.pending[n]); s.number != nil {
		s.meter.Total += radix.BytesPerKey
	}
	more := s.meter.Total + int64(cap(s.pending)-n-1)*int64(unsafe.Sizeof(s.pending[n])) - s.claimed
	if more < s.shelf.store.Step() {
		return nil
	}
	if s.claimed += more; s.claim.Grow(more, nil) {
		return nil
	}
	return s.spillPending()
}

func (s *Sorter[T]) spillPending() error {
	run, err := s.write(s.yieldPending)
	s.runs, s.pending, s.meter, s.claimed = append(s.runs, run), nil, sizeof.Meter{}, 0
	s.claim.Release()
	return err
}

func (s *Sorter[T]) yieldPending(yield func(T) bool) error {
	at := func(i int) int { return i }
	if s.number == nil {
		slices.SortFunc(s.pending, func(a, b ranked[T]) int { return cmp.Or(s.compare(a.value, b.value), a.rank-b.rank) })
	} else {
		keys := make([]uint64, len(s.pending))
		for i := range keys {
			keys[i] = s.number(&s.pending[i].value)
		}
		order := new(radix.Sorter).Sort(keys)
		at = func(i int) int { return int(order[i]) }
	}
	for i := 0; i < len(s.pending) && s.stopped() == nil && yield(s.pending[at(i)].value); i++ {
	}
	return s.stopped()
}

// write puts on disk what sorted yields.
func (s *Sorter[T]) write(sorted func(yield func(T) bool) error) (run []Chunk, failure error) {
	w := NewWriter[T](s.shelf, Form{Disk: true}, 1)
	w.Vet = s.Vet
	err := sorted(func(x T) bool {
		failure = w.Add(0, x)
		return failure == nil
	})
	if err = cmp.Or(failure, err); err == nil {
		err = w.Finish()
	}
	return w.Chunks(), err
}

// Sorted yields the elements in order.
func (s *Sorter[T]) Sorted(yield func(T) bool) error {
	if s.runs == nil {
		return s.yieldPending(yield)
	}
	if err := s.spillPending(); err != nil {
		return err
	}
	for len(s.runs) > fanIn {
		var fewer [][]Chunk
		for group := range slices.Chunk(s.runs, fanIn) {
			run, err := s.write(func(yield func(T) bool) error { return s.merge(group, yield) })
			if err != nil {
				return err
			}
			fewer = append(fewer, run)
		}
		s.runs = fewer
	}
	return s.merge(s.runs, yield)
}

// merge plays a tournament between the runs' heads, in which a tie goes to the earlier run.
func (s *Sorter[T]) merge(runs [][]Chunk, yield func(T) bool) (err error) {
	const none = -1
	leaves := 1 << bits.Len(uint(len(runs)-1))
	heads, numbers := make([][]T, leaves), make([]uint64, leaves)
	winners := make([]int, 2*leaves) // of each match; the runs are the leaves
	for i := range winners {
		winners[i] = none
	}
	enter := func(run int) {
		if len(heads[run]) == 0 && len(runs[run]) > 0 && err == nil {
			heads[run], err = Load[T](runs[run][0])
			runs[run], err = runs[run][1:], cmp.Or(err, s.stopped())
		}
		if winners[leaves+run] = run; len(heads[run]) == 0 {
			winners[leaves+run] = none
		} else if s.number != nil {
			numbers[run] = s.number(&heads[run][0])
		}
		for match := (leaves + run) / 2; match > 0; match /= 2 {
			a, b := winners[2*match], winners[2*match+1]
			if a == none || b != none && (numbers[b] < numbers[a] || s.number == nil && s.compare(heads[b][0], heads[a][0]) < 0) {
				a = b
			}
			winners[match] = a
		}
	}
	for run := range runs {
		enter(run)
	}
	for run := winners[1]; err == nil && run != none && yield(heads[run][0]); run = winners[1] {
		heads[run] = heads[run][1:]
		enter(run)
	}
	return err
}
