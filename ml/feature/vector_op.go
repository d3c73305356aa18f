package feature

import (
	"fmt"

	"github.com/goml/goml/frame"
)

// vectorOp returns the op of a stage that makes one vector of another. A null stays null.
func vectorOp(in, field frame.Field, apply func(out *frame.Column, x *frame.Vectors, n int)) []frame.Op {
	return []frame.Op{{In: []string{in.Name}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		apply(out, &cols[0].Vectors, n)
		out.Nulls = append(out.Nulls, cols[0].Nulls...)
		return nil
	}}}
}

// resetLike gives out the entries that x stores, and returns their values for the caller to fill.
func resetLike(out *frame.Column, x *frame.Vectors, n int) []float64 {
	if !x.IsSparse() {
		return out.ResetDense(n, x.Size)
	}
	v := out.ResetSparse(n, x.Size, len(x.Values))
	copy(v.Offsets, x.Offsets)
	copy(v.Indices, x.Indices)
	return v.Values
}

// resetFilled is resetLike for a map that may not keep zeros. It returns the dense values of out, and those of x,
// which are the same array if x is sparse.
func resetFilled(out *frame.Column, x *frame.Vectors, n int) (dst, src []float64) {
	if dst = out.ResetDense(n, x.Size); !x.IsSparse() {
		return dst, x.Values
	}
	for i := range n {
		x.Row(i).Dense(dst[i*x.Size:][:x.Size])
	}
	return dst, dst
}

// unsizedOp only declares a column of vectors. It serves a schema that is checked before its sizes are known.
func unsizedOp(output string, inputs ...string) []frame.Op {
	field := frame.Field{Name: output, Type: frame.Vector, Size: frame.UnknownSize}
	return []frame.Op{{In: inputs, Out: field, Apply: func(*frame.Column, []*frame.Column, int) error {
		return fmt.Errorf("column %q needs the size of its input's vectors, which the schema does not give", output)
	}}}
}
