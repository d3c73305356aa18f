package frame

import (
	"cmp"
	"maps"
	"slices"
)

// A Transformer adds, replaces or removes columns of a frame, or drops rows from it.
type Transformer interface {
	// Bind checks the input columns and returns the work, in order. It reads no data.
	Bind(in Schema) ([]Op, error)
}

// An Op computes one column of a batch from others. An op whose column nothing uses is never run.
type Op struct {
	In  []string
	Out Field
	// Filter marks an op that adds no column: Apply gives a bool column, and rows where it is false are dropped.
	Filter bool
	// Replaces names a column that is gone after the op. Out takes its place, unless Out has no name: then the op only
	// removes the column, and needs neither In nor Apply.
	Replaces string
	// Order makes an op that only moves the named columns to the front, in that order. It needs neither In nor Apply.
	Order []string
	// ReadsAsText names those of In that are read as text, whatever their type, so a reader need not insist on numbers.
	ReadsAsText []string
	// Apply fills out, after one of its Reset methods, from the n rows of the columns named by In. It must be safe for
	// concurrent use, leave no array of in in out, and give a row the same result in any batch.
	Apply func(out *Column, in []*Column, n int) error
}

// A Program is the ops needed for some columns, bound to positions. It is safe for concurrent use.
type Program struct {
	inputs  []int // the columns of the input that are read
	steps   []step
	outputs []int
	slots   int
	width   int // the most values that the steps could make of a row
}

// A step is an op over slots: the input's columns, then one for each op.
type step struct {
	Op
	in   []int
	out  int
	live []int // for a filter, the slots used after it
}

// Compile returns the program that computes the wanted columns from batches of the given schema.
func Compile(in Schema, ops []Op, want []string) (*Program, error) {
	at := in.positions()
	find := func(names []string) (slots []int, err error) {
		for _, name := range names {
			i, ok := at[name]
			if !ok {
				return nil, &MissingColumnError{Name: name, Have: slices.SortedFunc(maps.Keys(at), func(a, b string) int { return cmp.Compare(at[a], at[b]) })}
			}
			slots = append(slots, i)
		}
		return slots, nil
	}
	steps, faults := make([]step, len(ops)), make([]error, len(ops)) // a fault counts only if the op is needed
	for i, op := range ops {
		steps[i] = step{Op: op, out: len(in) + i}
		steps[i].in, faults[i] = find(op.In)
		if op.Replaces != "" {
			delete(at, op.Replaces)
		}
		if op.Out.Name != "" {
			at[op.Out.Name] = steps[i].out
		}
	}

	p := &Program{slots: len(in) + len(ops)}
	used := make([]bool, p.slots)
	use := func(slots []int) {
		for _, i := range slots {
			used[i] = true
		}
	}
	usedBefore := func(n int) (live []int) {
		for i := range n {
			if used[i] {
				live = append(live, i)
			}
		}
		return live
	}
	var err error
	if p.outputs, err = find(want); err != nil {
		return nil, err
	}
	use(p.outputs)
	for i, s := range slices.Backward(steps) {
		if s.Filter {
			s.live = usedBefore(s.out)
		} else if !used[s.out] {
			continue
		}
		if faults[i] != nil {
			return nil, faults[i]
		}
		use(s.in)
		p.steps, p.width = append(p.steps, s), p.width+s.Out.Size
	}
	slices.Reverse(p.steps)
	p.inputs = usedBefore(len(in))
	return p, nil
}

// Inputs returns the positions of the input columns that the program reads.
func (p *Program) Inputs() []int { return p.inputs }
