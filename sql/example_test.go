package sql_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/sql"
)

func Example() {
	ctx := context.Background()
	penguins, err := datasets.Load(ctx, "penguins")
	if err != nil {
		log.Fatal(err)
	}
	result, err := sql.Query(ctx, "SELECT island, count(*) AS birds FROM penguins GROUP BY island ORDER BY birds DESC",
		map[string]frame.Frame{"penguins": penguins})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.ToStructs[struct {
		Island string
		Birds  int
	}](ctx, result))
	// Output: [{Biscoe 168} {Dream 124} {Torgersen 52}] <nil>
}
