package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// The files of what a run has mined.
const (
	ItemsetsName = "itemsets.parquet"
	RulesName    = "rules.parquet"
	PatternsName = "patterns.parquet"
)

// mines reports whether the model's output is findings, not a graph's vertices.
func mines(m *Model) bool {
	reshaper, _ := Find[ml.Reshaper](m)
	_, ok := reshaper.(ml.Miner)
	return ok
}

// keepMined keeps the last findings of each name, and records the top of them. output is the model's.
func (r *Run) keepMined(ctx context.Context, output frame.Frame) error {
	r.Mined = map[string]frame.Frame{}
	reshapedLater := false
	for _, s := range slices.Backward(r.Model.Stages) {
		_, reshapes := s.Transformer.(ml.Reshaper)
		if miner, ok := s.Transformer.(ml.Miner); ok && (!reshapes || !reshapedLater) {
			all, err := miner.Mined(ctx, output)
			for i := 0; i < len(all) && err == nil; i++ {
				err = r.keep(ctx, s.Name, all[i])
			}
			if err != nil {
				return err
			}
		}
		reshapedLater = reshapedLater || reshapes
	}
	r.Record.Mined = slices.Sorted(maps.Keys(r.Mined))
	return nil
}

func (r *Run) keep(ctx context.Context, stage string, found ml.Findings) error {
	file := found.Name + ".parquet"
	if _, taken := r.Mined[file]; taken {
		return nil
	}
	rows, err := found.Rows.Count(ctx)
	found.Top.Title = fmt.Sprintf("the top %s of %s, which are all in %s", found.Name, humanize.Comma(rows), file)
	if rows == 0 {
		found.Top = ml.Table{Title: "there are no " + found.Name}
	}
	// A stage of a pipeline that came fitted has no record of its own.
	record := &r.Record.Stages[max(slices.IndexFunc(r.Record.Stages, func(s StageRecord) bool { return s.Name == stage }), 0)]
	r.Mined[file], record.Tables = found.Rows, append(record.Tables, found.Top)
	return err
}
