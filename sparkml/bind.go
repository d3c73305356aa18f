package sparkml

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/feature"
)

// bind checks that the stages fit together, works out the sizes of the input's vectors from those that the stages were
// fitted on, and gives the models what only their columns tell.
func (in *input) bind(stages []*stage) error {
	f, _ := in.follow(nil)
	var named []string // the input columns behind the entries that a slicer names
	for i, s := range stages {
		var err error
		if s.size > 0 {
			f, err = in.fit(f, stages[:i], s.vectors, s.size)
		}
		behind := sources(f.inputsOf(s)...)
		if err == nil {
			err = f.add(s)
		}
		if open := in.among(behind); err != nil && len(open) > 0 {
			err = fmt.Errorf("%w. If there are vectors among %s, %s", err, quoted(open), remedy)
		}
		if err != nil {
			return s.locate(err)
		}
		if slicer, ok := s.model.(feature.VectorSlicer); ok && len(slicer.Names) > 0 {
			named = append(named, behind...)
		}
		f.nameParts(s)
	}
	for _, name := range in.among(named) { // a vector there would move those entries
		in.guessed[name] = false
	}
	for i, s := range stages {
		s.model = f.models[i]
	}
	return nil
}

// fit makes a column have the size that the next stage needs, if the input leaves that open.
func (in *input) fit(f *flow, before []*stage, column string, want int) (*flow, error) {
	open, size := in.among(sources(f.column(column))), f.column(column).Size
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
		return f.column(column).Size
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
		v.Addr().Interface().(*frame.Field).Slots = f.column(s.vectors).Slots
	}
	if classes := classesOf(s.model); classes != nil {
		label := model.FieldByName("Params").FieldByName("LabelCol").String()
		if levels := f.column(label).Levels; len(levels) >= classes.Len() {
			classes.Names = levels[:classes.Len()]
		}
	}
}

// classesOf returns those of a classifier, and nil for another stage.
func classesOf(model ml.Transformer) *ml.Classes {
	if v := reflect.Indirect(reflect.ValueOf(model)).FieldByName("Classes"); v.IsValid() {
		return v.Addr().Interface().(*ml.Classes)
	}
	return nil
}
