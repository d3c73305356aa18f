package datasets

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goml/goml/datasets/internal/rejects"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/datafile"
	"github.com/goml/goml/internal/vfs"
)

// Open reads a source into a cached frame, which [frame.Frame.Unpersist] frees. It decodes every row, so bad ones are
// reported here and the schema is exact. Rows that leave the cache are read from the files again, and it is an error
// if those have changed. A failed Open leaves nothing cached.
func Open(ctx context.Context, s Source) (frame.Frame, error) {
	f, _, err := OpenCounted(ctx, s)
	return f, err
}

// OpenCounted is [Open], and also counts the bad rows of a source that skips them.
func OpenCounted(ctx context.Context, s Source) (frame.Frame, BadRows, error) {
	in, err := s.resolve()
	if err != nil {
		return frame.Frame{}, BadRows{}, err
	}
	f, err := in.format.open(ctx, in)
	if err == nil {
		f, err = in.finish(ctx, f)
	}
	list := in.log.Total()
	bad := badRowsOf(list)
	if errors.Is(err, rejects.ErrNoRows) && bad.Count > 0 {
		err = fmt.Errorf("no row is left, as %s", bad)
	}
	if err == nil && s.Rejects != "" {
		if err = writeRejects(ctx, list.Rows, s.Rejects); err != nil {
			f.Unpersist()
		}
	}
	if err != nil {
		return frame.Frame{}, BadRows{}, err
	}
	return f, bad, nil
}

// Read is [Open] for a file, folder or glob, with the default options.
func Read(ctx context.Context, path string) (frame.Frame, error) {
	return Open(ctx, Source{Path: path})
}

// Peek returns a source's columns from the head of its first file. The types and vector sizes are only likely, and
// the rest of JSON data may have more columns.
func Peek(s Source) (frame.Schema, error) {
	in, err := s.resolve()
	if err != nil {
		return nil, err
	}
	schema, err := in.format.peek(in)
	if err != nil {
		return nil, err
	}
	plan, err := in.finishing(schema)
	return plan.schema, err
}

// Survey is [Peek], but reads all of JSON data, whose head need not show every column.
func Survey(ctx context.Context, s Source) (frame.Schema, error) {
	if in, err := s.resolve(); err != nil || in.format.name != "json" {
		return Peek(s)
	}
	if s.Rejects != "" {
		s.Rejects, s.Options.Mode = "", DropMalformed
	}
	f, err := Open(ctx, s)
	if err != nil {
		return nil, err
	}
	f.Unpersist()
	return f.Schema(), nil
}

// An input is a source whose files are known.
type input struct {
	Source
	format format
	files  []string
	data   []byte // the content of the one file, if it is not read by its name
	log    rejects.Log
}

func (s Source) resolve() (in input, err error) {
	if err := s.Validate(); err != nil {
		return in, err
	}
	in = input{Source: s, log: s.rejectsLog()}
	name := s.formatName()
	switch {
	case s.Url != "":
		in.files, in.format = []string{s.Url}, queryFormat
		return in, nil
	case s.Dataset != "":
		in.files = []string{s.Dataset}
		in.data, err = bundled(strings.ToLower(s.Dataset))
	case s.Path == Stdin:
		in.files = []string{stdinName}
		in.data, err = stdin()
	default:
		if in.files, err = datafile.List(s.Path); err == nil {
			in.files, err = withoutEmptyParts(in.files), s.checkRejects(in.files)
		}
		if err == nil && s.Format == "" {
			name, err = commonFormat(in.files)
		}
	}
	if err != nil {
		return in, err
	}
	in.format = formatNamed(name)
	return in, errors.Join(s.misplaced(name)...)
}

// withoutEmptyParts leaves out the files of no bytes that Spark writes for partitions of no rows, unless all are such.
func withoutEmptyParts(files []string) []string {
	kept := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		if !strings.HasPrefix(filepath.Base(file), "part-") || formatOf(datafile.Extension(file)) == "parquet" {
			return false
		}
		info, err := vfs.Stat(file)
		return err == nil && info.Size() == 0
	})
	if len(kept) == 0 {
		return files
	}
	return kept
}
