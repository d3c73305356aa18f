package feature

import (
	"context"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEstimator(IDF.Fit, "Weights term counts by the inverse of how many rows have the term.")
}

// IDF multiplies each term's count by log((rows + 1) / (rows with the term + 1)).
type IDF struct {
	InputCol   string `reads:"vector" required:"true" doc:"The column of term counts."`
	OutputCol  string `writes:"vector" required:"true" doc:"The column of weighted counts."`
	MinDocFreq int    `range:"[0,)" doc:"A term that is in fewer rows weighs 0."`
}

// Fit counts the rows that have each term.
func (f IDF) Fit(ctx context.Context, data frame.Frame) (*IDFModel, error) {
	f, err := ml.Prepare(f, data.Schema())
	if err != nil {
		return nil, err
	}
	blocks, err := block.Pack(data, block.Spec{Features: f.InputCol})
	if err != nil {
		return nil, err
	}
	counts, err := rdd.Merge(ctx, documentCounts(blocks), func(a, b []float64) []float64 {
		if len(a) == 0 {
			return b
		}
		floats.Add(a[:len(b)], b)
		return a
	})
	if err != nil {
		return nil, err
	}
	if len(counts) == 0 {
		return nil, ml.ErrNoRows
	}
	size := len(counts) - 1
	m := &IDFModel{Params: f, IDF: make([]float64, size), DocFreq: make([]int64, size), NumDocs: int64(counts[size])}
	for j, count := range counts[:size] {
		if m.DocFreq[j] = int64(count); count >= float64(f.MinDocFreq) {
			m.IDF[j] = math.Log((counts[size] + 1) / (count + 1))
		}
	}
	return m, nil
}

// documentCounts gives how many rows have each term, and then how many there are; nothing if there are none.
var documentCounts = rdd.Define("idf.counts", func(blocks rdd.RDD[block.Block]) rdd.RDD[[]float64] {
	return rdd.ReducePartitions(blocks, func(_ *rdd.Task, in iter.Seq[block.Block]) (counts []float64, _ error) {
		for b := range in {
			if counts == nil {
				counts = mem.Make[float64](b.X.Size + 1)
			}
			counts[b.X.Size] += float64(b.Rows)
			for k, j := range b.X.Indices {
				if b.X.Values[k] > 0 {
					counts[j]++
				}
			}
			for i := 0; i < b.Rows && !b.X.IsSparse(); i++ {
				for j, v := range b.X.Row(i).Values {
					if v > 0 {
						counts[j]++
					}
				}
			}
		}
		return counts, nil
	})
})

// FitStage implements [ml.Estimator].
func (f IDF) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return f.Fit(ctx, data)
}

// IDFModel is a fitted [IDF].
type IDFModel struct {
	Params  IDF
	IDF     []float64 // each term's weight
	DocFreq []int64   // how many rows had each term
	NumDocs int64
}

// Bind implements [ml.Transformer].
func (m *IDFModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, in, err := fittedInput(m.Params, schema, m.Params.InputCol, len(m.IDF), true)
	if err != nil {
		return nil, err
	}
	return affine{scale: m.IDF}.bind(in, p.OutputCol), nil
}
