// Package pipeline chains stages into one estimator, in Go with [New] or in a YAML file with [Load].
package pipeline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/predict"
)

// A Model is a fitted pipeline.
type Model = predict.Model

// A Pipeline fits its stages in order, each on the output of those before.
type Pipeline struct {
	stages []Named
}

// Named gives a stage a name other than its type's, for messages and reports.
type Named struct {
	Name  string
	Stage ml.Stage
}

// New returns the pipeline of the stages, each an estimator, a transformer, a [Named] or another pipeline.
func New(stages ...ml.Stage) Pipeline {
	var p Pipeline
	taken := map[string]bool{}
	for _, s := range stages {
		if named, ok := s.(Named); ok {
			if inner, ok := named.Stage.(Pipeline); ok { // its stages have their own names
				s = inner
			}
		}
		switch s := s.(type) {
		case Pipeline:
			for _, inner := range s.stages {
				p.stages = append(p.stages, Named{unique(inner.Name, taken), inner.Stage})
			}
		case Named:
			p.stages = append(p.stages, Named{unique(s.Name, taken), s.Stage})
		default:
			p.stages = append(p.stages, Named{unique(ml.TypeName(s), taken), s})
		}
	}
	return p
}

// unique takes name or, if that is taken, name_2, name_3…
func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	taken[free] = true
	return free
}

// Stages returns the stages, with their names.
func (p Pipeline) Stages() []Named { return slices.Clone(p.stages) }

// A StageError is a fault of one stage.
type StageError struct {
	Index int
	Name  string
	Err   error
}

func (e *StageError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *StageError) Unwrap() error { return e.Err }

// Schema checks every stage's parameters and columns without reading a row, and returns all the faults, joined.
// The result is as exact as [ml.Schema] can make it.
func (p Pipeline) Schema(in frame.Schema) (frame.Schema, error) {
	var faults []error
	for i, s := range p.stages {
		var err error
		in, err = schemaAfter(s.Stage, in)
		for _, fault := range param.Split(err) {
			faults = append(faults, &StageError{i, s.Name, fault})
		}
	}
	return in, errors.Join(faults...)
}

func schemaAfter(stage ml.Stage, in frame.Schema) (frame.Schema, error) {
	stage, paramErr := ml.Resolve(stage)
	_, learns := stage.(ml.Estimator)
	t, transforms := stage.(ml.Transformer)
	switch {
	case !learns && !transforms:
		return in, fmt.Errorf("%T is neither an estimator nor a transformer", stage)
	case learns || paramErr != nil || ml.InputColumns(stage) != nil:
		out, err := ml.Schema(stage, in)
		return out, errors.Join(paramErr, err)
	}
	// A fitted model declares no columns, so it is asked.
	ops, err := t.Bind(in)
	if typed, ok := stage.(typeBound); ok && errors.Is(err, ml.ErrNotRowWise) {
		if reshaper, ok := typed.ForSchema(in).(ml.Reshaper); ok {
			return reshaper.Output(in), nil
		}
	}
	if err != nil {
		return in, err
	}
	return in.After(ops)
}

// Find returns the last of a model's stages that has type M, such as *clustering.KMeansModel.
func Find[M any](m *Model) (found M, ok bool) {
	for _, s := range slices.Backward(m.Stages) {
		if found, ok = s.Transformer.(M); ok {
			break
		}
	}
	return found, ok
}
