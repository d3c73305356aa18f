package predict

import (
	"encoding/json"
	"maps"

	"github.com/goml/goml/frame"
)

// plainRow returns a row with what encoding/json makes of numbers and arrays in the types that columns take.
// A value that does not fit its column is left for the reading to report.
func plainRow(row map[string]any, schema frame.Schema) map[string]any {
	row = maps.Clone(row)
	for _, f := range schema {
		switch value := row[f.Name].(type) {
		case json.Number:
			row[f.Name] = plainNumber(value, f.Type)
		case []any:
			if f.Type == frame.Vector {
				row[f.Name] = plainItems[float64](value, frame.Float)
			} else {
				row[f.Name] = plainItems[string](value, frame.Text)
			}
		}
	}
	return row
}

func plainNumber(n json.Number, t frame.Type) any {
	if t == frame.Text {
		return n.String()
	}
	if whole, err := n.Int64(); err == nil && t == frame.Int {
		return whole
	}
	if x, err := n.Float64(); err == nil {
		return x
	}
	return n
}

func plainItems[T any](items []any, t frame.Type) any {
	plain := make([]T, len(items))
	for k, item := range items {
		if n, ok := item.(json.Number); ok {
			item = plainNumber(n, t)
		}
		var ok bool
		if plain[k], ok = item.(T); !ok {
			return items
		}
	}
	return plain
}
