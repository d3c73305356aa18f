// Package split deals a frame's rows into training and test rows, once or in folds.
//
// A row's side depends on the data and the seed, never on partitions or threads. The sides are lazy, and keep the
// rows in their order.
package split

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/rdd"
)

// MaxFolds bounds the folds of a frame.
const MaxFolds = 1000

// By says how rows are dealt. The zero value deals them at random.
type By struct {
	Stratify string `json:"stratify,omitempty" reads:"label" doc:"A column whose values keep their shares on each side, as a classifier's label should."`
	Group    string `json:"group,omitempty" reads:"label" doc:"A column, such as a customer's id, whose equal values stay on one side."`
	Time     string `json:"time,omitempty" reads:"number,text" doc:"A column of numbers or dates; the latest rows are held out."`
}

// Validate checks that the ways of dealing go together.
func (by By) Validate() error {
	if by.Time != "" && by.Stratify+by.Group != "" {
		return &param.Error{Name: "time", Reason: "alone decides each row's side; remove it, or stratify and group"}
	}
	if by.Group != "" && by.Group == by.Stratify {
		return &param.Error{Name: "stratify", Reason: "spreads the rows that group keeps together; name another column"}
	}
	return nil
}

// String says how the rows are dealt, as in "stratified by Churn".
func (by By) String() string {
	switch {
	case by.Time != "":
		return "in order of " + by.Time
	case by.Group != "" && by.Stratify != "":
		return "grouped by " + by.Group + " and stratified by " + by.Stratify
	case by.Group != "":
		return "grouped by " + by.Group
	case by.Stratify != "":
		return "stratified by " + by.Stratify
	}
	return "at random"
}

// A Fold is some rows to fit on, and others to measure on.
type Fold struct{ Train, Test frame.Frame }

// HoldOut sets a share of the rows aside. With the zero By it is [frame.Frame.Split].
//
// Stratified, the share is exact to a row, in all and for each value; a value that only one row has stays in training.
// Groups, and rows of one time, come as near to the share as they can while they stay together.
func (by By) HoldOut(ctx context.Context, f frame.Frame, testShare float64, seed int64) (fold Fold, err error) {
	if by == (By{}) || !(testShare > 0 && testShare < 1) {
		fold.Train, fold.Test, err = f.Split(ctx, testShare, seed)
		return fold, err
	}
	d, err := by.dealer(ctx, f, []float64{1 - testShare, testShare}, seed)
	if err != nil {
		return fold, err
	}
	return foldOf(f, d, 1, false), nil
}

// Folds cuts the rows into k parts of equal size, and holds each out in turn. By time there are k+1 parts, and each
// but the first is held out against those before it.
func (by By) Folds(ctx context.Context, f frame.Frame, k int, seed int64) (folds []Fold, err error) {
	if err := checkFolds(k); err != nil {
		return nil, err
	}
	parts := k
	if by.Time != "" {
		parts++
	}
	d, err := by.dealer(ctx, f, slices.Repeat([]float64{1 / float64(parts)}, parts), seed)
	if err != nil {
		return nil, err
	}
	for part := parts - k; part < parts; part++ {
		folds = append(folds, foldOf(f, d, part, by.Time != ""))
	}
	return folds, nil
}

func checkFolds(k int) error {
	if k < 2 || k > MaxFolds {
		return fmt.Errorf("there must be from 2 to %d folds, not %d", MaxFolds, k)
	}
	return nil
}

// A dealer puts each row in a part, from 0, or in none.
type dealer interface {
	// deal returns the function that sets the parts of a partition's rows, batch after batch.
	deal(partition int) func(parts []int, b frame.Batch) error
}

// none is the part of a row that is never held out.
const none = -1

// dealer studies f, so as to deal its rows into parts with the given shares: two, or more that are equal.
func (by By) dealer(ctx context.Context, f frame.Frame, shares []float64, seed int64) (d rdd.Broadcast[dealer], err error) {
	if err := errors.Join(by.Validate(), checkColumns(f.Schema(), by.Stratify, by.Group, by.Time)); err != nil {
		return d, err
	}
	counts, err := censusOf(ctx, f, by.Group, by.Stratify)
	if err != nil {
		return d, err
	}
	var made dealer
	switch {
	case by.Time != "":
		made, err = periodsOf(ctx, f, by.Time, counts, shares)
	case by.Group != "":
		made, err = groupsOf(f.Schema(), by.Group, counts, shares, seed)
	default:
		made, err = strataOf(f.Schema(), by.Stratify, counts, shares, seed)
	}
	return rdd.NewBroadcast(made), err
}

func checkColumns(schema frame.Schema, names ...string) error {
	fields, err := schema.Select(slices.DeleteFunc(names, func(name string) bool { return name == "" })...)
	for _, f := range fields {
		if !f.Type.IsScalar() {
			return fmt.Errorf("column %q is of type %s, and a split needs single values", f.Name, f.Type)
		}
	}
	return err
}

// foldOf holds one part out, against the earlier ones or all the others.
func foldOf(f frame.Frame, d rdd.Broadcast[dealer], part int, earlier bool) Fold {
	batches := f.RDD()
	return Fold{
		Train: frame.New(f.Schema(), dealt(side{batches, d, part, true, !earlier, false})),
		Test:  frame.New(f.Schema(), dealt(side{batches, d, part, false, false, true})),
	}
}

// A side is the rows of the parts before, after or at one part.
type side struct {
	batches           rdd.RDD[frame.Batch]
	dealer            rdd.Broadcast[dealer]
	part              int
	before, after, at bool
}

var dealt = rdd.Define("split.deal", func(s side) rdd.RDD[frame.Batch] {
	return rdd.MapPartitions(s.batches, func(t *rdd.Task, in iter.Seq[frame.Batch], yield func(frame.Batch) bool) error {
		deal := s.dealer.Value().deal(t.Partition())
		var parts []int
		var rows []int32
		for b := range in {
			parts, rows = slices.Grow(parts[:0], b.Len)[:b.Len], rows[:0]
			if err := deal(parts, b); err != nil {
				return b.Origin.Locate(err)
			}
			for i, part := range parts {
				if s.before && part < s.part || s.after && part > s.part || s.at && part == s.part {
					rows = append(rows, int32(i))
				}
			}
			if len(rows) > 0 && !yield(b.Take(rows)) {
				break
			}
		}
		return nil
	})
})
