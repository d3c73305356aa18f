package feature

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterEstimator(MinMaxScaler.Fit, "Scales each feature into a range.")
}

// MinMaxScaler maps each feature's training values onto a range, and a constant feature to its middle. Later values
// may fall outside. NaN is left out of the fit, and stays NaN. Sparse vectors become dense.
type MinMaxScaler struct {
	InputCol  string   `reads:"vector" required:"true" doc:"The column of vectors."`
	OutputCol string   `writes:"vector" required:"true" doc:"The column of scaled vectors."`
	Min       float64  `range:"(,)" doc:"What a feature's least value becomes."`
	Max       *float64 `default:"1" range:"(,)" doc:"What a feature's greatest value becomes."`
}

// Validate checks that the range is not empty.
func (s MinMaxScaler) Validate() error {
	if s.Max != nil && s.Min >= *s.Max {
		return ml.BadParam("min", "must be below max, which is %v", *s.Max)
	}
	return nil
}

// Fit learns each feature's least and greatest value.
func (s MinMaxScaler) Fit(ctx context.Context, data frame.Frame) (*MinMaxScalerModel, error) {
	s, err := ml.Prepare(s, data.Schema())
	if err != nil {
		return nil, err
	}
	e, err := extremesOf(ctx, data, s.InputCol)
	if err != nil {
		return nil, err
	}
	return &MinMaxScalerModel{Params: s, OriginalMin: e.Min, OriginalMax: e.Max}, nil
}

// FitStage implements [ml.Estimator].
func (s MinMaxScaler) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return s.Fit(ctx, data)
}

// MinMaxScalerModel is a fitted [MinMaxScaler].
type MinMaxScalerModel struct {
	Params                   MinMaxScaler
	OriginalMin, OriginalMax []float64
}

// Bind implements [ml.Transformer].
func (m *MinMaxScalerModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	size := len(m.OriginalMin)
	p, in, err := fittedInput(m.Params, schema, m.Params.InputCol, size, len(m.OriginalMax) == size)
	if err != nil {
		return nil, err
	}
	a, span := affine{m.OriginalMin, make([]float64, size), make([]float64, size)}, *p.Max-p.Min
	for j, least := range m.OriginalMin {
		if greatest := m.OriginalMax[j]; greatest > least {
			a.scale[j], a.offset[j] = span/(greatest-least), p.Min
		} else {
			a.offset[j] = p.Min + span/2
		}
	}
	return a.bind(in, p.OutputCol), nil
}
