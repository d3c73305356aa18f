package sparkml

import (
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/feature"
)

// A flow is the columns after some stages.
type flow struct {
	schema  frame.Schema
	origins map[string]*origin
	exact   bool             // no type of the input is a guess
	models  []ml.Transformer // the stages, adapted to their columns
}

// An origin is a column, and how it was made.
type origin struct {
	frame.Field
	stage  *stage // nil for a column of the input
	model  ml.Transformer
	inputs []*origin // for each of the stage's reads
}

func (in *input) follow(stages []*stage) (*flow, error) {
	f := &flow{schema: slices.Clone(in.schema), origins: map[string]*origin{}, exact: true}
	for _, field := range in.schema {
		f.origins[field.Name], f.exact = &origin{Field: field}, f.exact && !in.guessed[field.Name]
	}
	for _, s := range stages {
		if err := f.add(s); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (f *flow) add(s *stage) error {
	model, err := f.adapt(s)
	if err != nil {
		return err
	}
	if f.schema, err = after(model, f.schema); err != nil {
		return err
	}
	inputs, at := f.inputsOf(s), frame.IndexOf(f.schema.Names())
	for _, name := range s.writes {
		if j, ok := at[name]; ok {
			f.origins[name] = &origin{f.schema[j], s, model, inputs}
		}
	}
	f.models = append(f.models, model)
	return nil
}

func after(model ml.Transformer, in frame.Schema) (frame.Schema, error) {
	if reshaper, ok := model.(ml.Reshaper); ok {
		return reshaper.Output(in), nil
	}
	ops, err := model.Bind(in)
	if err != nil {
		return in, err
	}
	return in.After(ops)
}

// column returns an origin with no size if there is no such column.
func (f *flow) column(name string) *origin {
	if o := f.origins[name]; o != nil {
		return o
	}
	return &origin{}
}

func (f *flow) inputsOf(s *stage) (inputs []*origin) {
	for _, c := range s.reads {
		inputs = append(inputs, f.column(c.name))
	}
	return inputs
}

// sources returns the input columns whose sizes those of the columns depend on.
func sources(columns ...*origin) (names []string) {
	for seen := map[*origin]bool{}; len(columns) > 0; columns = columns[1:] {
		o := columns[0]
		if seen[o] {
			continue
		}
		switch seen[o] = true; o.model.(type) {
		case nil:
			names = append(names, o.Name)
		case feature.VectorAssembler, feature.Interaction, feature.PolynomialExpansion, feature.Normalizer, feature.DCT, feature.Binarizer, *feature.RFormulaModel:
			columns = append(slices.Clip(columns), o.inputs...)
		}
	}
	return names
}
