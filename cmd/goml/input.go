package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/pipeline"
)

// inputFlags say how a command reads its INPUT.
type inputFlags struct{ pipeline.Input }

func (f *inputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Format, "format", "", "INPUT's format, if its name does not tell, as with - for standard input (default: the training data's)")
	cmd.Flags().StringVar(&f.Query, "query", "", queryUsage)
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
	if err == nil {
		run.Input = f.Input
	}
	return run, err
}
