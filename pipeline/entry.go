package pipeline

import (
	"cmp"
	"reflect"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/internal/suggest"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/predict"
)

// An entry is a stage or an evaluator; its value is nil if its type is unknown.
type entry struct {
	name  string
	value any
	place
}

func (d *decoder) entries(list item, seed int64, roles ...ml.Role) (entries []entry) {
	if list.value == nil {
		return nil
	}
	if d.follow(list.value).Tag == "!!null" {
		d.fault(list.key, "%s needs a list; write [] for none", list.name)
		return nil
	}
	names := map[string]bool{}
	d.seed = seed
	for _, node := range d.list(list.value) {
		var e entry
		items := d.items(node, "an entry of "+list.name, 0)
		if it, ok := remove(&items, "name"); ok {
			if d.value(it.value, reflect.ValueOf(&e.name).Elem(), "name"); names[e.name] {
				d.fault(it.value, "the name %q is taken by an earlier entry", e.name)
			}
			names[e.name] = true
		}
		if kind, ok := d.kind(node, &items, roles); ok {
			v := d.blank(kind)
			e.place = d.params(items, node, cmp.Or(e.name, kind.Name), v)
			e.value = v.Interface()
		}
		entries = append(entries, e)
	}
	return entries
}

// blank returns an addressable stage with only its seed set.
func (d *decoder) blank(kind ml.Kind) reflect.Value {
	v := reflect.New(kind.Type).Elem()
	if p, ok := param.Find(kind.Type, "seed"); ok && v.Field(p.Index).CanInt() {
		v.Field(p.Index).SetInt(d.seed)
	}
	return v
}

// nested sets a parameter that is a stage itself. Resolving the outer stage checks both.
func (d *decoder) nested(node *yaml.Node, p param.Param, field reflect.Value, at place, name string) {
	items := d.items(node, at.what+": "+name, 0)
	if i := slices.IndexFunc(items, func(it item) bool { return it.name == "type" }); i >= 0 {
		at.values[name] = items[i].value // so that a wrong type is not also told as a missing stage
	}
	kind, ok := d.kind(node, &items, []ml.Role{ml.RoleEstimator, ml.RoleTransformer})
	if !ok {
		return
	}
	if err := ml.CheckNested(p.Nests, kind.Type); err != nil {
		d.fault(at.values[name], "%s: %s: %v", at.what, name, err)
		return
	}
	v := d.blank(kind)
	d.fields(items, v, at, name+".")
	field.Set(v)
}

// kind takes an entry's type from its items. A misspelt type is reported and then taken as what it was meant to be.
func (d *decoder) kind(node *yaml.Node, items *[]item, roles []ml.Role) (ml.Kind, bool) {
	var valid []string
	for _, k := range ml.Kinds(roles...) {
		valid = append(valid, k.Name)
	}
	it, ok := remove(items, "type")
	if !ok {
		if d.follow(node).Kind == yaml.MappingNode {
			d.fault(node, "the entry needs a type, as in {type: %s}", valid[0])
		}
		return ml.Kind{}, false
	}
	name := d.follow(it.value).Value
	switch other, exists := ml.Lookup(name); {
	case slices.Contains(valid, name):
		return other, true
	case exists && other.Role == ml.RoleEvaluator:
		d.fault(it.value, "%s is an evaluator; move it to evaluate:", name)
	case exists && other.Role != ml.RoleModel:
		d.fault(it.value, "%s is a stage; move it to stages:", name)
	default:
		hint := suggest.Hint(name, valid)
		if slices.Contains(tunerTypes, name) {
			hint = " here; a search goes under tune:, beside stages:"
		} else if name == "SQLTransformer" {
			hint = " in this program, which must import " + predict.SQLPackage
		}
		d.fault(it.value, "unknown type %q%s", name, hint)
		if meant, _ := suggest.Nearest(name, valid); suggest.Slip(name, meant) {
			return ml.Lookup(meant)
		}
	}
	return ml.Kind{}, false
}

// remove takes the named item out of items.
func remove(items *[]item, name string) (item, bool) {
	i := slices.IndexFunc(*items, func(it item) bool { return it.name == name })
	if i < 0 {
		return item{}, false
	}
	it := (*items)[i]
	*items = slices.Delete(*items, i, i+1)
	return it, true
}
