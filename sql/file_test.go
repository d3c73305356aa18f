package sql

import (
	"fmt"
	"testing"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/predict"
)

// The file holds a row-wise statement with a source, and one that groups. It is never rewritten.
func TestVersion1(t *testing.T) {
	ctx := t.Context()
	result, err := check.Must(predict.Load("testdata/v1-sql.goml")).Transform(ctx, check.Must(datasets.Load(ctx, "penguins")))
	if got := fmt.Sprint(answerOf(ctx, result, err).Rows); got != "[[Biscoe 12.5 4.719] [Dream <nil> 3.719] [Torgersen <nil> 3.709]]" {
		t.Error(got, err)
	}
}
