package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/frame/split"
	"github.com/goml/goml/internal/gang"
	"github.com/goml/goml/ml"
)

// A contest fits candidates so that they share every stage up to the one where their parameters part. There the rows are
// cached, and each branch goes on from them.
type contest struct {
	judge
	candidates []candidate
	trials     []trial
	spare      chan struct{} // holds one for each goroutine at work beside the first
	ended      chan struct{} // is sent one for each candidate and fold
}

// A branch is the first stages of some candidates, fitted on one fold.
type branch struct {
	fitting
	next     int         // the stage to fit
	test     frame.Frame // the held-out rows, after
	applied  int         // so many of the model's stages
	warnings []string
}

// ahead returns the fitted stages that the held-out rows have yet to pass.
func (b *branch) ahead() *Model {
	return &Model{Input: b.test.Schema(), Stages: b.model.Stages[b.applied:], Training: b.model.Training}
}

// run takes the candidates through the folds, and then closes ended.
func (t *contest) run(ctx context.Context, folds []split.Fold) {
	defer close(t.ended)
	for i, c := range t.candidates {
		t.trials[i].err = c.check(folds[0].Train.Schema())
	}
	for k, fold := range folds {
		var alive []int
		for i := range t.candidates {
			if t.trials[i].err == nil {
				alive = append(alive, i)
			} else {
				t.ended <- struct{}{}
			}
		}
		root := branch{fitting: fitting{model: &Model{Input: fold.Train.Schema()}, output: fold.Train}, test: fold.Test}
		if len(alive) > 0 && ctx.Err() == nil {
			t.grow(ctx, root, alive)
		}
		for _, i := range alive {
			if err := &t.trials[i].err; *err != nil && len(folds) > 1 {
				*err = fmt.Errorf("fold %d: %w", k+1, *err)
			}
		}
	}
}

// grow takes the candidates of the group from b to their scores.
func (t *contest) grow(ctx context.Context, b branch, group []int) {
	began, first := time.Now(), t.candidates[group[0]]
	b.model = &Model{Input: b.model.Input, Stages: slices.Clip(b.model.Stages), Training: slices.Clip(b.model.Training)}
	warn := func(prefix string) context.Context {
		return ml.WithObserver(ctx, ml.Observer{Warning: func(message string) { b.warnings = append(slices.Clip(b.warnings), prefix+message) }})
	}
	var err error
	var parts [][]int
	for ; b.next < len(first.stages) && err == nil; b.next++ {
		if parts = t.part(group, b.next); len(parts) > 1 {
			break
		}
		s := first.stages[b.next]
		if _, err = b.add(warn(s.Name+": "), s); err != nil {
			err = &StageError{b.next, s.Name, err}
		}
	}
	if err == nil && len(parts) > 1 {
		var release func()
		release, err = b.cache(ctx, t.columnsFor(b, group))
		defer release()
		if err == nil {
			t.each(len(parts), func(i int) { t.grow(ctx, b, parts[i]) })
			return
		}
	} else if err == nil {
		err = t.measure(warn(""), &b, first.Pipeline, &t.trials[group[0]])
	}
	for _, i := range group {
		tr := &t.trials[i]
		tr.err, tr.seconds, tr.warnings = err, tr.seconds+time.Since(began).Seconds(), append(tr.warnings, b.warnings...)
		t.ended <- struct{}{}
	}
}

// part divides a group by the parameters of one stage.
func (t *contest) part(group []int, stage int) (parts [][]int) {
	at := map[string]int{}
	for _, i := range group {
		key := t.candidates[i].keys[stage]
		if _, ok := at[key]; !ok {
			at[key], parts = len(parts), append(parts, nil)
		}
		parts[at[key]] = append(parts[at[key]], i)
	}
	return parts
}

// each calls f with the numbers below n, on this goroutine and on any that are spare.
func (t *contest) each(n int, f func(i int)) {
	threads := 1
	for range n - 1 {
		select {
		case t.spare <- struct{}{}:
			threads++
		default:
		}
	}
	gang.Each(n, threads, func(_, i int) { f(i) })
	for range threads - 1 {
		<-t.spare
	}
}

// columnsFor returns the columns of b's output that the group's later stages and its evaluator may read.
func (t *contest) columnsFor(b branch, group []int) []string {
	all, read := b.output.Schema().Names(), []string(nil)
	if t.evaluator != nil {
		if read = inputsOf(t.evaluator); read == nil {
			return all
		}
	}
	for _, i := range group {
		for _, s := range t.candidates[i].stages[b.next:] {
			if !namesItsInput(s.Stage) {
				return all
			}
			read = append(read, inputsOf(s.Stage)...)
		}
	}
	wanted := frame.IndexOf(read)
	return slices.DeleteFunc(all, func(name string) bool {
		_, ok := wanted[name]
		return !ok
	})
}

// namesItsInput reports whether a stage is sure to read no column but those that its parameters name.
func namesItsInput(stage ml.Stage) bool {
	return slices.ContainsFunc([]string{"featuresCol", "inputCol", "inputCols"}, func(name string) bool {
		value, p := paramOf[any](stage, name)
		many, _ := value.([]string)
		one, _ := value.(string)
		return p.Reads != nil && (len(many) > 0 || one != "")
	})
}

// cache computes the columns of both sides once, for the branches that grow from b.
func (b *branch) cache(ctx context.Context, columns []string) (release func(), err error) {
	if _, predicts := Find[ml.Learner](b.model); predicts { // it must stay ahead of the held-out rows, to be measured
		return func() {}, nil
	}
	test, err := b.ahead().Transform(ctx, b.test)
	if err != nil {
		return func() {}, err
	}
	train, trainErr := b.output.Select(columns...)
	test, err = test.Select(columns...)
	if err := errors.Join(trainErr, err); err != nil {
		return func() {}, err
	}
	train, test = train.Cache(), test.Cache()
	b.output, b.test, b.applied = train, test, len(b.model.Stages)
	if _, err = train.Count(ctx); err == nil {
		_, err = test.Count(ctx)
	}
	return func() {
		train.Unpersist()
		test.Unpersist()
	}, err
}
