package feature

import (
	"context"
	"fmt"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/moments"
	"github.com/goml/goml/ml/internal/terms"
)

// The passes over a column that several stages begin with. Each fails if there are no rows.

// checkVectors fails unless a column has rows, and all are finite.
func checkVectors(ctx context.Context, data frame.Frame, column string) error {
	blocks, err := block.Pack(data, block.Spec{Features: column})
	if err != nil {
		return err
	}
	n, err := blocks.Count(ctx)
	if err == nil && n == 0 {
		return ml.ErrNoRows
	}
	return err
}

func momentsOf(ctx context.Context, data frame.Frame, column string) (summary moments.Summary, err error) {
	blocks, err := block.Pack(data, block.Spec{Features: column})
	if err != nil {
		return summary, err
	}
	if summary, err = moments.Of(ctx, blocks); err == nil && summary.Weight == 0 {
		err = ml.ErrNoRows
	}
	return summary, err
}

func extremesOf(ctx context.Context, data frame.Frame, column string) (e moments.Extremes, err error) {
	blocks, err := block.Pack(data, block.Spec{Features: column, Gaps: true})
	if err != nil {
		return e, err
	}
	if e, err = moments.ExtremesOf(ctx, blocks); err == nil && e.Rows == 0 {
		return e, ml.ErrNoRows
	}
	for j, least := range e.Min {
		if least > e.Max[j] {
			return e, onlyNaN(data, column, j)
		}
	}
	return e, err
}

func onlyNaN(data frame.Frame, column string, j int) error {
	in, _ := data.Schema().Field(column)
	return fmt.Errorf("column %q: %s is NaN in every row; leave it out", column, in.Slot(j))
}

// censusOf counts the words of a column, which must have some.
func censusOf(ctx context.Context, data frame.Frame, column string) (census terms.Census, err error) {
	lists, err := data.Batches(column)
	if err == nil {
		census, err = terms.Count(ctx, lists)
	}
	switch {
	case err != nil:
	case census.Rows == 0:
		err = ml.ErrNoRows
	case len(census.Terms) == 0:
		err = fmt.Errorf("column %q has no words; check the text and the stages that split it", column)
	}
	return census, err
}
