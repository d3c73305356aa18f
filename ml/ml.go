// Package ml defines what stages and evaluators are, and how they declare their parameters.
//
// A stage is a struct whose exported fields are its parameters. That one declaration drives Go, YAML, validation,
// help and the JSON Schema. The empty literal means Spark ML's defaults, so a number or bool is a pointer exactly
// when its default is not zero. These tags describe a field:
//
//	doc:"…"           one sentence
//	default:"100"     the value of an unset field; commas part the items of a list
//	required:"true"   the field must be set
//	range:"[0,1)"     the interval of a number; an end may be left out
//	oneof:"a,b"       the allowed strings, in any letter case
//	reads:"number"    the field names input columns of these kinds: number, text, list, vector, any, or, for columns
//	                  needed only in training and evaluation, label (any scalar), target and weight (numbers)
//	when:"name=value" those columns are read only if that parameter has that value
//	writes:"vector"   the field names output columns of this [frame.Type], or "any" if the data decides,
//	                  or "label" for numbers that scoring does without
//	nests:"a,b"       the field, an [Estimator], is a stage of its own that has these parameters
//
// A method Validate() error may check how the fields fit together, once they have their defaults. A stage that names
// columns inside a parameter, as in a formula, has a method Columns() any, which returns a struct with such tags.
package ml

import (
	"context"
	"errors"

	"github.com/goml/goml/frame"
)

// A Stage is an [Estimator] or a [Transformer].
type Stage any

// A Transformer adds columns to a frame. Apply one with [frame.Frame.Transform]. Fitted models are transformers;
// their fields are there to be read, not changed.
type Transformer = frame.Transformer

// A Shaper is a stage whose columns its tags cannot tell, as it removes or replaces some.
type Shaper interface {
	// Output returns the columns of the result, for input columns that fit the stage's declaration.
	Output(in frame.Schema) frame.Schema
}

// A Reshaper is a stage that needs all the rows at once and gives other rows for them, as a graph algorithm gives
// vertices for edges. It learns nothing, so it does its work anew on each frame. Its Bind returns [ErrNotRowWise].
type Reshaper interface {
	Transformer
	Shaper
	// Reshape computes the result, which no longer depends on data. The history is empty unless it took iterations.
	Reshape(ctx context.Context, data frame.Frame) (frame.Frame, History, error)
}

// A Grouper is a reshaper whose result puts each row in a group, so that its values are names and not amounts.
type Grouper interface {
	Reshaper
	// GroupColumn returns the result's column of groups.
	GroupColumn() string
}

// ErrNotRowWise is the error of binding a [Reshaper].
var ErrNotRowWise = errors.New("the stage needs all the rows at once; call its Reshape, or Transform on a pipeline's model")

// An Estimator learns a model from a frame. Each also has a method Fit, which returns the model as its own type.
type Estimator interface {
	FitStage(ctx context.Context, data frame.Frame) (Transformer, error)
}

// An Evaluator measures predictions.
type Evaluator interface {
	Evaluate(ctx context.Context, predictions frame.Frame) (float64, error)
	// Metric returns the name of what Evaluate measures.
	Metric() string
	// LargerIsBetter tells which way the metric improves.
	LargerIsBetter() bool
}

// An Inspector is an evaluator that needs a fitted stage beside the rows, as the perplexity of topics does.
type Inspector interface {
	Evaluator
	// Inspecting returns the evaluator for the stage, or as it is if it has one or cannot measure this one.
	// A pipeline offers each of its stages, from the last.
	Inspecting(stage Transformer) Evaluator
}

// A Learner is a model that predicts.
type Learner interface {
	Transformer
	// Evaluators returns the usual measures of its predictions.
	Evaluators() []Evaluator
}

// A Recommender is a learner that also lists items for users. No column holds those lists, so it measures them itself.
type Recommender interface {
	Learner
	// MeasuresLists reports whether e is about the model's own lists.
	MeasuresLists(e Evaluator) bool
	// MeasureLists returns each such evaluator's metric against held-out rows, and that of listing the most popular items.
	MeasureLists(ctx context.Context, evaluators []Evaluator, heldOut frame.Frame) (metrics, baselines []float64, err error)
	// WarnOfColdStarts warns of the rows whose user or item was not in training, and returns how many they are.
	WarnOfColdStarts(ctx context.Context, data frame.Frame) (int64, error)
}

// ErrNoRows is the error of fitting or evaluating on an empty frame.
var ErrNoRows = errors.New("there are no rows; check the input, and any stage that skips rows")

// ErrDamaged is the error of using a model that no fit can have made, as a file may hold.
var ErrDamaged = errors.New("the model is damaged: its fields do not fit together; fit it again")
