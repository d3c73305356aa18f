// Package textfile cuts text files into parts of whole records, for a format's parser to read in parallel.
//
// A format looks at [File.Head], calls [Split], and passes the [Plan] to [Source] inside an rdd plan. Its parser
// then sees valid UTF-8 with true line numbers, whatever the file's compression and encoding.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/goml/goml/datasets/internal/rejects"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/datafile"
	"github.com/goml/goml/internal/vfs"
)

const (
	// MaxRecord is the limit on the bytes of a line, or of a record that spans lines.
	MaxRecord = 64 << 20
	// HeadSize is the usual size of a head.
	HeadSize = 32 << 10
	// padding is the spare capacity of the text that a parser gets, so that it may load whole words.
	padding = 32
)

// Encoding returns the named encoding. For UTF-8 that leaves bytes alone, so that bad ones can be reported.
func Encoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	e, err := htmlindex.Get(name)
	if e == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return e, err
}

// A File is a text file. It is plain data, and holds nothing open.
type File struct {
	Name string // for messages
	// Start and Line are the offset in the text, and the line, at which the records begin.
	Start, Line int64
	Rejects     rejects.Log

	path     string
	data     []byte // the content, if there is no path
	size     int64
	encoding string
	direct   bool  // the text is the file's own bytes, from skip on
	skip     int64 // a byte-order mark
	returns  bool  // lines end with a lone carriage return
	folder   Folder
}

// Open describes the file at path.
func Open(path, encoding string) (File, error) {
	info, err := vfs.Stat(path)
	if err != nil {
		return File{}, err
	}
	absolute, err := vfs.Abs(path)
	if err != nil {
		return File{}, err
	}
	return File{Name: path, path: absolute, size: info.Size(), encoding: encoding}.examine()
}

// FromBytes describes a file held in memory.
func FromBytes(name string, data []byte, encoding string) (File, error) {
	return File{Name: name, data: data, size: int64(len(data)), encoding: encoding}.examine()
}

func (f File) examine() (File, error) {
	f.Line = 1
	e, err := Encoding(f.encoding)
	if err != nil {
		return f, err
	}
	text, err := f.read(nil, f.from(0), HeadSize)
	if err != nil {
		return f, err
	}
	if len(text) == 0 {
		return f, fmt.Errorf("%s: the file is empty", f.Name)
	}
	if bytes.HasPrefix(text, []byte("SQLite format 3\x00")) {
		return f, fmt.Errorf("%s: the file is an SQLite database; give the URL sqlite:%[1]s, and a query", f.Name)
	}
	if bytes.IndexByte(text[:min(len(text), 2)], 0) >= 0 {
		return f, f.fault(1, "the text starts with a zero byte; set options.encoding to the file's, such as utf-16le")
	}
	if e == encoding.Nop && !datafile.Compressed(f.Name) {
		// Where decoding changes nothing, tasks can start in the middle of the file.
		raw, err := f.read(nil, io.NewSectionReader(f.stored(), 0, f.size), 8)
		if err != nil {
			return f, err
		}
		bare := bytes.TrimPrefix(raw, []byte("\uFEFF"))
		f.direct, f.skip = bytes.HasPrefix(text, bare), int64(len(raw)-len(bare))
	}
	f.returns = bytes.Count(text, []byte{'\r'}) > 2*bytes.Count(text, newline)
	return f, nil
}

var newline = []byte{'\n'}

// Head returns the whole lines in the first n bytes, in the form that [Part.Text] has, and whether they are all.
func (f File) Head(n int) (head Part, whole bool, err error) {
	text, err := f.read(nil, f.from(0), n)
	if err != nil {
		return head, false, err
	}
	if whole = len(text) < n; !whole {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
		if len(text) == 0 && n >= MaxRecord {
			return head, false, f.fault(1, tooLong)
		}
	}
	if line, reason := checkText(text); reason != "" {
		return head, false, f.fault(1+line, reason)
	}
	return newPart(f, 0, 1, int64(bytes.Count(text, newline)), text), whole, nil
}

var tooLong = fmt.Sprintf("the line is longer than the limit of %d MB", MaxRecord>>20)

func (f File) fault(line int64, reason string) error {
	return fmt.Errorf("%s: %s", f.where(line), reason)
}

func (f File) where(line int64) string {
	return frame.Origin{File: f.Name, IsLine: f.folder == nil, First: line}.Where(0)
}

// checkText returns why the bytes are not text, if so, and after how many lines.
func checkText(text []byte) (line int64, reason string) {
	if utf8.Valid(text) {
		return 0, ""
	}
	for l := range bytes.Lines(text) {
		if !utf8.Valid(l) {
			break
		}
		line++
	}
	return line, "the line is not UTF-8; set options.encoding to the file's, such as windows-1252"
}

// stored returns a reader of the file's bytes, which may be dropped at any time.
func (f File) stored() io.ReaderAt {
	if f.path == "" {
		return bytes.NewReader(f.data)
	}
	return vfs.Reader(f.path, f.size)
}

// A cursor reads a file's text.
type cursor struct {
	file   File
	text   io.Reader // nil until the first read
	offset int64
}

// from returns a cursor at the offset, or at 0 if the file cannot be entered in the middle.
func (f File) from(offset int64) *cursor {
	if !f.direct {
		return &cursor{file: f}
	}
	return &cursor{f, io.NewSectionReader(f.stored(), f.skip+offset, max(f.size-f.skip-offset, 0)), offset}
}

func (c *cursor) Read(p []byte) (n int, err error) {
	if c.text == nil {
		if c.text, err = c.file.decode(); err != nil {
			return 0, err
		}
	}
	n, err = c.text.Read(p)
	c.offset += int64(n)
	if c.file.returns {
		for i, b := range p[:n] {
			if b == '\r' {
				p[i] = '\n'
			}
		}
	}
	return n, err
}

func (f File) decode() (io.Reader, error) {
	e, err := Encoding(f.encoding)
	if err != nil {
		return nil, err
	}
	r, err := datafile.Decompress(f.Name, bufio.NewReaderSize(io.NewSectionReader(f.stored(), 0, f.size), 2*HeadSize))
	if err != nil {
		return nil, err
	}
	if r = transform.NewReader(r, unicode.BOMOverride(e.NewDecoder())); f.folder != nil {
		r = f.folder.Fold(r)
	}
	return r, nil
}

// read returns the next n bytes of r, or all that are left, in buf if they fit.
func (f File) read(buf []byte, r io.Reader, n int) ([]byte, error) {
	buf = room(buf, n)
	for len(buf) < n {
		got, err := r.Read(buf[len(buf):n])
		if buf = buf[:len(buf)+got]; err == io.EOF {
			break
		} else if err != nil {
			return nil, f.failed(err)
		}
	}
	return buf, nil
}

func (f File) failed(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: the archive is truncated; fetch or compress it again", f.Name)
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}
