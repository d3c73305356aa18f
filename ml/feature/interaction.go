package feature

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterTransformer[Interaction]("Gives every product of one feature from each of several columns.")
}

// Interaction gives every product of one feature from each column, with the last column's changing fastest.
// A category, such as a [StringIndexer] makes, is one-hot encoded first. A row with a null gives a null.
type Interaction struct {
	InputCols []string `reads:"number,vector" required:"true" doc:"The columns to multiply."`
	OutputCol string   `writes:"vector" required:"true" doc:"The column of products."`
}

// Bind implements [ml.Transformer].
func (p Interaction) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, err := ml.Prepare(p, schema)
	if err != nil {
		return nil, err
	}
	inputs, _ := schema.Select(p.InputCols...)
	field := frame.Field{Name: p.OutputCol, Type: frame.Vector, Size: 1}
	factors := make([]factor, len(inputs))
	for j, in := range inputs {
		if isUnsized(in) {
			return unsizedOp(p.OutputCol, p.InputCols...), nil
		}
		factors[j] = factorOf(in)
		if field.Size *= min(factors[j].size, maxProducts+1); field.Size > maxProducts {
			return nil, fmt.Errorf("the features of %s give over %d products; use fewer", sourcesOf(inputs), maxProducts)
		}
	}
	if field.Size <= maxNamedProducts && field.Size > 0 {
		field.Slots = interactionNames(factors)
	}
	pool := sync.Pool{New: func() any {
		return &encodedFactors{make([]frame.Column, len(factors)), make([]*frame.Vectors, len(factors))}
	}}
	return []frame.Op{{In: p.InputCols, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) (err error) {
		encoded := pool.Get().(*encodedFactors)
		defer pool.Put(encoded)
		defer clear(encoded.vectors)
		for j := range factors {
			if encoded.vectors[j], err = factors[j].encode(&encoded.buffers[j], cols[j], n); err != nil {
				return err
			}
		}
		if !multiplyOut(out, encoded.vectors, n, field.Size) {
			return fmt.Errorf("the features of %s give over %d products in %d rows; use fewer", sourcesOf(inputs), maxBatchProducts, n)
		}
		for _, c := range cols {
			if len(c.Nulls) > len(out.Nulls) {
				out.Nulls = mem.Zeros(out.Nulls, n)
			}
			for i, null := range c.Nulls {
				out.Nulls[i] = out.Nulls[i] || null
			}
		}
		return nil
	}}}, nil
}

type encodedFactors struct {
	buffers []frame.Column
	vectors []*frame.Vectors
}

func sourcesOf(fields frame.Schema) string {
	names := make([]string, len(fields))
	for j, f := range fields {
		names[j] = strconv.Quote(f.Source())
	}
	return strings.Join(names, ", ")
}

// interactionNames returns names such as "plan=basic:age".
func interactionNames(factors []factor) []string {
	names := factors[0].names()
	for _, f := range factors[1:] {
		var longer []string
		last := f.names()
		for _, before := range names {
			for _, name := range last {
				longer = append(longer, before+":"+name)
			}
		}
		names = longer
	}
	return names
}

// multiplyOut sets each row of out to the Kronecker product of the factors' rows, unless there are too many entries.
func multiplyOut(out *frame.Column, factors []*frame.Vectors, n, size int) bool {
	entries, sparse := n*size, slices.ContainsFunc(factors, (*frame.Vectors).IsSparse)
	if sparse {
		entries = 0
		for i := range n {
			entries += productCount(factors, i)
		}
	}
	switch {
	case entries > maxBatchProducts:
		return false
	case !sparse:
		values := out.ResetDense(n, size)
		for i := 0; i < n && size > 0; i++ {
			kronecker(values[i*size:][:size], nil, factors, i)
		}
		return true
	}
	v := out.ResetSparse(n, size, entries)
	for i := range n {
		from, to := v.Offsets[i], v.Offsets[i]+int32(productCount(factors, i))
		if v.Offsets[i+1] = to; to > from {
			kronecker(v.Values[from:to], v.Indices[from:to], factors, i)
		}
	}
	return true
}

func productCount(factors []*frame.Vectors, row int) int {
	count := 1
	for _, f := range factors {
		count *= len(f.Row(row).Values)
	}
	return count
}

// kronecker fills values, and indices unless that is nil. From the last factor to the first, it copies the products so
// far once for each entry, backwards so that the first copy may overwrite them.
func kronecker(values []float64, indices []int32, factors []*frame.Vectors, row int) {
	if values[0] = 1; indices != nil {
		indices[0] = 0
	}
	count, stride := 1, 1
	for _, f := range slices.Backward(factors) {
		x := f.Row(row)
		for k, v := range slices.Backward(x.Values) {
			dst := values[k*count:][:count]
			for at, product := range values[:count] {
				dst[at] = v * product
			}
			if indices != nil {
				start := int32(x.Index(k) * stride)
				for at, j := range indices[:count] {
					indices[k*count+at] = start + j
				}
			}
		}
		count, stride = count*len(x.Values), stride*x.Size
	}
}
