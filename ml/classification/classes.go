package classification

import (
	"context"
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/tally"
)

// classesOf finds a label column's classes, of which there are at least two, with the positive one second.
func classesOf(ctx context.Context, data frame.Frame, column, positive string) (ml.Classes, error) {
	classes, err := tally.Classes(ctx, data, column)
	switch {
	case err != nil:
		return classes, err
	case classes.Len() == 0:
		return classes, ml.ErrNoRows
	case classes.Len() == 1:
		return classes, fmt.Errorf("column %q has only one class, %q; a classifier needs rows of at least two", column, classes.Name(0))
	case positive == "":
		return classes, nil
	case classes.Len() > 2:
		return classes, ml.BadParam("positiveLabel", "takes two classes, but column %q has %d", column, classes.Len())
	}
	k := slices.Index(classes.Names, positive) // the user's own label comes before an index that looks like it
	if k < 0 {
		if k, err = tally.Find(classes, positive); err != nil {
			return classes, ml.BadParam("positiveLabel", "%v", err)
		}
	}
	if k == 0 {
		classes.Labels, classes.Names = slices.Clone(classes.Labels), slices.Clone(classes.Names)
		slices.Reverse(classes.Labels)
		slices.Reverse(classes.Names)
	}
	return classes, nil
}

// twoClassesOf is classesOf for a classifier that takes no more.
func twoClassesOf(ctx context.Context, data frame.Frame, column, positive string) (ml.Classes, error) {
	classes, err := classesOf(ctx, data, column, positive)
	if err == nil && classes.Len() > 2 {
		err = ml.BadParam("labelCol", "takes two classes, but column %q has %d; put this stage in a OneVsRest", column, classes.Len())
	}
	return classes, err
}

// onlyClass returns the one class that has any weight, or -1 if several have.
func onlyClass(weights []float64) int {
	present := func(w float64) bool { return w > 0 }
	only := slices.IndexFunc(weights, present)
	if slices.ContainsFunc(weights[only+1:], present) {
		return -1
	}
	return only
}

func warnOfAbsentClasses(ctx context.Context, column string, classes ml.Classes, weights []float64) {
	absent := 0
	for _, w := range weights {
		if w == 0 {
			absent++
		}
	}
	if only := onlyClass(weights); only >= 0 {
		ml.Warn(ctx, "every row of column %q is of one class, %q, so the model can predict nothing else", column, classes.Name(only))
	} else if absent > 0 {
		ml.Warn(ctx, "%d of the %d classes of column %q have no rows, %q for one; numeric labels count from 0, unless a StringIndexer numbers them",
			absent, len(weights), column, classes.Name(slices.Index(weights, 0)))
	}
}
