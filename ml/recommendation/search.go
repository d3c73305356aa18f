package recommendation

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
)

// So many lists are scored against so many candidates at a time. No more scores than that ever exist.
const tileRows, panelColumns = 48, 240

// A panel is the vectors of some candidates, as padded columns.
type panel struct {
	positions []int32
	columns   []float32
}

func panelsOf(s *Side, candidates []int32) (panels []panel) {
	for positions := range slices.Chunk(candidates, panelColumns) {
		width := kernel.PadSingles(len(positions))
		p := panel{positions, make([]float32, len(s.Vector(0))*width)}
		for j, at := range positions {
			for i, v := range s.Vector(int(at)) {
				p.columns[i*width+j] = v
			}
		}
		panels = append(panels, p)
	}
	return panels
}

// A search is the making of one list.
type search struct {
	vector   []float32 // nil for an unknown id
	excluded []int32   // ascending
	best     []match
	floor    float32 // what a candidate must beat
}

type match struct {
	at    int32
	score float64
}

func (s *search) excludes(at int32) bool {
	_, found := slices.BinarySearch(s.excluded, at)
	return found
}

// offer takes the scores of candidates that all come after those before, so a tie with the floor loses.
func (s *search) offer(positions []int32, scores []float32, k int) {
	for j := kernel.FirstAbove(scores, s.floor); j < len(scores); j += 1 + kernel.FirstAbove(scores[j+1:], s.floor) {
		if s.excludes(positions[j]) {
			continue
		}
		if s.best = append(s.best, match{positions[j], float64(scores[j])}); len(s.best) == 2*k {
			s.trim(k)
			s.floor = float32(s.best[k-1].score)
		}
	}
}

func (s *search) trim(k int) {
	slices.SortFunc(s.best, func(a, b match) int {
		switch {
		case a.score > b.score:
			return -1
		case a.score < b.score:
			return 1
		}
		return cmp.Compare(a.at, b.at)
	})
	s.best = s.best[:min(k, len(s.best))]
}

// A tile is the working memory for some searches.
type tile struct {
	searches        [tileRows]search
	vectors, scores []float32
}

var tilePool = sync.Pool{New: func() any { return new(tile) }}

// searches yields the finished search for each position, which may be unknown. It is valid until the next.
func (r *Recommender) searches(positions []int32) iter.Seq[*search] {
	return func(yield func(*search) bool) {
		t := tilePool.Get().(*tile)
		defer tilePool.Put(t)
		for positions := range slices.Chunk(positions, tileRows) {
			searches := t.searches[:len(positions)]
			for i, at := range positions {
				s := &searches[i]
				if s.vector, s.excluded = nil, s.excluded[:0]; at == unknown {
					continue
				}
				if s.vector = r.from.Vector(int(at)); r.kind == similarItems {
					s.excluded = append(s.excluded, at)
				} else if r.seen != nil {
					s.excluded = r.seen.Append(s.excluded, int(at))
				}
			}
			r.run(t, searches)
			for i := range searches {
				if !yield(&searches[i]) {
					return
				}
			}
		}
	}
}

// run fills in the best matches of searches that have their vectors and exclusions.
func (r *Recommender) run(t *tile, searches []search) {
	var known []*search
	t.vectors = t.vectors[:0]
	for i := range searches {
		s := &searches[i]
		if s.best, s.floor = s.best[:0], float32(math.Inf(-1)); s.vector == nil {
			r.fallBack(s)
		} else {
			known, t.vectors = append(known, s), append(t.vectors, s.vector...)
		}
	}
	for _, p := range r.panels {
		width := kernel.PadSingles(len(p.positions))
		t.scores = mem.Resize(t.scores, len(known)*width)
		kernel.MatMulSingles(t.scores, t.vectors, p.columns, len(known), *r.params.Rank, width)
		for i, s := range known {
			s.offer(p.positions, t.scores[i*width:][:len(p.positions)], r.k)
		}
	}
	for _, s := range known {
		for j, m := range s.best { // so that a score is the prediction, to the last digit
			if s.best[j].score = product(s.vector, r.to.Vector(int(m.at))); r.kind == similarItems {
				s.best[j].score = min(max(s.best[j].score, -1), 1) // the vectors' lengths are 1 only in single precision
			}
		}
		s.trim(r.k)
	}
}

// fallBack makes s's list of those with the most ratings.
func (r *Recommender) fallBack(s *search) {
	s.best = s.best[:0]
	for i := 0; i < len(r.popular) && len(s.best) < r.k; i++ {
		if at := r.popular[i]; !s.excludes(at) {
			s.best = append(s.best, match{at, float64(r.to.Counts[at])})
		}
	}
}
