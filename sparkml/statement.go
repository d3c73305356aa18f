package sparkml

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// The stage is found by its name, so that only a program that needs it links the SQL engine.
const sqlClass = "SQLTransformer"

func sqlTransformer(s *stage) ml.Transformer {
	given := params[struct{ Statement string }](s)
	kind, linked := ml.Lookup(sqlClass)
	if !linked {
		s.fail(errors.New(`an SQLTransformer needs its package: import _ "github.com/goml/goml/sql"`))
		return nil
	}
	v := reflect.New(kind.Type).Elem()
	v.FieldByName("Statement").SetString(given.Statement)
	s.params = v.Interface()
	return v.Interface().(ml.Transformer)
}

// adaptStatement returns the stage as a pipeline keeps it. Unless the types of its columns are exact it remembers none,
// and takes the data's, as Spark does.
func adaptStatement(t ml.Transformer, in frame.Schema, exact bool) (ml.Transformer, error) {
	if _, err := t.Bind(in); err != nil && !errors.Is(err, ml.ErrNotRowWise) {
		return nil, err
	}
	v := reflect.New(reflect.TypeOf(t)).Elem()
	if v.Set(reflect.ValueOf(t)); !exact {
		v.FieldByName("Types").Set(reflect.ValueOf(map[string]frame.Type{}))
	}
	return v.Interface().(typeBound).ForSchema(in), nil
}

// findColumns notes what a statement reads besides the known columns, by giving it each that it misses, and what it
// writes. Spark finds a statement's columns in any letter case, so each takes its spelling from among spellings.
func (s *stage) findColumns(known, spellings []string) {
	var schema frame.Schema
	for _, name := range known {
		schema = append(schema, frame.Field{Name: name})
	}
	ops, err := s.model.Bind(schema)
	for missing, lacks := errors.AsType[*frame.MissingColumnError](err); lacks; missing, lacks = errors.AsType[*frame.MissingColumnError](err) {
		name := missing.Name
		if _, bare, qualified := strings.Cut(name, "."); qualified && !strings.Contains(string(s.ParamMap["statement"]), "`"+name+"`") {
			name = bare
		}
		if i := slices.IndexFunc(spellings, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 && !slices.Contains(spellings, name) {
			name = spellings[i]
		}
		if schema.Index(name) >= 0 { // it is of another table, which binding will tell
			return
		}
		schema, s.reads = append(schema, frame.Field{Name: name}), append(s.reads, columnOf(name, "number", "text", "list", "vector"))
		ops, err = s.model.Bind(schema)
	}
	for _, op := range ops {
		s.writes = append(s.writes, op.Out.Name)
	}
	if whole, err := adaptStatement(s.model, schema, false); ops == nil && err == nil {
		// Of a statement that needs all the rows, a column under an old name is taken to be the old column.
		out, _ := after(whole, schema)
		s.writes = slices.DeleteFunc(out.Names(), func(name string) bool { return schema.Index(name) >= 0 })
	}
}
