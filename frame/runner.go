package frame

import (
	"iter"
	"slices"
)

// A Runner runs a program on one batch after another, reusing its buffers. It serves one goroutine at a time.
type Runner struct {
	program *Program
	slots   []*Column
	owned   []bool // whether a slot is one of the buffers, not a column of the input
	buffers []*Column
	next    int
	args    []*Column
	rows    []int32
	out     []Column
}

// NewRunner returns a runner of p.
func (p *Program) NewRunner() *Runner {
	return &Runner{program: p, slots: make([]*Column, p.slots), owned: make([]bool, p.slots)}
}

// Run returns the wanted columns of b. They are valid until the next call, unless detach is called first.
func (r *Runner) Run(b Batch) (Batch, error) {
	r.next = 0
	for _, i := range r.program.inputs {
		r.slots[i], r.owned[i] = &b.Cols[i], false
	}
	for i := range r.program.steps {
		s := &r.program.steps[i]
		r.args = r.args[:0]
		for _, slot := range s.in {
			r.args = append(r.args, r.slots[slot])
		}
		out := r.fill(s.out)
		if err := s.Apply(out, r.args, b.Len); err != nil {
			return Batch{}, b.Origin.Locate(err)
		}
		if s.Filter && slices.Contains(out.Bools, false) {
			r.rows = r.rows[:0]
			for row, keep := range out.Bools {
				if keep {
					r.rows = append(r.rows, int32(row))
				}
			}
			for _, slot := range s.live {
				whole := r.slots[slot]
				r.fill(slot).Take(whole, r.rows)
			}
			b.Len, b.Origin = len(r.rows), b.Origin.take(r.rows)
		}
	}
	r.out = r.out[:0]
	for _, slot := range r.program.outputs {
		r.out = append(r.out, *r.slots[slot])
	}
	b.Cols = r.out
	return b, nil
}

// fill puts the next buffer in a slot and returns it.
func (r *Runner) fill(slot int) *Column {
	if r.next == len(r.buffers) {
		r.buffers = append(r.buffers, new(Column))
	}
	r.slots[slot], r.owned[slot] = r.buffers[r.next], true
	r.next++
	return r.slots[slot]
}

// detach gives the last result's arrays to the caller for good.
func (r *Runner) detach() {
	for _, slot := range r.program.outputs {
		if r.owned[slot] {
			*r.slots[slot] = Column{}
		}
	}
	r.out = nil
}

// pieces cuts b so that ops which widen it, as centring a one-hot column does, still give batches of a usual size.
// Only a trial on a few rows tells, as a wide vector may be sparse.
func (r *Runner) pieces(b Batch) iter.Seq[Batch] {
	const allowance, trial = 4 * MaxBatchValues, 4
	piece := func(from, to int) Batch {
		rows := make([]int32, to-from)
		for i := range rows {
			rows[i] = int32(from + i)
		}
		p := Batch{Len: len(rows), Cols: make([]Column, len(b.Cols)), Origin: b.Origin.take(rows)}
		for _, j := range r.program.inputs {
			p.Cols[j].Take(&b.Cols[j], rows)
		}
		return p
	}
	size := b.Len
	if b.Len > trial && b.Len*r.program.width > allowance {
		fresh := r.program.NewRunner()
		_, _ = fresh.Run(piece(0, trial)) // a fault shows again in the first piece
		values := 1
		for _, c := range fresh.buffers {
			values += len(c.Vectors.Values)
		}
		size = max(allowance*trial/values, 1)
	}
	return func(yield func(Batch) bool) {
		if size >= b.Len {
			yield(b)
			return
		}
		for from := 0; from < b.Len && yield(piece(from, min(from+size, b.Len))); {
			from += size
		}
	}
}
