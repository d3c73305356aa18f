package feature

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterEstimator(StandardScaler.Fit, "Scales each feature to unit variance, and can centre it.")
}

// StandardScaler scales each feature to unit sample variance, and can centre it. A constant feature scales to 0.
type StandardScaler struct {
	InputCol  string `reads:"vector" required:"true" doc:"The column of vectors."`
	OutputCol string `writes:"vector" required:"true" doc:"The column of scaled vectors."`
	WithMean  bool   `doc:"Subtract the mean, which makes sparse vectors dense."`
	WithStd   *bool  `default:"true" doc:"Divide by the standard deviation."`
}

// Fit learns each feature's mean and standard deviation.
func (s StandardScaler) Fit(ctx context.Context, data frame.Frame) (*StandardScalerModel, error) {
	s, err := ml.Prepare(s, data.Schema())
	if err != nil {
		return nil, err
	}
	summary, err := momentsOf(ctx, data, s.InputCol)
	if err != nil {
		return nil, err
	}
	return &StandardScalerModel{Params: s, Mean: summary.Mean, Std: summary.Std()}, nil
}

// FitStage implements [ml.Estimator].
func (s StandardScaler) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return s.Fit(ctx, data)
}

// StandardScalerModel is a fitted [StandardScaler].
type StandardScalerModel struct {
	Params    StandardScaler
	Mean, Std []float64
}

// Bind implements [ml.Transformer].
func (m *StandardScalerModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, in, err := fittedInput(m.Params, schema, m.Params.InputCol, len(m.Std), len(m.Mean) == len(m.Std) || !m.Params.WithMean)
	if err != nil {
		return nil, err
	}
	return standardizing(m.Mean, p.WithMean, m.Std, *p.WithStd).bind(in, p.OutputCol), nil
}
