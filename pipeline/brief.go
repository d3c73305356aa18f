package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
	"github.com/goml/goml/ml/feature"
	"github.com/goml/goml/rdd"
)

func init() { rdd.Register[brief]() }

// brief is a model that leaves the input's columns as they are, and adds only its results, spread out for reading.
type brief struct{ model *Model }

// Brief returns the model as [Run.Score] applies it for a person: without the work on labels and, if it has a learner,
// with only its results.
func Brief(m *Model) ml.Transformer {
	if _, learns := Find[ml.Learner](m); learns {
		return brief{m}
	}
	return m.WithoutLabels()
}

func (b brief) Bind(in frame.Schema) ([]frame.Op, error) {
	ops, err := b.model.WithoutLabels().Bind(in)
	if err != nil {
		return nil, err
	}
	learned, whole, scores := b.learned()
	last := -1
	for i, op := range ops {
		if learned[op.Out.Name] {
			last = i
		}
	}
	// Up to the last learner no column is replaced or removed, as a later one of the same name gets another.
	// What is made there is hidden, unless it is a result: a learner's, or one that nothing reads.
	var kept []frame.Op
	alias, taken, hidden := map[string]string{}, frame.IndexOf(in.Names()), map[string]bool{}
	for i, op := range ops {
		op.In = slices.Clone(op.In)
		for j, name := range op.In {
			op.In[j] = cmp.Or(alias[name], name)
			_, given := taken[op.In[j]]
			hidden[op.In[j]] = hidden[op.In[j]] || !given && !learned[name] && !op.Filter
		}
		if name := op.Out.Name; i <= last {
			if _, clash := taken[name]; clash || op.Replaces != "" && name != "" {
				op.Out.Name = fmt.Sprintf("%s\x00%d", name, i)
				alias[name], hidden[op.Out.Name] = op.Out.Name, true
			}
			op.Replaces = ""
		} else if name != "" {
			delete(alias, name)
		}
		if op.Apply != nil || i > last {
			kept = append(kept, op)
		}
	}
	for _, name := range scores[:max(len(scores)-1, 0)] { // the raw scores come before the probabilities
		hidden[name] = true
	}
	out, err := in.After(kept)
	for _, f := range slices.Backward(out) { // a prediction's label then stands next to it
		switch {
		case hidden[f.Name]:
			kept = append(kept, frame.Op{Replaces: f.Name})
		case whole[f.Name] && f.Type == frame.Float && f.Levels == nil:
			cast, _ := feature.CastColumns{InputCols: []string{f.Name}, To: "int"}.Bind(out)
			kept = append(kept, cast...)
		case learned[f.Name]:
			kept = append(kept, spread(f)...)
		}
	}
	return kept, err
}

// learned returns the columns that learners make, those of them that predict classes which were given as ints, and
// those of the last learner that have a score for each class.
func (b brief) learned() (columns, whole map[string]bool, scores []string) {
	columns, whole, schema := map[string]bool{}, map[string]bool{}, b.model.Input
	for _, s := range b.model.Stages {
		ops, _ := s.Bind(schema) // the model has been bound
		schema, _ = schema.After(ops)
		learner, ok := s.Transformer.(ml.Learner)
		if !ok {
			continue
		}
		for _, e := range learner.Evaluators() {
			if e, ok := e.(evaluation.MulticlassClassificationEvaluator); ok {
				label, _ := schema.Field(e.LabelCol)
				whole[e.PredictionCol] = label.Type == frame.Int
			}
		}
		scores = nil
		for _, op := range ops {
			if columns[op.Out.Name] = op.Out.Name != ""; op.Out.Type == frame.Vector && op.Out.Levels != nil {
				scores = append(scores, op.Out.Name)
			}
		}
	}
	return columns, whole, scores
}

// spread returns the ops that give a vector's named entries columns of their own, and an index its name.
func spread(f frame.Field) (ops []frame.Op) {
	const widest = 200
	add := func(suffix string, t frame.Type, apply func(out, in *frame.Column, n int)) {
		name := f.Name + "_" + suffix
		ops = append(ops, frame.Op{Replaces: name}) // as in a file that was scored before
		ops = append(ops, frame.Op{In: []string{f.Name}, Out: frame.Field{Name: name, Type: t}, Apply: func(out *frame.Column, in []*frame.Column, n int) error {
			apply(out, in[0], n)
			return nil
		}})
	}
	switch {
	case f.Type == frame.Float && f.Levels != nil:
		add("label", frame.Text, func(out, in *frame.Column, n int) {
			for i := range out.ResetText(n, f.Levels) {
				out.Codes[i] = int32(in.Floats[i])
			}
		})
	case len(f.Slots) > 0 && len(f.Slots) <= widest && len(frame.IndexOf(f.Slots)) == f.Size:
		for k, slot := range f.Slots {
			add(slot, frame.Float, func(out, in *frame.Column, n int) {
				for i := range out.ResetFloats(n) {
					out.Floats[i] = in.Vectors.Row(i).At(k)
				}
			})
		}
		ops = append(ops, frame.Op{Replaces: f.Name})
	}
	return ops
}
