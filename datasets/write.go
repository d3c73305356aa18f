package datasets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/atomicfile"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/rdd"
)

// An outputFormat writes batches to one file from the driver, or prepares for each partition to write its own.
type outputFormat interface {
	write(context.Context, frame.Schema, rdd.RDD[frame.Batch], io.Writer) error
	parts(context.Context, frame.Schema, rdd.RDD[frame.Batch], string) (drafts rdd.RDD[string], _ error)
}

// writers holds the output formats, by their extensions.
var writers = map[string]outputFormat{
	"csv":     textFormat{sep: ','},
	"tsv":     textFormat{sep: '\t'},
	"jsonl":   textFormat{json: true},
	"parquet": parquetFormat{},
}

func outputFormats() []string { return slices.Sorted(maps.Keys(writers)) }

func outputFormatOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// CheckOutput reports whether [Write] knows the path's extension, so that a command can refuse it before any work.
func CheckOutput(path string) error {
	if err := vfs.Check(path); err != nil {
		return err
	}
	if writers[outputFormatOf(path)] == nil {
		return fmt.Errorf("cannot tell what format to write %s in; end its name with one of .%s", path, strings.Join(outputFormats(), ", ."))
	}
	return nil
}

// Write writes f's rows, in order, to a .csv, .tsv, .jsonl or .parquet file. If it fails, the path stays as it was.
func Write(ctx context.Context, f frame.Frame, path string) error {
	if err := CheckOutput(path); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return WriteTo(ctx, f, w, outputFormatOf(path)) })
}

// WriteTo writes f's rows, in order, as "csv", "tsv", "jsonl" or "parquet".
//
// JSON lines and Parquet hold every value exactly. In CSV and TSV, text that a spreadsheet would run as a formula
// gets a leading apostrophe.
func WriteTo(ctx context.Context, f frame.Frame, w io.Writer, format string) error {
	if writers[format] == nil {
		return fmt.Errorf("cannot write the format %q; choose from %s", format, strings.Join(outputFormats(), ", "))
	}
	batches, err := batchesToWrite(f)
	if err != nil {
		return err
	}
	return writers[format].write(ctx, f.Schema(), batches, w)
}

func batchesToWrite(f frame.Frame) (none rdd.RDD[frame.Batch], _ error) {
	if len(f.Schema()) == 0 {
		return none, errors.New("cannot write a frame with no columns")
	}
	for _, field := range f.Schema() {
		if !utf8.ValidString(field.Name) {
			return none, fmt.Errorf("the column name %q is not UTF-8 text", field.Name)
		}
	}
	return writable(output{f.RDD(), f.Schema()}), nil
}

type output struct {
	batches rdd.RDD[frame.Batch]
	schema  frame.Schema
}

// writable is the batches that have rows, with their text checked.
var writable = rdd.Define("datasets.writable", func(o output) rdd.RDD[frame.Batch] {
	return rdd.MapPartitions(o.batches, func(_ *rdd.Task, in iter.Seq[frame.Batch], yield func(frame.Batch) bool) error {
		for b := range in {
			if err := checkText(o.schema, b); err != nil || b.Len > 0 && !yield(b) {
				return err
			}
		}
		return nil
	})
})

// checkText refuses text that is not UTF-8, which readers of the output would reject or change.
func checkText(schema frame.Schema, b frame.Batch) error {
	for j := range b.Cols {
		c := &b.Cols[j]
		// A dictionary may be shared among batches, and so be far longer than this one's cells.
		if len(c.Dict) <= len(c.Codes) && !slices.ContainsFunc(c.Dict, func(s string) bool { return !utf8.ValidString(s) }) ||
			c.Type != frame.Text && c.Type != frame.List {
			continue
		}
		for i := range b.Len {
			from, to := int32(i), int32(i+1)
			if c.Type == frame.List {
				from, to = c.Starts[i], c.Starts[i+1]
			}
			for _, code := range c.Codes[from:to] {
				if !c.IsNull(i) && !utf8.ValidString(c.Dict[code]) {
					return b.Origin.Locate(frame.BadCell(i, schema[j].Name, "%.40q is not UTF-8 text, so it cannot be written", c.Dict[code]))
				}
			}
		}
	}
	return nil
}
