package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/rdd"
)

// A Database is a kind of database that sources query and tables are written to. Its package registers it, as a
// database/sql driver's does. A URL may hold a password, which no error may repeat.
type Database interface {
	// Columns describes a query's result without running it. A column has no type if only its values can tell.
	Columns(ctx context.Context, url, query string) (frame.Schema, error)
	// Query runs one statement, read-only. Where values could stand in several types, those of like are preferred.
	Query(ctx context.Context, url, query string, like frame.Schema) (frame.Schema, []frame.Batch, error)
	// Write writes all the rows in one transaction.
	Write(ctx context.Context, t Table, schema frame.Schema, batches rdd.RDD[frame.Batch]) error
}

var databases sync.Map // by name

// RegisterDatabase makes "postgres" or "sqlite" usable.
func RegisterDatabase(name string, d Database) { databases.Store(name, d) }

// databaseAt returns the database of a URL as the user gave it, and the URL to reach it by.
func databaseAt(given string) (_ Database, url string, err error) {
	if url, err = expandURL(given); err != nil {
		return nil, "", err
	}
	d, ok := databases.Load(databaseName(url))
	if !ok {
		return nil, "", fmt.Errorf(`this program cannot reach the database; add import _ "github.com/goml/goml/database/%s"`, databaseName(url))
	}
	return d.(Database), url, nil
}

// queryFormat is not among the formats, as no file has it. None of their options apply.
var queryFormat = format{name: "query", reader: queryReader{}}

type queryReader struct{}

// open runs the query, and keeps its rows outside the cache: a second run might give others, or another order.
func (queryReader) open(ctx context.Context, in input) (frame.Frame, error) {
	r := cmp.Or(in.once, new(queryResult))
	r.Do(func() { r.err = r.fetch(ctx, in.Source) })
	if r.err != nil {
		return frame.Frame{}, fmt.Errorf("%s: %w", in.Url, r.err)
	}
	// Where a model expects another type, the column is cast as if that were declared.
	types := map[string]frame.Type{}
	for j, have := range r.schema {
		switch want, _ := in.Like.Field(have.Name); {
		case !want.Type.IsScalar() || !have.Type.IsScalar():
		case want.Type == frame.Int && have.Type != frame.Int && !r.spellsIntegers(j): // there may be fractions
			types[have.Name] = frame.Float
		default:
			types[have.Name] = want.Type
		}
	}
	maps.Copy(types, in.Types)
	in.Types = types
	return in.finish(ctx, frame.FromBatches(r.schema, r.batches))
}

func (queryReader) peek(in input) (schema frame.Schema, err error) {
	d, url, err := databaseAt(in.Url)
	if err == nil {
		schema, err = d.Columns(context.Background(), url, in.Query)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Url, err)
	}
	for j := range schema {
		if f := &schema[j]; in.Types[f.Name] != "" {
			if f.Type = in.Types[f.Name]; f.Type == frame.Vector {
				f.Size = frame.UnknownSize
			}
		}
	}
	return schema, nil
}

type queryResult struct {
	sync.Once
	schema  frame.Schema
	batches []frame.Batch
	err     error
}

func (r *queryResult) fetch(ctx context.Context, s Source) error {
	d, url, err := databaseAt(s.Url)
	if err != nil {
		return err
	}
	r.schema, r.batches, err = d.Query(ctx, url, s.Query, s.expected())
	first := int64(1)
	for i := range r.batches {
		r.batches[i].Origin = frame.Origin{File: s.Url, First: first}
		first += int64(r.batches[i].Len)
	}
	return err
}

// spellsIntegers reports whether column j is text whose cells are all whole numbers, or blank.
func (r *queryResult) spellsIntegers(j int) bool {
	other := func(text string) bool {
		_, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(text), "0"), 10, 64)
		return err != nil
	}
	return r.schema[j].Type == frame.Text && !slices.ContainsFunc(r.batches, func(b frame.Batch) bool { return slices.ContainsFunc(b.Cols[j].Dict, other) })
}

// Once returns a source that runs its query at the first [Open] only, and gives those rows at every later one.
func (s Source) Once() Source {
	s.once = new(queryResult)
	return s
}

// checkQuery returns the faults of a source's url and query that must be reported alone, as they may hold a secret or
// make the rest meaningless.
func (s Source) checkQuery() error {
	fault := func(name, reason string) error { return &param.Error{Name: name, Reason: reason} }
	switch err := checkURL(s.Url); {
	case IsDatabase(s.Path):
		return fault("path", "names a database; write {url: …, query: …}")
	case s.Url == "" && s.Query == "":
		return nil
	case s.Url == "":
		return fault("query", "needs the url of a database, such as postgres://user@host/shop or sqlite:shop.db")
	case err != nil:
		return fault("url", err.Error())
	case strings.TrimSpace(s.Query) == "":
		return fault("query", "is required with a database, as in SELECT * FROM customers")
	case s.Path != "" || s.Dataset != "":
		return fault("url", "cannot stand beside path or dataset; keep one")
	case s.Format != "":
		return fault("format", "does not apply to a database; leave it out")
	}
	return nil
}

// A Table is a place in a database to write rows to.
type Table struct {
	URL  string
	Name string // as in scores or reports.scores; letter case is kept
	Mode string // what to do if the table exists; by default [ErrorIfExists]
}

// The modes of a [Table], by Spark's names. Each makes a table that is absent.
const (
	ErrorIfExists = "errorIfExists"
	Append        = "append"
	Overwrite     = "overwrite" // replaces the rows, and keeps the table with its indexes and grants
)

// ErrTableExists is the error of the mode [ErrorIfExists].
var ErrTableExists = errors.New("the table exists; name another, or give the mode append or overwrite")

// Validate reports what is wrong with t, without reaching the database.
func (t Table) Validate() error {
	switch parts := strings.Split(t.Name, "."); {
	case len(parts) > 2 || slices.Contains(parts, "") || strings.ContainsRune(t.Name, 0):
		return fmt.Errorf("%q is not the name of a table, such as scores or reports.scores", t.Name)
	case !slices.Contains([]string{"", ErrorIfExists, Append, Overwrite}, t.Mode):
		return fmt.Errorf("unknown mode %q; choose from %s, %s, %s", t.Mode, ErrorIfExists, Append, Overwrite)
	}
	return checkURL(t.URL)
}

// WriteTable writes f's rows to a table, in one transaction: if it fails, the database stays as it was.
// The columns of an existing table are found by name.
func WriteTable(ctx context.Context, f frame.Frame, t Table) error {
	if err := t.Validate(); err != nil {
		return err
	}
	batches, err := batchesToWrite(f)
	if err != nil {
		return err
	}
	d, url, err := databaseAt(t.URL)
	if err == nil {
		err = d.Write(ctx, Table{url, t.Name, cmp.Or(t.Mode, ErrorIfExists)}, f.Schema(), batches)
	}
	if err != nil {
		return fmt.Errorf("%s: cannot write to %s: %w", t.URL, t.Name, err)
	}
	return nil
}
