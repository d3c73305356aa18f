// Package trees takes the six tree stages from their parameters to package grow. Each declares its own, as those flat
// structs are what users write and what model files hold.
package trees

import (
	"cmp"
	"context"
	"errors"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/grow"
)

// settings is the parameters of all the stages, under their names there. What a stage lacks is zero.
type settings struct {
	FeaturesCol, LabelCol, WeightCol, VarianceCol string

	MaxDepth, MaxBins, MinInstancesPerNode int
	MinWeightFractionPerNode, MinInfoGain  float64
	Impurity, FeatureSubsetStrategy        string
	SubsamplingRate                        float64
	Seed                                   int64

	NumTrees  int
	Bootstrap bool

	LossType, Method, ValidationIndicatorCol              string
	MaxIter, MaxLeaves, Patience                          int
	StepSize, RegParam, ValidationFraction, ValidationTol float64
}

// A Learner is [Bag] or [Boost]. classes is nil if the label is a number to predict.
type Learner func(ctx context.Context, data frame.Frame, stage ml.Stage, classes []string) (grow.Fit, error)

// Bag grows a forest of independent trees or, for a stage without numTrees, a single one.
func Bag(ctx context.Context, data frame.Frame, stage ml.Stage, classes []string) (grow.Fit, error) {
	s := param.As[settings](stage)
	return grow.Bagging{Trees: max(s.NumTrees, 1), Bootstrap: s.Bootstrap, Variance: s.VarianceCol != ""}.Fit(ctx, data, s.params(classes))
}

// Boost grows trees that each correct those before.
func Boost(ctx context.Context, data frame.Frame, stage ml.Stage, classes []string) (grow.Fit, error) {
	s := param.As[settings](stage)
	return s.boosting().Fit(ctx, data, s.params(classes))
}

// Validate returns the faults of a forest's or a booster's parameters that their tags cannot show.
func Validate(stage ml.Stage) error {
	s := param.As[settings](stage)
	return errors.Join(grow.CheckSubset(s.FeatureSubsetStrategy), s.boosting().Check())
}

func (s settings) params(classes []string) grow.Params {
	return grow.Params{
		Features: s.FeaturesCol, Label: s.LabelCol, Weight: s.WeightCol, Classes: classes,
		MaxDepth: s.MaxDepth, MaxBins: s.MaxBins, MinRows: s.MinInstancesPerNode,
		MinWeightShare: s.MinWeightFractionPerNode, MinGain: s.MinInfoGain, Impurity: s.Impurity,
		Subset: s.FeatureSubsetStrategy, Rate: cmp.Or(s.SubsamplingRate, 1), Seed: s.Seed,
	}
}

func (s settings) boosting() grow.Boosting {
	return grow.Boosting{
		Loss: s.LossType, Iterations: s.MaxIter, StepSize: s.StepSize, MaxLeaves: s.MaxLeaves, Newton: s.Method == "newton", L2: s.RegParam,
		Validation: grow.Validation{Column: s.ValidationIndicatorCol, Share: s.ValidationFraction, Tol: s.ValidationTol, Patience: s.Patience},
	}
}
