package pipeline

import (
	"slices"
	"strings"

	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/feature"
)

func classWeightColumns(m *Model) (columns []string) {
	for _, s := range m.Stages {
		if weights, ok := s.Transformer.(*feature.ClassWeightsModel); ok {
			columns = append(columns, weights.Params.OutputCol)
		}
	}
	return columns
}

// confineClassWeights keeps class weights out of a learner's scoring.
func confineClassWeights(m *Model) {
	if _, predicts := Find[ml.Learner](m); predicts {
		m.Training = append(m.Training, classWeightColumns(m)...)
	}
}

// checkClassWeights notes class weights that would change nothing, as the learner is not told of them.
func (f *File) checkClassWeights() {
	at := f.Pipeline.lastLearner()
	if at < 0 || f.Tune != nil && slices.ContainsFunc(f.Tune.search().Grid, func(a Axis) bool { return strings.HasSuffix(a.Param, ".weightCol") }) {
		return
	}
	for i, s := range f.Pipeline.stages[:at] {
		stage, _ := ml.Resolve(s.Stage)
		if weights, ok := stage.(feature.ClassWeights); ok && !slices.ContainsFunc(f.Pipeline.stages[i:], func(later Named) bool {
			return slices.Contains(inputsOf(later.Stage), weights.OutputCol)
		}) {
			f.decoder.fault(f.places.stages[i].node, "%s: no stage uses these weights; give %s weightCol: %s", s.Name, f.Pipeline.stages[at].Name, weights.OutputCol)
		}
	}
}
