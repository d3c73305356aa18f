package feature

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/distinct"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEstimator(TargetEncoder.Fit, "Replaces category indices by the mean label of their rows.")
}

// TargetEncoder replaces category indices by the mean label of their training rows. Null is a category too, and rows
// whose label is null or NaN are left out. A training row's own label counts towards its encoding, so a model that is
// fitted on rare categories needs smoothing.
type TargetEncoder struct {
	InputCol      string   `reads:"number" doc:"The column of indices."`
	OutputCol     string   `writes:"float" doc:"The column of encodings."`
	InputCols     []string `reads:"number" doc:"Several columns of indices, instead of inputCol."`
	OutputCols    []string `writes:"float" doc:"A column of encodings for each of inputCols."`
	LabelCol      string   `reads:"target" default:"label" doc:"The column of labels."`
	TargetType    string   `default:"binary" oneof:"binary,continuous" doc:"Whether labels are 0 and 1, or any numbers."`
	Smoothing     float64  `range:"[0,)" doc:"How many rows of the overall mean are added to each category."`
	HandleInvalid string   `default:"error" oneof:"error,keep" doc:"On an unseen category: fail, or use the overall mean."`
}

// NullCategory stands for null among the categories of a [TargetEncoderModel].
const NullCategory = -1

func (e TargetEncoder) columns() columns {
	return columns{e.InputCol, e.OutputCol, e.InputCols, e.OutputCols}
}

// Validate checks that the input and output columns pair up.
func (e TargetEncoder) Validate() error { return e.columns().validate() }

// Fit learns each category's encoding.
func (e TargetEncoder) Fit(ctx context.Context, data frame.Frame) (*TargetEncoderModel, error) {
	e, err := ml.Prepare(e, data.Schema())
	if err != nil {
		return nil, err
	}
	inputs, _ := e.columns().names()
	batches, err := data.Batches(append(slices.Clip(inputs), e.LabelCol)...)
	if err != nil {
		return nil, err
	}
	tables, err := rdd.Merge(ctx, targetSums(targetJob{batches, e}), func(a, b []distinct.Table) []distinct.Table {
		return distinct.Merge(a, b, math.MaxInt)
	})
	if err != nil {
		return nil, err
	}
	var rows, total float64
	for sums := range slices.Chunk(tables[0].Sums, 2) {
		rows, total = rows+sums[0], total+sums[1]
	}
	if rows == 0 {
		return nil, fmt.Errorf("column %q has no label: %w", e.LabelCol, ml.ErrNoRows)
	}
	m := &TargetEncoderModel{Params: e, Mean: total / rows}
	for _, t := range tables {
		categories, encodings := slices.Sorted(slices.Values(t.Values)), make([]float64, len(t.Values))
		for k, category := range categories {
			sums := t.SumsOf(category)
			encodings[k] = (sums[1] + e.Smoothing*m.Mean) / (sums[0] + e.Smoothing)
		}
		m.Categories, m.Encodings = append(m.Categories, categories), append(m.Encodings, encodings)
	}
	return m, nil
}

type targetJob struct {
	batches rdd.RDD[frame.Batch]
	TargetEncoder
}

// targetSums finds the number of rows and the sum of the labels of each category.
var targetSums = rdd.Define("targetEncoder.sums", func(a targetJob) rdd.RDD[[]distinct.Table] {
	inputs, _ := a.columns().names()
	return rdd.ReducePartitions(a.batches, func(_ *rdd.Task, in iter.Seq[frame.Batch]) ([]distinct.Table, error) {
		tables := distinct.Tables(len(inputs), 2)
		var buf []float64
		for b := range in {
			labels := b.Cols[len(inputs)].Numbers(b.Len)
			err := a.checkLabels(labels)
			for j := 0; j < len(inputs) && err == nil; j++ {
				buf = mem.Resize(buf, b.Len)
				err = addTargets(&tables[j], &b.Cols[j], numbersIn(buf, &b.Cols[j]), labels, inputs[j])
			}
			if err != nil {
				return nil, b.Origin.Locate(err)
			}
		}
		return tables, nil
	})
})

func (e TargetEncoder) checkLabels(labels []float64) error {
	binary := e.TargetType == "binary"
	for i, y := range labels {
		switch {
		case math.Abs(y) > block.Largest:
			return frame.BadCell(i, e.LabelCol, "the label is %v, where a finite number below %g is needed; correct it or remove the row", y, block.Largest)
		case binary && y*(y-1) != 0 && !math.IsNaN(y):
			return frame.BadCell(i, e.LabelCol, "the label is %v, not 0 or 1; set targetType to continuous in the TargetEncoder", y)
		}
	}
	return nil
}

func addTargets(t *distinct.Table, col *frame.Column, categories, labels []float64, name string) error {
	for i, x := range categories {
		switch {
		case math.IsNaN(labels[i]):
			continue
		case isIndex(x, math.MaxInt32):
		case col.IsNull(i):
			x = NullCategory
		default:
			return frame.BadCell(i, name, "%s is not an index, a whole number from 0 to %d; put a StringIndexer first", col.Text(i), math.MaxInt32-1)
		}
		at := 2 * t.Add(x)
		t.Sums[at]++
		t.Sums[at+1] += labels[i]
	}
	return nil
}

// FitStage implements [ml.Estimator].
func (e TargetEncoder) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return e.Fit(ctx, data)
}

// TargetEncoderModel is a fitted [TargetEncoder].
type TargetEncoderModel struct {
	Params     TargetEncoder
	Categories [][]float64 // each column's, in increasing order
	Encodings  [][]float64 // of each of those
	Mean       float64     // of all the labels
}

// Bind implements [ml.Transformer].
func (m *TargetEncoderModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	if !slices.EqualFunc(m.Categories, m.Encodings, func(a, b []float64) bool { return len(a) == len(b) }) {
		return nil, ml.ErrDamaged
	}
	return m.Params.columns().bind(m.Params, schema, len(m.Categories), func(j int, in frame.Field, output string) []frame.Op {
		table := sync.OnceValue(func() *distinct.Table { return new(distinct.Of(m.Categories[j])) })
		field := frame.Field{Name: output, Type: frame.Float, From: in.Source()}
		return []frame.Op{{In: []string{in.Name}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
			dst, table, encodings := out.ResetFloats(n), table(), m.Encodings[j]
			for i, x := range numbersIn(dst, cols[0]) {
				k := -1
				if x >= 0 {
					k = table.Find(x)
				} else if cols[0].IsNull(i) {
					k = table.Find(NullCategory)
				}
				switch {
				case k >= 0:
					dst[i] = encodings[k]
				case m.Params.HandleInvalid == "keep":
					dst[i] = m.Mean
				default:
					return frame.BadCell(i, in.Name, "%s was not seen in training; set handleInvalid to keep in the TargetEncoder", describe(cols[0], i))
				}
			}
			return nil
		}}}
	})
}
