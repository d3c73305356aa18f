package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/internal/suggest"
)

// maxNodes bounds the values that a file's aliases may expand to.
const maxNodes = 5_000_000

// A decoder turns YAML nodes into parameter structs. It notes each mistake and goes on, so that all are told at once.
type decoder struct {
	path     string
	text     string                // of the file
	sets     map[*yaml.Node]string // the values that came from overrides, not from the file
	fixed    []string              // the paths that overrides set, which are therefore not tuned
	mistakes Mistakes
	nodes    int
	seed     int64 // of every stage that sets none
}

// A Mistake is one fault in a pipeline file.
type Mistake struct {
	Where   string // file:line:column, or the override
	Message string

	line, column int
}

// Mistakes is all the faults of a pipeline file, in its order.
type Mistakes []Mistake

func (m Mistakes) Error() string {
	lines := make([]string, len(m))
	for i, mistake := range m {
		lines[i] = mistake.Where + ": " + mistake.Message
	}
	return strings.Join(lines, "\n")
}

func (d *decoder) where(n *yaml.Node) string {
	if set, ok := d.sets[n]; ok {
		return "--set " + set
	}
	return fmt.Sprintf("%s:%d:%d", d.path, n.Line, n.Column)
}

// fault notes a mistake, unless the node has one already: a second mostly follows from the first.
func (d *decoder) fault(n *yaml.Node, format string, args ...any) {
	const most = 100
	m := Mistake{d.where(n), fmt.Sprintf(format, args...), n.Line, n.Column}
	if len(d.mistakes) < most && !slices.ContainsFunc(d.mistakes, func(old Mistake) bool {
		return old == m || old.Where == m.Where && n.Kind == yaml.ScalarNode
	}) {
		d.mistakes = append(d.mistakes, m)
	}
}

func (d *decoder) err() error {
	if len(d.mistakes) == 0 {
		return nil
	}
	slices.SortStableFunc(d.mistakes, func(a, b Mistake) int { return cmp.Or(a.line-b.line, a.column-b.column) })
	return d.mistakes
}

// follow resolves an alias. Once the file has expanded too far, every value is empty.
func (d *decoder) follow(n *yaml.Node) *yaml.Node {
	if d.nodes++; d.nodes == maxNodes {
		d.mistakes = Mistakes{{Where: d.where(n), Message: fmt.Sprintf("the aliases expand to over %d values", maxNodes)}}
	}
	if d.nodes >= maxNodes {
		return &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line, Column: n.Column}
	}
	return cmp.Or(n.Alias, n)
}

// An item is one key of a mapping and its value.
type item struct {
	name       string
	key, value *yaml.Node
}

// items returns a mapping's keys, with those merged in by <<.
func (d *decoder) items(n *yaml.Node, what string, depth int) (items []item) {
	const maxMerges = 16
	if n = d.follow(n); n.Kind != yaml.MappingNode || depth > maxMerges {
		d.fault(n, "%s must be a mapping of names to values, such as {name: value}", what)
		return nil
	}
	var merged []item
	first := map[string]*yaml.Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := d.follow(pair[0]), pair[1]
		switch {
		case key.Tag == "!!merge":
			for _, source := range d.list(value) {
				merged = append(merged, d.items(source, "what << merges", depth+1)...)
			}
		case first[key.Value] != nil:
			d.fault(key, "%s: %q is given twice, first on line %d; remove one", what, key.Value, first[key.Value].Line)
		default:
			items, first[key.Value] = append(items, item{key.Value, key, value}), key
		}
	}
	for _, it := range merged {
		if first[it.name] == nil {
			items, first[it.name] = append(items, it), it.key
		}
	}
	return items
}

