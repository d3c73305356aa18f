package stream

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/ml"
)

// A file is what a folder's reader knows of one.
type file struct {
	progress
	seen  stamp // as it has been since
	since time.Time
}

// A progress is what a checkpoint holds of a file.
type progress struct {
	place
	stamp        // when it was last read
	ID    uint64 // what stays the same when it is renamed
	Sum   uint32 // of the first and the last bytes before Offset
	Whole bool   `cbor:",omitempty"` // it was read in one, so it cannot grow
}

type stamp struct{ Size, Changed int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

func (f *file) isRead(info fs.FileInfo) bool {
	return f.Offset == f.Size && f.stamp == stampOf(info) && f.ID == fileID(info)
}

// settled reports whether the file's writer seems to have finished.
func (f *file) settled(open *os.File, info fs.FileInfo, quiet time.Duration) bool {
	if f.seen != stampOf(info) {
		f.seen, f.since = stampOf(info), time.Now()
	}
	return max(time.Since(info.ModTime()), time.Since(f.since)) >= quiet && !beingWritten(open)
}

func checksum(r io.ReaderAt, upTo int64) (uint32, error) {
	n := min(upTo, 4096)
	ends := make([]byte, 2*n)
	_, first := r.ReadAt(ends[:n], 0)
	_, last := r.ReadAt(ends[n:], upTo-n)
	return crc32.ChecksumIEEE(ends), errors.Join(first, last)
}

// holds reports whether the open file still starts with what was read.
func (f *file) holds(open *os.File, size int64) (bool, error) {
	if size < f.Offset || f.Whole && size > f.Offset {
		return false, nil
	}
	sum, err := checksum(open, f.Offset)
	return sum == f.Sum, err
}

// continuesAs reports whether the file at path is this one, renamed. An id alone may have been given out again.
func (f *file) continuesAs(path string, info fs.FileInfo) bool {
	open, err := os.Open(path)
	if err != nil {
		return false
	}
	defer open.Close()
	same, _ := f.holds(open, info.Size())
	return same && (f.stamp == stampOf(info) || info.Size() > f.Size)
}

// A reading is one look at a file.
type reading struct {
	path   string
	parser *parser
	settle time.Duration
	upTo   int64 // if above 0, the size beyond which not to read lines
	limit  int
}

// read returns what is new in the file, and its size.
func (f *file) read(ctx context.Context, r reading) (pieces []Piece, size int, _ error) {
	open, err := os.Open(r.path)
	if err != nil {
		return nil, 0, err
	}
	defer open.Close()
	info, err := open.Stat()
	if err != nil {
		return nil, 0, err
	}
	settled := f.settled(open, info, r.settle)
	switch same, err := f.holds(open, info.Size()); {
	case err != nil || !same && !settled:
		return nil, 0, err
	case !same:
		ml.Warn(ctx, "%s has other content than before, and is read again from its start", r.path)
		f.progress = progress{}
	}
	end := info.Size()
	if r.upTo > 0 {
		end = min(end, r.upTo)
	}
	t := text{name: r.path, ended: settled && end == info.Size(), stale: settled}
	t.begin = func(start []byte) (*datasets.Feed, error) { return r.parser.fileFeed(r.path, start) }
	t.fetch = func(n int) ([]byte, error) {
		buf := make([]byte, max(min(int64(n), end-t.Offset), 0))
		n, err := open.ReadAt(buf, t.Offset)
		if hole := bytes.IndexByte(buf[:n], 0); !settled && hole >= 0 { // a download may set the size first
			n = hole
		}
		if err == io.EOF {
			err = nil
		}
		return buf[:n], err
	}
	if !f.Whole {
		pieces, size, err = f.lines(&t, r)
	}
	if head, ok := errors.AsType[headError](err); ok && settled {
		p := Piece{Name: r.path, whole: true}
		if !errors.Is(head, datasets.ErrNotLines) {
			p.fault = head.Error()
		}
		pieces, size, f.place, f.Whole = []Piece{p}, int(info.Size()), place{Offset: info.Size()}, true
	} else if !ok && err != nil && !errors.Is(err, errWait) {
		return nil, 0, err
	}
	f.stamp, f.ID = stampOf(info), fileID(info)
	f.Sum, err = checksum(open, f.Offset)
	return pieces, size, err
}

// lines reads the header again, as no checkpoint holds it, and goes on from the file's place.
func (f *file) lines(t *text, r reading) ([]Piece, int, error) {
	if _, err := r.parser.source(r.path).Feed(nil); errors.Is(err, datasets.ErrNotLines) {
		return nil, 0, headError{error: err}
	}
	for t.feed == nil {
		if p, err := t.next(startSize); err != nil {
			if t.Offset > f.Offset { // past blank lines
				f.place = t.place
			}
			return nil, 0, err
		} else if p.fault != "" {
			_, err := t.begin(p.Text) // such as an array of JSON, which needs no lines
			return nil, 0, headError{error: errors.Join(errors.New(p.fault), err)}
		}
	}
	if f.Offset > t.Offset {
		t.place = f.place
	}
	pieces, size, err := t.pieces(r.limit)
	f.place = t.place
	return pieces, size, err
}
