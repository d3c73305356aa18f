package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/goml/goml/frame/split"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
	"github.com/goml/goml/rdd"
)

// A trial is how one candidate does, fold after fold.
type trial struct {
	evaluators []ml.Evaluator // of each score
	scores     []float64
	curves     [][]evaluation.CurvePoint
	seconds    float64
	warnings   []string
	err        error
}

// A judge measures a fitted candidate.
type judge struct {
	evaluator ml.Evaluator // nil for the first usual one
	decider   *decider     // if its curve is wanted too
}

// tryAll fits and measures the candidates on each fold. One that fails is tried no further.
func tryAll(ctx context.Context, title string, candidates []candidate, folds []split.Fold, j judge, parallelism int) ([]trial, error) {
	if threads := rdd.EngineOf(ctx).Threads(); parallelism == 0 {
		// Large data keeps the threads busy by itself, and each fit takes memory. A second fills the first's serial gaps.
		parallelism = min(threads, max(2, threads/max(folds[0].Train.RDD().NumPartitions(), 1)))
	}
	t := &contest{judge: j, candidates: candidates, trials: make([]trial, len(candidates)), spare: make(chan struct{}, parallelism-1), ended: make(chan struct{})}
	go t.run(ctx, folds)
	observer, ended := ml.ObserverOf(ctx), 0 // it hears only on this goroutine
	observer.Stage(title)
	for range t.ended {
		ended++
		observer.Step(ml.Step{Iteration: ended, Objective: math.NaN()}, len(candidates)*len(folds))
	}
	return t.trials, context.Cause(ctx)
}

// measure adds a fold's score to the trial.
func (j judge) measure(ctx context.Context, b *branch, p Pipeline, tr *trial) error {
	var given []Metric
	if j.evaluator != nil {
		given = []Metric{{Evaluator: j.evaluator}}
	}
	metrics := b.metrics(p, given)
	if len(metrics) == 0 {
		return errors.New("the pipeline has no learner with a usual metric; name an evaluator to tune for")
	}
	e := metrics[0].Evaluator
	lists, err := recommenderOf(ctx, b.ahead(), b.test)
	if err != nil {
		return err
	}
	scored, err := b.ahead().Transform(ctx, b.test)
	if err != nil {
		return err
	}
	values := []float64{0}
	if lists.takes(e) {
		values, _, err = lists.measure(ctx, metrics[:1])
	} else {
		values[0], err = inspecting(e, b.model).Evaluate(ctx, scored)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", e.Metric(), err)
	}
	if tr.evaluators, tr.scores = append(tr.evaluators, e), append(tr.scores, values[0]); j.decider == nil {
		return nil
	}
	curve, err := j.decider.curve(ctx, b.model, p, scored)
	tr.curves = append(tr.curves, curve)
	return err
}
