package pipeline

import (
	"context"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
)

// A Confusion is the weight of the rows of each true class, by predicted class.
type Confusion struct {
	Labels  []string    `json:"labels"`
	Weights [][]float64 `json:"weights"`
}

// chartedBy returns those of m's usual evaluators that give a chart, and that fit the scored columns.
func chartedBy(m *Model, scored frame.Schema) (charted []ml.Evaluator) {
	for _, metric := range usualMetrics(m) {
		if e, err := ml.Prepare(metric.Evaluator, scored); err == nil && (e.Metric() == "areaUnderROC" || e.Metric() == "accuracy") {
			charted = append(charted, e)
		}
	}
	return charted
}

// chart adds the ROC curve or the confusion matrix.
func (r *Evaluation) chart(ctx context.Context, e ml.Evaluator, scored frame.Frame) error {
	const rocPoints, mostClasses = 200, 50
	switch e := e.(type) {
	case evaluation.BinaryClassificationEvaluator:
		scores, _ := scored.Schema().Field(e.RawPredictionCol)
		r.PositiveLabel, e.NumBins = scores.Slot(1), new(rocPoints)
		curve, err := e.Curve(ctx, scored)
		if len(curve) == 0 {
			return err
		}
		r.ROC = [][2]float64{{0, 0}}
		for _, p := range curve {
			r.ROC = append(r.ROC, [2]float64{p.FalsePositiveRate, p.Recall})
		}
	case evaluation.MulticlassClassificationEvaluator:
		c, err := e.Confusion(ctx, scored)
		n := c.Classes.Len()
		if err != nil || n > mostClasses {
			return err
		}
		r.Confusion = &Confusion{c.Classes.Names, slices.Collect(slices.Chunk(make([]float64, n*n), n))}
		for _, cell := range c.Cells {
			r.Confusion.Weights[cell.Actual][cell.Predicted] = cell.Weight
		}
	}
	return nil
}
