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

// A typeBound stage remembers the types of its training columns.
type typeBound interface {
	ForSchema(frame.Schema) ml.Transformer
}

// adapt returns the stage's model for these columns. It differs where Spark reads the attributes that earlier stages
// gave a column, and goml's are others.
func (f *flow) adapt(s *stage) (ml.Transformer, error) {
	switch model := s.model.(type) {
	case feature.VectorSlicer:
		return byIndices(model, f.column(model.InputCol))
	case feature.Interaction:
		for _, in := range f.inputsOf(s) {
			if maker := in.otherCategories(); maker != nil {
				return nil, fmt.Errorf("an Interaction of what %s gives is not supported; put a OneHotEncoder between them", maker.name)
			}
		}
	case typeBound:
		if s.class() == sqlClass {
			return adaptStatement(s.model, f.schema, f.exact)
		} else if f.exact {
			return model.ForSchema(f.schema), nil
		}
	}
	return s.model, nil
}

// byIndices replaces the names that a slicer takes by their positions.
func byIndices(slicer feature.VectorSlicer, in *origin) (feature.VectorSlicer, error) {
	if len(slicer.Names) == 0 {
		return slicer, nil
	}
	at := frame.IndexOf(in.attributes())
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
func (o *origin) attributes() []string {
	if o.Size <= 0 {
		return nil
	}
	names := make([]string, o.Size)
	switch model := o.model.(type) {
	case feature.VectorAssembler:
		names = names[:0]
		for _, in := range o.inputs {
			if in.Type != frame.Vector {
				names = append(names, in.Name)
			}
			for k, name := range in.attributes() {
				names = append(names, in.Name+"_"+cmp.Or(name, strconv.Itoa(k)))
			}
		}
	case *feature.OneHotEncoderModel:
		j := slices.Index(o.stage.writes, o.Name)
		for k := range names {
			if names[k] = strconv.Itoa(k); k == model.CategorySizes[j] {
				names[k] = "invalidValues"
			} else if levels := o.inputs[j].Levels; k < len(levels) {
				names[k] = levels[k]
			}
		}
	case feature.VectorSlicer:
		all := o.inputs[0].attributes()
		for k, j := range model.Indices {
			names[k] = all[j]
		}
	case *feature.VectorIndexerModel:
		copy(names, o.inputs[0].attributes())
	case *feature.RFormulaModel:
		var spelling []string
		for variable := range model.Levels {
			spelling = append(spelling, variable+"=", variable+"_")
		}
		respell := strings.NewReplacer(spelling...)
		for k, slot := range o.Slots {
			names[k] = respell.Replace(slot)
		}
	}
	return names
}

// otherCategories returns the stage, if any, that put categories in the column which Spark counts otherwise than goml.
func (o *origin) otherCategories() *stage {
	switch model := o.model.(type) {
	case feature.Bucketizer:
		if model.HandleInvalid == "keep" {
			return o.stage
		}
	case feature.VectorAssembler, feature.VectorSlicer:
		for _, in := range o.inputs {
			if maker := in.otherCategories(); maker != nil {
				return maker
			}
		}
	case ml.Learner: // a predicted class or cluster is a category to Spark
		if o.Type == frame.Int || o.Type == frame.Float && classesOf(model) != nil {
			return o.stage
		}
	}
	return nil
}
