package plan

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/AfterShip/clickhouse-sql-parser/parser"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/sql/internal/expr"
)

// selection plans one SELECT, with its own ORDER BY and LIMIT.
func (c *compiler) selection(q *parser.SelectQuery, outer *scope) relation {
	s := &scope{outer: outer, windows: map[string]*parser.WindowExpr{}}
	if q.DistinctOn != nil {
		expr.Refuse("goml's SQL has no DISTINCT ON; keep the rows where a row_number() is 1")
	}
	if q.Window != nil {
		for _, w := range q.Window.Windows {
			s.windows[strings.ToLower(w.Name.Name)] = w.Expr
		}
	}
	var from relation
	if q.From != nil {
		from = c.from(q.From.Expr, outer)
	} else {
		c.whole("a SELECT without FROM")
	}
	s.enter(from.columns)
	s.scan = from.scan
	var where []*expr.Expr
	if q.Where != nil {
		where = c.condition(q.Where.Expr, s, "WHERE")
	}
	if scan := from.scan; scan != nil {
		where = slices.DeleteFunc(where, func(e *expr.Expr) bool {
			if scanOf(e) == scan {
				scan.Filters = append(scan.Filters, c.compile(e))
			}
			return scanOf(e) == scan
		})
		c.index(scan, where)
		scan.computes = len(where) == 0 // else a row that is left out could fail the statement
	}
	columns := c.selectList(q, s)
	clauses := []string{"DISTINCT", "GROUP BY", "HAVING", "ORDER BY", "LIMIT"}
	for i, given := range []bool{q.HasDistinct, q.GroupBy != nil, q.Having != nil, q.OrderBy != nil, q.Limit != nil} {
		if given {
			c.whole(clauses[i])
		}
	}
	if c.rowWise {
		return relation{columns: columns, filters: slices.Concat(from.filters, where)}
	}

	clause := func(keyword, text string) string {
		if text == "" {
			return ""
		}
		return " " + keyword + " " + text
	}
	rest := clause("FROM", c.searchable(from, where)) + clause("WHERE", c.conditions(where))
	clear(c.keyed)
	groups := c.groups(q.GroupBy, columns, s)
	rest += clause("GROUP BY", c.list(groups))
	having, order := c.having(q.Having, columns, groups, s), c.order(q.OrderBy, columns, s)
	columns = slices.DeleteFunc(columns, func(col column) bool { return col.value == nil })
	results := slices.Concat(valuesOf(columns), having, order.keys)
	grouped := q.GroupBy != nil || q.Having != nil || slices.ContainsFunc(results, func(e *expr.Expr) bool { return has(e, asAggregate) })
	if grouped {
		checkGrouped(results, groups, from.columns, "is neither in GROUP BY nor in an aggregate; add it there, or use any_value(%[1]s)")
	}
	if q.HasDistinct {
		checkGrouped(order.keys, valuesOf(columns), from.columns, "is in ORDER BY, but not in the SELECT DISTINCT list")
	}
	limit, enough := c.limit(q.Limit)
	if scan := from.scan; scan != nil {
		windowed := slices.ContainsFunc(results, func(e *expr.Expr) bool { return has(e, asWindow) })
		if scan.computes && !grouped && !windowed && !q.HasDistinct && q.OrderBy == nil {
			scan.Limit = enough
		}
		scan.Combines = grouped && !scan.counts || !grouped && q.HasDistinct && !windowed
		scan.computes = scan.computes && !grouped // HAVING may leave a group out
	}
	list := c.selecting(columns)
	if q.HasDistinct {
		list = "DISTINCT " + list
	}
	if grouped && len(groups) == 0 && !slices.ContainsFunc(columns, func(col column) bool { return has(col.value, asAggregate) }) {
		expr.Refuse("a SELECT list needs an aggregate, such as count(*), for its rows to be one group")
	}
	rest += clause("HAVING", c.conditions(having)) + c.orderBy(order) + limit
	return relation{columns: columns, sql: c.sprintf("SELECT %s%s", list, rest)}
}

func (c *compiler) refuseLost() {
	if len(c.Lost) > 0 {
		expr.Refuse("%w", &frame.MissingColumnError{Name: c.Lost[0][1], Have: c.tables[0].Schema.Names()})
	}
}

func valuesOf(columns []column) (values []*expr.Expr) {
	for _, col := range columns {
		if col.value != nil {
			values = append(values, col.value)
		}
	}
	return values
}

// condition returns the conjuncts of a clause that comes before any grouping.
func (c *compiler) condition(node parser.Expr, s *scope, clause string) []*expr.Expr {
	e := expr.Condition(c.expression(node, s), clause)
	if has(e, asAggregate, asWindow) {
		expr.Refuse("%s cannot hold an aggregate or a window; use HAVING, or a subquery", clause)
	}
	return conjuncts(e)
}

