package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/sql/internal/expr"
	"github.com/goml/goml/sql/internal/plan"
)

// A source gives some columns of a table, batch by batch.
type source func(ctx context.Context, columns []int, each func(frame.Batch) error) error

func sourceOf(data frame.Frame) source {
	return func(ctx context.Context, columns []int, each func(frame.Batch) error) error {
		names := make([]string, len(columns))
		for k, j := range columns {
			names[k] = data.Schema()[j].Name
		}
		batches, err := data.Batches(names...)
		if err != nil {
			return err
		}
		return batches.Scan(ctx, each)
	}
}

var errEnough = errors.New("the scan has the rows that it needs")

// load makes and fills the table of a scan. Its filters and columns are computed in bulk, as a row-wise statement's are.
func (db *database) load(ctx context.Context, id int, scan *plan.Scan, from source) error {
	var columns []int
	var in frame.Schema
	var ops []frame.Op
	for i, program := range slices.Concat(scan.Filters, scan.Columns) {
		for _, input := range program.Inputs {
			if j := input.Source.(plan.Cell).Column; !slices.Contains(columns, j) {
				columns, in = append(columns, j), append(in, *input.Field)
			}
		}
		if i < len(scan.Filters) {
			ops = append(ops, filterOp(program))
		}
	}
	filter, err := frame.Compile(in, ops, in.Names())
	if err != nil {
		return err
	}
	table, err := db.create(id, scan.Columns)
	if err != nil {
		return err
	}
	if scan.Combines {
		table.combiner = expr.NewCombiner(scan.Columns, scan.Folds)
	}
	runner, at, left := filter.NewRunner(), frame.IndexOf(in.Names()), scan.Limit
	machines, values := make([]*expr.Machine, len(scan.Columns)), make([]*expr.Values, len(scan.Columns))
	for k, program := range scan.Columns {
		machines[k] = program.NewMachine()
	}
	given := allowance{}
	err = from(ctx, columns, func(b frame.Batch) (err error) {
		given.add(b)
		db.allow(scan.Table, given)
		if b, err = runner.Run(b); err != nil {
			return err
		}
		for from := 0; from < b.Len && left > 0; from += expr.MaxRows {
			n := int(min(int64(min(expr.MaxRows, b.Len-from)), left))
			for k, program := range scan.Columns {
				for i, input := range program.Inputs {
					machines[k].In[i].Read(input.Kind, &b.Cols[at[input.Field.Name]], from, from+n)
				}
				row := 0
				if values[k], row, err = machines[k].Run(n); err != nil {
					return b.Origin.Locate(faultIn(program, "", from+row, err))
				}
				db.steps, machines[k].Work = db.steps+machines[k].Work, 0
			}
			if err := cmp.Or(ctx.Err(), db.spent()); err != nil {
				return err
			} else if err := table.add(values, n); err != nil {
				return err
			}
			left -= int64(n)
		}
		if left == 0 {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	err = table.flush()
	for _, k := range scan.Indexed {
		err = cmp.Or(err, db.Exec(fmt.Sprintf("CREATE INDEX IF NOT EXISTS s%dc%d ON s%[1]d (c%[2]d)", id, k)))
	}
	return err
}

// An inserter adds rows to a table, many at a time.
type inserter struct {
	columns   []*expr.Program
	many, one *sqlite3.Stmt
	rows      int            // of many
	combiner  *expr.Combiner // may be nil
}

func (db *database) create(id int, columns []*expr.Program) (*inserter, error) {
	const valuesAtOnce = 256
	names, row := []string{"c0"}, "(NULL)"
	for k := 1; k < len(columns); k++ {
		names = append(names, fmt.Sprint("c", k))
	}
	if len(columns) > 0 {
		row = "(?" + strings.Repeat(", ?", len(columns)-1) + ")"
	}
	t := &inserter{columns: columns, rows: 1 << (bits.Len(uint(max(valuesAtOnce/len(names), 1))) - 1)}
	insert := fmt.Sprintf("INSERT INTO s%d VALUES %s", id, row)
	err := db.Exec(fmt.Sprintf("CREATE TABLE s%d (%s)", id, strings.Join(names, ", ")))
	if err == nil {
		t.one, _, err = db.Prepare(insert)
	}
	if err == nil {
		t.many, _, err = db.Prepare(insert + strings.Repeat(", "+row, t.rows-1))
	}
	return t, err
}

func (t *inserter) add(values []*expr.Values, n int) error {
	const mostCells = 1 << 20 // that wait to be combined with more
	if t.combiner == nil {
		return t.insert(values, n)
	} else if err := t.combiner.Add(values, n); err != nil || t.combiner.Rows*len(values) < mostCells {
		return err
	}
	return t.flush()
}

func (t *inserter) flush() error {
	if t.combiner == nil {
		return nil
	}
	defer t.combiner.Clear()
	return t.insert(t.combiner.Columns, t.combiner.Rows)
}

func (t *inserter) insert(values []*expr.Values, n int) error {
	for i := 0; i < n; {
		statement, end := t.many, i+t.rows
		if end > n {
			statement, end = t.one, i+1
		}
		for parameter := 1; i < end; i++ {
			for k, v := range values {
				if err := bind(statement, parameter, t.columns[k].Result.Kind, v, i); err != nil {
					return err
				}
				parameter++
			}
		}
		if err := statement.Exec(); err != nil {
			return err
		}
	}
	return nil
}
