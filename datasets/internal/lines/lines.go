// Package lines reads each line of a text as a row.
package lines

import (
	"bytes"
	"context"

	"github.com/goml/goml/datasets/internal/textfile"
	"github.com/goml/goml/datasets/internal/words"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/rdd"
)

// Options say how to read.
type Options struct {
	PartSize int64 // see [textfile.Split]
}

func schema() frame.Schema { return frame.Schema{{Name: "value", Type: frame.Text}} }

// Peek returns the one column.
func Peek(f textfile.File, _ Options) (frame.Schema, error) {
	_, _, err := f.Head(textfile.HeadSize)
	return schema(), err
}

// Open reads files into a cached frame.
func Open(ctx context.Context, files []textfile.File, o Options) (frame.Frame, error) {
	plan, err := textfile.Split(ctx, files, nil, o.PartSize)
	if err != nil {
		return frame.Frame{}, err
	}
	batches := parsed(plan).Cache()
	if _, err := batches.Count(ctx); err != nil {
		batches.Unpersist()
		return frame.Frame{}, err
	}
	return frame.New(schema(), batches), nil
}

var parsed = rdd.Define("lines.parse", func(plan textfile.Plan) rdd.RDD[frame.Batch] {
	return textfile.Source(plan, func(_ *rdd.Task, p textfile.Part, yield func(frame.Batch) bool) error {
		at, lines := 0, make([]words.Span, min(p.Lines, frame.MaxBatchRows))
		for first := 0; first < p.Lines; first += frame.MaxBatchRows {
			b := frame.Batch{Len: min(p.Lines-first, frame.MaxBatchRows), Cols: make([]frame.Column, 1), Origin: p.Origin([]int32{int32(first)})}
			for i := range b.Len {
				line, _, _ := bytes.Cut(p.Text[at:], []byte{'\n'})
				lines[i] = words.Span{From: uint32(at), To: uint32(at + len(bytes.TrimSuffix(line, []byte{'\r'})))}
				at += len(line) + 1
			}
			codes := b.Cols[0].ResetText(b.Len, words.Pack(p.Text, lines[:b.Len]))
			for i := range codes {
				codes[i] = int32(i)
			}
			if !yield(b) {
				break
			}
		}
		return nil
	})
})
