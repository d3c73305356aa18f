package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
)

// checkColumns notes the mistakes that the head of the data shows. A nil file has too many to tell.
func (f *File) checkColumns() {
	if f == nil {
		return
	}
	d := f.decoder
	if f.Test != nil && f.Test.Validate() == nil {
		_, err := datasets.Peek(*f.Test)
		f.notePath(err, f.places.test)
	}
	in, err := f.likelySchema()
	if f.notePath(err, f.places.data); err != nil {
		return
	}
	in = slices.Clone(in)
	for i := range in { // a type that a bad cell caused is the data's fault, and is left for reading it to report
		if in[i].Note != "" {
			in[i].Type = ""
		}
	}
	_, err = ml.Schema(f.SplitBy, in)
	d.report(f.places.split, "", err)
	out, err := f.Pipeline.Schema(in)
	for _, fault := range param.Split(err) {
		if e, ok := errors.AsType[*StageError](fault); ok {
			d.report(f.places.stages[e.Index], "", withWayRound(e.Err, f.Pipeline.stages[e.Index].Stage))
		}
	}
	for i, learner := len(f.Pipeline.stages)-1, f.Pipeline.lastLearner(); f.Evaluate == nil && learner >= 0 && i > learner; i-- {
		s := f.Pipeline.stages[i]
		_, reshapes := s.Stage.(ml.Reshaper)
		if _, tidies := s.Stage.(ml.Shaper); tidies && !reshapes {
			d.fault(f.places.stages[i].node, "%s may take away what the learner's usual metrics need; put it before %s, or give evaluate: yourself", s.Name, f.Pipeline.stages[learner].Name)
		}
	}
	for i, m := range f.Evaluate {
		evaluator, _ := ml.Resolve(m.Evaluator)
		_, err := ml.Schema(evaluator, out)
		d.report(f.places.evaluate[i], "", err)
	}
	f.checkClassWeights()
	f.checkTune(in)
}

// withWayRound adds to the fault of a missing column how the stage can do without it.
func withWayRound(fault error, stage ml.Stage) error {
	bad, _ := errors.AsType[*param.Error](fault)
	if _, missing := errors.AsType[*frame.MissingColumnError](fault); !missing || bad == nil {
		return fault
	}
	return fmt.Errorf("%w%s", fault, wayRound(reflect.Indirect(reflect.ValueOf(stage)).Type(), bad.Name))
}

// notePath notes a source that is not there, which is a mistake in the file. Any other fault is the data's.
func (f *File) notePath(err error, at place) {
	if errors.Is(err, fs.ErrNotExist) {
		f.decoder.report(at, "", ml.BadParam("path", "%v", err))
	}
}

// likelySchema returns the columns of the head of the data or, if the pipeline does not fit those, the surest that
// can be had.
func (f *File) likelySchema() (frame.Schema, error) {
	in, err := datasets.Peek(f.Data)
	_, splitErr := ml.Schema(f.SplitBy, in)
	out, stageErr := f.Pipeline.Schema(in)
	if errors.Join(err, splitErr, stageErr) == nil && !slices.ContainsFunc(f.Evaluate, func(m Metric) bool {
		evaluator, _ := ml.Resolve(m.Evaluator)
		_, err := ml.Schema(evaluator, out)
		return err != nil
	}) {
		return in, nil
	}
	return datasets.Survey(context.Background(), f.Data)
}

// Validate checks what [Load] leaves to the reading of the data: that its head can be read, and has no stray cell that
// changes a column's type.
func (f *File) Validate() error {
	f, err := f.joined(context.Background(), columnsOnly)
	if err != nil {
		return err
	}
	schema, err := f.likelySchema()
	if err == nil {
		_, err = f.Pipeline.Schema(schema)
	}
	return f.locate(err)
}

// locate puts the place in the file before each fault of a parameter that only the whole data could show.
func (f *File) locate(err error) error {
	var faults []error
	for _, fault := range param.Split(err) {
		stage, inStage := errors.AsType[*StageError](fault)
		if _, inParam := errors.AsType[*param.Error](fault); inStage && inParam && stage.Index < len(f.places.stages) {
			fault = fmt.Errorf("%s: %w", f.decoder.where(f.places.stages[stage.Index].locate("", fault)), fault)
		}
		faults = append(faults, fault)
	}
	return errors.Join(faults...)
}
