package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/AfterShip/clickhouse-sql-parser/parser"
)

// label returns the name that Spark gives the column of an expression, for those that are not long.
func (c *compiler) label(node parser.Expr, depth int) string {
	const deepest = 16
	of := func(nodes ...parser.Expr) string {
		labels := make([]string, len(nodes))
		for i, node := range nodes {
			labels[i] = c.label(node, depth+1)
		}
		return strings.Join(labels, ", ")
	}
	if depth > deepest {
		return "…"
	}
	switch n := node.(type) {
	case *parser.Ident:
		if name, _ := marked(n); name == "null" {
			return "NULL"
		}
		return strings.TrimPrefix(n.Name, mark)
	case *parser.Path:
		return n.Fields[len(n.Fields)-1].Name
	case *parser.NumberLiteral:
		return n.Literal
	case *parser.StringLiteral:
		return c.literal(n).name
	case *parser.ParamExprList:
		return of(items(n)...)
	case *parser.UnaryExpr:
		return fmt.Sprintf("(%s %s)", n.Kind, of(n.Expr))
	case *parser.BinaryOperation:
		left, op, right := operands(n)
		return fmt.Sprintf("(%s %s %s)", of(left), strings.ToUpper(op), of(right))
	case *parser.IsNullExpr:
		return fmt.Sprintf("(%s IS NULL)", of(n.Expr))
	case *parser.IsNotNullExpr:
		return fmt.Sprintf("(%s IS NOT NULL)", of(n.Expr))
	case *parser.ObjectParams:
		return fmt.Sprintf("%s[%s]", of(n.Object), of(items(n.Params.Items)...))
	case *parser.CastExpr:
		switch n.Expr.(type) {
		case *parser.Ident, *parser.Path:
			return of(n.Expr)
		}
		return fmt.Sprintf("CAST(%s AS %s)", of(n.Expr), strings.ToUpper(strings.ReplaceAll(parser.Format(n.AsType), "`", "")))
	case *parser.WindowFunctionExpr:
		return of(n.Function) + " OVER (…)"
	case *parser.FunctionExpr:
		args := of(n.Params)
		if n.Params.Items.HasDistinct {
			args = "DISTINCT " + args
		}
		return fmt.Sprintf("%s(%s)", strings.ToLower(n.Name.Name), cmp.Or(map[string]string{"*": "1"}[args], args))
	case *parser.CaseExpr:
		if len(n.Whens) > 0 {
			return fmt.Sprintf("CASE WHEN %s THEN %s … END", of(n.Whens[0].When), of(n.Whens[0].Then))
		}
	case *parser.BetweenClause:
		return fmt.Sprintf("between(%s)", of(n.Expr, n.Between, n.And))
	case *parser.SubQuery:
		return "scalarsubquery()"
	}
	return "…"
}
