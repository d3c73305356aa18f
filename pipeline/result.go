package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// A Ranking is the top of what a graph stage computed.
type Ranking struct {
	Rows int64       `json:"rows"` // of the whole result
	Head [2]string   `json:"head"` // such as id and pagerank, or component and vertices
	Top  []RankedRow `json:"top"`
}

// A RankedRow is a vertex and its value, or a group and its size.
type RankedRow struct {
	Name  string `json:"name"`
	Value Number `json:"value"`
}

// rank returns the vertices with the largest values or, where the values name groups, the largest groups.
// The result's first column is the id and its second the value.
func rank(ctx context.Context, m *Model, result frame.Frame) (*Ranking, error) {
	const shown = 10
	if s := result.Schema(); len(s) < 2 || !s[0].Type.IsScalar() || !s[1].Type.IsScalar() || s[1].Type == frame.Text && !groupsBy(m, s[1].Name) {
		rows, err := result.Count(ctx) // a later stage has left nothing to rank by
		return &Ranking{Rows: rows}, err
	}
	names := result.Schema().Names()[:2]
	batches, err := result.Batches(names...)
	if err != nil {
		return nil, err
	}
	r := &Ranking{Head: [2]string(names)}
	offer := func(value float64, name func() string) {
		at, _ := slices.BinarySearchFunc(r.Top, value, func(row RankedRow, v float64) int { return cmp.Or(cmp.Compare(v, float64(row.Value)), -1) })
		if at < shown {
			r.Top = slices.Insert(r.Top, at, RankedRow{name(), Number(value)})[:min(len(r.Top)+1, shown)]
		}
	}
	grouped := groupsBy(m, names[1])
	var groups []string
	sizes := map[string]int{}
	err = batches.Scan(ctx, func(b frame.Batch) error {
		r.Rows += int64(b.Len)
		for i := range b.Len {
			switch values := &b.Cols[1]; {
			case values.IsNull(i):
			case grouped:
				group := values.Text(i)
				if sizes[group]++; sizes[group] == 1 {
					groups = append(groups, group)
				}
			case len(r.Top) < shown || values.Number(i) > float64(r.Top[shown-1].Value):
				offer(values.Number(i), func() string { return b.Cols[0].Text(i) })
			}
		}
		return nil
	})
	if grouped {
		r.Head = [2]string{names[1], "vertices"}
	}
	for _, group := range groups {
		offer(float64(sizes[group]), func() string { return group })
	}
	return r, err
}

func groupsBy(m *Model, column string) bool {
	reshaper, _ := Find[ml.Reshaper](m)
	grouper, ok := reshaper.(ml.Grouper)
	return ok && grouper.GroupColumn() == column
}
