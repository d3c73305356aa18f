// Package sqlite lets sources query SQLite files, and tables be written to them. Import it for that effect:
//
//	import _ "github.com/goml/goml/database/sqlite"
package sqlite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/goml/goml/database/internal/result"
	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
)

func init() { datasets.RegisterDatabase("sqlite", database{}) }

type database struct{}

// lockTimeout is how long to wait for another program's transaction.
const lockTimeout = 30 * time.Second

// session runs work on a connection. Closing that undoes a transaction that work has not committed.
func session(ctx context.Context, url string, flags sqlite3.OpenFlag, work func(*sqlite3.Conn) error) error {
	path, _ := datasets.SQLitePath(url)
	path, err := filepath.Abs(path) // so that no name, such as :memory:, is special
	if err != nil {
		return err
	}
	needed := path
	if flags&sqlite3.OPEN_CREATE != 0 {
		needed = filepath.Dir(path)
	}
	if _, err := os.Stat(needed); err != nil {
		return fmt.Errorf("cannot open %s: %s", needed, errors.Unwrap(err).Error())
	}
	conn, err := sqlite3.OpenFlags(path, flags)
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.SetInterrupt(ctx)
	if err = conn.BusyTimeout(lockTimeout); err == nil {
		err = work(conn)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// selecting runs work on the prepared query and its columns.
func selecting(ctx context.Context, url, query string, work func(*sqlite3.Stmt, frame.Schema) error) error {
	return session(ctx, url, sqlite3.OPEN_READONLY, func(conn *sqlite3.Conn) error {
		s, rest, err := conn.Prepare(query)
		if err != nil {
			return err
		}
		if s == nil {
			return result.Check(nil)
		}
		defer s.Close()
		if next, _, err := conn.Prepare(rest); next != nil || err != nil {
			next.Close()
			return errors.New("the query has several statements; give one")
		}
		if !s.ReadOnly() { // VACUUM INTO could write even on this connection
			return errors.New("a source's query may only read")
		}
		if s.BindCount() > 0 { // it would be null
			return errors.New("the query has a parameter; write its value in its place")
		}
		fields := make(frame.Schema, s.ColumnCount())
		for j := range fields {
			fields[j] = frame.Field{Name: s.ColumnName(j), Type: declaredType(s.ColumnDeclType(j))}
		}
		if err := result.Check(fields); err != nil {
			return err
		}
		return work(s, fields)
	})
}

// declaredType returns the type that a column's declaration suggests, if any. SQLite does not hold its cells to it.
func declaredType(declared string) frame.Type {
	for _, rule := range []struct {
		part string
		frame.Type
	}{
		{"BOOL", frame.Bool}, {"INT", frame.Int}, {"CHAR", frame.Text}, {"CLOB", frame.Text}, {"TEXT", frame.Text},
		{"REAL", frame.Float}, {"FLOAT", frame.Float}, {"DOUBLE", frame.Float},
	} {
		if strings.Contains(strings.ToUpper(declared), rule.part) {
			return rule.Type
		}
	}
	return ""
}

func (database) Columns(ctx context.Context, url, query string) (schema frame.Schema, err error) {
	err = selecting(ctx, url, query, func(_ *sqlite3.Stmt, fields frame.Schema) error {
		for _, f := range fields {
			schema = append(schema, frame.Field{Name: f.Name})
		}
		return nil
	})
	return schema, err
}

func (database) Query(ctx context.Context, url, query string, like frame.Schema) (schema frame.Schema, batches []frame.Batch, err error) {
	err = selecting(ctx, url, query, func(s *sqlite3.Stmt, fields frame.Schema) error {
		table, err := result.New(fields, like)
		if err != nil {
			return err
		}
		for s.Step() {
			for j := range table.Columns {
				switch c := &table.Columns[j]; s.ColumnType(j) {
				case sqlite3.INTEGER:
					c.Int(s.ColumnInt64(j))
				case sqlite3.FLOAT:
					c.Float(s.ColumnFloat(j))
				case sqlite3.TEXT:
					// Importing a CSV file leaves blank texts in columns of numbers.
					if text := s.ColumnRawText(j); fields[j].Type != frame.Text && len(bytes.TrimSpace(text)) == 0 {
						c.Null()
					} else {
						c.Text(text)
					}
				case sqlite3.BLOB:
					c.Unheld("a blob; select hex(…) for text")
				default:
					c.Null()
				}
			}
			table.EndRow()
		}
		if s.Err() == nil {
			schema, batches = table.Finish()
		}
		return s.Err()
	})
	return schema, batches, err
}
