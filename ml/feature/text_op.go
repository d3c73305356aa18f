package feature

import (
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/internal/terms"
)

// textOp returns the op of a text stage, which makes one column from one and cannot fail.
func textOp(in, field frame.Field, apply func(out, in *frame.Column, n int)) []frame.Op {
	field.From = in.Source()
	return []frame.Op{{In: []string{in.Name}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		apply(out, cols[0], n)
		return nil
	}}}
}

type termCounting struct {
	lists  terms.Numbered
	sorter terms.Sorter
}

var termCountings = sync.Pool{New: func() any { return new(termCounting) }}

// countTerms makes out the sparse vectors of how often each list has each index. A negative index is left out.
func countTerms(out, in *frame.Column, n, size int, index func(word string) int32) {
	s := termCountings.Get().(*termCounting)
	defer termCountings.Put(s)
	s.lists.Set(in, n, func(code int32) int32 { return index(in.Dict[code]) })
	s.sorter.Sort(&s.lists, size)
	v := out.ResetSparse(n, size, len(s.lists.Numbers))
	indices, values, at := v.Indices, v.Values, -1
	for i := range n {
		last, count := int32(-1), 0
		for _, k := range s.lists.Row(i) {
			if count++; k != last {
				at, count = at+1, 1
			}
			indices[at], values[at], last = k, float64(count), k
		}
		v.Offsets[i+1] = int32(at + 1)
	}
	v.Trim()
}

func setOnes(values []float64) {
	for k := range values {
		values[k] = 1
	}
}
