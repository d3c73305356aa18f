// Package postgres lets sources query PostgreSQL, and tables be written to it. Import it for that effect:
//
//	import _ "github.com/goml/goml/database/postgres"
//
// What a URL leaves out comes from the PG variables and ~/.pgpass, as for psql.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/goml/goml/database/internal/result"
	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
)

func init() { datasets.RegisterDatabase("postgres", database{}) }

type database struct{}

const connectTimeout = 10 * time.Second

// session runs work in a transaction that begins with the given statement. Unless work commits, closing undoes it.
func session(ctx context.Context, url, begin string, work func(*pgconn.PgConn) error) error {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		if datasets.CheckPassword(url) != nil { // the library hides it only where it can make it out
			return errors.New("the URL is not valid; write postgres://user:password@host:5432/database, with signs in the password escaped")
		}
		return err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "goml")
	config.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler { // else the server would work on
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: time.Second}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return explain(err)
	}
	defer conn.Close(ctx)
	if err = conn.Exec(ctx, begin).Close(); err == nil {
		err = work(conn)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), explain(err))
	}
	return nil
}

// The codes of the server's errors that have a remedy here.
const (
	invalidPassword = "28P01"
	readOnly        = "25006"
)

// explain words a server's error with all that it tells.
func explain(err error) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	parts := []string{e.Message}
	if e.Position > 0 {
		parts[0] += fmt.Sprint(", at character ", e.Position)
	}
	remedy := map[string]string{invalidPassword: "set PGPASSWORD, or use ~/.pgpass", readOnly: "a source's query may only read"}[e.Code]
	for _, more := range []string{e.Detail, e.Where, e.Hint, remedy} {
		if more != "" {
			parts = append(parts, more)
		}
	}
	return errors.New(strings.Join(parts, "; "))
}

// A float's text must have all its digits, whatever the server's setting.
const beginReading = "BEGIN READ ONLY; SET LOCAL extra_float_digits = 3"

// describe prepares the query, which the server does for one statement only.
func describe(ctx context.Context, conn *pgconn.PgConn, query string) (fields frame.Schema, readers []reader, _ error) {
	statement, err := conn.Prepare(ctx, "", query, nil)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range statement.Fields {
		r := readerOf(f.DataTypeOID)
		fields, readers = append(fields, frame.Field{Name: f.Name, Type: r.Type}), append(readers, r)
	}
	return fields, readers, result.Check(fields)
}

func (database) Columns(ctx context.Context, url, query string) (fields frame.Schema, err error) {
	err = session(ctx, url, beginReading, func(conn *pgconn.PgConn) (err error) {
		fields, _, err = describe(ctx, conn, query)
		return err
	})
	return fields, err
}

func (database) Query(ctx context.Context, url, query string, like frame.Schema) (schema frame.Schema, batches []frame.Batch, err error) {
	err = session(ctx, url, beginReading, func(conn *pgconn.PgConn) error {
		fields, readers, err := describe(ctx, conn, query)
		if err != nil {
			return err
		}
		table, err := result.New(fields, like)
		if err != nil {
			return err
		}
		formats := make([]int16, len(readers))
		for j, r := range readers {
			formats[j] = r.format
		}
		rows := conn.ExecPrepared(ctx, "", nil, nil, formats)
		for rows.NextRow() {
			for j, cell := range rows.Values() {
				if cell == nil {
					table.Columns[j].Null()
				} else {
					readers[j].add(&table.Columns[j], cell)
				}
			}
			table.EndRow()
		}
		if _, err = rows.Close(); err == nil {
			schema, batches = table.Finish()
		}
		return err
	})
	return schema, batches, err
}
