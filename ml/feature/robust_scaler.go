package feature

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEstimator(RobustScaler.Fit, "Scales each feature by the range between two quantiles, and can centre it on its median.")
}

// RobustScaler scales each feature by the range between two quantiles, which outliers do not move. A feature whose
// range is 0 scales to 0. NaN is left out of the fit, and stays NaN.
type RobustScaler struct {
	InputCol      string   `reads:"vector" required:"true" doc:"The column of vectors."`
	OutputCol     string   `writes:"vector" required:"true" doc:"The column of scaled vectors."`
	Lower         *float64 `default:"0.25" range:"(0,1)" doc:"The quantile at which the range starts."`
	Upper         *float64 `default:"0.75" range:"(0,1)" doc:"The quantile at which the range ends."`
	WithCentering bool     `doc:"Subtract the median, which makes sparse vectors dense."`
	WithScaling   *bool    `default:"true" doc:"Divide by the range."`
	RelativeError *float64 `default:"0.001" range:"[0,1]" doc:"How far a quantile's rank may be off, as a share of the rows; 0 is exact."`
}

// Validate checks the order of the quantiles.
func (s RobustScaler) Validate() error {
	if s.Lower != nil && s.Upper != nil && *s.Lower >= *s.Upper {
		return ml.BadParam("lower", "must be below upper, which is %v", *s.Upper)
	}
	return nil
}

// Fit learns each feature's median and range.
func (s RobustScaler) Fit(ctx context.Context, data frame.Frame) (*RobustScalerModel, error) {
	s, err := ml.Prepare(s, data.Schema())
	if err != nil {
		return nil, err
	}
	blocks, err := block.Pack(data, block.Spec{Features: s.InputCol, Gaps: true})
	if err != nil {
		return nil, err
	}
	features, err := rdd.Merge(ctx, featureQuantiles(featureQuantileJob{blocks, *s.RelativeError}), mergeQuantiles)
	if err != nil {
		return nil, err
	}
	if features == nil {
		return nil, ml.ErrNoRows
	}
	m := &RobustScalerModel{Params: s}
	for j, values := range features {
		if len(values) == 0 {
			return nil, onlyNaN(data, s.InputCol, j)
		}
		m.Median = append(m.Median, values.Quantile(0.5))
		m.Range = append(m.Range, values.Quantile(*s.Upper)-values.Quantile(*s.Lower))
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (s RobustScaler) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return s.Fit(ctx, data)
}

// RobustScalerModel is a fitted [RobustScaler].
type RobustScalerModel struct {
	Params        RobustScaler
	Median, Range []float64
}

// Bind implements [ml.Transformer].
func (m *RobustScalerModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, in, err := fittedInput(m.Params, schema, m.Params.InputCol, len(m.Range), len(m.Median) == len(m.Range))
	if err != nil {
		return nil, err
	}
	return standardizing(m.Median, p.WithCentering, m.Range, *p.WithScaling).bind(in, p.OutputCol), nil
}
