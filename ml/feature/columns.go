// Package feature provides the stages that turn raw columns into feature vectors.
package feature

import (
	"errors"
	"fmt"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// columns is the four parameters of a stage that maps either one column or several.
type columns struct {
	inputCol, outputCol   string
	inputCols, outputCols []string
}

func (c columns) validate() error {
	switch single, several := c.inputCol != "", len(c.inputCols) > 0; {
	case single && several:
		return ml.BadParam("inputCols", "give inputCol or inputCols, not both")
	case !single && !several:
		return ml.BadParam("inputCol", "is required, or inputCols")
	case single && len(c.outputCols) > 0:
		return ml.BadParam("outputCols", "goes with inputCols; with inputCol, give outputCol")
	case several && c.outputCol != "":
		return ml.BadParam("outputCol", "goes with inputCol; with inputCols, give outputCols")
	case single && c.outputCol == "":
		return ml.BadParam("outputCol", "is required")
	case len(c.inputCols) != len(c.outputCols):
		return ml.BadParam("outputCols", "needs a name for each of the %d inputCols, and has %d", len(c.inputCols), len(c.outputCols))
	}
	return nil
}

func (c columns) names() (in, out []string) {
	if c.inputCol != "" {
		return []string{c.inputCol}, []string{c.outputCol}
	}
	return c.inputCols, c.outputCols
}

// bind checks a model that has learned something of n columns, and returns the ops that each makes of them.
func (c columns) bind(params any, schema frame.Schema, n int, each func(j int, in frame.Field, out string) []frame.Op) (ops []frame.Op, err error) {
	if err := errors.Join(c.validate(), ml.CheckInputs(params, schema)); err != nil {
		return nil, err
	}
	in, out := c.names()
	if len(in) != n {
		return nil, fmt.Errorf("the model was fitted on %d columns, but names %d", n, len(in))
	}
	fields, err := schema.Select(in...)
	for j, f := range fields {
		ops = append(ops, each(j, f, out[j])...)
	}
	return ops, err
}

// validateEach is validate for a stage with a setting that is given either once, or as a list of n, one a column.
func (c columns) validateEach(once string, given bool, list string, n int) error {
	switch err := c.validate(); {
	case err != nil || n == 0:
		return err
	case c.inputCol != "":
		return ml.BadParam(list, "goes with inputCols; with inputCol, give %s", once)
	case given:
		return ml.BadParam(list, "give %s or %s, not both", once, list)
	case n != len(c.inputCols):
		return ml.BadParam(list, "needs an entry for each of the %d inputCols, and has %d", len(c.inputCols), n)
	}
	return nil
}

// forColumn returns such a setting for column j.
func forColumn[T any](j int, once T, list []T) T {
	if len(list) > 0 {
		return list[j]
	}
	return once
}
