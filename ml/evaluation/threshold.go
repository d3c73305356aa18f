package evaluation

import (
	"errors"
	"fmt"
	"math"

	"github.com/goml/goml/ml"
)

// Threshold says how to choose the score above which a binary classifier predicts its positive class.
type Threshold struct {
	MetricName   string   `default:"fMeasure" oneof:"fMeasure,precision,recall,f1,accuracy,balancedAccuracy" doc:"What to make largest. The first three are the positive class's; f1 is the weighted mean over both classes."`
	Beta         *float64 `default:"1" range:"(0,)" doc:"How many times recall counts for more than precision in fMeasure."`
	MinPrecision float64  `range:"[0,1]" doc:"The least precision to accept."`
	MinRecall    float64  `range:"[0,1]" doc:"The least recall to accept."`
}

// Validate refuses aims that calling every row positive, or only one, would meet.
func (t Threshold) Validate() error {
	switch {
	case t.MetricName == "recall" && t.MinPrecision == 0:
		return ml.BadParam("metricName", "recall alone would call every row positive; give minPrecision too")
	case t.MetricName == "precision" && t.MinRecall == 0:
		return ml.BadParam("metricName", "precision alone would call almost no row positive; give minRecall too")
	case t.MetricName != "fMeasure" && t.Beta != nil && *t.Beta != 1:
		return ml.BadParam("beta", "applies only to fMeasure")
	}
	return nil
}

// A Cut is a chosen threshold, and what it gave on the rows that chose it.
type Cut struct {
	Threshold float64 `json:"threshold"`
	Metric    string  `json:"metric"`
	Value     float64 `json:"value"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
}

// Choose finds the best threshold in one sweep over the curves of one or more folds, each of which counts the same.
// It lies midway between two scores that occur. If every row is to be positive, it lies midway to floor, which is below
// any score.
func (t Threshold) Choose(floor float64, curves ...[]CurvePoint) (best Cut, err error) {
	if t, err = ml.Resolve(t); err != nil {
		return best, err
	}
	all, total := pool(curves)
	if len(all) == 0 {
		return best, errors.New("no fold holds out rows of both classes")
	}
	best.Value = math.Inf(-1)
	var above scored
	var balance, mostPrecise float64
	for i, s := range all {
		above = above.join(s)
		positive := outcome{above.positive, total.positive, above.negative + above.positive, total.negative + total.positive}
		negative := outcome{total.negative - above.negative, total.negative, positive.total - positive.predicted, positive.total}
		const rounding = 1e-9 // the weights were rebuilt from rates
		if positive.recall() < t.MinRecall-rounding {
			continue
		}
		if mostPrecise = max(mostPrecise, positive.precision()); positive.precision() < t.MinPrecision-rounding {
			continue
		}
		value, both := t.measure(positive, negative), positive.recall()+negative.recall()
		if value > best.Value+rounding || value > best.Value-rounding && both > balance {
			next := max(floor, s.score-2)
			if i+1 < len(all) {
				next = all[i+1].score
			}
			best, balance = Cut{min(s.score/2+next/2, math.Nextafter(s.score, next)), t.MetricName, value, positive.precision(), positive.recall()}, both
		}
	}
	if best.Metric == "" {
		return best, fmt.Errorf("no threshold reaches a precision of %v; the most is %.4g", t.MinPrecision, mostPrecise)
	}
	return best, nil
}

func (t Threshold) measure(positive, negative outcome) float64 {
	switch t.MetricName {
	case "precision":
		return positive.precision()
	case "recall":
		return positive.recall()
	case "f1":
		return (positive.actual*positive.fMeasure(1) + negative.actual*negative.fMeasure(1)) / positive.total
	case "accuracy":
		return (positive.right + negative.right) / positive.total
	case "balancedAccuracy":
		return (positive.recall() + negative.recall()) / 2
	}
	return positive.fMeasure(*t.Beta)
}

// pool turns curves back into the weights at each score, with a total of 1 a curve.
func pool(curves [][]CurvePoint) (all run, total scored) {
	for _, curve := range curves {
		var last CurvePoint
		for _, p := range curve {
			positives := curve[len(curve)-1].Precision
			all = append(all, scored{p.Threshold, (p.FalsePositiveRate - last.FalsePositiveRate) * (1 - positives), (p.Recall - last.Recall) * positives})
			last = p
		}
	}
	all = all.sorted()
	for _, s := range all {
		total = total.join(s)
	}
	return all, total
}
