// Package fuse makes one op of several, for a model that is built from others.
package fuse

import (
	"sync"

	"github.com/goml/goml/frame"
)

// Ops returns last as an op that reads the inputs, and runs the steps that it needs by itself. Their columns are
// then no part of the frame. No step may drop rows.
func Ops(inputs frame.Schema, steps []frame.Op, last frame.Op) (frame.Op, error) {
	program, err := frame.Compile(inputs, steps, last.In)
	if err != nil {
		return frame.Op{}, err
	}
	type state struct {
		runner *frame.Runner
		in     []frame.Column
		args   []*frame.Column
	}
	states := &sync.Pool{New: func() any {
		return &state{program.NewRunner(), make([]frame.Column, len(inputs)), make([]*frame.Column, len(last.In))}
	}}
	return frame.Op{In: inputs.Names(), Out: last.Out, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		s := states.Get().(*state)
		defer states.Put(s)
		for j, c := range cols {
			s.in[j] = *c
		}
		b, err := s.runner.Run(frame.Batch{Len: n, Cols: s.in})
		if err != nil {
			return err
		}
		for j := range s.args {
			s.args[j] = &b.Cols[j]
		}
		return last.Apply(out, s.args, n)
	}}, nil
}
