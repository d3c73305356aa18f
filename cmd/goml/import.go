package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/predict"
	"github.com/goml/goml/sparkml"
)

// suggestImport names the remedy if a folder that was given as a run looks like one that Spark saved.
func suggestImport(err error) error {
	absent, ok := errors.AsType[*fs.PathError](err)
	if !ok || filepath.Base(absent.Path) != predict.FileName {
		return err
	}
	folder := strings.TrimSuffix(absent.Path, predict.FileName)
	if _, notSparks := vfs.Stat(folder + "metadata"); notSparks != nil {
		return err
	}
	return fmt.Errorf("%w; if Spark saved this model, goml import makes a run of it", err)
}

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import SPARK_MODEL [-o RUN]",
		Short: "Make a run of a model that Spark 3 or 4 saved",
		Args:  arguments(1, 1),
	}
	var options sparkml.Options
	output := cmd.Flags().StringP("output", "o", "", "the run's folder (default runs/SPARK_MODEL)")
	like := cmd.Flags().String("like", "", "a file with the column types of the training data, which Spark does not save")
	types := cmd.Flags().StringArray("type", nil, "a column's type, as in age=int: int, float, bool, text or vector:SIZE; may be repeated")
	cmd.Flags().StringVar(&options.RatingCol, "rating-col", "", "the column that an ALS model is evaluated against (default rating)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		declared, err := parseColumnTypes(*types)
		if err != nil {
			return usageError{err}
		}
		folder := cmp.Or(*output, filepath.Join("runs", filepath.Base(vfs.Clean(args[0]))))
		if err := checkFolder(folder); err != nil {
			return err
		}
		var run *pipeline.Run
		if err := withProgress(cmd.Context(), cmd.ErrOrStderr(), func(ctx context.Context) error {
			var sampled frame.Schema
			if *like != "" {
				sample, err := datasets.Open(ctx, datasets.Source{Path: *like})
				if err != nil {
					return err
				}
				sampled = sample.Schema()
			}
			options.Like = slices.Concat(sampled, declared) // the later of two counts
			if run, err = sparkml.Load(ctx, args[0], options); err != nil {
				return err
			}
			if err := checkDeclared(declared, run.Model.Input); err != nil {
				return usageError{err}
			}
			if *like != "" && !slices.ContainsFunc(sampled, func(f frame.Field) bool { return run.Model.Input.Index(f.Name) >= 0 }) {
				return usageError{fmt.Errorf("--like: %s has none of the columns that the model reads: %.200s", *like, strings.Join(run.Model.Input.Names(), ", "))}
			}
			earlier, _ := pipeline.LoadRecord(folder)
			if err := run.Save(ctx, folder, nil); err != nil || earlier == nil {
				return err
			}
			return vfs.RemoveAll(vfs.Join(folder, pipeline.ReportName)) // it would pass for this model's
		}); err != nil {
			return err
		}
		printImport(cmd.OutOrStdout(), run, folder)
		return nil
	}
	return cmd
}

func parseColumnTypes(flags []string) (schema frame.Schema, _ error) {
	for _, flag := range flags {
		at := strings.LastIndexByte(flag, '=')
		name, size, sized := strings.Cut(flag[at+1:], ":")
		f := frame.Field{Name: flag[:max(at, 0)], Type: frame.Type(name)}
		f.Size, _ = strconv.Atoi(size)
		if at < 1 || (f.Type != frame.Vector || f.Size < 1 || f.Size > 1<<27) && (sized || !slices.Contains([]frame.Type{frame.Int, frame.Float, frame.Bool, frame.Text}, f.Type)) {
			return nil, fmt.Errorf("--type %s: give a column and int, float, bool, text or vector:SIZE, as in age=int", flag)
		}
		schema = append(schema, f)
	}
	return schema, nil
}

// checkDeclared fails if a type was given to no effect.
func checkDeclared(declared, input frame.Schema) (err error) {
	for _, f := range declared {
		if taken, missing := input.Field(f.Name); missing != nil {
			err = errors.Join(err, fmt.Errorf("--type: among the model's inputs, %w", missing))
		} else if taken.Type != f.Type {
			err = errors.Join(err, fmt.Errorf("--type: the model's stages do not take %q as %s", f.Name, f.Type))
		}
	}
	return err
}

func printImport(w io.Writer, run *pipeline.Run, folder string) {
	var stages []string
	for _, s := range run.Model.Stages {
		stages = append(stages, s.Name)
	}
	fmt.Fprintln(w, printable(fmt.Sprintf("%s, saved by Spark %s: %s\nIt reads:", run.Record.Name, run.Record.Import.SparkVersion, strings.Join(stages, ", "))))
	features, notRowWise := run.Model.Features()
	needed := frame.IndexOf(features.Names())
	var rows [][]string
	for _, f := range run.Model.Input {
		row := []string{f.Name, cmp.Or(string(f.Type), "any"), ""}
		if f.Size > 0 {
			row[1] += ":" + strconv.Itoa(f.Size)
		}
		if _, ok := needed[f.Name]; !ok && notRowWise == nil {
			row[2] = "not needed to predict"
		}
		rows = append(rows, row)
	}
	table(w, rows)
	fmt.Fprintln(w, "Saved in", printable(folder))
}
