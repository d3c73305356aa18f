package evaluation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/tally"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEvaluator[BinaryClassificationEvaluator]("Measures how well scores rank the positive class above the other.")
}

// BinaryClassificationEvaluator measures how well scores rank the positive class above the other.
type BinaryClassificationEvaluator struct {
	MetricName       string `default:"areaUnderROC" oneof:"areaUnderROC,areaUnderPR" doc:"The curve whose area is measured."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of true labels."`
	RawPredictionCol string `default:"rawPrediction" reads:"vector,number" doc:"The column of scores: a number, or a vector whose second entry is the positive class's."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	NumBins          *int   `default:"1000" range:"[0,)" doc:"Join neighbouring scores so that the curve has about this many points; 0 keeps them all."`
}

// Metric implements [ml.Evaluator].
func (e BinaryClassificationEvaluator) Metric() string { return resolved(e).MetricName }

// LargerIsBetter implements [ml.Evaluator].
func (BinaryClassificationEvaluator) LargerIsBetter() bool { return true }

// Evaluate returns the area under the curve. If the rows are all of one class there is none: it warns and returns NaN.
func (e BinaryClassificationEvaluator) Evaluate(ctx context.Context, predictions frame.Frame) (float64, error) {
	curve, err := e.Curve(ctx, predictions)
	if err != nil {
		return 0, err
	}
	if len(curve) == 0 {
		ml.Warn(ctx, "%s is undefined, as the rows are all of one class", e.Metric())
		return math.NaN(), nil
	}
	area, last := 0.0, CurvePoint{Precision: curve[0].Precision}
	roc := e.Metric() == "areaUnderROC"
	for _, p := range curve {
		if roc {
			area += (p.FalsePositiveRate - last.FalsePositiveRate) * (p.Recall + last.Recall) / 2
		} else {
			area += (p.Recall - last.Recall) * (p.Precision + last.Precision) / 2
		}
		last = p
	}
	return area, nil
}

// A CurvePoint is the outcome of calling positive every row with at least some score.
type CurvePoint struct {
	Threshold         float64
	FalsePositiveRate float64
	Recall            float64 // the true positive rate
	Precision         float64
}

// Curve returns the points of the ROC and precision-recall curves, by falling score; none if the rows are of one class.
func (e BinaryClassificationEvaluator) Curve(ctx context.Context, predictions frame.Frame) ([]CurvePoint, error) {
	e, err := ml.Prepare(e, predictions.Schema())
	if err != nil {
		return nil, err
	}
	p, err := pairsOf(predictions, e.LabelCol, e.RawPredictionCol, e.WeightCol)
	if err != nil {
		return nil, err
	}
	labels, err := scoredLabels(ctx, predictions, p)
	if err != nil {
		return nil, err
	}
	if len(labels) > 2 {
		return nil, fmt.Errorf("there are %d classes, and a BinaryClassificationEvaluator takes two; use a MulticlassClassificationEvaluator", len(labels))
	}
	all, err := rdd.Merge(ctx, scoreRuns(labelled{p, labels}), run.merge)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, ml.ErrNoRows
	}

	var total, above scored
	for _, s := range all {
		total = total.join(s)
	}
	if total.negative == 0 || total.positive == 0 {
		return nil, nil
	}
	group := 1
	if *e.NumBins > 0 {
		group = max(len(all) / *e.NumBins, 1)
	}
	curve := make([]CurvePoint, 0, len(all)/group+1)
	for i, s := range all {
		if above = above.join(s); (i+1)%group == 0 || i+1 == len(all) {
			falsePositive, truePositive := above.negative, above.positive
			curve = append(curve, CurvePoint{s.score, falsePositive / total.negative, truePositive / total.positive, truePositive / (truePositive + falsePositive)})
		}
	}
	return curve, nil
}

// scoredLabels returns the label that each of the scores is for: as the model says, else as a classifier would number them.
func scoredLabels(ctx context.Context, predictions frame.Frame, p pairs) ([]string, error) {
	if p.other.Type == frame.Vector && p.other.Levels != nil {
		return p.other.Levels, nil
	}
	classes, err := tally.Classes(ctx, predictions, p.label.Name)
	if err != nil || p.other.Type != frame.Vector {
		return classes.Labels, err
	}
	for k := classes.Len(); k < p.other.Size && classes.Type == frame.Float; k++ {
		classes.Labels = append(classes.Labels, fmt.Sprint(k))
	}
	if classes.Len() != p.other.Size {
		return nil, fmt.Errorf("column %q has %d classes, but the vectors of column %q have %d entries", p.label.Name, classes.Len(), p.other.Name, p.other.Size)
	}
	return classes.Labels, nil
}

// labelled is pairs whose second column has a score for each of the labels.
type labelled struct {
	pairs
	labels []string
}

// score returns row i's score for class k, or its only score.
func (l *labelled) score(b *frame.Batch, i, k int) (score float64, err error) {
	if c := &b.Cols[1]; c.Type == frame.Vector {
		score = c.Vectors.Row(i).At(k)
	} else {
		score = c.Number(i)
	}
	if math.IsNaN(score) {
		err = frame.BadCell(i, l.other.Name, "the score is NaN; remove the row")
	}
	return score, err
}

var scoreRuns = rdd.Define("evaluation.scores", func(a labelled) rdd.RDD[run] {
	classesOf := tally.Indexer(a.label.Name, a.labels)
	return reduce(a.pairs, func(r *run, b frame.Batch, weights []float64) error {
		classes, err := classesOf(&b.Cols[0], b.Len)
		*r = slices.Grow(*r, b.Len)
		for i := 0; i < b.Len && err == nil; i++ {
			var score float64
			if score, err = a.score(&b, i, 1); weights[i] > 0 {
				*r = append(*r, scored{score, weights[i] * (1 - classes[i]), weights[i] * classes[i]})
			}
		}
		return err
	}, func(r *run) {
		*r = r.sorted()
	})
})
