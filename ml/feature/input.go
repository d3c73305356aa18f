package feature

import (
	"errors"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// plainInput is how the Bind of a transformer of one column begins. It returns the checked stage, and the input's field.
func plainInput[S any](stage S, schema frame.Schema, column string) (S, frame.Field, error) {
	stage, err := ml.Prepare(stage, schema)
	in, _ := schema.Field(column)
	return stage, in, err
}

// fittedInput is how the Bind of a model of vectors begins. It returns the checked parameters, and the input's field
// with the given size. sound says whether the model's own fields fit together, as those of a damaged file may not.
func fittedInput[P any](params P, schema frame.Schema, column string, size int, sound bool) (P, frame.Field, error) {
	params, err := ml.Resolve(params)
	if err != nil || !sound || size < 0 {
		return params, frame.Field{}, errors.Join(ml.ErrDamaged, err)
	}
	in, err := ml.VectorInput(params, schema, column, size)
	in.Size = size
	return params, in, err
}
