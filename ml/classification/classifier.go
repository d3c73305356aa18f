// Package classification provides the stages that learn to predict a class.
package classification

import (
	"context"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
	"github.com/goml/goml/ml/internal/block"
)

// A classifier is what the stages of this package share: these parameters, under their names in each, and the classes.
type classifier struct {
	FeaturesCol, LabelCol, WeightCol, PositiveLabel string
	RawPredictionCol, ProbabilityCol, PredictionCol string
	Thresholds                                      []float64

	classes   ml.Classes
	threshold float64 // the probability above which the second of two classes is predicted
}

func classifierOf(stage ml.Stage, classes ml.Classes) classifier {
	c := param.As[classifier](stage)
	c.classes, c.threshold = classes, 0.5
	return c
}

// load caches the training rows. Release them after the fit.
func (c classifier) load(ctx context.Context, data frame.Frame) (*block.Set, error) {
	blocks, err := block.Load(ctx, data, block.Spec{Features: c.FeaturesCol, Label: c.LabelCol, Classes: c.classes.Labels, Weight: c.WeightCol})
	if err == nil {
		warnOfAbsentClasses(ctx, c.LabelCol, c.classes, blocks.Classes)
	}
	return blocks, err
}

func (c classifier) rawField() frame.Field { return c.classes.ScoreField(c.RawPredictionCol) }

// A scorer makes out each class's raw score for the n vectors of x.
type scorer func(out, x *frame.Column, n int)

// rawOp scores vectors, once it has found them within the domain.
func (c classifier) rawOp(in frame.Field, domain block.Domain, score scorer) frame.Op {
	return frame.Op{In: []string{in.Name}, Out: c.rawField(), Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		err := domain.CheckVectors(cols[0], in, n)
		if err == nil {
			score(out, cols[0], n)
		}
		return err
	}}
}

// ops follows the op of the raw scores with those of the probabilities, which convert makes of a copy in place, and
// of the prediction.
func (c classifier) ops(raw frame.Op, convert func(rows []float64, classes int)) ([]frame.Op, error) {
	k := c.classes.Len()
	probabilities := func(out *frame.Column, cols []*frame.Column, n int) error {
		dst := out.ResetDense(n, k)
		copy(dst, cols[0].Vectors.Values)
		convert(dst, k)
		return nil
	}
	return []frame.Op{
		raw,
		{In: []string{c.RawPredictionCol}, Out: c.classes.ScoreField(c.ProbabilityCol), Apply: probabilities},
		c.classes.PredictionOp(c.ProbabilityCol, c.PredictionCol, chooser(c.Thresholds, c.threshold)),
	}, matchThresholds(c.Thresholds, k)
}

// evaluators returns the usual measures. Those under curves read the column of scores.
func (c classifier) evaluators(scores string) (all []ml.Evaluator) {
	if c.classes.Len() == 2 {
		for _, metric := range []string{"areaUnderROC", "areaUnderPR"} {
			all = append(all, evaluation.BinaryClassificationEvaluator{MetricName: metric, LabelCol: c.LabelCol, WeightCol: c.WeightCol, RawPredictionCol: scores, NumBins: new(0)})
		}
	}
	metrics := []string{"accuracy", "f1"}
	if c.ProbabilityCol != "" {
		metrics = append(metrics, "logLoss")
	}
	for _, metric := range metrics {
		all = append(all, evaluation.MulticlassClassificationEvaluator{MetricName: metric, LabelCol: c.LabelCol, WeightCol: c.WeightCol, ProbabilityCol: c.ProbabilityCol, PredictionCol: c.PredictionCol})
	}
	return all
}
