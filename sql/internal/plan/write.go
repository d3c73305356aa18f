package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goml/goml/sql/internal/expr"
)

// A term is the source of an input that SQLite computes.
type term struct {
	sql  string
	role role
	uses []*expr.Expr // what a window or subquery takes from the query around it
}

type role int

const (
	asColumn role = iota
	asAggregate
	asWindow
	asSubquery
)

// term returns an input like e.
func (c *compiler) term(like *expr.Expr, t term) *expr.Expr { return like.Alike(t.sql, &t) }

// has reports whether e holds a term with one of the roles, outside its subqueries.
func has(e *expr.Expr, roles ...role) bool {
	return slices.ContainsFunc(e.Inputs(), func(in *expr.Expr) bool {
		t, ok := in.Source.(*term)
		return ok && (slices.Contains(roles, t.role) || t.role == asWindow && slices.ContainsFunc(t.uses, func(e *expr.Expr) bool { return has(e, roles...) }))
	})
}

// sprintf writes some of SQLite's text, and keeps count of it.
func (c *compiler) sprintf(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	if c.bytes += len(text); c.bytes > maxSQL {
		expr.Refuse("the statement is too long, with its names written out")
	}
	return text
}

// scanOf returns the scan that all e's inputs are from, if there is one.
func scanOf(e *expr.Expr) (scan *Scan) {
	for _, in := range e.Inputs() {
		cell, _ := in.Source.(Cell)
		if cell.scan == nil || scan != nil && scan != cell.scan {
			return nil
		}
		scan = cell.scan
	}
	return scan
}

// sql returns e for SQLite: a parameter, a column of a scan, a term, or a function of those.
func (c *compiler) sql(e *expr.Expr) string {
	if t, ok := e.Source.(*term); ok {
		return t.sql
	} else if column, ok := c.keyed[e.Key]; ok {
		return column
	}
	if scan := scanOf(e); scan != nil {
		if _, has := scan.at[e.Key]; has || scan.computes || e.Source != nil {
			return c.scanned(scan, e, expr.AsKey)
		}
	}
	at, known := c.names[e.Key]
	if e.Constant != nil {
		if !known {
			at, c.Constants = len(c.Constants), append(c.Constants, e)
		}
		c.names[e.Key] = at
		return c.sprintf("?%d", at+1)
	}
	if !known {
		at, c.Functions = len(c.Functions), append(c.Functions, c.compile(e))
	}
	c.names[e.Key] = at
	return c.sprintf("f%d(%s)", at, c.list(c.Functions[at].Inputs))
}

// scanned returns the column of a scan that holds e.
func (c *compiler) scanned(scan *Scan, e *expr.Expr, fold expr.Fold) string {
	key := e.Key + uint64(fold)<<32
	at, has := scan.at[key]
	if !has {
		at, scan.Columns, scan.Folds = len(scan.Columns), append(scan.Columns, c.compile(e)), append(scan.Folds, fold)
		scan.at[key] = at
	}
	return c.sprintf("s%d.c%d", scan.id, at)
}

func (c *compiler) list(all []*expr.Expr) string {
	texts := make([]string, len(all))
	for i, e := range all {
		texts[i] = c.sql(e)
	}
	return strings.Join(texts, ", ")
}

// conditions leaves comparisons to SQLite, which can then join by an index. As NaN is a text to it, and so above every
// number, its answers are Spark's.
func (c *compiler) conditions(all []*expr.Expr) string {
	texts := make([]string, len(all))
	for i, e := range all {
		if op, sides := comparison(e); op != "" {
			texts[i] = c.sprintf("%s %s %s", c.sql(operand(sides[0])), op, c.sql(operand(sides[1])))
		} else {
			texts[i] = c.sql(e)
		}
	}
	return strings.Join(texts, " AND ")
}

// comparison returns SQLite's operator for e, if it has one, and the two sides.
func comparison(e *expr.Expr) (op string, sides []*expr.Expr) {
	switch {
	case e.Op == "=" || e.Op == "<" || e.Op == "<=":
		return e.Op, e.Args
	case e.Op == "coalesce" && e.Args[0].Op == "=" && e.Key == expr.Call("<=>", slices.Clone(e.Args[0].Args)...).Key:
		return "IS", e.Args[0].Args
	}
	return "", nil
}

// operand leaves out the cast of a query's whole number to a float, which would keep SQLite from indexing it.
func operand(e *expr.Expr) *expr.Expr {
	if e.Op == "cast" && e.Kind == expr.Float && e.Args[0].Kind == expr.Int && scanOf(e) == nil {
		return e.Args[0]
	}
	return e
}

// derived returns the relation of a query that stands in FROM. from is its name, or its text in brackets.
func (c *compiler) derived(r relation, from string) relation {
	table := fmt.Sprint("q", c.id())
	r.columns, r.sql, r.alias, r.scan = slices.Clone(r.columns), c.sprintf("%s AS %s", from, table), table, nil
	for i, col := range r.columns {
		r.columns[i].value = c.term(col.value, term{sql: fmt.Sprintf("%s.c%d", table, i)})
	}
	return r
}

// selecting returns the start of a query whose columns are c0, c1 and so on.
func (c *compiler) selecting(columns []column) string {
	texts := make([]string, len(columns))
	for i, col := range columns {
		texts[i] = fmt.Sprintf("%s AS c%d", c.sql(col.value), i)
	}
	return strings.Join(texts, ", ")
}
