package classification

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/grow"
	"github.com/goml/goml/ml/internal/trees"
	"github.com/goml/goml/ml/internal/walk"
	"github.com/goml/goml/ml/tree"
)

// fitTrees finds the classes, and has learn grow trees for them.
func fitTrees(ctx context.Context, data frame.Frame, stage ml.Stage, learn trees.Learner) (fit grow.Fit, classes ml.Classes, err error) {
	c := param.As[classifier](stage)
	if classes, err = classesOf(ctx, data, c.LabelCol, c.PositiveLabel); err == nil {
		err = matchThresholds(c.Thresholds, classes.Len())
	}
	if err != nil {
		return fit, classes, err
	}
	if fit, err = learn(ctx, data, stage, classes.Labels); err == nil {
		warnOfAbsentClasses(ctx, c.LabelCol, classes, fit.ClassWeights)
	}
	return fit, classes, err
}

// bindEnsemble is the Bind of a model that adds up its trees into so many scores, which convert turns into probabilities.
func (c classifier) bindEnsemble(e *tree.Ensemble, scores int, stage ml.Stage, schema frame.Schema, convert func([]float64, int)) ([]frame.Op, error) {
	walker, err := walk.Compile(e, scores, stage, schema, c.FeaturesCol)
	if err != nil {
		return nil, err
	}
	ops, err := c.ops(walker.ScoreOp(c.rawField()), convert)
	return walker.WithOptional(ops, stage, false), err
}

// toShares scales each row of class weights to add up to 1. Where there is no weight, the classes are alike.
func toShares(rows []float64, classes int) {
	for row := range slices.Chunk(rows, classes) {
		total := floats.Sum(row)
		for k := range row {
			if row[k] /= total; total == 0 {
				row[k] = 1 / float64(classes)
			}
		}
	}
}
