package sql

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/sql/internal/plan"
)

// Query returns the result of a SELECT on some frames, by their names. A row-wise statement on one frame is lazy, and
// any other runs now. The statement is the caller's own, so only ctx bounds its time.
func Query(ctx context.Context, statement string, tables map[string]frame.Frame) (frame.Frame, error) {
	parsed, err := plan.Parse(statement)
	if err != nil {
		return frame.Frame{}, err
	}
	var planned []plan.Table
	var sources []source
	var named []frame.Frame
	only := ""
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if slices.ContainsFunc(planned, func(t plan.Table) bool { return strings.EqualFold(t.Name, name) }) {
			return frame.Frame{}, fmt.Errorf("two tables are called %q, in some letter case", name)
		}
		planned, sources = append(planned, plan.Table{Name: name, Schema: tables[name].Schema()}), append(sources, sourceOf(tables[name]))
		if parsed.Mentions(name) {
			named, only = append(named, tables[name]), name
		}
	}
	if len(named) == 1 {
		if result, err := named[0].Transform(rowQuery{statement, only}); err == nil {
			return result, nil
		}
	}
	p, err := parsed.Whole(planned)
	if err != nil {
		return frame.Frame{}, err
	}
	return execute(ctx, p, sources, false)
}
