package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/goml/goml/sql/internal/expr"
)

// aggregates gives, for each of Spark's, SQLite's name for it and the least and most arguments.
var aggregates = map[string]struct {
	name        string
	least, most int
}{
	"count": {"count", 1, 100}, "count_if": {"count_if", 1, 1}, "sum": {"sum", 1, 1}, "avg": {"avg", 1, 1}, "mean": {"avg", 1, 1},
	"min": {"min", 1, 1}, "max": {"max", 1, 1}, "min_by": {"min_by", 2, 2}, "max_by": {"max_by", 2, 2},
	"any": {"some", 1, 1}, "some": {"some", 1, 1}, "bool_or": {"some", 1, 1}, "every": {"every", 1, 1}, "bool_and": {"every", 1, 1},
	"std": {"stddev_samp", 1, 1}, "stddev": {"stddev_samp", 1, 1}, "stddev_samp": {"stddev_samp", 1, 1}, "stddev_pop": {"stddev_pop", 1, 1},
	"variance": {"var_samp", 1, 1}, "var_samp": {"var_samp", 1, 1}, "var_pop": {"var_pop", 1, 1},
	"skewness": {"skewness_pop", 1, 1}, "kurtosis": {"kurtosis_pop", 1, 1}, "median": {"median", 1, 1}, "percentile": {"percentile_cont", 2, 2},
	"corr": {"corr", 2, 2}, "covar_samp": {"covar_samp", 2, 2}, "covar_pop": {"covar_pop", 2, 2},
	"first": {"first", 1, 2}, "first_value": {"first", 1, 2}, "any_value": {"first", 1, 2}, "last": {"last", 1, 2}, "last_value": {"last", 1, 2},
	"collect_list": {"collect", 1, 1}, "array_agg": {"collect", 1, 1}, "collect_set": {"collect", 1, 1},
}

// A reduction is one call of an aggregate or window function.
type reduction struct {
	*compiler
	name     string // as it was called
	args     []*expr.Expr
	distinct bool
	over     string
	uses     []*expr.Expr
	scan     *Scan // that has its rows, if one does
	folds    bool  // whether the scan computes its argument, and may sum it
}

// place finds out whether the scan of the SELECT can do a part of an aggregate that reads the given expressions.
func (r *reduction) place(reads []*expr.Expr, s *scope) {
	var inputs []*expr.Expr
	for _, e := range reads {
		inputs = append(inputs, e.Inputs()...)
	}
	for outer := s.outer; outer != nil; outer = outer.outer {
		if borrowed := keysOf(outer.borrowed); slices.ContainsFunc(inputs, func(e *expr.Expr) bool { return borrowed[e.Key] }) {
			expr.Refuse("%s in a subquery cannot use a column of the query around it", r.name)
		}
	}
	if s.scan == nil {
		return
	}
	r.scan, r.folds = s.scan, s.scan.computes && !r.distinct && slices.Contains([]string{"count", "count_if", "sum", "avg", "min", "max"}, aggregates[r.name].name) &&
		!slices.ContainsFunc(inputs, func(e *expr.Expr) bool { return scanOf(e) != s.scan })
	s.scan.counts = s.scan.counts || !r.folds && !r.distinct
}

// folded returns the argument of an aggregate, which the scan may have applied already to some of the rows.
func (r *reduction) folded(x *expr.Expr, how expr.Fold) string {
	if r.folds {
		return r.scanned(r.scan, x, how)
	}
	return r.sql(x)
}

func (r *reduction) count(x *expr.Expr, distinct string) *expr.Expr {
	if r.folds {
		return r.of(kindOf(expr.Int), "coalesce(sum(%s), 0)", r.folded(expr.Cast(expr.Call("isnotnull", x), expr.Int), expr.AsSum))
	}
	return r.of(kindOf(expr.Int), "count(%s%s)", distinct, r.sql(x))
}

// of returns the term of one of SQLite's aggregates, over the reduction's window if it has one.
func (r *reduction) of(like *expr.Expr, format string, args ...any) *expr.Expr {
	t := term{sql: r.sprintf(format, args...) + r.over, role: asAggregate}
	if r.over != "" {
		t.role, t.uses = asWindow, r.uses
	}
	return r.term(like, t)
}

func kindOf(k expr.Kind) *expr.Expr { return expr.Input("", nil, k) }

