package classification

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/fuse"
)

// OneVsRestModel is a fitted [OneVsRest].
type OneVsRestModel struct {
	Params   OneVsRest // without its Classifier if loaded from a file, as each of Models has those parameters
	Classes  ml.Classes
	Models   []ml.Transformer `cbor:"-"` // one for each class
	Features frame.Field

	history ml.History `codec:"-"`
}

// Parts implements [ml.Composite].
func (m *OneVsRestModel) Parts() *[]ml.Transformer { return &m.Models }

// Bind implements [ml.Transformer].
func (m *OneVsRestModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	p, classes := m.Params, len(m.Models)
	in, err := ml.VectorInput(p, schema, p.FeaturesCol, m.Features.Size)
	if err != nil {
		return nil, err
	}
	if classes != m.Classes.Len() || classes < 2 {
		return nil, ml.ErrDamaged
	}
	gather := frame.Op{Out: m.Classes.ScoreField(p.RawPredictionCol), Apply: func(out *frame.Column, pairs []*frame.Column, n int) error {
		raw := out.ResetDense(n, classes)
		for k, pair := range pairs {
			for i := range n {
				raw[i*classes+k] = pair.Vectors.Values[2*i+1]
			}
		}
		return nil
	}}
	var steps []frame.Op
	for k := range classes {
		ops, raw, err := m.bindClass(k, in)
		if err != nil {
			return nil, err
		}
		steps, gather.In = append(steps, ops...), append(gather.In, raw)
	}
	scores, err := fuse.Ops(frame.Schema{in}, steps, gather)
	return []frame.Op{scores, m.Classes.PredictionOp(p.RawPredictionCol, p.PredictionCol, floats.MaxIdx)}, err
}

// bindClass returns the ops of class k's model up to its raw scores, and a name for those that no other class's have.
func (m *OneVsRestModel) bindClass(k int, features frame.Field) (ops []frame.Op, raw string, err error) {
	if ops, err = m.Models[k].Bind(frame.Schema{features}); err != nil {
		return nil, "", err
	}
	raw = m.Params.innerColumn("rawPredictionCol")
	last := slices.IndexFunc(ops, func(op frame.Op) bool { return op.Out.Name == raw && op.Out.Size == 2 })
	if last < 0 {
		return nil, "", errors.New("the classifier's model gives no raw score for each of two classes")
	}
	ops = slices.Clone(ops[:last+1])
	ops[last].Out.Name = fmt.Sprint(raw, k)
	return ops, ops[last].Out.Name, nil
}

// History implements [ml.Iterative]. Its objective is the sum over the classes.
func (m *OneVsRestModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *OneVsRestModel) Evaluators() []ml.Evaluator {
	return classifierOf(m.Params, m.Classes).evaluators(m.Params.RawPredictionCol)
}

// LargestWeights implements [ml.Weighted]. There are none unless the classifier has weights.
func (m *OneVsRestModel) LargestWeights(n int) (largest []ml.Weight) {
	for k, model := range m.Models {
		if weighted, ok := model.(ml.Weighted); ok {
			for _, w := range weighted.LargestWeights(n) {
				w.Class = m.Classes.Name(k)
				largest = append(largest, w)
			}
		}
	}
	slices.SortStableFunc(largest, func(a, b ml.Weight) int { return cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)) })
	return largest[:min(n, len(largest))]
}

// jointHistory is that of fitting the models side by side: its objective is the sum of theirs.
func (m *OneVsRestModel) jointHistory() (joint ml.History) {
	var all []ml.History
	longest := ml.History{}
	for k, model := range m.Models {
		iterative, ok := model.(ml.Iterative)
		if !ok || len(iterative.History().Steps) == 0 {
			continue
		}
		h := iterative.History()
		if all = append(all, h); len(h.Steps) > len(longest.Steps) {
			longest = h
		}
		if len(all) == 1 {
			joint.Converged, joint.StopReason = true, "the model of every class converged"
		}
		if joint.Converged && !h.Converged {
			joint.Converged, joint.StopReason = false, fmt.Sprintf("class %q: %s", m.Classes.Name(k), h.StopReason)
		}
	}
	for i, s := range longest.Steps {
		step := ml.Step{Iteration: s.Iteration}
		for _, h := range all {
			own := h.Steps[min(i, len(h.Steps)-1)]
			if step.Objective += own.Objective; i < len(h.Steps) {
				step.StepSize, step.Seconds = math.Hypot(step.StepSize, own.StepSize), step.Seconds+own.Seconds
				step.CacheHits, step.CacheMisses = step.CacheHits+own.CacheHits, step.CacheMisses+own.CacheMisses
			}
		}
		joint.Steps = append(joint.Steps, step)
	}
	return joint
}
