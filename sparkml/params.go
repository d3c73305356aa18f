package sparkml

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/pipeline"
)

// trainingOnly are the parameters that no score depends on. A model keeps those that goml has and accepts.
var trainingOnly = strings.Fields(`
	aggregationDepth blockSize cacheNodeIds checkpointInterval finalStorageLevel intermediateStorageLevel keepLastCheckpoint
	maxBlockSizeInMB maxMemoryInMB numItemBlocks numPartitions numUserBlocks parallelism solver
	maxIter tol seed stepSize regParam elasticNetParam standardization fitIntercept fitLinear epsilon loss smoothing
	initStd miniBatchFraction initMode initSteps minDivisibleClusterSize relativeError
	maxBins maxDepth minInfoGain minInstancesPerNode minWeightFractionPerNode impurity numTrees bootstrap subsamplingRate
	featureSubsetStrategy validationTol
	minDF maxDF vocabSize minDocFreq minCount windowSize maxSentenceLength minSupport maxCategories
	learningDecay learningOffset optimizeDocConcentration
`)

// dropped are those of them that are large, or name a column that not even an evaluation reads.
var dropped = strings.Fields(`
	lowerBoundsOnCoefficients upperBoundsOnCoefficients lowerBoundsOnIntercepts upperBoundsOnIntercepts initialWeights
	docConcentration topicConcentration optimizer validationIndicatorCol classifier
`)

// params returns the stage's parameters as goml's struct of them, and notes its columns. Each fix is applied before
// they are checked.
func params[P any](s *stage, fixes ...func(*P)) P {
	var p P
	v := reflect.ValueOf(&p).Elem()
	given := s.given()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		declared, known := param.Find(v.Type(), name)
		_, set := s.ParamMap[name]
		switch {
		case slices.Contains(dropped, name):
		case known:
			field := v.Field(declared.Index)
			if err := decode(given[name], field); err != nil {
				s.fail(ml.BadParam(name, "%.100s is not valid (%s)", given[name], param.Describe(declared.Type)))
			} else if declared.Writes != "" && declared.Default != "" && field.Len() == 0 {
				field.SetString(s.UID + "__" + declared.Default) // Spark leaves it out, perhaps as another stage has the name
			}
		case set && !slices.Contains(trainingOnly, name): // a later Spark's default keeps the earlier behaviour
			s.fail(fmt.Errorf("the parameter %q of %s is not supported", name, s.class()))
		}
	}
	for _, fix := range fixes {
		fix(&p)
	}
	resolved, err := resolve(p)
	if err != nil { // goml is stricter about training than Spark is
		for _, declared := range param.Of(v.Type()) {
			if slices.Contains(trainingOnly, declared.Name) {
				v.Field(declared.Index).SetZero()
			}
		}
		resolved, err = resolve(p)
	}
	if err != nil {
		s.fail(fmt.Errorf("%s cannot be used as it was saved: %w", s.class(), err))
	}
	s.declare(resolved)
	return resolved
}

// resolve is [ml.Resolve] for the parameters of a fitted stage, which lack any estimator that it was given.
func resolve[P any](p P) (P, error) {
	p, err := ml.Resolve(p)
	return p, errors.Join(slices.DeleteFunc(param.Split(err), func(fault error) bool {
		bad, ok := errors.AsType[*ml.ParamError](fault)
		return ok && slices.Contains(dropped, bad.Name)
	})...)
}

// given returns the parameters that have a value.
func (s *stage) given() map[string]json.RawMessage {
	given := map[string]json.RawMessage{}
	maps.Copy(given, s.DefaultParamMap)
	if s.ParamMap["inputCols"] != nil && s.ParamMap["outputCols"] != nil { // these defaults are for a single column
		delete(given, "outputCol")
	}
	maps.Copy(given, s.ParamMap)
	return given
}

// declare notes the columns that the tags of the parameters name.
func (s *stage) declare(params any) {
	s.params, s.training = params, ml.TrainingColumns(params)
	v := reflect.ValueOf(params)
	for _, p := range param.Of(v.Type()) {
		names, _ := v.Field(p.Index).Interface().([]string)
		if name, ok := v.Field(p.Index).Interface().(string); ok && name != "" {
			names = []string{name}
		}
		if p.Writes != "" {
			s.writes = append(s.writes, names...)
		}
		for i := 0; p.Reads != nil && i < len(names); i++ {
			s.reads = append(s.reads, columnOf(names[i], p.Reads...))
		}
	}
}

// decode sets v from Spark's JSON, in which a number that is not finite is a string, and a vector an object.
func decode(text json.RawMessage, v reflect.Value) (err error) {
	switch {
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(text, v.Elem())
	case v.Kind() == reflect.Float64:
		x, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
		v.SetFloat(x)
		return err
	case v.Type() == reflect.TypeFor[[]float64]() && text[0] == '{':
		var vector struct {
			Type, Size      int
			Indices, Values []float64
		}
		err := json.Unmarshal(text, &vector)
		values, fault := expand(vector.Type == dense, vector.Size, vector.Indices, vector.Values)
		v.Set(reflect.ValueOf(values))
		return cmp.Or(err, fault)
	case v.Kind() == reflect.Slice:
		var items []json.RawMessage
		err = json.Unmarshal(text, &items)
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i := 0; i < len(items) && err == nil; i++ {
			err = decode(items[i], v.Index(i))
		}
		return err
	}
	return json.Unmarshal(text, v.Addr().Interface())
}

// entry describes the stage for the run's record, with the parameters as Spark saved them.
func (s *stage) entry() pipeline.Entry {
	e := pipeline.Entry{Name: s.name, Type: s.kind(), Params: map[string]any{}}
	for name, value := range s.given() {
		if !slices.Contains(dropped, name) {
			e.Params[name] = value
		}
	}
	return e
}
