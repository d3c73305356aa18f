package feature

import (
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterTransformer[VectorAssembler]("Joins number and vector columns into one vector column.")
}

// VectorAssembler joins number and vector columns into one vector column.
type VectorAssembler struct {
	InputCols     []string `reads:"number,vector" required:"true" doc:"The columns to join, in order."`
	OutputCol     string   `writes:"vector" required:"true" doc:"The column of vectors."`
	HandleInvalid string   `default:"error" oneof:"error,skip,keep" doc:"On a null or NaN: fail, drop the row, or put NaN in the vector."`
}

// Bind implements [ml.Transformer].
func (a VectorAssembler) Bind(schema frame.Schema) (ops []frame.Op, err error) {
	if a, err = ml.Prepare(a, schema); err != nil {
		return nil, err
	}
	inputs, err := schema.Select(a.InputCols...)
	if err != nil {
		return nil, err
	}
	field := frame.Field{Name: a.OutputCol, Type: frame.Vector}
	starts := make([]int, len(inputs))
	for j, in := range inputs {
		starts[j] = field.Size
		for k := range slotCount(in) {
			addSlot(&field, in, k)
		}
	}

	if a.HandleInvalid == "skip" {
		ops = append(ops, skipInvalid(a.InputCols...))
	}
	if slices.ContainsFunc(inputs, isUnsized) {
		return append(ops, unsizedOp(a.OutputCol, a.InputCols...)...), nil
	}
	return append(ops, frame.Op{In: a.InputCols, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		if a.HandleInvalid == "error" {
			if row, j := firstInvalid(cols, n); j >= 0 {
				return frame.BadCell(row, inputs[j].Name, "the value is missing or NaN; fill it in with an Imputer, or set handleInvalid to skip in the VectorAssembler")
			}
		}
		assemble(out, cols, starts, n, field.Size)
		return nil
	}}), nil
}

// assemble joins columns into vectors of the given size, each from its start. A null becomes NaN.
func assemble(out *frame.Column, cols []*frame.Column, starts []int, n, size int) {
	if entries := storedEntries(cols, n); frame.BetterSparse(entries, n*size) {
		assembleSparse(out.ResetSparse(n, size, entries), cols, starts)
	} else {
		assembleDense(out.ResetDense(n, size), size, n, cols, starts)
	}
}

// skipInvalid drops the rows in which one of the columns is null, or a number that is NaN.
func skipInvalid(columns ...string) frame.Op {
	return frame.Op{In: columns, Filter: true, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		for i := range out.ResetBools(n) {
			out.Bools[i] = !slices.ContainsFunc(cols, func(c *frame.Column) bool { return c.IsMissing(i) })
		}
		return nil
	}}
}

// firstInvalid returns the first row with a null or NaN, and its column; -1 if there is none.
func firstInvalid(cols []*frame.Column, n int) (row, column int) {
	row, column = n, -1
	for j, c := range cols {
		if len(c.Nulls) == 0 && (c.Type != frame.Float || !slices.ContainsFunc(c.Floats, math.IsNaN)) {
			continue
		}
		for i := 0; i < row; i++ {
			if c.IsMissing(i) {
				row, column = i, j
			}
		}
	}
	return row, column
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
