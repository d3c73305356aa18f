// Package result gathers the rows of a query into batches.
//
// A database does not always tell a column's type: SQLite's cells each have their own, a decimal may be whole, and
// arrays may differ in length. So a column starts in the type of its first value and widens as others come.
package result

import (
	"cmp"
	"fmt"

	"github.com/goml/goml/frame"
)

// A Table is the rows so far. For each row, give every column one value and call EndRow.
type Table struct {
	Columns []Column
	batches []frame.Batch
	rows    int // of the batch under way
}

// New returns an empty table. A field's type, if it has one, is the one to prefer, unless like names another.
func New(fields, like frame.Schema) (*Table, error) {
	if err := Check(fields); err != nil {
		return nil, err
	}
	t, at := &Table{Columns: make([]Column, len(fields))}, frame.IndexOf(like.Names())
	for j, f := range fields {
		if k, ok := at[f.Name]; ok && like[k].Type != "" {
			f.Type, f.Size = like[k].Type, like[k].Size
		}
		t.Columns[j] = Column{preferred: f, codes: map[string]int32{}}
	}
	return t, nil
}

// Check refuses the columns of a statement that can make no frame.
func Check(fields frame.Schema) error {
	if len(fields) == 0 {
		return fmt.Errorf("the query gives no columns; write one that does, as in SELECT * FROM customers")
	}
	last := frame.IndexOf(fields.Names())
	for j, f := range fields {
		if f.Name == "" {
			return fmt.Errorf("the query's column %d has no name; give it one with AS", j+1)
		} else if last[f.Name] != j {
			return fmt.Errorf("the query gives two columns the name %q; rename one with AS", f.Name)
		}
	}
	return nil
}

// EndRow ends a row.
func (t *Table) EndRow() {
	t.rows++
	values := t.rows * len(t.Columns)
	for j := range t.Columns {
		values += t.Columns[j].items
	}
	if t.rows == frame.MaxBatchRows || values >= frame.MaxBatchValues {
		t.endBatch()
	}
}

func (t *Table) endBatch() {
	b := frame.Batch{Len: t.rows, Cols: make([]frame.Column, len(t.Columns))}
	for j := range t.Columns {
		b.Cols[j] = t.Columns[j].take()
	}
	t.batches, t.rows = append(t.batches, b), 0
}

// Finish gives each column the type that holds all its values, and returns the rows.
func (t *Table) Finish() (frame.Schema, []frame.Batch) {
	if t.rows > 0 {
		t.endBatch()
	}
	schema := make(frame.Schema, len(t.Columns))
	for j := range t.Columns {
		schema[j] = t.Columns[j].field()
		for _, b := range t.batches {
			convert(&b.Cols[j], b.Len, schema[j].Type)
			if schema[j].Type == frame.Vector {
				square(&b.Cols[j], b.Len, schema[j].Size)
			}
		}
	}
	return schema, t.batches
}

func (c *Column) field() frame.Field {
	f := frame.Field{Name: c.preferred.Name, Type: cmp.Or(c.out.Type, c.preferred.Type, frame.Float), Note: c.note}
	if f.Type != frame.Vector {
		return f
	}
	switch f.Size = cmp.Or(c.size, max(c.preferred.Size, 0)); {
	case c.ragged == "" && f.Size > 0:
	case c.fractions:
		f.Type, f.Size, f.Note = frame.Opaque, 0, c.ragged
	default: // such as the ids in a basket
		f.Type, f.Size, f.Note = frame.List, 0, c.ragged
	}
	return f
}
