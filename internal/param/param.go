// Package param reads parameter declarations: the exported fields of a struct, and their tags.
// Package ml documents the tags.
package param

import (
	"reflect"
	"strings"
	"sync"
	"unicode"
)

// A Param is one declared parameter.
type Param struct {
	Name     string // the field's name with a small first letter
	Index    int    // of the field
	Type     reflect.Type
	Doc      string
	Default  string
	Required bool
	Range    string   // an interval such as "[0,1)" or "(0,)"
	OneOf    []string // the allowed strings
	Reads    []string // for a column name: the kinds of column it may name
	Writes   string   // for a column name: the type of the column that is added
	When     string   // "name=value": the column is read only then
	Nests    []string // for a nested estimator: the parameters that it must have
}

var declared sync.Map // reflect.Type → []Param

// Of returns the parameters that struct type t declares.
func Of(t reflect.Type) []Param {
	if params, ok := declared.Load(t); ok {
		return params.([]Param)
	}
	var params []Param
	for f := range t.Fields() {
		if !f.IsExported() || f.Tag.Get("param") == "-" {
			continue
		}
		list := func(key string) []string {
			if tag := f.Tag.Get(key); tag != "" {
				return strings.Split(tag, ",")
			}
			return nil
		}
		name := []rune(f.Name)
		name[0] = unicode.ToLower(name[0])
		params = append(params, Param{
			Name: string(name), Index: f.Index[0], Type: f.Type,
			Doc: f.Tag.Get("doc"), Default: f.Tag.Get("default"), Required: f.Tag.Get("required") == "true",
			Range: f.Tag.Get("range"), OneOf: list("oneof"),
			Reads: list("reads"), Writes: f.Tag.Get("writes"), When: f.Tag.Get("when"), Nests: list("nests"),
		})
	}
	declared.Store(t, params)
	return params
}

// Find returns the parameter of struct type t that has the given name.
func Find(t reflect.Type, name string) (Param, bool) {
	for _, p := range Of(t) {
		if p.Name == name {
			return p, true
		}
	}
	return Param{}, false
}

// Names returns the names of the parameters that struct type t declares.
func Names(t reflect.Type) (names []string) {
	for _, p := range Of(t) {
		names = append(names, p.Name)
	}
	return names
}

// As returns a T whose fields hold the stage's parameters of the same names, so that stages with flat declarations of
// their own can share code. A field is plain where the parameter is a pointer, and zero where the stage has none.
func As[T any](stage any) (shared T) {
	from, to := reflect.Indirect(reflect.ValueOf(stage)), reflect.ValueOf(&shared).Elem()
	for _, field := range Of(to.Type()) {
		if p, ok := Find(from.Type(), field.Name); ok {
			if value := reflect.Indirect(from.Field(p.Index)); value.IsValid() {
				to.Field(field.Index).Set(value)
			}
		}
	}
	return shared
}

// Describe names the values of a parameter's type as a user would.
func Describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return Describe(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "whole number"
	case reflect.Float64:
		return "number"
	case reflect.String:
		return "text"
	case reflect.Interface:
		return "stage"
	case reflect.Slice:
		first, rest, nested := strings.Cut(Describe(t.Elem()), " of ")
		if nested {
			return "list of " + first + "s of " + rest
		}
		return "list of " + first + "s"
	}
	return "mapping"
}

// An Error is a fault in one parameter.
type Error struct {
	Name   string // a path such as "options.sep"; empty if no one parameter is at fault
	Reason string
	Item   int   // which item of a list, from 1; 0 for the whole value
	Cause  error // may be nil
}

func (e *Error) Error() string {
	if e.Name == "" {
		return e.Reason
	}
	return e.Name + ": " + e.Reason
}

func (e *Error) Unwrap() error { return e.Cause }

// Split returns the errors that err joins, to any depth.
func Split(err error) (all []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	switch {
	case ok:
		for _, each := range joined.Unwrap() {
			all = append(all, Split(each)...)
		}
	case err != nil:
		all = []error{err}
	}
	return all
}
