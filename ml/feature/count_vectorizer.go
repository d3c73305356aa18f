package feature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/terms"
)

func init() {
	ml.RegisterEstimator(CountVectorizer.Fit, "Learns a vocabulary, and counts the words of each list into a sparse vector.")
}

// CountVectorizer learns a vocabulary, and counts the words of each list into a sparse vector.
// A missing list has no words.
type CountVectorizer struct {
	InputCol  string   `reads:"list" required:"true" doc:"The column of lists of words."`
	OutputCol string   `writes:"vector" required:"true" doc:"The column of counts."`
	VocabSize *int     `default:"262144" range:"[1,)" doc:"Keep at most so many words, the most frequent."`
	MinDF     *float64 `default:"1" range:"[0,)" doc:"Keep words that are in at least so many rows; below 1, a share of the rows."`
	MaxDF     *float64 `default:"9223372036854775807" range:"[0,)" doc:"Keep words that are in at most so many rows; below 1, a share of the rows."`
	MinTF     *float64 `default:"1" range:"[0,)" doc:"Ignore a word in a row that has it fewer times; below 1, a share of the row's words."`
	Binary    bool     `doc:"Give 1 for any count above 0."`
}

// Validate checks that some word could be kept.
func (c CountVectorizer) Validate() error {
	if c.MinDF != nil && c.MaxDF != nil && (*c.MinDF < 1) == (*c.MaxDF < 1) && *c.MaxDF < *c.MinDF {
		return ml.BadParam("maxDF", "must be at least minDF, %v", *c.MinDF)
	}
	return nil
}

// countOrShare reads a threshold that is a share of the whole if it is below 1.
func countOrShare(threshold float64, whole int64) float64 {
	if threshold < 1 {
		return threshold * float64(whole)
	}
	return threshold
}

// Fit learns the vocabulary.
func (c CountVectorizer) Fit(ctx context.Context, data frame.Frame) (*CountVectorizerModel, error) {
	c, err := ml.Prepare(c, data.Schema())
	if err != nil {
		return nil, err
	}
	census, err := censusOf(ctx, data, c.InputCol)
	if err != nil {
		return nil, err
	}
	least, most := countOrShare(*c.MinDF, census.Rows), countOrShare(*c.MaxDF, census.Rows)
	kept := slices.DeleteFunc(census.Terms, func(t terms.Term) bool { return float64(t.Rows) < least || float64(t.Rows) > most })
	if len(kept) == 0 {
		return nil, fmt.Errorf("no word of column %q is in at least %v and at most %v of the %d rows; lower minDF or raise maxDF",
			c.InputCol, math.Ceil(least), math.Floor(min(most, float64(census.Rows))), census.Rows)
	}
	return &CountVectorizerModel{Params: c, Vocabulary: terms.Words(kept[:min(len(kept), *c.VocabSize)])}, nil
}

// FitStage implements [ml.Estimator].
func (c CountVectorizer) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return c.Fit(ctx, data)
}

// CountVectorizerModel is a fitted [CountVectorizer]. One with a vocabulary of your own needs only the columns in Params.
type CountVectorizerModel struct {
	Params     CountVectorizer
	Vocabulary []string // most frequent first, then alphabetically
}

// Bind implements [ml.Transformer].
func (m *CountVectorizerModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	c, in, err := plainInput(m.Params, schema, m.Params.InputCol)
	if err != nil {
		return nil, err
	}
	size := len(m.Vocabulary)
	if size == 0 {
		return nil, errors.New("the model has no vocabulary")
	}
	index := sync.OnceValue(func() *terms.Index { return terms.NewIndex(m.Vocabulary) })
	field := frame.Field{Name: c.OutputCol, Type: frame.Vector, Size: size, Slots: m.Vocabulary}
	return textOp(in, field, func(out, in *frame.Column, n int) {
		countTerms(out, in, n, size, index().Find)
		if *c.MinTF != 1 {
			dropRareTerms(&out.Vectors, in, *c.MinTF)
		}
		if c.Binary {
			setOnes(out.Vectors.Values)
		}
	}), nil
}

func dropRareTerms(v *frame.Vectors, lists *frame.Column, minTF float64) {
	var k, at int32
	for i, end := range v.Offsets[1:] {
		for least := countOrShare(minTF, int64(len(lists.List(i)))); k < end; k++ {
			if v.Values[k] >= least {
				v.Indices[at], v.Values[at] = v.Indices[k], v.Values[k]
				at++
			}
		}
		v.Offsets[i+1] = at
	}
	v.Trim()
}
