package feature

import (
	"fmt"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterTransformer[PolynomialExpansion]("Gives every product of features up to a degree.")
}

// PolynomialExpansion gives every product of features up to a degree, in Spark's order: (x, y) of degree 2 becomes
// (x, x², y, xy, y²).
type PolynomialExpansion struct {
	InputCol  string `reads:"vector" required:"true" doc:"The column of vectors."`
	OutputCol string `writes:"vector" required:"true" doc:"The column of products."`
	Degree    *int   `default:"2" range:"[1,100]" doc:"The most factors in a product."`
}

const (
	maxProducts      = 1 << 24
	maxNamedProducts = 1 << 16
	maxBatchProducts = 1 << 30
)

// Bind implements [ml.Transformer].
func (p PolynomialExpansion) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, in, err := plainInput(p, schema, p.InputCol)
	if err != nil {
		return nil, err
	}
	degree := *p.Degree
	size := monomials(in.Size, degree) - 1
	if size > maxProducts {
		return nil, ml.BadParam("degree", "%d features give over %d products of degree %d; lower it, or use fewer", in.Size, maxProducts, degree)
	}
	field := frame.Field{Name: p.OutputCol, Type: frame.Vector, Size: size}
	if size <= maxNamedProducts {
		field.Slots = productNames(nil, in, in.Size, degree, "")[1:]
	}
	return []frame.Op{{In: []string{in.Name}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		x, entries := &cols[0].Vectors, 0
		for i := range n {
			entries += monomials(len(x.Row(i).Values), degree) - 1
		}
		if entries > maxBatchProducts {
			return fmt.Errorf("column %q would hold over %d products in %d rows; lower the degree, or use fewer features", p.OutputCol, maxBatchProducts, n)
		}
		var e expansion
		if x.IsSparse() {
			e.indices = out.ResetSparse(n, size, entries).Indices
		} else {
			out.ResetDense(n, size)
		}
		e.values = out.Vectors.Values
		for i := range n {
			row := x.Row(i)
			if e.expand(row, len(row.Values), degree, 1, 0); x.IsSparse() {
				out.Vectors.Offsets[i+1] = int32(e.at)
			}
		}
		out.Nulls = append(out.Nulls, cols[0].Nulls...)
		return nil
	}}}, nil
}

// monomials counts the products of at most degree of n features, the empty one included, up to just over maxProducts.
func monomials(n, degree int) int {
	count := 1
	for k := 1; k <= degree && count <= maxProducts+1; k++ {
		count = count * (n + k) / k
	}
	return count
}

// An expansion writes rows of products one after another.
type expansion struct {
	values  []float64
	indices []int32 // nil if dense
	at      int
}

// expand writes factor times each product of x's first n entries that has at most degree factors, but for the empty
// product. Their places count from start, which is the place of factor itself.
func (e *expansion) expand(x frame.Vec, n, degree int, factor float64, start int) {
	for k, v := range x.Values[:n] {
		// Before the first product with feature j come all those of the features below j, and before its next power,
		// all those that this power can be joined with.
		j, product := x.Index(k), factor
		for place, left := start, degree; left > 0; left-- {
			if product *= v; e.indices != nil {
				place += monomials(j, left)
				e.indices[e.at] = int32(place - 1)
			}
			e.values[e.at] = product
			if e.at++; left > 1 {
				e.expand(x, k, left-1, product, place)
			}
		}
	}
}

// productNames appends names such as "x*y^2" in the order of expand, starting with that of factor itself.
func productNames(names []string, in frame.Field, n, degree int, factor string) []string {
	names = append(names, strings.TrimSuffix(factor, "*"))
	for j := 0; j < n && degree > 0; j++ {
		for power := 1; power <= degree; power++ {
			name := in.Slot(j)
			if power > 1 {
				name = fmt.Sprint(name, "^", power)
			}
			names = productNames(names, in, j, degree-power, name+"*"+factor)
		}
	}
	return names
}
