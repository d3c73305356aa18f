package plan

import (
	"fmt"
	"slices"
	"sync"

	"github.com/goml/goml/sql/internal/expr"
)

// lookUp plans a join that finds at most one row of a held table for each row, by equal keys. It returns the join's
// filters, and the right side's columns as each row finds them.
func (c *compiler) lookUp(left, right relation, kind string, on []*expr.Expr) (joined, found relation) {
	if right.held == nil || kind == "RIGHT" || kind == "FULL" {
		c.whole("a join other than an inner or left one with a source")
	}
	own := keysOf(valuesOf(right.columns))
	reads := func(e *expr.Expr, ofRight bool) bool {
		return slices.ContainsFunc(e.Inputs(), func(in *expr.Expr) bool { return own[in.Key] == ofRight })
	}
	var sought, keys, ofLeft, ofRight []*expr.Expr
	for _, e := range on {
		switch {
		case !reads(e, false):
			ofRight = append(ofRight, e)
		case !reads(e, true):
			ofLeft = append(ofLeft, e)
		case e.Op == "=" && !reads(e.Args[0], true) && !reads(e.Args[1], false):
			sought, keys = append(sought, e.Args[0]), append(keys, e.Args[1])
		case e.Op == "=" && !reads(e.Args[1], true) && !reads(e.Args[0], false):
			sought, keys = append(sought, e.Args[1]), append(keys, e.Args[0])
		default:
			c.whole("a join on other than equal keys")
		}
	}
	program := c.compile(only(ofRight, expr.KeyOf(keys)))
	index := sync.OnceValues(func() (expr.Index, error) { return indexOf(right.held, program, kind == "SEMI" || kind == "ANTI") })
	c.Indexes = append(c.Indexes, index)
	row := only(ofLeft, expr.Find(fmt.Sprint(c.id()), index, sought))
	joined.filters = slices.Clip(left.filters)
	if kind != "LEFT" {
		joined.filters = append(joined.filters, negated(kind != "ANTI", expr.Call("isnull", row)))
	}
	found.columns = slices.Clone(right.columns)
	for j, col := range found.columns {
		found.columns[j].value = expr.Gather(col.value, sync.OnceValue(func() *expr.Values { return right.held.Cells(j) }), row)
	}
	return joined, found
}

// only returns e where all the conditions hold, and otherwise null.
func only(conditions []*expr.Expr, e *expr.Expr) *expr.Expr {
	for _, condition := range slices.Backward(conditions) {
		e = expr.Call("if", condition, e, expr.NullValue())
	}
	return e
}

func indexOf(t *Table, key *expr.Program, mayRepeat bool) (expr.Index, error) {
	index, m := make(expr.Index, t.Rows), key.NewMachine()
	columns := make([]*expr.Values, len(key.Inputs))
	for k, in := range key.Inputs {
		columns[k] = t.Cells(in.Source.(Cell).Column)
	}
	for from := 0; from < t.Rows; from += expr.MaxRows {
		n := min(expr.MaxRows, t.Rows-from)
		for k, all := range columns {
			m.In[k] = all.Slice(from, from+n)
		}
		keys, row, err := m.Run(n)
		if err != nil {
			return nil, fmt.Errorf("%s: row %d: %w", t.Name, from+row+1, err)
		}
		for i, text := range keys.Texts {
			if keys.Gap(i) != 0 {
				continue
			} else if first, repeated := index[text]; repeated && !mayRepeat {
				return nil, fmt.Errorf("a join with %s, whose rows %d and %d have the same key, %w", t.Name, first+1, from+i+1, ErrWhole)
			}
			index[text] = int64(from + i)
		}
	}
	return index, nil
}
