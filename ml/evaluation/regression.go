package evaluation

import (
	"context"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/moments"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEvaluator[RegressionEvaluator]("Compares predicted numbers with the true ones.")
}

// RegressionEvaluator compares predicted numbers with the true ones.
type RegressionEvaluator struct {
	MetricName    string `default:"rmse" oneof:"rmse,mse,r2,mae,var" doc:"What is measured; var is the explained variance."`
	LabelCol      string `default:"label" reads:"number" doc:"The column of true values."`
	PredictionCol string `default:"prediction" reads:"number" doc:"The column of predictions."`
	WeightCol     string `reads:"weight" doc:"A column of row weights."`
	ThroughOrigin bool   `doc:"Measure r2 against predicting 0, not the mean."`
}

// Metric implements [ml.Evaluator].
func (e RegressionEvaluator) Metric() string { return resolved(e).MetricName }

// LargerIsBetter implements [ml.Evaluator].
func (e RegressionEvaluator) LargerIsBetter() bool { return e.Metric() == "r2" || e.Metric() == "var" }

// Evaluate returns the metric.
func (e RegressionEvaluator) Evaluate(ctx context.Context, predictions frame.Frame) (float64, error) {
	e, err := ml.Prepare(e, predictions.Schema())
	if err != nil {
		return 0, err
	}
	p, err := pairsOf(predictions, e.LabelCol, e.PredictionCol, e.WeightCol)
	if err != nil {
		return 0, err
	}
	r, err := rdd.Merge(ctx, residuals(residualJob{p, e.MetricName}), residual.merge)
	if err != nil {
		return 0, err
	}
	if r.weight == 0 {
		return 0, ml.ErrNoRows
	}
	meanSquare := func(s moments.Summary, about float64) float64 {
		return s.Scatter[0]/s.Weight + (s.Mean[0]-about)*(s.Mean[0]-about)
	}
	switch miss := r.miss / r.weight; {
	case e.MetricName == "rmse":
		return math.Sqrt(miss), nil
	case e.MetricName == "var":
		return meanSquare(r.guesses, r.labels.Mean[0]), nil
	case e.MetricName == "r2" && e.ThroughOrigin:
		return 1 - miss/meanSquare(r.labels, 0), nil
	case e.MetricName == "r2":
		return 1 - miss/meanSquare(r.labels, r.labels.Mean[0]), nil
	default:
		return miss, nil
	}
}

// A residual has the sums that one metric needs.
type residual struct {
	weight, miss    float64 // the misses are absolute for mae, and else squared
	labels, guesses moments.Summary
}

func (r residual) merge(s residual) residual {
	return residual{r.weight + s.weight, r.miss + s.miss, r.labels.Merge(s.labels), r.guesses.Merge(s.guesses)}
}

type residualJob struct {
	pairs
	metric string
}

var residuals = rdd.Define("evaluation.residuals", func(a residualJob) rdd.RDD[residual] {
	return reduce(a.pairs, func(r *residual, b frame.Batch, weights []float64) error {
		labels, guesses := b.Cols[0].Numbers(b.Len), b.Cols[1].Numbers(b.Len)
		squares := kernel.SquaredDistance(labels, guesses)
		if !(kernel.Dot(labels, labels)+squares <= block.Largest) {
			for i, y := range labels {
				if max(math.Abs(y), math.Abs(guesses[i])) > block.Largest {
					return frame.BadCell(i, a.label.Name, "the label %v and its prediction %v must both be finite; correct the row or remove it", y, guesses[i])
				}
			}
		}
		s := residual{weight: float64(b.Len), miss: squares}
		if a.weight.Name != "" || a.metric == "mae" {
			s.weight, s.miss = weighMisses(labels, guesses, weights, a.metric == "mae")
		}
		summary := func(values []float64) moments.Summary {
			var sums moments.Accumulator
			rows := block.Block{Rows: b.Len, X: frame.Vectors{Size: 1, Values: values}}
			if a.weight.Name != "" { // the first row is what the others are measured from, so it must count
				first := slices.IndexFunc(weights, func(w float64) bool { return w > 0 })
				rows.Rows, rows.X.Values, rows.W = b.Len-first, values[first:], weights[first:]
			}
			sums.Add(&rows)
			return sums.Summary()
		}
		if s.weight > 0 && (a.metric == "r2" || a.metric == "var") {
			s.labels = summary(labels)
		}
		if s.weight > 0 && a.metric == "var" {
			s.guesses = summary(guesses)
		}
		*r = r.merge(s)
		return nil
	}, nil)
})

func weighMisses(labels, guesses, weights []float64, absolute bool) (weight, sum float64) {
	for i, w := range weights {
		miss := math.Abs(labels[i] - guesses[i])
		if !absolute {
			miss *= miss
		}
		weight, sum = weight+w, sum+w*miss
	}
	return weight, sum
}
