package pipeline

import (
	"math"
	"reflect"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame/split"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
)

type object = map[string]any

// JSONSchema returns the JSON Schema (draft 7) of pipeline files with the stages that are registered, ready to marshal.
func JSONSchema() map[string]any {
	source := object{"anyOf": []any{object{"type": "string"}, structSchema(reflect.TypeFor[datasets.Source]())}}
	return object{
		"$schema":              "http://json-schema.org/draft-07/schema#",
		"title":                "goml pipeline",
		"type":                 "object",
		"required":             []string{"data", "stages"},
		"additionalProperties": false,
		"properties": object{
			"name":     object{"type": "string", "description": "The run's name; by default the file's."},
			"seed":     object{"type": "integer", "description": "The seed of the split, and of every stage that sets none."},
			"data":     source,
			"sources":  object{"type": "object", "additionalProperties": source, "description": "More data, by the names that SQL stages join it under."},
			"test":     source,
			"split":    structSchema(reflect.TypeFor[holdOut](), reflect.TypeFor[split.By]()),
			"stages":   entriesSchema(ml.RoleEstimator, ml.RoleTransformer),
			"tune":     tuneSchema(),
			"evaluate": entriesSchema(ml.RoleEvaluator),
		},
	}
}

func entriesSchema(roles ...ml.Role) object {
	return object{"type": "array", "items": entrySchema(ml.Kinds(roles...), true)}
}

// entrySchema picks an entry's schema by its type, so that an editor complains of that type's parameters alone.
func entrySchema(kinds []ml.Kind, named bool) object {
	var names []string
	var cases []object
	for _, kind := range kinds {
		schema := structSchema(kind.Type)
		properties := schema["properties"].(object)
		if properties["type"] = (object{"description": kind.Doc}); named {
			properties["name"] = object{"type": "string"}
		}
		names = append(names, kind.Name)
		cases = append(cases, object{"if": object{"required": []string{"type"}, "properties": object{"type": object{"const": kind.Name}}}, "then": schema})
	}
	return object{"type": "object", "required": []string{"type"}, "properties": object{"type": object{"enum": names}}, "allOf": cases}
}

// structSchema describes a mapping that holds the parameters of all the types.
func structSchema(types ...reflect.Type) object {
	var params []param.Param
	for _, t := range types {
		params = append(params, param.Of(t)...)
	}
	properties, required := object{}, []string{}
	for _, p := range params {
		schema := valueSchema(p, p.Type)
		if schema["description"] = p.Doc; p.Default != "" {
			schema["default"] = plain(p.DefaultValue())
		}
		if properties[p.Name] = schema; p.Required {
			required = append(required, p.Name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func valueSchema(p param.Param, t reflect.Type) object {
	switch t.Kind() {
	case reflect.Pointer:
		return valueSchema(p, t.Elem())
	case reflect.Interface:
		return entrySchema(ml.NestedKinds(p.Nests), false)
	case reflect.Struct:
		return structSchema(t)
	case reflect.Slice:
		return object{"type": "array", "items": valueSchema(p, t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": valueSchema(p, t.Elem())}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.String:
		if len(p.OneOf) > 0 {
			return object{"enum": p.OneOf}
		}
		return object{"type": []string{"string", "number", "boolean"}} // any scalar is taken as it is written
	}
	schema := object{"type": "integer"}
	if t.Kind() == reflect.Float64 {
		schema["type"] = "number"
	}
	if p.Range != "" {
		bound := func(x float64, open bool, exclusive, inclusive string) {
			if open {
				inclusive = exclusive
			}
			if !math.IsInf(x, 0) {
				schema[inclusive] = x
			}
		}
		r := p.Interval()
		bound(r.Low, r.OpenLow, "exclusiveMinimum", "minimum")
		bound(r.High, r.OpenHigh, "exclusiveMaximum", "maximum")
	}
	return schema
}
