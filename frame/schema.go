package frame

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goml/goml/internal/suggest"
)

// Type is what a column holds.
type Type string

// The column types. Their names are part of the model file.
const (
	Float  Type = "float"  // float64
	Int    Type = "int"    // int64
	Bool   Type = "bool"   // bool
	Text   Type = "text"   // string
	Vector Type = "vector" // float64 vectors of one size, dense or sparse
	List   Type = "list"   // lists of strings of any length, such as the words of a text
	// Opaque is a column of a file that goml cannot represent. It reads as nulls, and no stage accepts it.
	Opaque Type = "opaque"
)

// IsScalar reports whether a cell is one number, bool or text.
func (t Type) IsScalar() bool { return t == Float || t == Int || t == Bool || t == Text }

// UnknownSize is the size of vectors in a schema that was worked out before the stages that make them were fitted.
const UnknownSize = -1

// A Field describes a column.
type Field struct {
	Name string
	Type Type
	// Size is the length of a vector column's vectors.
	Size int `json:",omitempty"`
	// Slots names the entries of a vector column's vectors, if they have names.
	Slots []string `json:",omitempty"`
	// Arity is the number of categories of each entry of a vector column's vectors, which then holds an index below
	// it, or 0 for an entry that is a quantity. It is nil if all are quantities.
	Arity []int `json:",omitempty"`
	// Indicators marks the entries of two categories that answer yes or no, as one-hot entries do, and so need no
	// further encoding. A column of scalars has one entry. It is nil if there are none.
	Indicators []bool `json:",omitempty"`
	// Levels is what the indices of a category column stand for or, for a vector of class scores, the label of each
	// entry, or for predicted text, the labels that can occur. It is nil where the indices stand for themselves.
	Levels []string `json:",omitempty"`
	// From names the original column that this one is a recoding of, if any, so that features keep the user's names.
	From string `json:",omitempty"`
	// Note says why a reader gave the column a type that the user may not expect. It is not saved.
	Note string `json:"-" cbor:"-"`
}

// Source returns the name that the user knows the column's content by.
func (f Field) Source() string { return cmp.Or(f.From, f.Name) }

// Slot returns the name of a vector column's entry i.
func (f Field) Slot(i int) string {
	if i < len(f.Slots) {
		return f.Slots[i]
	}
	return fmt.Sprintf("%s[%d]", f.Source(), i)
}

// Categories returns the number of categories of a vector column's entry i, or of a column of indices; 0 for a quantity.
func (f Field) Categories(i int) int {
	switch {
	case f.Type != Vector:
		return len(f.Levels)
	case i < len(f.Arity):
		return f.Arity[i]
	}
	return 0
}

// IsIndicator reports whether entry i is one of the Indicators.
func (f Field) IsIndicator(i int) bool { return i < len(f.Indicators) && f.Indicators[i] }

// A Schema describes a frame's columns, in order. Their names are distinct.
type Schema []Field

// Index returns the position of the named column, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s, func(f Field) bool { return f.Name == name })
}

// Names returns the names of the columns.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// Field returns the named column's field, or a [*MissingColumnError].
func (s Schema) Field(name string) (Field, error) {
	if i := s.Index(name); i >= 0 {
		return s[i], nil
	}
	return Field{}, &MissingColumnError{Name: name, Have: s.Names()}
}

// Select returns the fields of the named columns.
func (s Schema) Select(names ...string) (Schema, error) {
	at := s.positions()
	fields := make(Schema, len(names))
	for i, name := range names {
		j, ok := at[name]
		if !ok {
			return nil, &MissingColumnError{Name: name, Have: s.Names()}
		}
		fields[i] = s[j]
	}
	return fields, nil
}

func (s Schema) positions() map[string]int {
	at := make(map[string]int, len(s))
	for i, f := range s {
		at[f.Name] = i
	}
	return at
}

// After returns the schema as ops leave it.
func (s Schema) After(ops []Op) (Schema, error) {
	s, at := slices.Clone(s), s.positions()
	removed := map[int]bool{}
	for k, op := range ops {
		if op.Order != nil {
			return s.without(removed).leading(op.Order).After(ops[k+1:])
		}
		i, replaces := at[op.Replaces]
		if replaces = replaces && op.Replaces != ""; replaces {
			delete(at, op.Replaces)
		}
		switch {
		case op.Out.Name != "" && replaces:
			s[i], at[op.Out.Name] = op.Out, i
		case op.Out.Name != "":
			s, at[op.Out.Name] = append(s, op.Out), len(s)
		case replaces:
			removed[i] = true
		}
	}
	s = s.without(removed)
	return s, s.distinct()
}

func (s Schema) without(removed map[int]bool) Schema {
	kept := s[:0]
	for i, f := range s {
		if !removed[i] {
			kept = append(kept, f)
		}
	}
	return kept
}

// leading sorts s so that those of the named columns that it has come first.
func (s Schema) leading(names []string) Schema {
	rank := map[string]int{}
	for i, name := range names {
		rank[name] = i - len(names)
	}
	slices.SortStableFunc(s, func(a, b Field) int { return rank[a.Name] - rank[b.Name] })
	return s
}

func (s Schema) distinct() error {
	at := s.positions()
	for i, f := range s {
		if at[f.Name] != i {
			return fmt.Errorf("there is already a column %q; choose another name", f.Name)
		}
	}
	return nil
}

// A MissingColumnError reports a column that was asked for and is not there.
type MissingColumnError struct {
	Name string
	Have []string
}

func (e *MissingColumnError) Error() string {
	return fmt.Sprintf("there is no column %q%s", e.Name, suggest.Hint(e.Name, e.Have))
}
