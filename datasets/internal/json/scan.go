package json

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/goml/goml/datasets/internal/textfile"
)

const maxDepth, maxName = 100, 4096

// A scanner cuts a line of a [textfile.Part.Text] into the values of its columns. It unescapes strings in place.
type scanner struct {
	text    []byte
	root    key
	names   []string         // of the columns
	numbers map[string]int32 // of the columns, by name
	// values are those of the line, and items those of its arrays.
	values, items []value
	scratch       []byte
}

// A key is a place in the tree of objects.
type key struct {
	column   int32
	children map[string]*key
	// Lines mostly repeat one another, so a key remembers what came first within it, and what came after it.
	first, after lead
}

// A lead is the text up to a value, such as `, "age": `, and the key that it spells.
type lead struct {
	text []byte
	key  *key
	// The first 16 bytes, and which bits of them are the text's.
	words, masks [2]uint64
}

// set copies the text, as a [Decoder]'s keys outlive it.
func (l *lead) set(text []byte, k *key) {
	l.text, l.key = append(l.text[:0], text...), k
	for n := range l.words {
		l.masks[n] = 1<<(8*min(max(len(text)-8*n, 0), 8)) - 1
		l.words[n] = binary.LittleEndian.Uint64(text[8*n:8*n+8]) & l.masks[n]
	}
}

func (l *lead) isAt(text []byte, i int) bool {
	at := text[i : i+16]
	return binary.LittleEndian.Uint64(at)&l.masks[0] == l.words[0] && binary.LittleEndian.Uint64(at[8:])&l.masks[1] == l.words[1] &&
		(len(l.text) <= len(at) || bytes.HasPrefix(text[i:], l.text))
}

// A syntaxError is a fault at a position in the text.
type syntaxError struct {
	at     int
	reason string
}

func (e *syntaxError) Error() string { return e.reason }

func (s *scanner) unexpected(i int, wanted string) error {
	switch s.text[i] {
	case '\n':
		return &syntaxError{i, "the row ends where JSON needs " + wanted + "; it may have been cut short"}
	case cutShort:
		return &syntaxError{i, "the file is cut short, or lacks a closing bracket; fetch or write it again"}
	case '\'':
		wanted += ", and its quotes are double ones"
	}
	found := s.text[i : i+bytes.IndexAny(s.text[i+1:], "\r\n")+1]
	return &syntaxError{i, fmt.Sprintf("found %s where JSON needs %s", textfile.Quote(found), wanted)}
}

func (s *scanner) skip(i int) int {
	for c := s.text[i]; c == ' ' || c == '\t' || c == '\r'; c = s.text[i] {
		i++
	}
	return i
}

// row reads the object at text[i], which must end the line.
func (s *scanner) row(i int) (err error) {
	if s.values, s.items = s.values[:0], s.items[:0]; s.text[i] != '{' {
		return s.unexpected(i, `an object for each row, such as {"age": 31}`)
	}
	if i, err = s.object(i, &s.root, 1); err != nil {
		return err
	}
	if i = s.skip(i); s.text[i] != '\n' {
		return s.unexpected(i, "the end of the row")
	}
	return nil
}

// object reads the object at text[i]. Its members become values, unless parent is nil.
func (s *scanner) object(i int, parent *key, depth int) (_ int, err error) {
	var none key
	next := &cmp.Or(parent, &none).first
	for first := true; ; first = false {
		if next.key != nil && next.isAt(s.text, i) {
			i += len(next.text)
		} else {
			from := i
			switch i = s.skip(i); {
			case s.text[i] == '}':
				return i + 1, nil
			case first && s.text[s.skip(i+1)] == '}':
				return s.skip(i+1) + 1, nil
			case !first && s.text[i] != ',':
				return 0, s.unexpected(i, "a comma or }")
			}
			var k *key
			if k, i, err = s.key(s.skip(i+1), parent); err != nil {
				return 0, err
			}
			i = s.skip(i)
			next.set(s.text[from:i], k)
		}
		k := next.key
		at := len(s.values)
		if i = s.skip(i); s.text[i] != '{' && s.text[i] != '[' {
			s.values = append(s.values, value{}) // filled in place, which spares a copy
			i, err = s.scalar(&s.values[at], i)
		} else {
			var v value
			i, err = s.nested(&v, i, k, depth)
			s.values = append(s.values, v)
		}
		switch {
		case err != nil:
			return 0, err
		case k == nil:
			s.values = s.values[:at]
		default:
			s.values[len(s.values)-1].column, next = k.column, &k.after
		}
	}
}

// key reads a name and its colon.
func (s *scanner) key(i int, parent *key) (k *key, _ int, _ error) {
	if s.text[i] != '"' {
		return nil, 0, s.unexpected(i, "a name in quotes")
	}
	name, end, err := s.quoted(i)
	if err != nil {
		return nil, 0, err
	}
	if end = s.skip(end); s.text[end] != ':' {
		return nil, 0, s.unexpected(end, "a colon")
	}
	if parent != nil {
		if k = parent.children[string(name)]; k == nil {
			k, err = s.newKey(i, parent, string(name))
		}
	}
	return k, end + 1, err
}

func (s *scanner) newKey(at int, parent *key, name string) (*key, error) {
	path := cmp.Or(name, "_c")
	if parent != &s.root {
		path = s.names[parent.column] + "." + path
	}
	column, known := s.numbers[path]
	switch {
	case len(path) > maxName:
		return nil, &syntaxError{at, fmt.Sprintf("the name is longer than the limit of %d bytes", maxName)}
	case !known && len(s.names) >= textfile.MaxColumns:
		return nil, errTooWide
	case !known:
		column = int32(len(s.names))
		s.names, s.numbers[path] = append(s.names, path), column
	}
	if parent.children == nil {
		parent.children = map[string]*key{}
	}
	parent.children[name] = &key{column: column}
	return parent.children[name], nil
}

// nested reads the array or object at text[i], which k names, if it is not nil.
func (s *scanner) nested(v *value, i int, k *key, depth int) (end int, err error) {
	switch {
	case depth == maxDepth:
		return 0, &syntaxError{i, fmt.Sprintf("the value is nested deeper than the limit of %d", maxDepth)}
	case s.text[i] == '[':
		return s.array(v, i, depth+1)
	case k != nil:
		if end, err = s.vector(v, i); end > 0 || err != nil {
			return end, err
		}
	}
	*v = value{kind: object}
	return s.object(i, k, depth+1)
}

// array reads the array at text[i] into items.
func (s *scanner) array(v *value, i, depth int) (_ int, err error) {
	*v = value{kind: array, from: uint32(len(s.items))}
	for i = s.skip(i + 1); s.text[i] != ']' || v.size > 0; i = s.skip(i + 1) {
		at := len(s.items)
		s.items = append(s.items, value{})
		if c := s.text[i]; c != '{' && c != '[' {
			i, err = s.scalar(&s.items[at], i)
		} else {
			var item value
			i, err = s.nested(&item, i, nil, depth)
			s.items = append(s.items[:at], item)
		}
		if err != nil {
			return 0, err
		}
		v.kind, v.size = v.kind|s.items[at].kind<<ofItems, v.size+1
		if i = s.skip(i); s.text[i] == ']' {
			break
		} else if s.text[i] != ',' {
			return 0, s.unexpected(i, "a comma or ]")
		}
	}
	v.to = uint32(len(s.items))
	return i + 1, nil
}
