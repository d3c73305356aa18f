// Package target holds what writing a table takes in any database.
package target

import (
	"fmt"
	"strings"

	"github.com/goml/goml/frame"
)

// maxVector bounds a vector, which a table holds with all its zeros.
const maxVector = 1 << 16

// Quote returns a name as an identifier of SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Name returns a table's name, such as reports.scores, as SQL has it.
func Name(table string) string {
	if schema, name, ok := strings.Cut(table, "."); ok {
		return Quote(schema) + "." + Quote(name)
	}
	return Quote(table)
}

// Columns returns the list of the columns in brackets, each with its type if types has one.
func Columns(schema frame.Schema, types map[frame.Type]string) string {
	var columns []string
	for _, f := range schema {
		columns = append(columns, strings.TrimSuffix(Quote(f.Name)+" "+types[f.Type], " "))
	}
	return "(" + strings.Join(columns, ", ") + ")"
}

// Check refuses columns that no table should hold.
func Check(schema frame.Schema) error {
	for _, f := range schema {
		if strings.ContainsRune(f.Name, 0) {
			return fmt.Errorf("the column name %q has a zero byte; rename it", f.Name)
		}
		if f.Type == frame.Vector && f.Size > maxVector {
			return fmt.Errorf("column %q has vectors of size %d, above a table's limit of %d; leave it out, or write Parquet", f.Name, f.Size, maxVector)
		}
	}
	return nil
}
