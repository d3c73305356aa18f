// Package pipeline chains stages into one estimator, in Go with [New] or in a YAML file with [Load].
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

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

// Fit fits the stages. The data is read once for each pass of each estimator, so cache a frame that is slow to compute.
func (p Pipeline) Fit(ctx context.Context, data frame.Frame) (*Model, error) {
	f, err := p.fit(ctx, data, time.Now())
	return f.model, err
}

// A fitting is a fit's model and all else that came of it.
type fitting struct {
	model    *Model
	stages   []StageRecord
	output   frame.Frame
	reshaped bool
	vertices bool // reshaped by other than a query
}

// fit times the stages so that their seconds add up to all the time from since.
func (p Pipeline) fit(ctx context.Context, data frame.Frame, since time.Time) (fitting, error) {
	if _, err := p.Schema(data.Schema()); err != nil {
		return fitting{}, err
	}
	f := fitting{model: &Model{Input: data.Schema()}, stages: []StageRecord{}, output: data}
	observer := ml.ObserverOf(ctx)
	for i, s := range p.stages {
		observer.Stage(s.Name)
		named := observer
		named.Warning = func(message string) { observer.Warning(s.Name + ": " + message) }
		h, err := f.add(ml.WithObserver(ctx, named), s)
		if err != nil {
			return fitting{}, &StageError{i, s.Name, err}
		}
		record := StageRecord{Entry: entryOf(s.Name, s.Stage)}
		if h.StopReason != "" {
			record.Convergence = &Convergence{h.Iterations(), h.Converged, h.StopReason, h.Objectives(), h.Steps}
		}
		if n := len(f.model.Stages); n > 0 {
			if found, ok := f.model.Stages[n-1].Transformer.(ml.Tabulated); ok {
				record.Tables = found.Tables()
			}
		}
		now := time.Now()
		record.FitSeconds, since = now.Sub(since).Seconds(), now
		f.stages = append(f.stages, record)
	}
	confineClassWeights(f.model)
	return f, nil
}

// A typeBound transformer learns nothing from the rows, but must remember the types of its training columns.
type typeBound interface {
	ForSchema(frame.Schema) ml.Transformer
}

// add fits one more stage and applies it.
func (f *fitting) add(ctx context.Context, s Named) (history ml.History, err error) {
	stage, _ := ml.Resolve(s.Stage)
	fitted, _ := stage.(ml.Transformer)
	if typed, ok := stage.(typeBound); ok {
		fitted = typed.ForSchema(f.output.Schema())
	}
	if estimator, ok := stage.(ml.Estimator); ok {
		if err := f.refuseLeak(stage); err != nil {
			return history, err
		}
		if fitted, err = estimator.FitStage(ctx, f.output); err != nil {
			return history, err
		}
		if iterative, ok := fitted.(ml.Iterative); ok {
			history = iterative.History()
		}
	}
	if reshaper, ok := fitted.(ml.Reshaper); ok {
		f.output, history, err = reshaper.Reshape(ctx, f.output)
		_, queries := reshaper.(joiner)
		f.reshaped, f.vertices = true, f.vertices || !queries
	} else {
		f.output, err = f.output.Transform(fitted)
	}
	added, ok := fitted.(*Model)
	if !ok {
		added = &Model{Stages: []predict.Stage{{Name: s.Name, Transformer: fitted}}}
		if !f.vertices { // an edge's weight is needed whenever the stage runs
			added.Training = ml.TrainingColumns(stage)
		}
	}
	f.model.Stages, f.model.Training = append(f.model.Stages, added.Stages...), append(f.model.Training, added.Training...)
	return history, err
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
