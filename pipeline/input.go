package pipeline

import (
	"context"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/ml"
)

// Input says how a run reads other data, where that is not as it read its training data.
type Input struct {
	Format  string // for data whose name does not tell, such as standard input
	Rejects string // as in [datasets.Source]
	Query   string // for a path that is the URL of a database
}

// source returns how to read other data, which has the columns of like.
func (r *Run) source(path string, like frame.Schema) datasets.Source {
	s := r.Record.Data.For(path, like)
	if datasets.IsDatabase(path) {
		s = datasets.Source{Url: path, Query: r.Input.Query, Options: datasets.Options{Mode: s.Options.Mode}, Types: s.Types, Like: like}.Once()
	}
	if format := r.Input.Format; format != "" && !strings.EqualFold(format, s.Format) {
		s.Format, s.Options, s.Columns = format, datasets.Options{Mode: s.Options.Mode}, nil
	}
	if s.Rejects = r.Input.Rejects; s.Rejects != "" {
		s.Options.Mode = datasets.DropMalformed
	}
	return s
}

// readSource opens a source, and warns of the bad rows that it skipped.
func readSource(ctx context.Context, s datasets.Source) (_ frame.Frame, skipped int64, _ error) {
	data, bad, err := datasets.OpenCounted(ctx, s)
	if bad.Count > 0 && s.Rejects != "" {
		ml.Warn(ctx, "%s (see %s)", bad, s.Rejects)
	} else if bad.Count > 0 {
		ml.Warn(ctx, "%s", bad)
	}
	return data, bad.Count, err
}

// besideFile makes a relative path start at the pipeline file's folder, unless it was typed in a command.
func (d *decoder) besideFile(path string, node *yaml.Node) string {
	if _, typed := d.sets[node]; path == "" || path == datasets.Stdin || datasets.IsDatabase(path) || vfs.IsAbs(path) || typed {
		return path
	}
	return vfs.Join(vfs.Dir(d.path), path)
}

// databaseOf returns a source's URL, with an SQLite file found as a path is. A query alone goes to the database of the
// source that it follows, if any.
func (d *decoder) databaseOf(s datasets.Source, node *yaml.Node, follows *datasets.Source) string {
	if path, ok := datasets.SQLitePath(s.Url); ok {
		return "sqlite:" + d.besideFile(path, node)
	}
	if s.Url == "" && s.Query != "" && follows != nil {
		return follows.Url
	}
	return s.Url
}

// testRejects names the test data's rejects file after the training data's: bad.csv gives bad-test.csv.
func testRejects(path string) string {
	if path == "" {
		return ""
	}
	return strings.TrimSuffix(path, filepath.Ext(path)) + "-test" + filepath.Ext(path)
}

// checkSources notes where the training and test sources would get in each other's way.
func (f *File) checkSources() {
	same := func(a, b string) bool { return a != "" && (vfs.Clean(a) == vfs.Clean(b) || vfs.Same(a, b)) }
	switch data, test := f.Data, f.Test; {
	case data.Path == datasets.Stdin && test.Path == datasets.Stdin:
		f.decoder.report(f.places.test, "", ml.BadParam("path", "standard input is already the training data; use split"))
	case same(data.Rejects, test.Path), same(test.Rejects, data.Path), same(data.Rejects, test.Rejects):
		f.decoder.report(f.places.test, "", ml.BadParam("rejects", "each source needs a rejects file of its own, which is not the other's data"))
	}
}
