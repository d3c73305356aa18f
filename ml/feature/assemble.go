package feature

import (
	"math"

	"github.com/goml/goml/frame"
)

// assemble joins columns into vectors of the given size, each from its start. A null becomes NaN.
func assemble(out *frame.Column, cols []*frame.Column, starts []int, n, size int) {
	if entries := storedEntries(cols, n); frame.BetterSparse(entries, n*size) {
		assembleSparse(out.ResetSparse(n, size, entries), cols, starts)
	} else {
		assembleDense(out.ResetDense(n, size), size, n, cols, starts)
	}
}

// storedEntries bounds the entries of the sparse result.
func storedEntries(cols []*frame.Column, n int) (entries int) {
	for _, c := range cols {
		if c.Type != frame.Vector {
			entries += n
			continue
		}
		entries += len(c.Vectors.Values)
		for _, null := range c.Nulls {
			if null {
				entries += c.Vectors.Size
			}
		}
	}
	return entries
}

func assembleDense(values []float64, size, n int, cols []*frame.Column, starts []int) {
	const band = 128 // rows at a time, so that writing down a column stays in the cache
	for from := 0; from < n; from += band {
		to := min(from+band, n)
		for j, c := range cols {
			switch {
			case c.Type == frame.Float && len(c.Nulls) == 0:
				for i := from; i < to; i++ {
					values[i*size+starts[j]] = c.Floats[i]
				}
			case c.Type != frame.Vector:
				for i := from; i < to; i++ {
					values[i*size+starts[j]] = c.Number(i)
				}
			default:
				for i := from; i < to; i++ {
					part := values[i*size+starts[j]:][:c.Vectors.Size]
					if c.Vectors.Row(i).Dense(part); c.IsNull(i) {
						fillNaN(part)
					}
				}
			}
		}
	}
}

func assembleSparse(out *frame.Vectors, cols []*frame.Column, starts []int) {
	indices, values, at := out.Indices, out.Values, 0
	for i := range len(out.Offsets) - 1 {
		for j, c := range cols {
			start, v := int32(starts[j]), &c.Vectors
			switch {
			case c.Type != frame.Vector:
				indices[at], values[at] = start, c.Number(i)
				at++
			case v.IsSparse() && !c.IsNull(i):
				for k := v.Offsets[i]; k < v.Offsets[i+1]; k++ {
					indices[at], values[at] = start+v.Indices[k], v.Values[k]
					at++
				}
			default:
				if part := values[at:][:v.Size]; c.IsNull(i) {
					fillNaN(part)
				} else {
					copy(part, v.Values[i*v.Size:])
				}
				for k := range int32(v.Size) {
					indices[at] = start + k
					at++
				}
			}
		}
		out.Offsets[i+1] = int32(at)
	}
	out.Trim()
}

func fillNaN(values []float64) {
	for i := range values {
		values[i] = math.NaN()
	}
}