func (c *compiler) selectList(q *parser.SelectQuery, s *scope) (columns []column) {
	_, next := following(q)
	// Only of the outermost list can a column go without changing the rows.
	optional := !c.rowWise && q == c.query && next == nil && !q.HasDistinct && (q.GroupBy == nil || q.GroupBy.Expr != nil)
	for _, item := range q.SelectItems {
		table, star := "", false
		switch n := item.Expr.(type) {
		case *parser.Ident:
			star = n.Name == "*" && n.QuoteType == 0
		case *parser.NestedIdentifier:
			table, star = n.Ident.Name, true
		}
		switch {
		case star && item.Alias == nil:
			columns = append(columns, c.star(table, item.Modifiers, s)...)
		case len(item.Modifiers) > 0:
			expr.Refuse("EXCEPT (…) goes after *")
		default:
			columns = append(columns, c.item(item, s, optional))
		}
		if len(columns) > maxSteps {
			expr.Refuse("the SELECT list has over %d columns", maxSteps)
		}
	}
	if !slices.ContainsFunc(columns, func(col column) bool { return col.value != nil }) {
		c.refuseLost()
		expr.Refuse("the SELECT list has no columns")
	}
	return columns
}

// item plans one entry of a SELECT list. If it is optional, it is lost, with no value, when it needs a column that only
// the training data had.
func (c *compiler) item(item *parser.SelectItem, s *scope, optional bool) (col column) {
	if col.name = c.label(item.Expr, 0); item.Alias != nil {
		col.name = item.Alias.Name
	}
	err := func() (err error) {
		defer catch(&err)
		col.value = c.expression(item.Expr, s)
		return nil
	}()
	if missing, ok := errors.AsType[*frame.MissingColumnError](err); ok && optional && len(c.tables) > 0 {
		for name := range c.tables[0].Types {
			if strings.EqualFold(name, missing.Name) || strings.HasSuffix(strings.ToLower(missing.Name), "."+strings.ToLower(name)) {
				c.Lost = append(c.Lost, [2]string{col.name, name})
				return col
			}
		}
	}
	if err != nil {
		expr.Refuse("%w", err)
	} else if item.Alias != nil {
		s.aliases.add(col)
	}
	return col
}

func (c *compiler) star(table string, exceptions []*parser.FunctionExpr, s *scope) (columns []column) {
	type identity struct {
		name string
		key  uint64
	}
	left, known := map[identity]bool{}, table == ""
	for _, except := range exceptions {
		for _, node := range items(except.Params) {
			left[identity{strings.ToLower(c.label(node, 0)), c.expression(node, s).Key}] = true
		}
	}
	for _, col := range s.from {
		if table == "" && !col.hidden || table != "" && strings.EqualFold(table, col.table) {
			if known = true; !left[identity{strings.ToLower(col.name), col.value.Key}] {
				columns = append(columns, column{name: col.name, value: col.value})
			}
		}
	}
	if !known {
		expr.Refuse("FROM has no table %q", table)
	}
	return columns
}

// key returns an expression of GROUP BY or ORDER BY, where a number is a place in the SELECT list.
func (c *compiler) key(node parser.Expr, columns []column, s *scope) *expr.Expr {
	e := c.expression(node, s)
	if _, ordinal := node.(*parser.NumberLiteral); !ordinal || columns == nil {
		return e
	}
	at := e.Whole("a place in the SELECT list")
	if at < 1 || at > int64(len(columns)) {
		expr.Refuse("the SELECT list has no column %d", at)
	}
	if columns[at-1].value == nil {
		c.refuseLost()
	}
	return columns[at-1].value
}

// An ordering is the keys of ORDER BY, each with what follows it.
type ordering struct {
	keys []*expr.Expr
	ways []string
}

// order reads ORDER BY. Outside a window, the SELECT list's columns come first.
func (c *compiler) order(by *parser.OrderByClause, columns []column, s *scope) (o ordering) {
	if by == nil {
		return o
	}
	if columns != nil {
		s.results = directoryOf(columns)
	}
	for _, item := range by.Items {
		n := item.(*parser.OrderExpr)
		if name, _ := marked(n.Expr); strings.HasPrefix(name, "nulls ") && len(o.ways) > 0 {
			o.ways[len(o.ways)-1] += " " + name
			continue
		}
		key := c.key(n.Expr, columns, s)
		if key.Kind == expr.List || key.Kind == expr.Vector || n.Alias != nil {
			expr.Refuse("the rows cannot be ordered by %.80s", c.label(n.Expr, 0))
		}
		o.keys, o.ways = append(o.keys, key), append(o.ways, " "+string(n.Direction))
	}
	return o
}

func (c *compiler) orderBy(o ordering) string {
	if len(o.keys) == 0 {
		return ""
	}
	texts := make([]string, len(o.keys))
	for i, key := range o.keys {
		texts[i] = c.sql(key) + o.ways[i]
	}
	return " ORDER BY " + strings.Join(texts, ", ")
}

// limit returns the text of LIMIT and OFFSET, and the rows that they take together.
func (c *compiler) limit(clause *parser.LimitClause) (sql string, rows int64) {
	if clause == nil {
		return "", math.MaxInt64
	}
	count := func(node parser.Expr, unset int64) int64 {
		if node == nil {
			return unset
		}
		n := c.expression(node, &scope{}).Whole("LIMIT or OFFSET")
		if n < 0 {
			expr.Refuse("LIMIT or OFFSET cannot be negative")
		}
		return min(n, math.MaxInt64/2)
	}
	limit, offset := count(clause.Limit, math.MaxInt64/2), count(clause.Offset, 0)
	return c.sprintf(" LIMIT %d OFFSET %d", limit, offset), limit + offset
}
