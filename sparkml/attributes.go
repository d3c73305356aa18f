package sparkml

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/feature"
)

// adapt returns the stage's model for these columns. It differs where Spark reads the attributes that earlier stages
// gave a column, and goml's are others.
func (f *flow) adapt(s *stage) (ml.Transformer, error) {
	switch model := s.model.(type) {
	case feature.VectorSlicer:
		return f.byIndices(model)
	case feature.Interaction:
		for _, name := range model.InputCols {
			if maker := f.otherCategories(name); maker != nil {
				return nil, fmt.Errorf("an Interaction of what %s gives is not supported; put a OneHotEncoder between them", maker.name)
			}
		}
	}
	return s.model, nil
}

// byIndices replaces the names that a slicer takes by their positions.
func (f *flow) byIndices(slicer feature.VectorSlicer) (feature.VectorSlicer, error) {
	if len(slicer.Names) == 0 {
		return slicer, nil
	}
	at := frame.IndexOf(f.attributes(slicer.InputCol))
	for _, name := range slicer.Names {
		j, ok := at[name]
		if !ok {
			return slicer, ml.BadParam("names", "the saved stages do not tell which entry of %q is %q; in Spark, slice by indices", slicer.InputCol, name)
		}
		slicer.Indices = append(slices.Clip(slicer.Indices), j)
	}
	slicer.Names = nil
	return slicer, nil
}

// attributes returns Spark's names for the entries of a vector column, with "" where it has none or they are not known.
func (f *flow) attributes(column string) []string {
	field := f.field(column)
	names, s := make([]string, max(field.Size, 0)), f.makers[column]
	if s == nil || field.Size == frame.UnknownSize {
		return names
	}
	switch model := s.model.(type) {
	case feature.VectorAssembler:
		names = names[:0]
		for _, in := range model.InputCols {
			if f.field(in).Type != frame.Vector {
				names = append(names, in)
			}
			for k, name := range f.attributes(in) {
				names = append(names, in+"_"+cmp.Or(name, strconv.Itoa(k)))
			}
		}
	case *feature.OneHotEncoderModel:
		j := slices.Index(s.writes, column)
		levels := f.field(s.reads[j].name).Levels
		for k := range names {
			if names[k] = strconv.Itoa(k); k == model.CategorySizes[j] {
				names[k] = "invalidValues"
			} else if k < len(levels) {
				names[k] = levels[k]
			}
		}
	case feature.VectorSlicer:
		model, _ = f.byIndices(model) // it has been bound
		all := f.attributes(model.InputCol)
		for k, j := range model.Indices {
			names[k] = all[j]
		}
	case *feature.VectorIndexerModel:
		copy(names, f.attributes(model.Params.InputCol))
	case *feature.RFormulaModel:
		var spelling []string
		for variable := range model.Levels {
			spelling = append(spelling, variable+"=", variable+"_")
		}
		respell := strings.NewReplacer(spelling...)
		for k, slot := range field.Slots {
			names[k] = respell.Replace(slot)
		}
	}
	return names
}

// otherCategories returns the stage, if any, that put categories in a column which Spark counts otherwise than goml.
func (f *flow) otherCategories(column string) *stage {
	s := f.makers[column]
	if s == nil {
		return nil
	}
	switch model := s.model.(type) {
	case feature.Bucketizer:
		if model.HandleInvalid == "keep" {
			return s
		}
	case feature.VectorAssembler, feature.VectorSlicer:
		for _, c := range s.reads {
			if maker := f.otherCategories(c.name); maker != nil {
				return maker
			}
		}
	case ml.Learner: // a predicted class or cluster is a category to Spark
		if field := f.field(column); field.Type == frame.Int || field.Type == frame.Float && classesOf(s) != nil {
			return s
		}
	}
	return nil
}
