package evaluation

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

func init() { rdd.Register[constants]() }

// A Baseline is the best guess without features, which a useful model beats: of classes, the most frequent, with their
// shares as probabilities; of numbers, the mean.
type Baseline struct {
	LabelCol string             `json:"labelCol"`
	Shares   map[string]float64 `json:"shares,omitempty"` // by label
	Mean     *float64           `json:"mean,omitempty"`
}

// comparison returns the columns that e compares, and whether the labels are classes. They are empty if e needs no
// labels, or lists of them.
func comparison(e ml.Evaluator) (label, weight string, guesses []string, classes bool) {
	switch e := reflect.Indirect(reflect.ValueOf(resolved(e))).Interface().(type) {
	case BinaryClassificationEvaluator:
		return e.LabelCol, e.WeightCol, []string{e.RawPredictionCol}, true
	case MulticlassClassificationEvaluator:
		if e.MetricName == "logLoss" {
			return e.LabelCol, e.WeightCol, []string{e.PredictionCol, e.ProbabilityCol}, true
		}
		return e.LabelCol, e.WeightCol, []string{e.PredictionCol}, true
	case RegressionEvaluator:
		return e.LabelCol, e.WeightCol, []string{e.PredictionCol}, false
	}
	return "", "", nil, false
}

// LearnBaseline learns from the labels and weights that e names. It returns nil for an evaluator that has no baseline.
func LearnBaseline(ctx context.Context, e ml.Evaluator, training frame.Frame) (*Baseline, error) {
	label, weight, _, classes := comparison(e)
	if label == "" {
		return nil, nil
	}
	p, err := pairsOf(training, label, label, weight)
	if err != nil {
		return nil, err
	}
	if !classes {
		s, err := rdd.Merge(ctx, residuals(residualJob{p, "r2"}), residual.merge)
		if err != nil || s.weight == 0 {
			return nil, cmp.Or(err, ml.ErrNoRows)
		}
		return &Baseline{LabelCol: label, Mean: &s.labels.Mean[0]}, nil
	}
	weights, err := rdd.Merge(ctx, confusions(p), pairWeights.merge)
	if err != nil || len(weights) == 0 {
		return nil, cmp.Or(err, ml.ErrNoRows)
	}
	b, total := &Baseline{LabelCol: label, Shares: map[string]float64{}}, 0.0
	for pair, w := range weights {
		b.Shares[pair[0]] = w
	}
	for _, label := range slices.Sorted(maps.Keys(b.Shares)) {
		total += b.Shares[label]
	}
	for label := range b.Shares {
		b.Shares[label] /= total
	}
	return b, nil
}

// Describe names the guess that stands against e's metric. It is empty if e is about other labels, or b is nil.
func (b *Baseline) Describe(e ml.Evaluator) string {
	switch label, _, _, classes := comparison(e); {
	case b == nil || label != b.LabelCol || classes && len(b.Shares) == 0 || !classes && b.Mean == nil:
		return ""
	case !classes:
		return "the mean"
	case e.Metric() == "logLoss":
		return "the class shares"
	case e.Metric() == "areaUnderROC" || e.Metric() == "areaUnderPR":
		return "chance"
	}
	return "the majority class"
}

// Replace returns the columns that e reads, with the baseline's guess in place of a model's predictions.
// The evaluator is one that [Baseline.Describe] has a name for.
func (b *Baseline) Replace(e ml.Evaluator, predictions frame.Frame) (frame.Frame, error) {
	label, weight, guesses, _ := comparison(e)
	kept := slices.Compact([]string{label, cmp.Or(weight, label)})
	fields, err := predictions.Schema().Select(guesses...)
	if err != nil {
		return frame.Frame{}, err
	}
	c := constants{fields: fields}
	for _, f := range fields {
		c.cells = append(c.cells, b.guess(f))
	}
	if predictions, err = predictions.Select(kept...); err != nil {
		return frame.Frame{}, err
	}
	return predictions.Transform(c)
}

// guess returns the one cell that stands for every prediction in a column.
func (b *Baseline) guess(f frame.Field) (c frame.Column) {
	switch {
	case f.Type == frame.Vector:
		for k := range c.ResetDense(1, f.Size) {
			label := strconv.Itoa(k)
			if k < len(f.Levels) {
				label = f.Levels[k]
			}
			c.Vectors.Values[k] = b.Shares[label]
		}
	case b.Mean != nil:
		c.ResetFloats(1)[0] = *b.Mean
	default:
		majority := slices.MaxFunc(slices.Sorted(maps.Keys(b.Shares)), func(x, y string) int { return cmp.Compare(b.Shares[x], b.Shares[y]) })
		x, _ := strconv.ParseFloat(majority, 64)
		c = frame.Column{Type: f.Type, Floats: []float64{x}, Ints: []int64{int64(x)}, Bools: []bool{majority == "true"}, Codes: []int32{0}, Dict: []string{majority}}
	}
	return c
}

// constants adds columns that have one value each.
type constants struct {
	fields frame.Schema
	cells  []frame.Column
}

func (c constants) Bind(frame.Schema) (ops []frame.Op, _ error) {
	for j, f := range c.fields {
		f.Type = c.cells[j].Type
		ops = append(ops, frame.Op{Out: f, Apply: func(out *frame.Column, _ []*frame.Column, n int) error {
			out.Take(&c.cells[j], make([]int32, n))
			return nil
		}})
	}
	return ops, nil
}
