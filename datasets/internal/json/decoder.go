package json

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/goml/goml/datasets/internal/textfile"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/suggest"
)

// ErrTooManyRows is the error of a message beyond a decoder's limit.
var ErrTooManyRows = errors.New("there are too many rows")

// A Decoder reads messages that are one object or an array of them, each of which must have all its columns. Values
// mean what they do in a file. It serves one goroutine at a time.
type Decoder struct {
	parser
	usual, like frame.Schema
	maxRows     int
	batchRows   int
	stray       []string // the keys that the row under way has beside the columns
}

// A Message is the rows of one text.
type Message struct {
	Schema  frame.Schema // valid until the next message
	Batches []frame.Batch
	Rows    int
	IsArray bool
}

// NewDecoder returns a decoder of the columns of like, which are as in [Options]. Until its values call for another, a
// column has the type that it has in usual. A batch has at most batchRows rows, and a message maxRows.
func NewDecoder(usual, like frame.Schema, batchRows, maxRows int) *Decoder {
	d := &Decoder{usual: usual, like: like, batchRows: batchRows, maxRows: maxRows}
	d.table = &table{columns: make([]column, len(usual))}
	d.forget()
	return d
}

// forget drops all the keys that messages have had.
func (d *Decoder) forget() {
	d.scanner = scanner{text: d.text, names: d.usual.Names(), numbers: map[string]int32{}}
	for j, name := range d.names {
		d.numbers[name] = int32(j)
	}
	d.builders = make([]builder, len(d.names))
}

// Decode reads a message. A fault of one row is a [*frame.CellError], whose Row counts from the start of the message and
// whose Column is empty for a fault of syntax.
func (d *Decoder) Decode(message []byte) (m Message, err error) {
	const fewStrayKeys = 256
	if message = bytes.TrimPrefix(message, []byte("\uFEFF")); !utf8.Valid(message) {
		return m, errors.New("the text is not UTF-8")
	}
	most := min(bytes.Count(message, []byte{'{'}), d.maxRows)
	for j, f := range d.usual {
		// Dense vectors would take far more room than a text that is too short to spell them out.
		d.columns[j] = column{frame.Field{Name: f.Name, Type: f.Type, Size: f.Size}, f.Size*most > len(message)}
	}
	for again := true; again && err == nil; again = d.retype() {
		if len(d.names) > len(d.usual)+fewStrayKeys {
			d.forget()
		}
		m, err = d.pass(message, most)
	}
	m.Schema = d.schema()
	return m, err
}

// retype gives the columns the types that their values call for, and reports whether one has changed.
func (d *Decoder) retype() (changed bool) {
	for j := range d.columns {
		c, b := &d.columns[j], &d.builders[j]
		if b.kinds&scalars != 0 {
			t := b.fieldLike(d.like[j]).Type
			c.field.Type, changed = t, changed || t != c.field.Type
		} else if b.kinds&sparse != 0 && !c.sparse {
			c.sparse, changed = true, true
		}
	}
	return changed
}

// pass reads a message of at most so many rows into the present columns.
func (d *Decoder) pass(message []byte, most int) (m Message, err error) {
	// The scanner takes one line, may change it, and loads whole words beyond it.
	d.text = append(append(slices.Grow(d.text[:0], len(message)+32), message...), '\n')
	for rest := d.text[:len(message)]; ; {
		i := bytes.IndexByte(rest, '\n')
		if i < 0 {
			break
		}
		rest[i], rest = '\r', rest[i+1:]
	}
	width := 0
	for j, c := range d.columns {
		b := &d.builders[j]
		b.finding, b.column, b.line = finding{}, c, -1
		if width++; !c.sparse {
			width += c.field.Size
		}
	}
	d.lines, d.line = d.lines[:0], 0
	flush := func() {
		b := d.batch()
		b.Origin = frame.Origin{First: int64(m.Rows-b.Len) + 1}
		m.Batches, d.lines = append(m.Batches, b), d.lines[:0]
	}
	at := d.skip(0)
	if m.IsArray = d.text[at] == '['; m.IsArray {
		at = d.skip(at + 1)
	}
	for more := !m.IsArray || d.text[at] != ']'; more; {
		if m.Rows == d.maxRows {
			return m, ErrTooManyRows
		}
		if len(d.lines) == 0 {
			d.allocate(max(min(frame.BatchRows(width), d.batchRows, most-m.Rows), 1))
		}
		if at, err = d.next(at); err != nil {
			return m, d.fault(m.Rows, err)
		}
		if m.Rows++; len(d.lines) == d.capacity {
			flush()
		}
		at = d.skip(at)
		if more = m.IsArray && d.text[at] == ','; more {
			at = d.skip(at + 1)
		}
	}
	if m.IsArray {
		if d.text[at] != ']' {
			return m, d.fault(m.Rows-1, d.unexpected(at, "a comma or ]"))
		}
		at = d.skip(at + 1)
	}
	if d.text[at] != '\n' {
		return m, d.fault(max(m.Rows-1, 0), d.unexpected(at, "the end; put several rows in an array"))
	}
	if len(d.lines) > 0 {
		flush()
	}
	return m, nil
}

// next adds the row at text[at], and returns its end.
func (d *Decoder) next(at int) (end int, err error) {
	if d.values, d.items = d.values[:0], d.items[:0]; d.text[at] != '{' {
		return 0, d.unexpected(at, `an object for each row, such as {"age": 31}`)
	}
	if end, err = d.object(at, &d.root, 1); err != nil {
		return 0, err
	}
	d.stray = d.stray[:0]
	for i := range d.values {
		v := &d.values[i]
		if int(v.column) >= len(d.columns) {
			d.stray = append(d.stray, d.names[v.column])
			continue
		}
		b, like := &d.builders[v.column], d.like[v.column]
		if b.line == d.line {
			return 0, frame.BadCell(0, like.Name, "the row has it twice; keep one")
		}
		b.line = d.line
		fault := ""
		if like.Type != "" && v.kind != null {
			fault = d.conform(v, like)
		} else if v.kind&(scalars|null) == 0 {
			fault = "is not a single value"
		}
		if fault != "" {
			return 0, frame.BadCell(0, like.Name, "%s %s; correct it, or write null if the value is missing", d.describe(v), fault)
		}
		b.kinds |= v.kind
		d.store(b, v)
	}
	for j, f := range d.like {
		if d.builders[j].line != d.line {
			return 0, d.lacks(f.Name)
		}
	}
	d.lines, d.line = append(d.lines, d.line), d.line+1
	return end, nil
}

func (d *Decoder) lacks(name string) error {
	if key, near := suggest.Nearest(name, d.stray[:min(len(d.stray), 100)]); near && suggest.Slip(key, name) {
		return frame.BadCell(0, name, "the row lacks it, and has %s; is that misspelt?", textfile.Quote([]byte(key)))
	}
	return frame.BadCell(0, name, "the row lacks it; write null if the value is missing")
}

func (d *Decoder) fault(row int, err error) error {
	cell, ok := errors.AsType[*frame.CellError](err)
	if !ok {
		cell = &frame.CellError{Reason: err.Error()}
	}
	if syntax, ok := errors.AsType[*syntaxError](err); ok {
		cell.Reason = fmt.Sprintf("at byte %d: %s", syntax.at+1, syntax.reason)
	}
	cell.Row, cell.Where = row, frame.Origin{First: 1}.Where(row)
	return cell
}
