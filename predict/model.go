// Package predict holds a fitted pipeline: its file, and the scoring of frames and of single rows.
//
// It links every built-in stage and nothing of the command line, the readers or the charts.
package predict

import (
	"context"
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

func init() {
	rdd.Register[*Model]()
	rdd.Register[unlabelled]()
}

// A Model is a fitted pipeline. It must not be changed, and is then safe for concurrent use.
type Model struct {
	Input  frame.Schema // of the training data
	Stages []Stage
	// Training names the label and weight columns, which scoring does without.
	Training []string
}

// A Stage is one fitted stage.
type Stage struct {
	Name        string
	Transformer ml.Transformer
}

// Bind binds the stage's transformer, and puts its name before any error.
func (s Stage) Bind(in frame.Schema) ([]frame.Op, error) {
	ops, err := s.Transformer.Bind(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return ops, nil
}

// Transform returns f with the model's columns added. Columns are found by name. If f has no labels, the stages that
// only prepare them are left out. The result is lazy, except that an [ml.Reshaper] runs now.
func (m *Model) Transform(ctx context.Context, f frame.Frame) (frame.Frame, error) {
	rows, reshaper, rest := m.Cut()
	f, err := f.Transform(rows)
	if err != nil || reshaper == nil {
		return f, err
	}
	if f, _, err = reshaper.Reshape(ctx, f); err != nil {
		return f, fmt.Errorf("%s: %w", m.Stages[len(rows.Stages)].Name, err)
	}
	return rest.Transform(ctx, f)
}

// Cut returns the models before and after the first reshaper. If there is none, before is m.
func (m *Model) Cut() (before *Model, reshaper ml.Reshaper, after *Model) {
	for i, s := range m.Stages {
		reshaper, ok := s.Transformer.(ml.Reshaper)
		if !ok {
			continue
		}
		before, after = &Model{m.Input, m.Stages[:i], m.Training}, &Model{Stages: m.Stages[i+1:]}
		if ops, err := before.ops(m.Input); err == nil && len(after.Stages) > 0 && len(m.Training) > 0 { // it too may do without labels
			trained, _ := m.Input.After(ops)
			after.Input, after.Training = reshaper.Output(trained), m.Training
			before.Training = after.labelColumns()
		}
		return before, reshaper, after
	}
	return m, nil, nil
}

// labelColumns returns the labels and weights, and the columns that serve only to make them.
func (m *Model) labelColumns() (names []string) {
	rows, _, _ := m.Cut()
	ops, _ := rows.ops(m.Input) // binding to data tells of a fault
	for name, scores := range rows.scoringColumns(ops) {
		if !scores {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Bind implements [ml.Transformer].
func (m *Model) Bind(in frame.Schema) ([]frame.Op, error) { return m.bind(in, true) }

// WithoutLabels returns the model without the work that only prepares labels and weights, for rows whose own are
// blank or not to be trusted.
func (m *Model) WithoutLabels() ml.Transformer { return unlabelled{m} }

type unlabelled struct{ model *Model }

func (u unlabelled) Bind(in frame.Schema) ([]frame.Op, error) { return u.model.bind(in, false) }

func (m *Model) bind(in frame.Schema, labels bool) ([]frame.Op, error) {
	// Binding as if every training column were there shows what each absent one is for.
	whole, absent, present := slices.Clip(in), map[string]bool{}, frame.IndexOf(in.Names())
	for _, f := range m.Input {
		if _, ok := present[f.Name]; !ok {
			whole, absent[f.Name] = append(whole, f), true
		}
	}
	all, err := m.ops(whole)
	if err != nil {
		return nil, err
	}
	scoring := m.scoringColumns(all)
	var ops []frame.Op
	for _, op := range all {
		switch i := slices.IndexFunc(op.In, func(name string) bool { return absent[name] }); {
		case op.Apply == nil: // it only removes or moves columns
			ops = append(ops, op)
		case !labels && op.Filter && slices.ContainsFunc(op.In, func(name string) bool { return !scoring[name] }):
		case !labels && !op.Filter && !scoring[op.Out.Name]:
		case i < 0:
			ops = append(ops, op)
		case scoring[op.In[i]]:
			return nil, fmt.Errorf("the model needs a column that the input lacks: %w", &frame.MissingColumnError{Name: op.In[i], Have: in.Names()})
		default:
			absent[op.Out.Name] = true
		}
	}
	return ops, nil
}

func (m *Model) ops(in frame.Schema) ([]frame.Op, error) { return frame.Chain(in, m.Stages) }

// scoringColumns tells, of each column that the ops read or write, whether it serves more than the labels and weights.
func (m *Model) scoringColumns(ops []frame.Op) map[string]bool {
	scoring := map[string]bool{}
	for _, name := range m.Training {
		scoring[name] = false
	}
	for _, op := range slices.Backward(ops) {
		if op.Out.Name == "" {
			for _, name := range op.In { // a filter on a column that nothing else reads
				if _, used := scoring[name]; !used {
					scoring[name] = true
				}
			}
			continue
		}
		if _, used := scoring[op.Out.Name]; !used {
			scoring[op.Out.Name] = true
		}
		for _, name := range op.In {
			scoring[name] = scoring[name] || scoring[op.Out.Name]
		}
	}
	return scoring
}

// Types returns the training columns as a reader should expect them in other data. A column has no type where the model
// would take text as well, so that an id such as 007 stays as written. Unless labelled, that includes the labels.
func (m *Model) Types(labelled bool) frame.Schema {
	ops, err := m.ops(m.Input)
	if err != nil { // a reshaper does not tell what it reads
		return m.Input
	}
	asNumbers, read := map[string]bool{}, map[string]bool{}
	for _, op := range ops {
		for _, name := range op.In {
			read[name], asNumbers[name] = true, asNumbers[name] || !slices.Contains(op.ReadsAsText, name)
		}
	}
	types := slices.Clone(m.Input)
	for i, f := range types {
		if f.Type != frame.Text && f.Type != frame.Vector && f.Type != frame.List && !asNumbers[f.Name] && (read[f.Name] || !labelled || !slices.Contains(m.Training, f.Name)) {
			types[i].Type = ""
		}
	}
	return types
}

// Features returns the input columns that scoring needs.
func (m *Model) Features() (frame.Schema, error) {
	ops, err := m.ops(m.Input)
	scoring := m.scoringColumns(ops)
	return slices.DeleteFunc(slices.Clone(m.Input), func(f frame.Field) bool { return !scoring[f.Name] }), err
}

// RowFeatures is [Model.Features] for scoring rows one by one. It fails if the model leaves a column's type or size to
// the file that is scored, as one from Spark may.
func (m *Model) RowFeatures() (frame.Schema, error) {
	features, err := m.Features()
	for _, f := range features {
		if f.Type == "" || f.Size == frame.UnknownSize {
			return nil, fmt.Errorf("the model does not know the type or size of column %q, so it scores only files; import it again with --like or --type", f.Name)
		}
	}
	return features, err
}
