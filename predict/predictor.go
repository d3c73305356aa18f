package predict

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/goml/goml/frame"
)

// ErrSkipped is the error of a row that a stage drops, as handleInvalid: skip does.
var ErrSkipped = errors.New("a stage skips this row")

// A Predictor scores one raw row at a time, through the same code as a batch. It is safe for concurrent use.
//
// In and Out are structs, as [frame.Records] describes, or map[string]any, which may come from encoding/json. In needs
// the model's [Model.Features] and may have more. Only the columns that Out has fields for are computed; a map gets all
// that the model adds.
type Predictor[In, Out any] struct {
	in     frame.Records[In]
	out    frame.Records[Out]
	states sync.Pool
}

type state[In any] struct {
	row     [1]In
	in, out frame.Batch
	runner  *frame.Runner
}

// NewPredictor binds a model to the types of its input and output.
func NewPredictor[In, Out any](m *Model) (*Predictor[In, Out], error) {
	features, err := m.RowFeatures()
	if err != nil {
		return nil, err
	}
	in, _, err := frame.Match[In](features)
	if err != nil {
		return nil, err
	}
	ops, err := m.Bind(in.Schema())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", reflect.TypeFor[In](), err)
	}
	added, _ := frame.Schema{}.After(ops) // Bind has checked the names
	out, unmatched, err := frame.Match[Out](added)
	if err == nil && len(unmatched) > 0 {
		err = fmt.Errorf("%s: %w", reflect.TypeFor[Out](), &frame.MissingColumnError{Name: unmatched[0], Have: added.Names()})
	}
	if err != nil {
		return nil, err
	}
	program, err := frame.Compile(in.Schema(), ops, out.Schema().Names())
	if err != nil {
		return nil, err
	}
	p := &Predictor[In, Out]{in: in, out: out}
	p.states.New = func() any { return &state[In]{runner: program.NewRunner()} }
	return p, nil
}

// Predict scores a row into *out. It reuses the slices that *out holds, so with structs a loop allocates nothing.
func (p *Predictor[In, Out]) Predict(row In, out *Out) (err error) {
	s := p.states.Get().(*state[In])
	defer p.states.Put(s)
	s.row[0] = row
	if err = p.in.Read(&s.in, s.row[:]); err != nil {
		fields, isMap := any(&s.row[0]).(*map[string]any)
		if !isMap {
			return err
		}
		*fields = plainRow(*fields, p.in.Schema())
		if err = p.in.Read(&s.in, s.row[:]); err != nil {
			return err
		}
	}
	if s.out, err = s.runner.Run(s.in); err != nil {
		return err
	}
	if s.out.Len == 0 {
		return ErrSkipped
	}
	return p.out.Write(out, &s.out, 0)
}
