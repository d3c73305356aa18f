package feature

import (
	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterTransformer[DropMissingRows]("Leaves out the rows that lack a value in any of some columns.")
}

// DropMissingRows leaves out the rows that have a null or NaN in any of some columns. On a label, it costs scoring no row.
type DropMissingRows struct {
	InputCols []string `reads:"any" required:"true" doc:"The columns that a row needs."`
}

// Bind implements [ml.Transformer].
func (d DropMissingRows) Bind(schema frame.Schema) (ops []frame.Op, err error) {
	_, err = ml.Prepare(d, schema)
	for _, name := range d.InputCols {
		op := skipInvalid(name)
		op.ReadsAsText = op.In
		ops = append(ops, op)
	}
	return ops, err
}
