package evaluation_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
)

func BenchmarkEvaluators(b *testing.B) {
	type row struct {
		Label      float64 `goml:"label"`
		Score      float64 `goml:"rawPrediction"`
		Prediction float64 `goml:"prediction"`
	}
	random, rows := rand.New(rand.NewPCG(1, 1)), make([]row, 400_000)
	for i := range rows {
		rows[i] = row{float64(i % 2), random.NormFloat64(), math.Round(random.Float64())}
	}
	data := check.Must(frame.FromStructs(rows))
	for _, e := range []ml.Evaluator{evaluation.BinaryClassificationEvaluator{}, evaluation.MulticlassClassificationEvaluator{}, evaluation.RegressionEvaluator{}} {
		b.Run(e.Metric(), func(b *testing.B) {
			for b.Loop() {
				check.Must(e.Evaluate(b.Context(), data))
			}
		})
	}
}
