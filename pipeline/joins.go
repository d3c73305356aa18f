package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/suggest"
	"github.com/goml/goml/ml"
)

// A joiner is a stage that can take other data by name, as SQLTransformer does. It keeps the rows that it needs.
type joiner interface {
	Join(ctx context.Context, sources map[string]frame.Frame) (ml.Transformer, error)
	Sources() map[string]frame.Schema
}

// A reading opens a source.
type reading func(context.Context, datasets.Source) (frame.Frame, error)

func allRows(ctx context.Context, s datasets.Source) (frame.Frame, error) {
	data, _, err := readSource(ctx, s)
	return data, err
}

// columnsOnly reads a source's likely columns and none of its rows.
func columnsOnly(_ context.Context, s datasets.Source) (frame.Frame, error) {
	schema, err := datasets.Peek(s)
	return frame.FromBatches(schema, nil), err
}

// join reads a source and gives it to the stages, in place. It reports whether any took it.
func join(ctx context.Context, stages []Named, name string, source datasets.Source, read reading) (taken bool, _ error) {
	data, err := read(ctx, source)
	if err != nil {
		return false, err
	}
	defer data.Unpersist()
	for i, s := range stages {
		if stage, ok := s.Stage.(joiner); ok {
			if stages[i].Stage, err = stage.Join(ctx, map[string]frame.Frame{name: data}); err != nil {
				return false, &StageError{i, s.Name, err}
			}
			taken = taken || stages[i].Stage.(joiner).Sources()[name] != nil
		}
	}
	return taken, nil
}

// joined returns the file with its sources given to its stages.
func (f *File) joined(ctx context.Context, read reading) (*File, error) {
	g := *f
	g.Pipeline.stages = f.Pipeline.Stages()
	for _, name := range slices.Sorted(maps.Keys(f.Sources)) {
		if _, err := join(ctx, g.Pipeline.stages, name, f.Sources[name], read); err != nil {
			return nil, f.locate(err)
		}
	}
	return &g, nil
}

// decodeSources reports whether they have no mistakes.
func (f *File) decodeSources(list item) bool {
	d := f.decoder
	before := len(d.mistakes)
	f.Sources, f.places.sources = map[string]datasets.Source{}, map[string]place{}
	for _, it := range d.items(list.value, "sources", 0) {
		source, at := d.source(it, nil)
		if f.Sources[it.name], f.places.sources[it.name] = source, at; source.Path == datasets.Stdin && f.Data.Path == datasets.Stdin {
			d.report(at, "", ml.BadParam("path", "standard input is already the training data"))
		}
	}
	return len(d.mistakes) == before
}

// checkJoins notes the sources that are missing or of no use. It returns the file with their columns given to its
// stages, or nil if they cannot be told.
func (f *File) checkJoins() *File {
	g := *f
	g.Pipeline.stages = f.Pipeline.Stages()
	for _, name := range slices.Sorted(maps.Keys(f.Sources)) {
		at := f.places.sources[name]
		if taken, err := join(context.Background(), g.Pipeline.stages, name, f.Sources[name], columnsOnly); err != nil {
			f.notePath(err, at)
			return nil
		} else if !taken {
			f.decoder.fault(at.node, "no SQLTransformer's statement names the source %q; join it there, or remove it", name)
		}
	}
	return &g
}

// Rejoin makes the run's model join other rows than those that it kept of a source in training. They are read with
// the types that those had.
func (r *Run) Rejoin(ctx context.Context, name string, source datasets.Source) error {
	stages, kept := make([]Named, len(r.Model.Stages)), map[string]frame.Schema{}
	for i, s := range r.Model.Stages {
		if stage, ok := s.Transformer.(joiner); ok && stage.Sources()[name] != nil {
			stages[i] = Named{s.Name, stage}
			source.Like = stage.Sources()[name]
		} else if ok {
			maps.Copy(kept, stage.Sources())
		}
	}
	taken, err := join(ctx, stages, name, source, allRows)
	if err != nil {
		return err
	} else if !taken {
		return fmt.Errorf("the model has no source %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(kept))))
	}
	m := *r.Model
	m.Stages = slices.Clone(m.Stages)
	for i, s := range stages {
		if s.Stage != nil {
			m.Stages[i].Transformer = s.Stage.(ml.Transformer)
		}
	}
	r.Model = &m
	return nil
}
