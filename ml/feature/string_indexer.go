package feature

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/tally"
)

func init() {
	ml.RegisterEstimator(StringIndexer.Fit, "Numbers the distinct values of columns from 0.")
}

// StringIndexer numbers the distinct values of columns from 0. Numbers and booleans count as their text.
type StringIndexer struct {
	InputCol        string   `reads:"text,number" doc:"The column to index."`
	OutputCol       string   `writes:"float" doc:"The column of indices."`
	InputCols       []string `reads:"text,number" doc:"Several columns to index, instead of inputCol."`
	OutputCols      []string `writes:"float" doc:"A column of indices for each of inputCols."`
	HandleInvalid   string   `default:"error" oneof:"error,skip,keep" doc:"On a null or unseen value: fail, drop the row, or use one extra index."`
	StringOrderType string   `default:"frequencyDesc" oneof:"frequencyDesc,frequencyAsc,alphabetDesc,alphabetAsc" doc:"The order of the indices; equal frequencies go alphabetically."`
}

// unknownLevel is Spark's name for the extra index.
const unknownLevel = "__unknown"

func (s StringIndexer) columns() columns {
	return columns{s.InputCol, s.OutputCol, s.InputCols, s.OutputCols}
}

// Validate checks that the input and output columns pair up.
func (s StringIndexer) Validate() error { return s.columns().validate() }

// Fit learns each column's values.
func (s StringIndexer) Fit(ctx context.Context, data frame.Frame) (*StringIndexerModel, error) {
	s, err := ml.Prepare(s, data.Schema())
	if err != nil {
		return nil, err
	}
	inputs, _ := s.columns().names()
	counts, err := tally.Values(ctx, data, inputs, 0)
	if err != nil {
		return nil, err
	}
	m := &StringIndexerModel{Params: s}
	for j, count := range counts {
		labels, err := orderedLevels(inputs[j], count, s.StringOrderType)
		if err != nil {
			return nil, err
		}
		m.Labels = append(m.Labels, labels)
	}
	return m, nil
}

// orderedLevels returns a column's values in one of the orders of a StringIndexer.
func orderedLevels(column string, count tally.Counts, order string) ([]string, error) {
	if len(count) == 0 {
		return nil, fmt.Errorf("column %q has no value to index; leave it out", column)
	}
	return slices.SortedFunc(maps.Keys(count), map[string]func(a, b string) int{
		"frequencyDesc": func(a, b string) int { return cmp.Or(cmp.Compare(count[b], count[a]), strings.Compare(a, b)) },
		"frequencyAsc":  func(a, b string) int { return cmp.Or(cmp.Compare(count[a], count[b]), strings.Compare(a, b)) },
		"alphabetDesc":  func(a, b string) int { return strings.Compare(b, a) },
		"alphabetAsc":   strings.Compare,
	}[order]), nil
}

// FitStage implements [ml.Estimator].
func (s StringIndexer) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return s.Fit(ctx, data)
}

// StringIndexerModel is a fitted [StringIndexer].
type StringIndexerModel struct {
	Params StringIndexer
	Labels [][]string // each column's values, by index
	// FromSpark marks labels that Spark wrote, which are also found as goml reads them: 3 for "3.0", "a" for " a".
	FromSpark bool `cbor:",omitempty"`
}

// Seen implements [ml.Categorical].
func (m *StringIndexerModel) Seen(column string) func(string) bool {
	inputs, _ := m.Params.columns().names()
	j := slices.Index(inputs, column)
	if j < 0 || j >= len(m.Labels) {
		return nil
	}
	return labelSet{m.Labels[j], m.FromSpark}.has()
}

// Bind implements [ml.Transformer].
func (m *StringIndexerModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	return m.Params.columns().bind(m.Params, schema, len(m.Labels), func(j int, in frame.Field, output string) []frame.Op {
		return indexOps(in, output, labelSet{m.Labels[j], m.FromSpark}, m.Params.HandleInvalid, "StringIndexer")
	})
}

// indexOps gives the index of each value among labels, in the last op. Errors speak of the named stage.
func indexOps(in frame.Field, output string, set labelSet, handleInvalid, stage string) (ops []frame.Op) {
	input, remedy := []string{in.Name}, "set handleInvalid to keep or skip in the "+stage
	labels, index := set.labels, sync.OnceValue(func() map[string]int { return set.index(in.Type != frame.Text) })
	field := frame.Field{Name: output, Type: frame.Float, Levels: labels, From: in.Source()}
	switch handleInvalid {
	case "keep":
		field.Levels = append(slices.Clip(labels), unknownLevel)
	case "skip":
		ops = append(ops, frame.Op{In: input, ReadsAsText: input, Filter: true, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
			indices := out.ResetFloats(n)
			cols[0].Lookup(indices, index())
			for i := range out.ResetBools(n) {
				out.Bools[i] = indices[i] >= 0
			}
			return nil
		}})
	}
	return append(ops, frame.Op{In: input, ReadsAsText: input, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		indices := out.ResetFloats(n)
		cols[0].Lookup(indices, index())
		for i, k := range indices {
			switch {
			case k >= 0:
			case handleInvalid == "keep":
				indices[i] = float64(len(labels))
			case cols[0].IsNull(i):
				return frame.BadCell(i, in.Name, "the value is missing; %s", remedy)
			default:
				return frame.BadCell(i, in.Name, "%q was not seen in training; %s", cols[0].Text(i), remedy)
			}
		}
		return nil
	}})
}
