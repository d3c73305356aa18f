package evaluation

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/tally"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEvaluator[MulticlassClassificationEvaluator]("Compares predicted classes, or their probabilities, with the true ones.")
}

// MulticlassClassificationEvaluator compares predicted classes, or their probabilities, with the true ones.
// A weighted metric is the mean over the classes, each by its share of the true labels; f1 is one.
type MulticlassClassificationEvaluator struct {
	MetricName     string   `default:"f1" oneof:"f1,accuracy,weightedPrecision,weightedRecall,weightedTruePositiveRate,weightedFalsePositiveRate,weightedFMeasure,truePositiveRateByLabel,falsePositiveRateByLabel,precisionByLabel,recallByLabel,fMeasureByLabel,logLoss,hammingLoss" doc:"What is measured."`
	LabelCol       string   `default:"label" reads:"label" doc:"The column of true labels."`
	PredictionCol  string   `default:"prediction" reads:"number,text" doc:"The column of predicted labels."`
	ProbabilityCol string   `default:"probability" reads:"vector" when:"metricName=logLoss" doc:"The column of each class's probability, for logLoss."`
	WeightCol      string   `reads:"weight" doc:"A column of row weights."`
	MetricLabel    string   `doc:"The class of a metric by label; by default the first: 0, false, or the earliest text; in a pipeline file, the classifier's positiveLabel if it has one. Of indexed labels, a number means the index."`
	Beta           *float64 `default:"1" range:"(0,)" doc:"How many times recall counts for more than precision in an F-measure."`
	Eps            *float64 `default:"1e-15" range:"(0,0.5)" doc:"How near 0 or 1 a probability may come in logLoss."`
}

// Metric implements [ml.Evaluator].
func (e MulticlassClassificationEvaluator) Metric() string { return resolved(e).MetricName }

// LargerIsBetter implements [ml.Evaluator].
func (e MulticlassClassificationEvaluator) LargerIsBetter() bool {
	return !slices.Contains([]string{"weightedFalsePositiveRate", "falsePositiveRateByLabel", "logLoss", "hammingLoss"}, e.Metric())
}

// Evaluate returns the metric.
func (e MulticlassClassificationEvaluator) Evaluate(ctx context.Context, predictions frame.Frame) (float64, error) {
	e, err := ml.Prepare(e, predictions.Schema())
	if err != nil {
		return 0, err
	}
	if e.MetricName == "logLoss" {
		return e.logLoss(ctx, predictions)
	}
	c, err := e.Confusion(ctx, predictions)
	if err != nil {
		return 0, err
	}
	outcomes := c.outcomes()
	measure := func(o outcome) float64 {
		switch name := strings.ToLower(e.MetricName); {
		case name == "f1":
			return o.fMeasure(1)
		case strings.Contains(name, "fmeasure"):
			return o.fMeasure(*e.Beta)
		case strings.Contains(name, "precision"):
			return o.precision()
		case strings.Contains(name, "falsepositiverate"):
			return ratio(o.predicted-o.right, o.total-o.actual)
		case name == "hammingloss":
			return 1 - o.recall()
		}
		return o.recall() // which, weighted, is also the accuracy
	}
	if strings.HasSuffix(e.MetricName, "ByLabel") {
		k, err := tally.Find(c.Classes, cmp.Or(e.MetricLabel, c.first))
		if err != nil {
			return 0, ml.BadParam("metricLabel", "%v", err)
		}
		return measure(outcomes[k]), nil
	}
	sum := 0.0
	for _, o := range outcomes {
		sum += o.actual * measure(o)
	}
	return sum / outcomes[0].total, nil
}

// An outcome is the weight of one class's rows.
type outcome struct{ right, actual, predicted, total float64 }

func (o outcome) precision() float64 { return ratio(o.right, o.predicted) }
func (o outcome) recall() float64    { return ratio(o.right, o.actual) }

func (o outcome) fMeasure(beta float64) float64 {
	return ratio((1+beta*beta)*o.precision()*o.recall(), beta*beta*o.precision()+o.recall())
}

func (e MulticlassClassificationEvaluator) logLoss(ctx context.Context, predictions frame.Frame) (float64, error) {
	p, err := pairsOf(predictions, e.LabelCol, e.ProbabilityCol, e.WeightCol)
	if err == nil {
		err = e.checkComparable(predictions.Schema())
	}
	if err != nil {
		return 0, err
	}
	labels, err := scoredLabels(ctx, predictions, p)
	if err != nil {
		return 0, err
	}
	total, err := rdd.Merge(ctx, logLosses(logLossJob{labelled{p, labels}, *e.Eps}), mean.plus)
	return total.value(err)
}

type logLossJob struct {
	labelled
	eps float64
}

var logLosses = rdd.Define("evaluation.logLoss", func(a logLossJob) rdd.RDD[mean] {
	index := frame.IndexOf(a.labels)
	return reduce(a.pairs, func(m *mean, b frame.Batch, weights []float64) (err error) {
		classes := make([]float64, b.Len)
		b.Cols[0].Lookup(classes, index)
		for i := 0; i < b.Len && err == nil; i++ {
			p := 0.0 // of a class that training never saw
			if classes[i] >= 0 {
				p, err = a.score(&b, i, int(classes[i]))
			}
			*m = m.plus(mean{-weights[i] * math.Log(min(max(p, a.eps), 1-a.eps)), weights[i]})
		}
		return err
	}, nil)
})

// A mean is a weighted sum and its weight.
type mean struct{ sum, weight float64 }

func (m mean) plus(n mean) mean { return mean{m.sum + n.sum, m.weight + n.weight} }

// value returns the mean of a job that ended with err.
func (m mean) value(err error) (float64, error) {
	if err == nil && m.weight == 0 {
		err = ml.ErrNoRows
	}
	return ratio(m.sum, m.weight), err
}
