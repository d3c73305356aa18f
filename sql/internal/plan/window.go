package plan

import (
	"strings"

	"github.com/AfterShip/clickhouse-sql-parser/parser"

	"github.com/goml/goml/sql/internal/expr"
)

// rankings gives the least and most arguments of the functions that need a window.
var rankings = map[string][2]int{
	"row_number": {}, "rank": {}, "dense_rank": {}, "percent_rank": {}, "cume_dist": {}, "ntile": {1, 1}, "lag": {1, 3}, "lead": {1, 3}, "nth_value": {2, 2},
}

// window reads what follows OVER.
func (r *reduction) window(node parser.Expr, s *scope) {
	w, _ := node.(*parser.WindowExpr)
	if name, ok := node.(*parser.Ident); ok {
		w = s.windows[strings.ToLower(name.Name)]
	}
	if w == nil || w.WindowName != nil {
		expr.Refuse("OVER takes the name of a WINDOW, or PARTITION BY and ORDER BY in brackets")
	}
	text := ""
	if w.PartitionBy != nil {
		keys := r.expressions(items(w.PartitionBy.Expr), s)
		if len(keys) == 0 {
			expr.Refuse("PARTITION BY needs a column")
		}
		text, r.uses = "PARTITION BY "+r.list(keys), append(r.uses, keys...)
	}
	order := r.order(w.OrderBy, nil, s)
	text, r.uses = text+r.orderBy(order), append(r.uses, order.keys...)
	if _, ranks := rankings[r.name]; ranks && len(order.keys) == 0 {
		expr.Refuse("the window of %s needs an ORDER BY", r.name)
	}
	if w.Frame != nil {
		unit := strings.ToUpper(w.Frame.Type)
		byValue := unit == "RANGE" && (len(order.keys) != 1 || order.keys[0].Kind.InTexts() || order.keys[0].Kind == expr.Timestamp)
		text += " " + unit + " " + bounds(w.Frame.Extend, !byValue)
	}
	r.over = r.sprintf(" OVER (%s)", text)
}

func bounds(node parser.Expr, counts bool) string {
	switch n := node.(type) {
	case *parser.BetweenClause:
		return "BETWEEN " + bounds(n.Between, counts) + " AND " + bounds(n.And, counts)
	case *parser.WindowFrameCurrentRow:
		return "CURRENT ROW"
	case *parser.WindowFrameUnbounded:
		return "UNBOUNDED " + n.Direction
	case *parser.WindowFrameNumber:
		if counts {
			return n.Number.Literal + " " + n.Direction // digits and a keyword
		}
	}
	expr.Refuse("a window's bound is a whole number of rows or, with RANGE, of one ORDER BY key that is a number or a DATE")
	return ""
}

func (r *reduction) ranking() *expr.Expr {
	expr.CheckCount(r.name, len(r.args), rankings[r.name][0], rankings[r.name][1])
	like := kindOf(expr.Int)
	switch r.name {
	case "percent_rank", "cume_dist":
		like = kindOf(expr.Float)
	case "ntile":
		r.args[0].Whole("the number of tiles")
	case "lag", "lead", "nth_value":
		if like = r.args[0]; len(r.args) > 1 && r.args[1].Whole("the offset of "+r.name) < 0 {
			expr.Refuse("the offset of %s cannot be negative", r.name)
		}
		if len(r.args) == 3 {
			r.args[2] = expr.Coerce(r.args[2], like.Kind, r.name)
			like = expr.Either(r.name, like, r.args[2])
		}
	}
	return r.of(like, "%s(%s)", r.name, r.list(r.args))
}
