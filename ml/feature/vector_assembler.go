package feature

import (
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
