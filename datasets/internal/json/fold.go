package json

import (
	"bytes"
	"io"

	"github.com/goml/goml/datasets/internal/textfile"
	"github.com/goml/goml/rdd"
)

// asLines returns the file with an object on each line, which it has unless it is an array or is indented.
func asLines(f textfile.File) (textfile.File, error) {
	prefix, err := f.Prefix()
	first, rest, _ := bytes.Cut(bytes.TrimSpace(prefix), []byte{'\n'})
	first, rest = bytes.TrimSpace(first), bytes.TrimLeft(rest, "\r\n")
	indented := len(rest) > 0 && first[0] == '{' && first[len(first)-1] != '}' && rest[0] != '{'
	if indented || bytes.HasPrefix(first, []byte{'['}) {
		f = f.Folded(folder{})
	}
	return f, err
}

// A folder breaks the line after each outermost object, and blanks out an array around them.
type folder struct{}

func init() { rdd.Register[folder]() }

func (folder) Fold(r io.Reader) io.Reader { return &folding{r: r} }

// cutShort is what a folder adds to a text that ends with a bracket open. It is what a crash leaves in files, too.
const cutShort = 0

type folding struct {
	r io.Reader
	// depth counts the open brackets, and rows is the depth at which the objects stand.
	depth, rows     int
	quoted, escaped bool
	ended           bool // an outermost object has ended on this line
}

func (f *folding) Read(p []byte) (int, error) {
	n, err := f.r.Read(p)
	for i, c := range p[:n] {
		if significant[c] || f.escaped {
			p[i] = f.fold(c)
		}
	}
	if err == io.EOF && f.depth > 0 {
		if err = nil; n < len(p) {
			p[n], f.depth = cutShort, 0
			n++
		}
	}
	return n, err
}

var significant = [256]bool{'\n': true, '"': true, '\\': true, ',': true, '[': true, ']': true, '{': true, '}': true}

func (f *folding) fold(c byte) byte {
	switch {
	case c == '\n':
		ended := f.ended
		if f.quoted, f.escaped, f.ended = false, false, false; !ended {
			return '\r'
		}
	case f.escaped:
		f.escaped = false
	case c == '"':
		f.quoted = !f.quoted
	case f.quoted:
		f.escaped = c == '\\'
	case c == ',' && f.depth == f.rows:
		f.ended = false
		return '\n'
	case c == '[' && f.depth == 0:
		f.depth, f.rows = 1, 1
		return ' '
	case c == ']' && f.depth == 1 && f.rows == 1:
		f.depth, f.rows = 0, 0
		return '\n'
	case c == '[' || c == '{':
		f.depth++
	case (c == ']' || c == '}') && f.depth > f.rows:
		f.depth--
		f.ended = f.depth == 0
	}
	return c
}

// IsLines reports whether a file has an object on each line.
func IsLines(f textfile.File) (bool, error) {
	f, err := asLines(f)
	return f.IsPlain(), err
}
