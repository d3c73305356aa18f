package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
)

// usualMetrics returns those of the last learner. Class weights only steer its fit, so they do not weight them.
func usualMetrics(m *Model) (metrics []Metric) {
	if learner, ok := Find[ml.Learner](m); ok {
		for _, e := range learner.Evaluators() {
			if weight, _ := paramOf[string](e, "weightCol"); slices.Contains(classWeightColumns(m), weight) {
				e, _ = with(e, "", "weightCol")
			}
			metrics = append(metrics, Metric{Evaluator: e})
		}
	}
	return metrics
}

// usual returns the first of the usual evaluators that has type E, with its defaults.
func usual[E ml.Evaluator](m *Model) (e E, ok bool) {
	for _, metric := range usualMetrics(m) {
		if e, ok = metric.Evaluator.(E); ok {
			e, _ = ml.Resolve(e)
			break
		}
	}
	return e, ok
}

// inspecting gives an [ml.Inspector] the last of m's stages that it can measure.
func inspecting(e ml.Evaluator, m *Model) ml.Evaluator {
	for _, s := range slices.Backward(m.Stages) {
		if inspector, ok := e.(ml.Inspector); ok {
			e = inspector.Inspecting(s.Transformer)
		}
	}
	return e
}

// binaryScores describes the scores of a binary classifier, whose second level is its positive label.
func (f *fitting) binaryScores() (scores frame.Field, binary bool) {
	if e, ok := usual[evaluation.BinaryClassificationEvaluator](f.model); ok {
		scores, _ = f.output.Schema().Field(e.RawPredictionCol)
	}
	return scores, len(scores.Levels) == 2
}

// lacksLabel reports whether e measures one class and does not say which.
func lacksLabel(e ml.Evaluator) bool {
	label, p := paramOf[string](e, "metricLabel")
	return p.Name != "" && label == "" && strings.HasSuffix(e.Metric(), "ByLabel")
}

// metrics returns the given metrics or, for nil, the usual ones. Where p, which f is the fit of, names a positive label,
// that is the class of a metric by label that names none.
func (f *fitting) metrics(p Pipeline, given []Metric) []Metric {
	if given == nil {
		return usualMetrics(f.model)
	}
	given = slices.Clone(given)
	for i, m := range given {
		if at := p.lastLearner(); at >= 0 && lacksLabel(m.Evaluator) {
			named, _ := paramOf[string](p.stages[at].Stage, "positiveLabel")
			if scores, binary := f.binaryScores(); binary && named != "" {
				given[i].Evaluator, _ = with(m.Evaluator, scores.Levels[1], "metricLabel")
			}
		}
	}
	return given
}

// warnOfUnnamedLabels tells of each metric that a reader would take to be about the positive class.
func (f *fitting) warnOfUnnamedLabels(ctx context.Context, metrics []Metric) {
	for _, m := range metrics {
		if scores, binary := f.binaryScores(); binary && lacksLabel(m.Evaluator) {
			ml.Warn(ctx, "%s is about the first class, %q, as in Spark; for the positive one, give it metricLabel: %s", m.Evaluator.Metric(), scores.Slot(0), scores.Slot(1))
		}
	}
}

// positiveMetrics returns the precision, recall and F-measure of a binary classifier's positive class.
func (f *fitting) positiveMetrics(beta *float64) (metrics []Metric) {
	scores, binary := f.binaryScores()
	if e, ok := usual[evaluation.MulticlassClassificationEvaluator](f.model); ok && binary {
		for _, name := range []string{"precision", "recall", "fMeasure"} {
			e.MetricName, e.MetricLabel, e.Beta = name+"ByLabel", scores.Levels[1], beta
			metrics = append(metrics, Metric{name, e})
		}
	}
	return metrics
}

// baseline learns the trivial guess for the last learner's labels. There is none if its usual metrics cannot be taken,
// as when a later stage drops the label.
func (f *fitting) baseline(ctx context.Context) (*evaluation.Baseline, error) {
	for _, metric := range usualMetrics(f.model) {
		if e, err := ml.Prepare(metric.Evaluator, f.output.Schema()); err == nil {
			return evaluation.LearnBaseline(ctx, e, f.output)
		}
	}
	return nil, nil
}
