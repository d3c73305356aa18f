package feature

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/terms"
)

// Word2VecModel is a fitted [Word2Vec]. It gives a list the mean of its words' vectors, where an unknown word counts
// as zeros, and so does an empty or missing list.
type Word2VecModel struct {
	Params  Word2Vec
	Words   []string   // most frequent first, then alphabetically
	Vectors []float32  // of one word after another
	history ml.History `codec:"-"`
}

// History implements [ml.Iterative]. The objective is the mean log loss of a word, given one of its neighbours.
func (m *Word2VecModel) History() ml.History { return m.history }

func (m *Word2VecModel) size() (int, error) {
	if len(m.Words) == 0 || len(m.Vectors) == 0 || len(m.Vectors)%len(m.Words) != 0 {
		return 0, fmt.Errorf("the model has %d values for the vectors of %d words", len(m.Vectors), len(m.Words))
	}
	return len(m.Vectors) / len(m.Words), nil
}

// Vector returns a word's vector. It searches the vocabulary, so for many words use Words and Vectors.
func (m *Word2VecModel) Vector(word string) ([]float64, error) {
	size, err := m.size()
	at := slices.Index(m.Words, word)
	if err != nil || at < 0 {
		return nil, cmp.Or(err, fmt.Errorf("%q is not in the vocabulary", word))
	}
	vector := make([]float64, size)
	addSingles(vector, m.Vectors[at*size:])
	return vector, nil
}

func addSingles(sum []float64, x []float32) {
	for j, v := range x[:len(sum)] {
		sum[j] += float64(v)
	}
}

// A Synonym is a word and the cosine of its vector with another.
type Synonym struct {
	Word       string
	Similarity float64
}

// FindSynonyms returns the n other words whose vectors are most like the word's, best first.
func (m *Word2VecModel) FindSynonyms(word string, n int) ([]Synonym, error) {
	vector, err := m.Vector(word)
	if err != nil {
		return nil, err
	}
	return m.nearest(vector, n, slices.Index(m.Words, word))
}

// FindSynonymsOfVector returns the n words whose vectors are most like the given one, best first.
func (m *Word2VecModel) FindSynonymsOfVector(vector []float64, n int) ([]Synonym, error) {
	return m.nearest(vector, n, -1)
}

func (m *Word2VecModel) nearest(vector []float64, n, except int) ([]Synonym, error) {
	size, err := m.size()
	length := 0.0
	for _, v := range vector {
		length = math.Hypot(length, v)
	}
	switch {
	case err != nil:
		return nil, err
	case len(vector) != size:
		return nil, fmt.Errorf("the vector has size %d, but the model's have size %d", len(vector), size)
	case !(length < math.Inf(1)):
		return nil, errors.New("the vector must be finite")
	case n < 1:
		return nil, fmt.Errorf("ask for at least 1 synonym, not %d", n)
	}
	n = min(n, len(m.Words))
	var best []Synonym
	floor := math.Inf(-1)
	trim := func() {
		slices.SortStableFunc(best, func(a, b Synonym) int { return cmp.Compare(b.Similarity, a.Similarity) })
		if len(best) >= n {
			best, floor = best[:n], best[n-1].Similarity
		}
	}
	for at, word := range m.Words {
		var dot, squares float64
		for j, v := range m.Vectors[at*size:][:size] {
			dot, squares = dot+float64(v)*vector[j], squares+float64(v)*float64(v)
		}
		if cosine := dot / cmp.Or(length*math.Sqrt(squares), 1); cosine > floor && at != except {
			if best = append(best, Synonym{word, cosine}); len(best) == 2*n {
				trim()
			}
		}
	}
	trim()
	return best, nil
}

// Bind implements [ml.Transformer].
func (m *Word2VecModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	w, in, err := plainInput(m.Params, schema, m.Params.InputCol)
	if err != nil {
		return nil, err
	}
	size, err := m.size()
	if err != nil {
		return nil, err
	}
	index := sync.OnceValue(func() *terms.Index { return terms.NewIndex(m.Words) })
	return textOp(in, frame.Field{Name: w.OutputCol, Type: frame.Vector, Size: size}, func(out, in *frame.Column, n int) {
		s := termCountings.Get().(*termCounting)
		defer termCountings.Put(s)
		s.lists.Set(in, n, func(code int32) int32 { return index().Find(in.Dict[code]) })
		values := out.ResetDense(n, size)
		clear(values)
		for i := range n {
			mean := values[i*size:][:size]
			for _, word := range s.lists.Row(i) {
				addSingles(mean, m.Vectors[int(word)*size:])
			}
			share := 1 / float64(max(len(in.List(i)), 1))
			for j := range mean {
				mean[j] *= share
			}
		}
	}), nil
}