// aggregate plans Spark's aggregate of the rows that pass the conditions.
func (r *reduction) aggregate(conditions []*expr.Expr) *expr.Expr {
	a := aggregates[r.name]
	expr.CheckCount(r.name, len(r.args), a.least, a.most)
	if r.distinct && (r.over != "" || a.least > 1) {
		expr.Refuse("%s cannot take DISTINCT here", r.name)
	}
	x, distinct := only(conditions, r.args[0]), map[bool]string{true: "DISTINCT "}[r.distinct]
	switch a.name {
	case "count":
		if len(r.args) > 1 {
			x = only(conditions, expr.KeyOf(r.args))
		}
		return r.count(x, distinct)
	case "count_if":
		return r.count(only([]*expr.Expr{x}, expr.Integer(1)), distinct)
	case "min", "max":
		if x.Kind == expr.List || x.Kind == expr.Vector {
			expr.Refuse("values of type %v have no order", x.Kind)
		}
		return r.of(r.args[0], "%s(%s)", a.name, r.folded(x, map[string]expr.Fold{"min": expr.AsMin, "max": expr.AsMax}[a.name]))
	case "some", "every":
		return r.of(kindOf(expr.Bool), "%s(%s)", map[string]string{"some": "max", "every": "min"}[a.name], r.sql(expr.Condition(x, r.name)))
	case "first", "last", "min_by", "max_by":
		return r.pick(a.name, conditions)
	case "collect":
		return r.collect(x, distinct)
	case "sum":
		if x.Kind == expr.Int {
			return r.of(kindOf(expr.Int), "sum(%s%s)", distinct, r.folded(x, expr.AsSum))
		}
	case "percentile_cont":
		if share := expr.Coerce(r.args[1], expr.Float, r.name).Constant; share == nil || share.Gap(0) != 0 || !(share.Floats[0] >= 0 && share.Floats[0] <= 1) {
			expr.Refuse("the share of percentile must be a constant from 0 to 1")
		}
	}
	return r.statistic(a.name, distinct, conditions)
}

// statistic plans an aggregate of floats. SQLite passes over NaN, and gives null for it. As NaN is the largest of
// numbers, a maximum tells what the result should be.
func (r *reduction) statistic(name, distinct string, conditions []*expr.Expr) *expr.Expr {
	whole := true
	for i, arg := range r.args {
		whole = whole && arg.Kind == expr.Int
		r.args[i] = expr.Coerce(only(conditions, arg), expr.Float, r.name)
	}
	float, nan := kindOf(expr.Float), expr.Decimal(math.NaN(), 0)
	x, first := r.args[0], r.folded(r.args[0], expr.AsSum)
	var result *expr.Expr
	switch {
	case len(r.args) == 2:
		if result = r.of(float, "%s(%s)", name, r.list(r.args)); name != "percentile_cont" {
			first = r.sql(expr.Call("+", x, r.args[1]))
		}
	case r.folds && name == "avg":
		result = expr.Call("/", r.of(float, "sum(%s)", first), r.count(x, ""))
	default:
		result = r.of(float, "%s(%s%s)", name, distinct, first)
	}
	if whole {
		return result
	}
	largest := r.of(float, "max(%s)", first)
	if name == "sum" || name == "avg" { // infinities of both signs
		result = expr.Call("coalesce", result, expr.Call("+", largest, nan))
	}
	return expr.Call("if", expr.Call("isnan", largest), nan, result)
}

// pick plans an aggregate that takes the value of one row.
func (r *reduction) pick(name string, conditions []*expr.Expr) *expr.Expr {
	x, order := r.args[0], ""
	switch by := strings.HasSuffix(name, "_by"); {
	case by:
		order = " ORDER BY " + r.sql(only(conditions, r.args[1])) + map[string]string{"min_by": " DESC"}[name]
		name, conditions = "last", append(conditions, expr.Call("isnotnull", r.args[1]))
	case len(r.args) == 2 && r.args[1].Key == expr.Boolean(true).Key:
		conditions = append(conditions, expr.Call("isnotnull", x))
	case len(r.args) == 2 && r.args[1].Key != expr.Boolean(false).Key:
		expr.Refuse("the second argument of %s, whether to pass over nulls, must be TRUE or FALSE", r.name)
	}
	if r.over == "" {
		return r.of(x, "%s(%s%s) FILTER (WHERE %s)", name, r.sql(only(conditions, x)), order, cmp.Or(r.conditions(conditions), "1"))
	} else if len(conditions) > 0 {
		expr.Refuse("goml's SQL has no window for this form of %s", r.name)
	}
	return r.of(x, "%s_value(%s)", name, r.sql(x))
}

// collect joins packed lists of one text each.
func (r *reduction) collect(x *expr.Expr, distinct string) *expr.Expr {
	if x.Kind != expr.Text && x.Kind != expr.Null {
		expr.Refuse("goml's lists hold text; give %s a CAST(… AS STRING)", r.name)
	} else if r.over != "" {
		expr.Refuse("goml's SQL has no window for %s", r.name)
	}
	// With DISTINCT there is no choice of separator, so the comma after each entry's end is taken out again.
	return r.of(kindOf(expr.List), "replace(coalesce(group_concat(%s%s), ''), x'ff2c', x'ff')", distinct, r.sql(expr.ListOf(expr.Cast(x, expr.Text))))
}