// list returns a sequence's elements. A single value stands for a list of one.
func (d *decoder) list(n *yaml.Node) []*yaml.Node {
	if n = d.follow(n); n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// sparkOnly are Spark's parameters that steer how it computes, not what.
var sparkOnly = []string{
	"aggregationDepth", "maxMemoryInMB", "cacheNodeIds", "maxBlockSizeInMB", "solver", "numUserBlocks", "numItemBlocks", "blockSize",
	"checkpointInterval", "keepLastCheckpoint", "intermediateStorageLevel", "finalStorageLevel", "parallelism",
	"numPartitions", "maxLocalProjDBSize", "collectSubModels",
}

// known returns the items with valid names. A misspelt one is reported and then taken as what it was meant to be,
// so that no further mistakes follow from it.
func (d *decoder) known(items []item, what, noun string, valid []string) map[string]item {
	found := map[string]item{}
	for _, it := range items {
		switch meant, near := suggest.Nearest(it.name, valid); {
		case slices.Contains(valid, it.name):
			found[it.name] = it
		case slices.Contains(sparkOnly, it.name):
			d.fault(it.key, "%s: goml has no %q, which only tunes how Spark computes; remove it", what, it.name)
		default:
			d.fault(it.key, "%s: unknown %s %q%s", what, noun, it.name, suggest.Hint(it.name, valid))
			if _, given := found[meant]; near && !given {
				found[meant] = it
			}
		}
	}
	return found
}

// A place is where a struct's parameters stand in the file, by their paths, such as "options.sep".
type place struct {
	what   string
	node   *yaml.Node
	values map[string]*yaml.Node
}

// fields sets the addressable struct v from the items.
func (d *decoder) fields(items []item, v reflect.Value, at place, prefix string) {
	found := d.known(items, at.what, "parameter", param.Names(v.Type()))
	for _, p := range param.Of(v.Type()) {
		it, ok := found[p.Name]
		if !ok {
			continue
		}
		name, field := prefix+p.Name, v.Field(p.Index)
		at.values[name] = it.value
		if p.Nests != nil {
			d.nested(it.value, p, field, at, name)
			continue
		}
		if field.Kind() == reflect.Struct {
			d.fields(d.items(it.value, at.what+": "+name, 0), field, at, name+".")
			d.report(at, name+".", param.Resolve(field))
			continue
		}
		if p.Name == "statement" || p.Name == "query" {
			d.checkComments(it.value, at.what+": "+name)
		}
		if d.value(it.value, field, at.what+": "+name); field.Kind() == reflect.String && field.Len() == 0 && p.Default != "" {
			d.fault(it.value, "%s: %s cannot be empty; leave it out for %q%s", at.what, name, p.Default, wayRound(v.Type(), p.Name))
		}
	}
}

// wayRound tells how a stage of type t can do without the column that a parameter names, if one setting does that.
func wayRound(t reflect.Type, name string) string {
	p, _ := param.Find(t, name)
	setting, reading, _ := strings.Cut(p.When, "=")
	choice, _ := param.Find(t, setting)
	if len(choice.OneOf) != 2 {
		return ""
	}
	return fmt.Sprintf("; for data with no such column, set %s: %s", setting, choice.OneOf[1-slices.Index(choice.OneOf, reading)])
}

// value sets v, a scalar, a mapping or a list of any depth.
func (d *decoder) value(n *yaml.Node, v reflect.Value, what string) {
	switch target := d.follow(n); {
	case target.Tag == "!!null" && (target.Value == "" || v.Kind() != reflect.String):
		d.fault(n, "%s needs a value (%s)", what, param.Describe(v.Type()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem(), what)
	case v.Kind() == reflect.Slice:
		for _, element := range d.list(n) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			d.value(element, v.Index(v.Len()-1), what)
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, it := range d.items(n, what, 0) {
			element := reflect.New(v.Type().Elem()).Elem()
			d.value(it.value, element, what+"."+it.name)
			v.SetMapIndex(reflect.ValueOf(it.name), element)
		}
	case target.Kind != yaml.ScalarNode:
		d.fault(n, "%s takes a single value (%s)", what, param.Describe(v.Type()))
	case !setScalar(v, target):
		d.fault(n, "%s: %q is not valid (%s)", what, target.Value, param.Describe(v.Type()))
	}
}

// setScalar reads a value by the parameter's type, not by YAML's guess, which would make 007 a 7 and 010 an 8.
func setScalar(v reflect.Value, n *yaml.Node) bool {
	x, err := strconv.ParseFloat(n.Value, 64)
	isNumber := err == nil || n.Tag == "!!float" && n.Decode(&x) == nil
	switch whole, err := strconv.ParseInt(n.Value, 10, 64); {
	case v.Kind() == reflect.String:
		v.SetString(n.Value)
	case v.Kind() == reflect.Bool:
		return (&yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToLower(n.Value)}).Decode(v.Addr().Interface()) == nil && n.Value != ""
	case v.CanFloat() && isNumber:
		v.SetFloat(x)
	case v.CanInt() && err == nil && !v.OverflowInt(whole):
		v.SetInt(whole)
	case v.CanInt() && isNumber && x == math.Trunc(x) && math.Abs(x) < 1<<53 && !v.OverflowInt(int64(x)):
		v.SetInt(int64(x))
	default:
		return false
	}
	return true
}

// report notes the faults that err joins, each at the parameter that it names.
func (d *decoder) report(at place, prefix string, err error) {
	for _, fault := range param.Split(err) {
		d.fault(at.locate(prefix, fault), "%s: %s%v", at.what, prefix, fault)
	}
}

func (at place) locate(prefix string, err error) *yaml.Node {
	bad, ok := errors.AsType[*param.Error](err)
	if !ok || at.values[prefix+bad.Name] == nil {
		return at.node
	}
	n := at.values[prefix+bad.Name]
	if list := cmp.Or(n.Alias, n); bad.Item > 0 && bad.Item <= len(list.Content) {
		return list.Content[bad.Item-1]
	}
	return n
}
