package recommendation

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Rating is part of the history of a user who was not in the training data. For a new item, ID is the user who gave it.
type Rating struct {
	ID    string
	Value float64
}

// ForNew returns the list for a user, or from [ALSModel.UsersForItems] an item, that has only the given ratings. Its
// vector is what one step of the fit would give it, and the model does not change. Ratings of unknown ids say nothing;
// with no others, or with no positive ones for an implicit model, the list is a fallback.
func (r *Recommender) ForNew(history []Rating) (List, error) {
	if r.kind == similarItems {
		return List{}, errors.New("similar items take no ratings")
	}
	if math.IsNaN(r.to.Means[0]) {
		return List{}, errors.New("a model from Spark takes no new ratings, as Spark saves neither its regParam nor whether it is implicit")
	}
	var cols []int32
	var values []float32
	informed := false
	for _, rating := range history {
		if !(math.Abs(rating.Value) <= largestRating) {
			return List{}, fmt.Errorf("the rating of %q must be a number within ±%g, not %v", rating.ID, largestRating, rating.Value)
		}
		if at := r.to.IDs.Index(rating.ID); at != unknown {
			cols, values = append(cols, int32(at)), append(values, float32(rating.Value))
			informed = informed || rating.Value > 0 || !r.params.ImplicitPrefs
		}
	}
	searches := make([]search, 1)
	s := &searches[0]
	if r.seen != nil {
		s.excluded = slices.Sorted(slices.Values(cols))
	}
	if informed {
		s.vector = r.foldIn(cols, values)
	} else if r.params.ColdStartStrategy != "fallback" {
		return List{}, fmt.Errorf("what was rated: %w", ErrUnknownID)
	}
	t := tilePool.Get().(*tile)
	defer tilePool.Put(t)
	r.run(t, searches)
	return r.list(s), nil
}

func (r *Recommender) foldIn(cols []int32, ratings []float32) []float32 {
	rank, s := *r.params.Rank, solverPool.Get().(*solver)
	defer solverPool.Put(s)
	if r.params.ImplicitPrefs {
		r.once.Do(func() { r.gram = s.equations.gram(r.to.Factors, rank) })
	}
	x := make([]float32, rank)
	s.pose(&r.params, cols, ratings)
	s.equations.solve(x, &r.params, &s.problem, r.to.Factors, r.gram, rank)
	return x
}
