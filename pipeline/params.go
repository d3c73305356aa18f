package pipeline

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/internal/suggest"
	"github.com/goml/goml/ml"
)

// paramOf returns a parameter of a stage or evaluator, with its default, and its declaration. Both are zero if there is
// no such parameter.
func paramOf[T any](stage any, name string) (value T, p param.Param) {
	stage, _ = ml.Resolve(stage)
	if v := reflect.Indirect(reflect.ValueOf(stage)); v.Kind() == reflect.Struct {
		if p, _ = param.Find(v.Type(), name); p.Name != "" {
			value, _ = v.Field(p.Index).Interface().(T)
		}
	}
	return value, p
}

// inputsOf returns the columns that a stage or evaluator reads, with its defaults.
func inputsOf(stage any) []string {
	stage, _ = ml.Resolve(stage)
	return ml.InputColumns(stage)
}

// A target is a parameter of one of a pipeline's stages, or of a stage within it.
type target struct {
	stage int
	path  []string
	owner reflect.Type
	param.Param
}

// find looks up a name such as "lr.regParam" or "ovr.classifier.regParam".
func (p Pipeline) find(name string) (t target, err error) {
	var names []string
	for i, s := range p.stages {
		// A stage's name may have dots of its own, so the longest that fits is meant.
		if rest, ok := strings.CutPrefix(name, s.Name+"."); ok && (t.path == nil || len(s.Name) > len(p.stages[t.stage].Name)) {
			t.stage, t.path = i, strings.Split(rest, ".")
		}
		names = append(names, s.Name)
	}
	if first, _, dotted := strings.Cut(name, "."); !dotted {
		return t, fmt.Errorf("write %q as stage.parameter, where the stages are %s", name, strings.Join(names, ", "))
	} else if t.path == nil {
		return t, fmt.Errorf("no stage is named %q%s", first, suggest.Hint(first, names))
	}
	holder, owner := p.stages[t.stage].Stage, p.stages[t.stage].Name
	for _, key := range t.path {
		v := reflect.Indirect(reflect.ValueOf(holder))
		if v.Kind() != reflect.Struct {
			return t, fmt.Errorf("%s has no parameters", owner)
		}
		var ok bool
		if t.Param, ok = param.Find(v.Type(), key); !ok {
			return t, fmt.Errorf("%s has no parameter %q%s", owner, key, suggest.Hint(key, param.Names(v.Type())))
		}
		t.owner, holder, owner = v.Type(), v.Field(t.Index).Interface(), owner+"."+key
	}
	return t, nil
}

// with returns a copy of a stage or evaluator in which the parameter at the path has the value.
func with[S any](stage S, value any, path ...string) (S, error) {
	given := reflect.ValueOf(stage)
	if reflect.Indirect(given).Kind() != reflect.Struct {
		return stage, ml.BadParam(path[0], "there is no such parameter")
	}
	copied := reflect.New(reflect.Indirect(given).Type())
	copied.Elem().Set(reflect.Indirect(given))
	p, ok := param.Find(copied.Elem().Type(), path[0])
	if !ok {
		return stage, ml.BadParam(path[0], "%s has no such parameter", ml.TypeName(stage))
	}
	field := copied.Elem().Field(p.Index)
	if len(path) > 1 {
		var err error
		if value, err = with(field.Interface(), value, path[1:]...); err != nil {
			return stage, err
		}
	}
	if !assign(field, reflect.ValueOf(value)) {
		return stage, ml.BadParam(p.Name, "%#v is not valid (%s)", value, param.Describe(p.Type))
	}
	if given.Kind() != reflect.Pointer {
		copied = copied.Elem()
	}
	return copied.Interface().(S), nil
}

// assign sets dst from a value as Go's untyped constants would give it, and reports whether that fits.
func assign(dst, v reflect.Value) bool {
	switch {
	case !v.IsValid():
		return false
	case v.Type().AssignableTo(dst.Type()):
		dst.Set(v)
	case v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer:
		return assign(dst, v.Elem())
	case dst.Kind() == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return assign(dst.Elem(), v)
	case dst.Kind() == reflect.Slice && v.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), v.Len(), v.Len()))
		for i := range v.Len() {
			if !assign(dst.Index(i), v.Index(i)) {
				return false
			}
		}
	case dst.CanFloat() && (v.CanInt() || v.CanFloat()),
		dst.CanInt() && (v.CanInt() || v.CanFloat() && v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) < 1<<53):
		dst.Set(v.Convert(dst.Type()))
	default:
		return false
	}
	return true
}
