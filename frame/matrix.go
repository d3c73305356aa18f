package frame

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// FromMatrix returns a frame with the rows of x as the column "features" and, unless y is nil, y as "label".
// It shares y, and the array of a contiguous [*mat.Dense], so they must not change while the frame is in use.
func FromMatrix(x mat.Matrix, y []float64) (Frame, error) {
	n, size := x.Dims()
	schema := Schema{{Name: "features", Type: Vector, Size: size}}
	if y != nil {
		if len(y) != n {
			return Frame{}, fmt.Errorf("the matrix has %d rows, but there are %d labels", n, len(y))
		}
		schema = append(schema, Field{Name: "label", Type: Float})
	}
	dense, ok := x.(*mat.Dense)
	if !ok || dense.RawMatrix().Stride != size {
		dense = mat.DenseCopyOf(x)
	}
	var batches []Batch
	for from, step := 0, BatchRows(size); from < n; from += step {
		to := min(from+step, n)
		cols := []Column{{Type: Vector, Vectors: Vectors{Size: size, Values: slices.Clip(dense.RawMatrix().Data[from*size : to*size])}}}
		if y != nil {
			cols = append(cols, Column{Type: Float, Floats: slices.Clip(y[from:to])})
		}
		batches = append(batches, Batch{Len: to - from, Cols: cols, Origin: Origin{First: int64(from) + 1}})
	}
	return FromBatches(schema, batches), nil
}

// ToMatrix returns a vector or number column as a matrix with a row for each of f's. A null number is NaN.
func ToMatrix(ctx context.Context, f Frame, column string) (*mat.Dense, error) {
	field, err := f.schema.Field(column)
	if err != nil {
		return nil, err
	}
	if field.Type == Text || field.Type == List || field.Type == Opaque {
		return nil, fmt.Errorf("column %q is of type %s, and a matrix holds numbers", column, field.Type)
	}
	var values, row []float64
	rows := 0
	err = f.project([]string{column}).Scan(ctx, func(b Batch) error {
		c := &b.Cols[0]
		if rows += b.Len; c.Type != Vector {
			values = append(values, c.Numbers(b.Len)...)
			return nil
		}
		for i := range b.Len {
			if c.IsNull(i) {
				return b.Origin.Locate(BadCell(i, column, "a null vector does not fit a matrix"))
			}
			row = c.Vectors.Row(i).Dense(row)
			values = append(values, row...)
		}
		return nil
	})
	if err != nil || len(values) == 0 {
		return &mat.Dense{}, err
	}
	return mat.NewDense(rows, len(values)/rows, values), nil
}
