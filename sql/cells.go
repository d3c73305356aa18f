package sql

import (
	"cmp"
	"errors"
	"math"

	"github.com/ncruces/go-sqlite3"

	"github.com/goml/goml/sql/internal/expr"
)

// nan stands for NaN, which SQLite would make null. As a text it equals itself and sorts above every number, as in Spark.
const nan = "NaN"

func bind(s *sqlite3.Stmt, parameter int, kind expr.Kind, v *expr.Values, i int) error {
	switch {
	case v.Gap(i) != 0:
		return s.BindNull(parameter)
	case kind.InTexts():
		return s.BindText(parameter, v.Texts[i])
	case kind != expr.Float:
		return s.BindInt64(parameter, v.Ints[i])
	case math.IsNaN(v.Floats[i]):
		return s.BindText(parameter, nan)
	}
	return s.BindFloat(parameter, v.Floats[i])
}

func give(ctx sqlite3.Context, kind expr.Kind, v *expr.Values) {
	switch {
	case v.Gap(0) != 0:
		ctx.ResultNull()
	case kind.InTexts():
		ctx.ResultText(v.Texts[0])
	case kind != expr.Float:
		ctx.ResultInt64(v.Ints[0])
	case math.IsNaN(v.Floats[0]):
		ctx.ResultText(nan)
	default:
		ctx.ResultFloat(v.Floats[0])
	}
}

// take makes one of SQLite's values row i of v.
func take(v *expr.Values, i int, kind expr.Kind, from sqlite3.Value) {
	switch stored := from.Type(); {
	case stored == sqlite3.NULL:
		v.Gaps[i] = expr.IsNull
	case kind.InTexts():
		v.Texts[i] = from.Text()
	case kind != expr.Float:
		v.Ints[i] = from.Int64()
	case stored == sqlite3.TEXT:
		v.Floats[i] = math.NaN()
	default:
		v.Floats[i] = from.Float()
	}
}

// function returns a program as a function of its inputs.
func (db *database) function(program *expr.Program) sqlite3.ScalarFunction {
	m := program.NewMachine()
	return func(ctx sqlite3.Context, args ...sqlite3.Value) {
		for k, in := range program.Inputs {
			m.In[k].Reset(in.Kind, 1)
			take(&m.In[k], 0, in.Kind, args[k])
		}
		result, _, err := m.Run(1)
		db.steps, m.Work = db.steps+m.Work, 0
		if err = cmp.Or(err, db.spent()); err != nil {
			db.fail(ctx, err)
			return
		}
		give(ctx, program.Result.Kind, result)
	}
}

// A picker is the aggregates first and last, and only, which is for a subquery that must give at most one row.
type picker struct {
	db    *database
	name  string
	value *sqlite3.Value
}

func (p *picker) Step(ctx sqlite3.Context, args ...sqlite3.Value) {
	switch {
	case p.value == nil || p.name == "last":
		_ = p.Close()
		p.value = args[0].Dup()
	case p.name == "only":
		p.db.fail(ctx, errors.New("a subquery in an expression gave more than one row"))
	}
}

func (p *picker) Value(ctx sqlite3.Context) {
	if p.value != nil {
		ctx.ResultValue(*p.value)
	}
}

func (p *picker) Close() error {
	if p.value == nil {
		return nil
	}
	return p.value.Close()
}
