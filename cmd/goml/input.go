package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/pipeline"
)

// inputFlags say how a command reads its INPUT.
type inputFlags struct {
	pipeline.Input
	sources []string
	cmd     *cobra.Command
}

func (f *inputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Format, "format", "", "INPUT's format, if its name does not tell, as with - for standard input (default: the training data's)")
	cmd.Flags().StringVar(&f.Query, "query", "", queryUsage)
	f.cmd = cmd
	cmd.Flags().StringArrayVar(&f.sources, "source", nil, "NAME=FILE: join this file instead of the rows that the model keeps of that source; may be repeated")
	cmd.Flags().StringVar(&f.Rejects, "rejects", "", "skip bad rows, and list them in this .csv, .tsv, .jsonl or .parquet file")
}

// load returns the run that will read INPUT. output is the command's own file, if it has one.
func (f *inputFlags) load(folder, input, output string) (*pipeline.Run, error) {
	if err := checkQuery(input, f.Query); err != nil {
		return nil, err
	}
	source := datasets.Source{Path: datasets.Stdin, Format: f.Format, Rejects: f.Rejects}
	if f.Query != "" {
		source.Path, source.Url, source.Query = "", input, f.Query
	}
	if err := source.Validate(); err != nil {
		return nil, usageError{err}
	}
	if f.Rejects != "" && (vfs.Clean(f.Rejects) == vfs.Clean(output) || vfs.Same(f.Rejects, output)) {
		return nil, usageError{errors.New("the output would replace the rejects; give -o another file")}
	}
	run, err := pipeline.LoadRun(folder)
	if err != nil {
		return nil, err
	}
	for _, given := range f.sources {
		name, file, ok := strings.Cut(given, "=")
		if !ok {
			return nil, usageError{errors.New("--source: give NAME=FILE")}
		} else if err := checkOutput(output, file); err != nil {
			return nil, usageError{err}
		}
		source, err := pipeline.SourceAt(file)
		if err == nil {
			err = run.Rejoin(f.cmd.Context(), name, source)
		}
		if err != nil {
			return nil, err
		}
	}
	run.Input = f.Input
	return run, nil
}
