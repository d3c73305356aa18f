package regression

import (
	"context"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/isotonic"
)

func init() {
	ml.RegisterEstimator(IsotonicRegression.Fit, "The rising or falling curve of one feature that has the least squared error, as for calibrating scores.")
}

// IsotonicRegression fits a monotone function of one feature. It predicts by straight lines between the points that it
// learned, and beyond them by the nearest.
type IsotonicRegression struct {
	FeaturesCol   string `default:"features" reads:"number,vector" doc:"The column of the feature: numbers, or vectors that hold it."`
	LabelCol      string `default:"label" reads:"target" doc:"The column of numbers to predict."`
	WeightCol     string `reads:"weight" doc:"A column of row weights."`
	PredictionCol string `default:"prediction" writes:"float" doc:"The column of predictions."`

	FeatureIndex int   `range:"[0,)" doc:"Which entry of the vectors is the feature."`
	Isotonic     *bool `default:"true" doc:"The curve rises; if false, it falls."`
}

// checkIndex fails unless the column holds the feature.
func (ir IsotonicRegression) checkIndex(f frame.Field) error {
	switch {
	case f.Type != frame.Vector && f.Type != "" && ir.FeatureIndex != 0:
		return ml.BadParam("featureIndex", "column %q holds numbers, not vectors; remove it", f.Name)
	case f.Type == frame.Vector && f.Size != frame.UnknownSize && uint(ir.FeatureIndex) >= uint(f.Size):
		return ml.BadParam("featureIndex", "must be below %d, the size of column %q", f.Size, f.Name)
	}
	return nil
}

// Fit learns the curve.
func (ir IsotonicRegression) Fit(ctx context.Context, data frame.Frame) (*IsotonicRegressionModel, error) {
	ir, err := ml.Prepare(ir, data.Schema())
	if err != nil {
		return nil, err
	}
	features, _ := data.Schema().Field(ir.FeaturesCol)
	if err := ir.checkIndex(features); err != nil {
		return nil, err
	}
	blocks, err := block.Pack(data, rowsOf(ir))
	if err != nil {
		return nil, err
	}
	m := &IsotonicRegressionModel{Params: ir}
	if m.Boundaries, m.Predictions, err = isotonic.Fit(ctx, blocks, ir.FeatureIndex, *ir.Isotonic); err != nil {
		return nil, err
	}
	if m.Predictions[0] == m.Predictions[len(m.Predictions)-1] {
		ml.Warn(ctx, "the best curve is flat; if column %q runs the other way, set isotonic to %v", ir.LabelCol, !*ir.Isotonic)
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (ir IsotonicRegression) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return ir.Fit(ctx, data)
}

// IsotonicRegressionModel is a fitted [IsotonicRegression].
type IsotonicRegressionModel struct {
	Params      IsotonicRegression
	Boundaries  []float64 // values of the feature, increasing
	Predictions []float64 // at each
}

// Predict returns the curve's value at x.
func (m *IsotonicRegressionModel) Predict(x float64) float64 {
	i, found := slices.BinarySearch(m.Boundaries, x)
	if found || i == 0 || i == len(m.Boundaries) {
		return m.Predictions[min(i, len(m.Boundaries)-1)]
	}
	share := (x - m.Boundaries[i-1]) / (m.Boundaries[i] - m.Boundaries[i-1])
	return m.Predictions[i-1] + share*(m.Predictions[i]-m.Predictions[i-1])
}

// Bind implements [ml.Transformer].
func (m *IsotonicRegressionModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p := m.Params
	if len(m.Boundaries) == 0 || len(m.Predictions) != len(m.Boundaries) || p.FeatureIndex < 0 {
		return nil, ml.ErrDamaged
	}
	if err := ml.CheckInputs(p, schema); err != nil {
		return nil, err
	}
	in, _ := schema.Field(p.FeaturesCol)
	return []frame.Op{{In: []string{in.Name}, Out: numbers(p.PredictionCol), Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		c := cols[0]
		if c.Type == frame.Vector {
			if err := block.CheckFinite(c, in, n); err != nil {
				return err
			}
		}
		for i := range out.ResetFloats(n) {
			if c.Type == frame.Vector {
				out.Floats[i] = m.Predict(c.Vectors.Row(i).At(p.FeatureIndex))
			} else if x := c.Number(i); math.Abs(x) <= block.Largest {
				out.Floats[i] = m.Predict(x)
			} else {
				return block.NotFinite(c, i, in.Name, "the feature")
			}
		}
		return nil
	}}}, p.checkIndex(in)
}

// Evaluators implements [ml.Learner].
func (m *IsotonicRegressionModel) Evaluators() []ml.Evaluator {
	return usualEvaluators(m.Params)
}
