package pipeline

import (
	"fmt"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// refuseLeak fails if an estimator's feature vectors are made from its label, or from the column that the label recodes.
// Such a model scores perfectly and has learned nothing.
func (f *fitting) refuseLeak(estimator any) error {
	labelCol, _ := paramOf[string](estimator, "labelCol")
	schema := f.output.Schema()
	label, err := schema.Field(labelCol)
	if labelCol == "" || err != nil {
		return nil
	}
	within := map[string]bool{}
	for _, name := range ml.InputColumns(estimator) {
		if in, _ := schema.Field(name); in.Type == frame.Vector {
			within[name] = true
		}
	}
	if len(within) == 0 {
		return nil
	}
	ops, _ := frame.Chain(f.model.Input, f.model.Stages) // none after a reshaper
	for _, op := range slices.Backward(ops) {
		if !within[op.Out.Name] {
			continue
		}
		for _, name := range op.In {
			if within[name] = true; name == label.Name || name == label.Source() {
				return fmt.Errorf("the label %q is among the features, by way of %q; leave it and what is made from it out of them, or give an AutoFeatures its labelCol", name, op.Out.Name)
			}
		}
	}
	return nil
}

// excluding keeps a column from the stages that take every column but their excludeCols, unless they name it.
func (p Pipeline) excluding(column string, in frame.Schema) Pipeline {
	stages := p.Stages()
	for i, s := range stages {
		excluded, declared := paramOf[[]string](s.Stage, "excludeCols")
		chosen, _ := paramOf[[]string](s.Stage, "inputCols")
		if declared.Name != "" && len(chosen) == 0 && in.Index(column) >= 0 && !slices.Contains(inputsOf(s.Stage), column) {
			stages[i].Stage, _ = with(s.Stage, append(slices.Clip(excluded), column), "excludeCols")
		}
		in, _ = schemaAfter(s.Stage, in) // each candidate's faults are reported when it is tried
	}
	return Pipeline{stages}
}
