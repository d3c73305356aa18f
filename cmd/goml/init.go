package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/atomicfile"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/ml/profile"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/pipeline/draft"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init DATA [--label COLUMN]",
		Short: "Describe a data file, and write a pipeline file for it",
		Args:  arguments(1, 1),
	}
	var engine engineFlags
	engine.add(cmd)
	var options draft.Options
	flags := cmd.Flags()
	flags.StringVar(&options.Label, "label", "", "the column to predict")
	flags.StringVar((*string)(&options.Task), "task", "", "classification, regression, clustering, ratings or graph (default: what the data suggests)")
	flags.BoolVar(&options.Trees, "trees", false, "use boosted trees instead of a linear model")
	overrides := flags.StringArray("set", nil, "say how to read the data, as in data.options.sep=';' or data.columns=[a,b,c]; may be repeated")
	output := flags.StringP("output", "o", "", "the pipeline file, or - for standard output (default: DATA's name with .yaml, here)")
	query := flags.String("query", "", queryUsage)
	force := flags.Bool("force", false, "replace the pipeline file if it exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, err := initSource(args[0], *query, *overrides)
		if err != nil {
			return err
		}
		file := cmp.Or(*output, pipelineName(source.Path))
		if ext := strings.ToLower(filepath.Ext(file)); file != "-" && ext != ".yaml" && ext != ".yml" {
			return usageError{errors.New("-o: give a name that ends in .yaml")}
		}
		if _, err := vfs.Lstat(file); err == nil && !*force {
			return usageError{fmt.Errorf("%s exists; give -o another name, or --force to replace it", file)}
		}
		var d *draft.Draft
		if err := engine.on(cmd, func(ctx context.Context) (err error) {
			d, err = draft.New(ctx, source, options)
			return err
		}); err != nil {
			return err
		}
		if path, ok := datasets.SQLitePath(source.Url); ok {
			d.Source.Url = "sqlite:" + pathFrom(vfs.Dir(file), path)
		}
		text := d.YAML(pathFrom(vfs.Dir(file), source.Path))
		write := func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		}
		if file == "-" {
			printDraft(cmd.ErrOrStderr(), d)
			return write(cmd.OutOrStdout())
		}
		if err := atomicfile.Write(file, write); err != nil {
			return err
		}
		printDraft(cmd.OutOrStdout(), d)
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s, for %s. Next: goml train %[1]s\n", printable(file), d.Task)
		return nil
	}
	return cmd
}

func initSource(data, query string, overrides []string) (datasets.Source, error) {
	if err := checkQuery(data, query); err != nil {
		return datasets.Source{}, err
	}
	if query != "" {
		return pipeline.SourceIn(data, query, overrides...)
	}
	return pipeline.SourceAt(data, overrides...)
}

// pipelineName is churn.yaml for data/churn.csv.gz.
func pipelineName(data string) string {
	name, _, _ := strings.Cut(filepath.Base(data), ".")
	if name = strings.Trim(name, "*?[]-_/"); name == "" {
		name = "pipeline"
	}
	return name + ".yaml"
}

// pathFrom returns a path that was given from the working folder, as seen from another.
func pathFrom(folder, path string) string {
	if filepath.IsAbs(path) || path == "" || path == "-" || strings.Contains(path, "://") {
		return path
	}
	folder, _ = vfs.Abs(folder)
	path, _ = filepath.Abs(path)
	if relative, err := filepath.Rel(folder, path); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}

func printDraft(w io.Writer, d *draft.Draft) {
	const most = 60
	fmt.Fprintf(w, "%s: %s rows\n", printable(d.Source.Name()), humanize.Comma(d.Rows))
	rows := [][]string{{"column", "type", "missing", "distinct", "used as"}}
	for i, c := range d.Columns {
		distinct := humanize.Comma(int64(c.Values.Len()))
		switch {
		case c.Values.Partial && c.Type == frame.Text:
			distinct = "over " + humanize.Comma(profile.MaxDistinct)
		case c.Values.Partial:
			distinct = "over " + humanize.Comma(profile.MaxDistinctNumbers)
		case c.Values.Len() == 0:
			distinct = ""
		}
		if i < most || c.Reason != "" || c.Name == d.Label {
			rows = append(rows, []string{c.Name, string(c.Type), humanize.Comma(c.Missing), distinct, strings.TrimSuffix(c.Use+": "+c.Reason, ": ")})
		}
	}
	if more := len(d.Columns) - (len(rows) - 1); more > 0 {
		rows = append(rows, []string{fmt.Sprintf("and %d more", more)})
	}
	table(w, rows)
	if len(d.Classes) > 0 {
		fmt.Fprintf(w, "%d classes:\n", len(d.Classes))
		rows = nil
		for _, class := range d.Classes[:min(len(d.Classes), most)] {
			rows = append(rows, []string{class.Text, humanize.Comma(class.N), strconv.FormatFloat(100*float64(class.N)/float64(d.Rows), 'f', 1, 64) + "%"})
		}
		table(w, rows)
	}
	if d.Task == draft.Clustering {
		fmt.Fprintln(w, "To predict a column instead of grouping the rows, name it with --label.")
	}
}
