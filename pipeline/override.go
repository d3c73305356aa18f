package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/internal/suggest"
)

// override puts "path.to.key=value" into the document, so that it is checked like the rest.
// The path starts at a stage's name or at a key of the file.
func (d *decoder) override(root *yaml.Node, override string) {
	if err := datasets.CheckPassword(override); err != nil { // before a message can repeat it
		d.mistakes = append(d.mistakes, Mistake{Where: "--set", Message: err.Error()})
		return
	}
	var node func(n *yaml.Node) *yaml.Node
	node = func(n *yaml.Node) *yaml.Node {
		d.sets[n] = override
		for _, element := range n.Content {
			node(element)
		}
		return n
	}
	path, text, _ := strings.Cut(override, "=")
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 || text == "-" {
		document.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Value: text}} // such as a lone | or #
	}
	value := node(document.Content[0])
	if text == "" || root.Kind != yaml.MappingNode {
		d.fault(value, "write it as stage.parameter=value")
		return
	}

	keys, at := strings.Split(path, "."), root
	stages, names := stageNodes(root)
	stage := func(keys []string) int { return slices.Index(names, strings.Join(keys, ".")) }
	d.fixed = append(d.fixed, path)
	if axis, ok := strings.CutPrefix(path, "tune.grid."); ok {
		keys = []string{"tune", "grid", axis}
	} else if i := stage(keys[:len(keys)-1]); i >= 0 {
		keys, at = keys[len(keys)-1:], stages[i]
	} else if i := stage(keys[:max(len(keys)-2, 0)]); i >= 0 && !slices.Contains(topKeys, keys[0]) { // in a nested stage
		keys, at = keys[len(keys)-2:], stages[i]
	} else if slices.Contains(names, path) {
		d.fault(value, "write it as %s.parameter=value", path)
		return
	} else if !slices.Contains(topKeys, keys[0]) || len(keys) > 1 && (keys[0] == "stages" || keys[0] == "evaluate") {
		d.fault(value, "no stage is named %q%s", keys[0], suggest.Hint(keys[0], names))
		return
	}
	for n, key := range keys {
		i := keyIndex(at, key)
		if i < 0 {
			i, at.Content = len(at.Content), append(at.Content, node(&yaml.Node{Kind: yaml.ScalarNode, Value: key}), value)
		}
		next := value
		if n < len(keys)-1 {
			next = node(&yaml.Node{Kind: yaml.MappingNode})
			if old := cmp.Or(at.Content[i+1].Alias, at.Content[i+1]); old.Kind == yaml.MappingNode && old != value {
				next = ownCopy(old)
			} else if old != value && (key == "data" || key == "test" || n == 1 && keys[0] == "sources") {
				next.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Value: "path"}, old}
			}
		}
		at.Content[i+1], at = next, next
	}
}

// ownCopy copies a node, so that a change to it does not reach its aliases.
func ownCopy(n *yaml.Node) *yaml.Node {
	c := *cmp.Or(n.Alias, n)
	c.Content = slices.Clone(c.Content)
	return &c
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// stageNodes returns the stages that are mappings, ready to be changed, with the names that New will give them.
func stageNodes(root *yaml.Node) (stages []*yaml.Node, names []string) {
	i := keyIndex(root, "stages")
	if i < 0 || root.Content[i+1].Kind != yaml.SequenceNode {
		return nil, nil
	}
	list, taken, quiet := root.Content[i+1].Content, map[string]bool{}, decoder{}
	for j := range list {
		if list[j] = ownCopy(list[j]); list[j].Kind == yaml.MappingNode {
			given := map[string]string{}
			for _, it := range quiet.items(list[j], "", 0) {
				given[it.name] = quiet.follow(it.value).Value
			}
			stages, names = append(stages, list[j]), append(names, unique(cmp.Or(given["name"], given["type"]), taken))
		}
	}
	return stages, names
}
