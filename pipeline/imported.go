package pipeline

import (
	"context"
	"slices"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// An Import is where a model came from that Spark trained.
type Import struct {
	Path         string `json:"path"`
	SparkVersion string `json:"sparkVersion"`
	// Untyped names the columns of numbers whose type Spark did not save. As in Spark, a file decides it: they may be
	// whole numbers, booleans or vectors too.
	Untyped []string `json:"untyped,omitempty"`
}

// read opens a source for the model. im is nil for one that goml trained.
func (im *Import) read(ctx context.Context, source datasets.Source) (frame.Frame, error) {
	if im == nil {
		data, _, err := readSource(ctx, source)
		return data, err
	}
	declared, untyped := source.Like, frame.IndexOf(im.Untyped)
	source.Like = slices.Clone(declared)
	for i, f := range declared {
		if _, ok := untyped[f.Name]; ok {
			source.Like[i].Type = ""
		}
	}
	for {
		var warnings []string // only the last reading's count
		data, _, err := readSource(ml.WithObserver(ctx, ml.Observer{Warning: func(w string) { warnings = append(warnings, w) }}), source)
		found, misfit := frame.IndexOf(data.Schema().Names()), false
		for i, f := range declared {
			// Text among the numbers is read again as numbers, which names the bad cell or skips its row.
			if j, ok := found[f.Name]; ok && source.Like[i].Type != f.Type && slices.Contains([]frame.Type{frame.Text, frame.List, frame.Opaque}, data.Schema()[j].Type) {
				source.Like[i], misfit = f, true
			}
		}
		if !misfit {
			for _, w := range warnings {
				ml.Warn(ctx, "%s", w)
			}
			return data, err
		}
		data.Unpersist()
	}
}
