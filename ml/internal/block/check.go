package block

import (
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
)

// Largest bounds the size of a feature, so that sums of squares cannot overflow.
const Largest = 1e140

// CheckFinite fails on the first null vector, or entry that is NaN or beyond [Largest].
func CheckFinite(c *frame.Column, field frame.Field, n int) error {
	return checkFeatures(c, field, n, false)
}

// CheckProducts is [CheckFinite] for rows whose products with some coefficients are known. A bad entry spoils
// those, so sound rows need not be read again.
func CheckProducts(c *frame.Column, field frame.Field, n int, products []float64) error {
	if kernel.Dot(products, products) <= Largest && !slices.Contains(c.Nulls, true) {
		return nil
	}
	return CheckFinite(c, field, n)
}

// CheckGappy is [CheckFinite] for a model that takes NaN as a missing value.
func CheckGappy(c *frame.Column, field frame.Field, n int) error {
	return checkFeatures(c, field, n, true)
}

func checkFeatures(c *frame.Column, field frame.Field, n int, gaps bool) error {
	if i := slices.Index(c.Nulls, true); i >= 0 {
		return frame.BadCell(i, field.Name, "the vector is missing; fill it in or remove the row")
	}
	if kernel.Dot(c.Vectors.Values, c.Vectors.Values) <= Largest*Largest {
		return nil
	}
	for i := range n {
		x := c.Vectors.Row(i)
		for k, v := range x.Values {
			if math.Abs(v) > Largest || !gaps && math.IsNaN(v) {
				return frame.BadCell(i, field.Name, "%s is %v, where a finite number below %g is needed; fill it in, as an Imputer does, or remove the row",
					field.Slot(x.Index(k)), v, Largest)
			}
		}
	}
	return nil
}

// UnitRows returns the values of x's n rows scaled to length 1, in dst if they fit.
func UnitRows(dst []float64, x *frame.Vectors, n int, column string) ([]float64, error) {
	dst = slices.Grow(dst[:0], len(x.Values))
	for i := range n {
		row, length := x.Row(i).Values, 0.0
		for _, v := range row { // in order, so that stored zeros change no bit
			length += v * v
		}
		if length = math.Sqrt(length); length == 0 {
			return dst, frame.BadCell(i, column, "a vector of zeros has no cosine distance; remove the row, or use the Euclidean distance")
		}
		for _, v := range row {
			dst = append(dst, v/length)
		}
	}
	return dst, nil
}

// Weights returns the n cells of a weight column, and fails on one that is missing, negative or not finite.
func Weights(c *frame.Column, n int, column string) ([]float64, error) {
	weights := c.Numbers(n)
	for i, w := range weights {
		if !(w >= 0 && w <= Largest) {
			return nil, frame.BadCell(i, column, "a weight must be a finite number, 0 or more, not %v", c.Value(i))
		}
	}
	return weights, nil
}
