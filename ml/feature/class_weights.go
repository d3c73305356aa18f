package feature

import (
	"context"
	"maps"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/tally"
)

func init() {
	ml.RegisterEstimator(ClassWeights.Fit, "Weights each row so that every class counts the same; name its output as a classifier's weightCol.")
}

// ClassWeights gives a row of class c the weight rows / (classes · rows of c), so that every class has the same total
// and the mean stays 1. The weights steer only the fit: a pipeline's usual metrics and its scoring do without them.
type ClassWeights struct {
	LabelCol  string `default:"label" reads:"label" doc:"The column of labels."`
	OutputCol string `default:"classWeight" writes:"float" doc:"The column of weights."`
}

// Fit counts the classes.
func (c ClassWeights) Fit(ctx context.Context, data frame.Frame) (*ClassWeightsModel, error) {
	c, err := ml.Prepare(c, data.Schema())
	if err != nil {
		return nil, err
	}
	counts, err := tally.Values(ctx, data, []string{c.LabelCol}, tally.MaxClasses)
	if err != nil {
		return nil, err
	}
	m, rows := &ClassWeightsModel{Params: c, Labels: slices.Sorted(maps.Keys(counts[0]))}, int64(0)
	for _, n := range counts[0] {
		rows += n
	}
	if rows == 0 {
		return nil, ml.ErrNoRows
	}
	for _, label := range m.Labels {
		m.Weights = append(m.Weights, float64(rows)/float64(int64(len(m.Labels))*counts[0][label]))
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (c ClassWeights) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return c.Fit(ctx, data)
}

// ClassWeightsModel is a fitted [ClassWeights]. A label that it has not seen, or a null, has the weight 1.
type ClassWeightsModel struct {
	Params  ClassWeights
	Labels  []string
	Weights []float64 // of each label
}

// Bind implements [ml.Transformer].
func (m *ClassWeightsModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	if _, err := ml.Schema(m.Params, schema); err != nil {
		return nil, err
	}
	label, err := schema.Field(m.Params.LabelCol)
	if err != nil {
		return nil, err
	}
	if len(m.Labels) != len(m.Weights) {
		return nil, ml.ErrDamaged
	}
	index, weights := frame.IndexOf(m.Labels), append([]float64{1}, m.Weights...)
	field := frame.Field{Name: m.Params.OutputCol, Type: frame.Float, From: label.Source()}
	return []frame.Op{{In: []string{label.Name}, Out: field, Apply: func(out *frame.Column, in []*frame.Column, n int) error {
		dst := out.ResetFloats(n)
		in[0].Lookup(dst, index)
		for i, class := range dst {
			dst[i] = weights[int(class)+1]
		}
		return nil
	}}}, nil
}
