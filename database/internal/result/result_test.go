package result

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
)

// However types mix and wherever batches end, every cell keeps its text, and every batch has the schema's type.
func TestWideningKeepsEveryValue(t *testing.T) {
	scalars := []any{nil, int64(7), int64(1<<53 + 1), 2.5, true, "007", ""}
	arrays := []any{nil, []float64{1, 2}, []float64{3}, []float64{}, []string{"a"}}
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.SampledFrom(rapid.SampledFrom([][]any{scalars[:2], scalars[:4], scalars, arrays[:2], arrays}).Draw(t, "kinds"))).Draw(t, "values")
		table := check.Must(New(frame.Schema{{Name: "c"}}, nil))
		for _, value := range values {
			switch c := &table.Columns[0]; v := value.(type) {
			case int64:
				c.Int(v)
			case float64:
				c.Float(v)
			case bool:
				c.Bool(v)
			case string:
				c.Text([]byte(v))
			case []float64:
				c.Floats(v)
			case []string:
				c.Texts(v)
			default:
				c.Null()
			}
			if table.EndRow(); rapid.Bool().Draw(t, "ends") {
				table.endBatch()
			}
		}
		schema, batches := table.Finish()
		var got []any
		for _, b := range batches {
			if b.Cols[0].Type != schema[0].Type {
				t.Fatalf("a batch is of type %s, not %s", b.Cols[0].Type, schema[0].Type)
			}
			b.Take([]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}[:min(b.Len, 10)]) // which reads null cells too
		}
		for _, b := range batches {
			for i := range b.Len {
				got = append(got, b.Cols[0].Value(i))
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(values) {
			t.Fatalf("got %v of type %s", got, schema[0].Type)
		}
	})
}
