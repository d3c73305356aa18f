package pipeline

import (
	"context"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
)

// These are the steps of [Run.Score], for a caller that reads the rows itself, as a stream does.

// Source returns how the run reads the data at path. Unless labelled, any labels are taken as they come.
func (r *Run) Source(path string, labelled bool) datasets.Source {
	return r.source(path, r.Model.Types(labelled))
}

// Brief returns the rows with their predictions as a person would read them: the short result of [Run.Score].
func (r *Run) Brief(data frame.Frame) (frame.Frame, error) { return data.Transform(brief{r.Model}) }

// WarnOfGaps tells how many values of each column that the model reads are missing, or were not seen in training.
func (r *Run) WarnOfGaps(ctx context.Context, data frame.Frame) error {
	return warnOfGaps(ctx, r.Model, data)
}
