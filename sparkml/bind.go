package sparkml

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/feature"
)

// A flow is the columns after some stages.
type flow struct {
	schema frame.Schema
	makers map[string]*stage
	models []ml.Transformer // the stages, fitted to these columns
}

func (in *input) follow(stages []*stage) (*flow, error) {
	f := &flow{schema: slices.Clone(in.schema), makers: map[string]*stage{}}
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
	ops, err := model.Bind(f.schema)
	if err != nil {
		return err
	}
	if f.schema, err = f.schema.After(ops); err != nil {
		return err
	}
	for _, name := range s.writes {
		f.makers[name] = s
	}
	f.models = append(f.models, model)
	return nil
}

func (f *flow) field(name string) frame.Field {
	field, _ := f.schema.Field(name)
	return field
}

// sources returns the input columns whose sizes that of a column depends on.
func (f *flow) sources(name string) (names []string) {
	s := f.makers[name]
	if s == nil {
		return []string{name}
	}
	switch s.model.(type) {
	case feature.VectorAssembler, feature.Interaction, feature.PolynomialExpansion, feature.Normalizer, feature.DCT, feature.Binarizer, *feature.RFormulaModel:
		for _, c := range s.reads {
			names = append(names, f.sources(c.name)...)
		}
	}
	return names
}

// bind checks that the stages fit together, works out the sizes of the input's vectors from those that the stages were
// fitted on, and gives the models what only their columns tell.
func (in *input) bind(stages []*stage) error {
	f, _ := in.follow(nil)
	for i, s := range stages {
		var err error
		if s.size > 0 {
			f, err = in.fit(f, stages[:i], s.vectors, s.size)
		}
		if err == nil {
			err = f.add(s)
		}
		if err != nil {
			var open []string
			for _, c := range s.reads {
				open = append(open, f.sources(c.name)...)
			}
			if open = in.among(open); len(open) > 0 {
				err = fmt.Errorf("%w. If there are vectors among %s, %s", err, quoted(open), remedy)
			}
			return s.locate(err)
		}
	}
	exact := !slices.ContainsFunc(in.schema, func(f frame.Field) bool { return in.guessed[f.Name] })
	for _, s := range stages {
		if slicer, ok := s.model.(feature.VectorSlicer); ok && slicer.Names != nil {
			for _, name := range in.among(f.sources(slicer.InputCol)) { // a vector there would move the named entries
				in.guessed[name] = false
			}
		}
	}
	for i, s := range stages {
		if hasher, ok := f.models[i].(feature.FeatureHasher); ok && exact {
			f.models[i] = hasher.ForSchema(f.schema)
		}
		s.model = f.models[i]
		f.nameParts(s)
	}
	return nil
}

// fit makes a column have the size that the next stage needs, if the input leaves that open.
func (in *input) fit(f *flow, before []*stage, column string, want int) (*flow, error) {
	open, size := in.among(f.sources(column)), f.field(column).Size
	if size == want {
		for _, name := range open {
			in.unsized[name] = false
		}
	}
	if size >= want || len(open) == 0 {
		return f, nil
	}
	at := frame.IndexOf(in.schema.Names())
	vectors := slices.DeleteFunc(slices.Clone(open), func(name string) bool { return in.schema[at[name]].Type != frame.Vector })
	switch {
	case len(open) == 1:
		in.solve(&in.schema[at[open[0]]], before, column, want)
	case len(vectors) == 1:
		in.solve(&in.schema[at[vectors[0]]], before, column, want)
	case len(vectors) == 0: // some are vectors, and only the data can tell which
		for _, name := range open {
			in.schema[at[name]].Type = ""
		}
	}
	return in.follow(before)
}

// solve makes an input column the vectors that give another column its size, which grows with theirs.
// It leaves the column as it was if there are none.
func (in *input) solve(field *frame.Field, before []*stage, column string, want int) {
	old := *field
	sizeFor := func(n int) int {
		field.Type, field.Size = frame.Vector, n
		f, _ := in.follow(before) // a later stage may not take that size
		return f.field(column).Size
	}
	low, high := 0, 1
	for ; high < want && sizeFor(high) < want; high = min(2*high, want) {
		low = high
	}
	for high-low > 1 {
		if middle := (low + high) / 2; sizeFor(middle) < want {
			low = middle
		} else {
			high = middle
		}
	}
	if in.unsized[field.Name] = sizeFor(high) != want; in.unsized[field.Name] {
		*field = old
	}
}

// nameParts gives a learner the names of its features and, if a StringIndexer numbered them, of its classes.
func (f *flow) nameParts(s *stage) {
	model := reflect.Indirect(reflect.ValueOf(s.model))
	if v := model.FieldByName("Features"); v.IsValid() {
		v.Addr().Interface().(*frame.Field).Slots = f.field(s.vectors).Slots
	}
	if classes := classesOf(s); classes != nil {
		label := model.FieldByName("Params").FieldByName("LabelCol").String()
		if levels := f.field(label).Levels; len(levels) >= classes.Len() {
			classes.Names = levels[:classes.Len()]
		}
	}
}

// classesOf returns those of a classifier, and nil for another stage.
func classesOf(s *stage) *ml.Classes {
	if v := reflect.Indirect(reflect.ValueOf(s.model)).FieldByName("Classes"); v.IsValid() {
		return v.Addr().Interface().(*ml.Classes)
	}
	return nil
}
