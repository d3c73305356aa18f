package parquetfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/goml/goml/frame"
)

// A column is a field at the top of a file's schema.
type column struct {
	name   string
	typ    frame.Type // empty if it can hold only nulls
	note   string     // why it is opaque
	leaves []leaf     // one for a scalar or a list, four for Spark's vector, none if there is nothing to read
}

// A leaf is a sequence of primitive values, with levels that place them in rows.
type leaf struct {
	index    int // among the file's leaves
	physical format.Type
	length   int // of a fixed-length value, in bytes
	meaning  meaning
	repeated bool
	inner    byte // the lists that it lies in, beyond the first
	listDef  byte // the definition level of an empty list; a null one's is lower
	maxDef   byte // the definition level of a value
}

// A node is a part of the schema's tree.
type node struct {
	*format.SchemaElement
	children []node
	index    int  // of its first leaf
	def      byte // its definition level
}

var errSchema = errors.New("its schema is malformed, or nested too deeply")

// parseSchema returns the columns of a flattened schema, and the number of its leaves.
func parseSchema(elements []format.SchemaElement) (columns []column, leaves int, err error) {
	root, leaves, err := parseTree(elements)
	for _, n := range root.children {
		c := n.column()
		c.name = strings.Clone(n.Name) // lets go of the footer
		columns = append(columns, c)
	}
	return columns, leaves, err
}

func parseTree(elements []format.SchemaElement) (root node, leaves int, err error) {
	var parse func(depth int, def byte) (node, error)
	parse = func(depth int, def byte) (node, error) {
		if len(elements) == 0 || depth > maxNesting {
			return node{}, errSchema
		}
		n := node{SchemaElement: &elements[0], index: leaves, def: def}
		elements = elements[1:]
		if depth > 0 && n.RepetitionType.V != format.Required {
			n.def++
		}
		if depth > 0 && n.isLeaf() {
			leaves++
		}
		for range n.NumChildren.V {
			child, err := parse(depth+1, n.def)
			if err != nil {
				return node{}, err
			}
			n.children = append(n.children, child)
		}
		return n, nil
	}
	if root, err = parse(0, 0); err != nil || len(elements) > 0 {
		return node{}, 0, errSchema
	}
	return root, leaves, nil
}

func (n node) isLeaf() bool     { return n.Type.Valid && n.NumChildren.V == 0 }
func (n node) isRepeated() bool { return n.RepetitionType.V == format.Repeated }

func (n node) isList() bool {
	_, list := n.LogicalType.Value.(*format.ListType)
	return list || n.ConvertedType.Valid && n.ConvertedType.V == deprecated.List
}

func (n node) column() column {
	if l, ok := n.scalar(); ok {
		switch t := l.natural(); t {
		case "":
			return column{}
		case frame.Opaque:
			return column{typ: t, note: "it holds a kind of value that goml has no type for"}
		default:
			return column{typ: t, leaves: []leaf{l}}
		}
	}
	if l, ok := n.numbers(); ok {
		return column{typ: frame.Vector, leaves: []leaf{l}}
	}
	if l, ok := n.list(); ok && l.natural() == frame.Text {
		return column{typ: frame.List, leaves: []leaf{l}}
	}
	if leaves, ok := n.sparkVector(); ok {
		return column{typ: frame.Vector, leaves: leaves}
	}
	if n.isList() || n.isRepeated() {
		return column{typ: frame.Opaque, note: "it is a list of something other than numbers or text"}
	}
	return column{typ: frame.Opaque, note: "it is a struct or a map"}
}

func (n node) leaf() leaf {
	l := leaf{index: n.index, physical: n.Type.V, length: int(n.TypeLength.V), meaning: meaningOf(n.SchemaElement), maxDef: n.def}
	if l.physical == format.Int96 {
		l.length = 12
	}
	return l
}

func (n node) scalar() (leaf, bool) { return n.leaf(), n.isLeaf() && !n.isRepeated() }

func (n node) numbers() (leaf, bool) {
	l, ok := n.list()
	return l, ok && isNumber(l.natural())
}

// list returns the leaf of a list of scalars: a bare repeated value, or a list of two or three levels.
func (n node) list() (leaf, bool) {
	if n.isList() && !n.isRepeated() && len(n.children) == 1 {
		n = n.children[0]
	} else if !n.isLeaf() {
		return leaf{}, false
	}
	element := n
	if len(n.children) == 1 && !n.children[0].isRepeated() {
		element = n.children[0]
	}
	l := element.leaf()
	l.repeated, l.listDef = true, n.def-1
	return l, n.isRepeated() && element.isLeaf()
}

func (n node) sparkVector() ([]leaf, bool) {
	if n.isRepeated() || !slices.EqualFunc(n.children, sparkFields, func(child node, name string) bool { return child.Name == name }) {
		return nil, false
	}
	kind, ok1 := n.children[0].scalar()
	size, ok2 := n.children[1].scalar()
	indices, ok3 := n.children[2].numbers()
	values, ok4 := n.children[3].numbers()
	whole := kind.natural() == frame.Int && size.natural() == frame.Int && indices.natural() == frame.Int
	return []leaf{kind, size, indices, values}, ok1 && ok2 && ok3 && ok4 && whole
}

func (c *column) isNumberList() bool { return c.typ == frame.Vector && len(c.leaves) == 1 }

// isWholeList reports whether the column is a list of whole numbers, which may be ids.
func (c *column) isWholeList() bool {
	return c.isNumberList() && c.leaves[0].natural() == frame.Int
}

func isNumber(t frame.Type) bool { return t == frame.Int || t == frame.Float }
