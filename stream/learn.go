package stream

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/predict"
)

// A Learner updates a fitted stage with a batch, as clustering.StreamingKMeans,
// classification.StreamingLogisticRegression and regression.StreamingLinearRegression do.
type Learner interface {
	// UpdateStage returns a new model, and leaves the given one as it is. It reports a row that it cannot take as a
	// [frame.CellError], and is first tried on no rows.
	UpdateStage(ctx context.Context, model ml.Transformer, batch frame.Frame) (ml.Transformer, error)
}

// LastLearner returns the index of the stage that a [Learner] continues, or -1 if there is none.
func LastLearner(m *predict.Model) int {
	for i, stage := range slices.Backward(m.Stages) {
		if _, ok := stage.Transformer.(ml.Learner); ok {
			return i
		}
	}
	return -1
}

// learn returns the model after its last learner has seen the rows, through the stages before it.
func learn(ctx context.Context, l Learner, m *predict.Model, rows frame.Frame) (*predict.Model, error) {
	i := LastLearner(m)
	if i < 0 {
		return nil, errors.New("the model has no stage that learns")
	}
	next := *m
	next.Stages = slices.Clone(m.Stages)
	features, err := rows.Transform(&predict.Model{Input: m.Input, Stages: m.Stages[:i], Training: m.Training})
	if err != nil {
		return nil, err
	}
	if next.Stages[i].Transformer, err = l.UpdateStage(ctx, m.Stages[i].Transformer, features); err != nil {
		return nil, fmt.Errorf("%s: %w", m.Stages[i].Name, err)
	}
	return &next, nil
}

// labelColumns returns the columns that the labels and weights are, or are made from.
func labelColumns(m *predict.Model) []string {
	ops, _ := m.Bind(m.Input) // it has been bound
	names := slices.Clone(m.Training)
	for _, op := range slices.Backward(ops) {
		if slices.Contains(names, op.Out.Name) {
			names = append(names, op.In...)
		}
	}
	return names
}
