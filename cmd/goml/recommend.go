package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/recommendation"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/predict"
)

// recommendFlags say whose lists to make, and what they may hold.
type recommendFlags struct {
	users, items, similar, rated []string
	all, allItems, allSimilar    bool
	allowFile, denyFile          string
	query                        recommendation.Query
}

func (f *recommendFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.users, "user", nil, "list items for this user; may be repeated")
	flags.BoolVar(&f.all, "all", false, "list items for every user")
	flags.StringArrayVar(&f.rated, "rated", nil, "list items for a new user who gave this rating, as in 318=4.5; may be repeated")
	flags.StringArrayVar(&f.items, "item", nil, "list users for this item; may be repeated")
	flags.BoolVar(&f.allItems, "all-items", false, "list users for every item")
	flags.StringArrayVar(&f.similar, "similar", nil, "list the items most like this one; may be repeated")
	flags.BoolVar(&f.allSimilar, "all-similar", false, "list the items most like each item")
	flags.IntVarP(&f.query.K, "top", "k", 10, "the length of each list")
	flags.BoolVar(&f.query.KeepSeen, "keep-seen", false, "keep the pairs that were in the training data")
	flags.StringSliceVar(&f.query.Allow, "allow", nil, "list only these ids, as in 12,40,7")
	flags.StringSliceVar(&f.query.Deny, "deny", nil, "never list these ids")
	flags.StringVar(&f.allowFile, "allow-file", "", "a file of ids for --allow, one a line")
	flags.StringVar(&f.denyFile, "deny-file", "", "a file of ids for --deny, one a line")
}

func (f *recommendFlags) check() error {
	asked := []bool{f.users != nil, f.all, f.rated != nil, f.items != nil, f.allItems, f.similar != nil, f.allSimilar}
	switch {
	case len(slices.DeleteFunc(asked, func(given bool) bool { return !given })) != 1:
		return errors.New("give one of --user, --all, --rated, --item, --all-items, --similar and --all-similar")
	case f.query.K < 1:
		return fmt.Errorf("-k must be at least 1, not %d", f.query.K)
	}
	return nil
}

func recommendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recommend RUN (--user ID | --all) [-k 10] [-o FILE]",
		Short: "List the best items for users, users for items, or similar items, from an ALS model",
		Args:  arguments(1, 1),
	}
	var engine engineFlags
	var flags recommendFlags
	engine.add(cmd)
	flags.add(cmd)
	var table tableFlags
	table.add(cmd)
	output := cmd.Flags().StringP("output", "o", "", "a .csv, .tsv, .jsonl or .parquet file, or a database (default: CSV on standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := table.at(output); err != nil {
			return usageError{err}
		}
		if err := cmp.Or(flags.check(), checkOutput(*output, flags.allowFile), checkOutput(*output, flags.denyFile)); err != nil {
			return usageError{err}
		}
		if err := errors.Join(appendLines(&flags.query.Allow, flags.allowFile), appendLines(&flags.query.Deny, flags.denyFile)); err != nil {
			return err
		}
		model, err := predict.Load(args[0])
		if err != nil {
			return err
		}
		als, ok := pipeline.Find[*recommendation.ALSModel](model)
		if !ok {
			return fmt.Errorf("%s has no ALS stage; use goml predict for other models", args[0])
		}
		return engine.on(cmd, func(ctx context.Context) error {
			lists, err := flags.lists(ctx, als)
			if err != nil {
				return err
			}
			if table.URL != "" {
				return datasets.WriteTable(ctx, lists, table.Table)
			}
			if *output == "" {
				return datasets.WriteTo(ctx, lists, cmd.OutOrStdout(), "csv")
			}
			return datasets.Write(ctx, lists, *output)
		})
	}
	return cmd
}

// appendLines adds a file's lines to ids, which are then not nil: an empty file allows nothing.
func appendLines(ids *[]string, path string) error {
	if path == "" {
		return nil
	}
	text, err := vfs.ReadFile(path)
	*ids = append([]string{}, *ids...)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if id := strings.TrimSpace(line); id != "" {
			*ids = append(*ids, id)
		}
	}
	return err
}

func (f *recommendFlags) lists(ctx context.Context, m *recommendation.ALSModel) (frame.Frame, error) {
	build, ids, owners, matches := m.ItemsForUsers, f.users, m.Users.IDs, m.Items.IDs
	switch {
	case f.items != nil || f.allItems:
		build, ids, owners, matches = m.UsersForItems, f.items, m.Items.IDs, m.Users.IDs
	case f.similar != nil || f.allSimilar:
		build, ids, owners = m.SimilarItems, f.similar, m.Items.IDs
	}
	r, err := build(f.query)
	if err != nil {
		return frame.Frame{}, usageError{err}
	}
	warnOfUnknown(ctx, matches, f.query.Allow, "cannot be listed, though allowed")
	warnOfUnknown(ctx, matches, f.query.Deny, "denied to no effect")
	switch {
	case f.rated != nil:
		return listForNew(ctx, r, matches, f.rated)
	case ids == nil:
		return r.ForAll()
	}
	lists, err := r.ForEach(ids...)
	if err == nil {
		warnOfUnknown(ctx, owners, ids, "given the most popular instead")
	}
	return lists, err
}

func listForNew(ctx context.Context, r *recommendation.Recommender, items *recommendation.IDs, rated []string) (frame.Frame, error) {
	var history []recommendation.Rating
	var ids []string
	for _, text := range rated {
		at := strings.LastIndexByte(text, '=')
		value, err := strconv.ParseFloat(text[at+1:], 64)
		if at < 0 || err != nil {
			return frame.Frame{}, usageError{fmt.Errorf("--rated %s: give an item and a number, as in 318=4.5", text)}
		}
		history, ids = append(history, recommendation.Rating{ID: text[:at], Value: value}), append(ids, text[:at])
	}
	list, err := r.ForNew(history)
	if err != nil {
		return frame.Frame{}, err
	}
	warnOfUnknown(ctx, items, ids, "rated to no effect")
	return r.Table(list)
}

func warnOfUnknown(ctx context.Context, known *recommendation.IDs, ids []string, outcome string) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return known.Index(id) >= 0 })
	switch {
	case len(ids) == 1:
		ml.Warn(ctx, "%q was not in training: %s", ids[0], outcome)
	case len(ids) > 1:
		ml.Warn(ctx, "%q and %d more were not in training: %s", ids[0], len(ids)-1, outcome)
	}
}
