package pipeline

import (
	"context"
	"math"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
)

// residuals returns the prediction, and the label less the prediction, for a sample of about 1,000 of the rows.
// It returns none unless the model predicts a number.
func residuals(ctx context.Context, m *Model, data frame.Frame, rows int64) (points [][2]float64, err error) {
	const sample = 1000
	e, ok := usual[evaluation.RegressionEvaluator](m)
	if !ok {
		return nil, nil
	}
	if rows > sample {
		if _, data, err = data.Split(ctx, sample/float64(rows), 0); err != nil {
			return nil, err
		}
	}
	if data, err = m.Transform(ctx, data); err != nil {
		return nil, err
	}
	if e, err = ml.Prepare(e, data.Schema()); err != nil {
		return nil, nil // these rows have no label
	}
	batches, err := data.Batches(e.PredictionCol, e.LabelCol)
	if err != nil {
		return nil, err
	}
	err = batches.Scan(ctx, func(b frame.Batch) error {
		for i := range b.Len {
			prediction := b.Cols[0].Number(i)
			if residual := b.Cols[1].Number(i) - prediction; !math.IsNaN(residual - residual) {
				points = append(points, [2]float64{prediction, residual})
			}
		}
		return nil
	})
	return points, err
}
