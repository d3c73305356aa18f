// Package regression provides the stages that learn to predict a number.
package regression

import (
	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/walk"
	"github.com/goml/goml/ml/tree"
)

// A regressor is the parameters that the stages of this package share, under their names in each.
type regressor struct{ FeaturesCol, LabelCol, WeightCol, PredictionCol string }

// rowsOf says which columns a stage learns from.
func rowsOf(stage ml.Stage) block.Spec {
	r := param.As[regressor](stage)
	return block.Spec{Features: r.FeaturesCol, Label: r.LabelCol, Weight: r.WeightCol}
}

func usualEvaluators(stage ml.Stage) (all []ml.Evaluator) {
	r := param.As[regressor](stage)
	for _, metric := range []string{"rmse", "mae", "r2"} {
		all = append(all, evaluation.RegressionEvaluator{MetricName: metric, LabelCol: r.LabelCol, PredictionCol: r.PredictionCol, WeightCol: r.WeightCol})
	}
	return all
}

func numbers(column string) frame.Field { return frame.Field{Name: column, Type: frame.Float} }

// linearPredictor sets dst to x·coefficients + intercept for each row of a column, which it checks.
func linearPredictor(dst []float64, x *frame.Column, field frame.Field, coefficients []float64, intercept float64) error {
	tile := (&block.Block{Rows: len(dst), X: x.Vectors}).Whole()
	tile.Mul(dst, coefficients, 1)
	floats.AddConst(intercept, dst)
	return block.CheckProducts(x, field, len(dst), dst)
}

// bindEnsemble is the Bind of a model that adds up its trees.
func bindEnsemble(e *tree.Ensemble, stage ml.Stage, schema frame.Schema) ([]frame.Op, error) {
	r := param.As[regressor](stage)
	walker, err := walk.Compile(e, 1, stage, schema, r.FeaturesCol)
	if err != nil {
		return nil, err
	}
	return walker.WithOptional([]frame.Op{walker.ScoreOp(numbers(r.PredictionCol))}, stage, false), nil
}
