package sparkml

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// A stage is a saved stage on its way to being one of goml's. Reading it notes the first fault and goes on with empty
// values, so that a converter needs no checks between its steps.
type stage struct {
	*saved
	options Options
	err     error

	name     string
	params   any // goml's struct of them
	model    ml.Transformer
	reads    []column
	writes   []string
	training []string // the columns that scoring does without
	// The stage was fitted on vectors of this size in this column, if it tells.
	vectors string
	size    int
}

// A converter reads one class of stage.
type converter func(s *stage) ml.Transformer

var converters = map[string]converter{}

func init() {
	for _, table := range []map[string]converter{featureConverters, encoderConverters, learnerConverters, treeConverters, unsupervisedConverters} {
		maps.Copy(converters, table)
	}
}

// convertAll names every stage that goml lacks before it reads any table.
func convertAll(ctx context.Context, stages []*stage, options Options) error {
	if len(stages) == 0 {
		return errors.New("the model has no stages")
	}
	var faults []error
	for _, s := range stages {
		faults = append(faults, s.refusal())
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	count := map[string]int{}
	for _, s := range stages {
		s.options = options
		if err := cmp.Or(context.Cause(ctx), s.convert()); err != nil {
			return err
		}
		if s.name, count[s.kind()] = s.kind(), count[s.kind()]+1; count[s.name] > 1 {
			s.name = fmt.Sprintf("%s_%d", s.name, count[s.name])
		}
	}
	return nil
}

func (s *stage) refusal() error {
	kind, _ := ml.Lookup(s.class())
	switch {
	case converters[s.class()] != nil:
		return nil
	case kind.Role == ml.RoleEstimator || slices.Contains([]string{"Pipeline", "CrossValidator", "TrainValidationSplit"}, s.class()):
		return fmt.Errorf("%s holds an unfitted %s; in Spark, save the model that its fit returns", s.folder, s.class())
	}
	return fmt.Errorf("%s: the stage %s is not supported; do its work on the data beforehand, and save the model without it", s.folder, s.Class)
}

func (s *stage) convert() error {
	if s.err = s.refusal(); s.err != nil {
		return s.err
	}
	if s.model = converters[s.class()](s); s.err != nil {
		return s.locate(s.err)
	}
	return nil
}

// kind is the stage's type in a pipeline file.
func (s *stage) kind() string { return ml.TypeName(s.params) }

func (s *stage) locate(err error) error {
	if strings.HasPrefix(err.Error(), s.folder) {
		return err
	}
	return fmt.Errorf("%s: %w", s.folder, err)
}

func (s *stage) fail(err error) { s.err = cmp.Or(s.err, err) }

// require notes damage unless ok, and reports whether all is well so far.
func (s *stage) require(ok bool, damage string) bool {
	if !ok {
		s.fail(fmt.Errorf("the model is damaged, as %s; copy it again", damage))
	}
	return s.err == nil
}

// takes notes the size of the vectors that the stage was fitted on, and returns their field.
func (s *stage) takes(column string, size int) frame.Field {
	s.require(size > 0 && size <= maxCells, "it has no features, or too many")
	s.vectors, s.size = column, size
	return frame.Field{Name: column, Type: frame.Vector, Size: size}
}

// expect notes the type that the stage suggests for a column that may have several.
func (s *stage) expect(name string, t frame.Type) {
	for i, c := range s.reads {
		if c.name == name {
			s.reads[i].likely = t
		}
	}
}

// part returns the stages of a model that the stage holds.
func (s *stage) part(folder string) []*stage {
	stages, err := flattenPart(folder, 0)
	s.fail(err)
	return stages
}
