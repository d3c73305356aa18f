package sqlite

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/goml/goml/database/internal/target"
	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/rdd"
)

var columnTypes = map[frame.Type]string{
	frame.Int: "INTEGER", frame.Float: "REAL", frame.Bool: "BOOLEAN", frame.Text: "TEXT", frame.Vector: "TEXT", frame.List: "TEXT",
}

func (database) Write(ctx context.Context, t datasets.Table, schema frame.Schema, batches rdd.RDD[frame.Batch]) error {
	if strings.Contains(t.Name, ".") { // temp.scores would vanish with the connection
		return fmt.Errorf("an SQLite file has no schemas; give the table's name alone")
	}
	if err := target.Check(schema); err != nil {
		return err
	}
	seen := map[string]string{}
	for _, name := range schema.Names() { // an INSERT would take both for one column, and drop the second
		if other, ok := seen[strings.ToLower(name)]; ok {
			return fmt.Errorf("SQLite takes the columns %q and %q for one; leave one out", other, name)
		}
		seen[strings.ToLower(name)] = name
	}
	name := target.Name(t.Name)
	return session(ctx, t.URL, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE, func(conn *sqlite3.Conn) error {
		if err := conn.Exec("BEGIN IMMEDIATE"); err != nil {
			return err
		}
		exists, err := has(conn, t.Name)
		switch {
		case err != nil:
		case !exists:
			err = conn.Exec("CREATE TABLE " + name + " " + target.Columns(schema, columnTypes))
		case t.Mode == datasets.ErrorIfExists:
			err = datasets.ErrTableExists
		case t.Mode == datasets.Overwrite:
			err = conn.Exec("DELETE FROM " + name)
		}
		if err == nil {
			err = insert(ctx, conn, name, schema, batches)
		}
		if err != nil {
			return err
		}
		return conn.Exec("COMMIT")
	})
}

func has(conn *sqlite3.Conn, table string) (bool, error) {
	s, _, err := conn.Prepare("SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE AND type IN ('table', 'view')")
	if err != nil {
		return false, err
	}
	defer s.Close()
	if err := s.BindText(1, table); err != nil {
		return false, err
	}
	return s.Step(), s.Err()
}

func insert(ctx context.Context, conn *sqlite3.Conn, table string, schema frame.Schema, batches rdd.RDD[frame.Batch]) error {
	s, _, err := conn.Prepare("INSERT INTO " + table + " " + target.Columns(schema, nil) + " VALUES (?" + strings.Repeat(", ?", len(schema)-1) + ")")
	if err != nil {
		return err
	}
	defer s.Close()
	return batches.Scan(ctx, func(b frame.Batch) (err error) {
		for i := range b.Len {
			for j := 0; j < len(b.Cols) && err == nil; j++ {
				if c := &b.Cols[j]; !repeats(c, i) {
					err = bind(s, j+1, c, i)
				}
			}
			if err == nil {
				err = s.Exec()
			}
			if err != nil {
				return fmt.Errorf("%s: %w", b.Origin.Where(i), err)
			}
		}
		return nil
	})
}

// repeats reports whether cell i is the text of the one before. That is still bound, and binding it would copy it again.
func repeats(c *frame.Column, i int) bool {
	return i > 0 && c.Type == frame.Text && c.Codes[i] == c.Codes[i-1] && c.IsNull(i) == c.IsNull(i-1)
}

func bind(s *sqlite3.Stmt, at int, c *frame.Column, i int) error {
	switch {
	case c.Type == frame.Opaque || c.IsNull(i):
		return s.BindNull(at)
	case c.Type == frame.Int:
		return s.BindInt64(at, c.Ints[i])
	case c.Type == frame.Float:
		return s.BindFloat(at, c.Floats[i])
	case c.Type == frame.Bool:
		return s.BindBool(at, c.Bools[i])
	case c.Type == frame.Text:
		return s.BindText(at, c.Text(i))
	}
	array := c.Value(i)
	if values, ok := array.([]float64); ok {
		items := make([]any, len(values))
		for k, x := range values {
			if items[k] = x; math.IsNaN(x) || math.IsInf(x, 0) { // which JSON lacks
				items[k] = strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(fmt.Sprint(x))
			}
		}
		array = items
	}
	text, err := json.Marshal(array)
	if err != nil {
		return err
	}
	return s.BindRawText(at, text)
}
