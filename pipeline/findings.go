package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/tree"
)

// The files of what a run has mined.
const (
	ItemsetsName = "itemsets.parquet"
	RulesName    = "rules.parquet"
	PatternsName = "patterns.parquet"
)

// keepFindings records what the model learned, and keeps the tables that its stages computed.
func (r *Run) keepFindings(ctx context.Context, fitted fitting) (err error) {
	r.Record.describe(r.Model)
	reshaper, _ := Find[ml.Reshaper](r.Model)
	if _, mines := reshaper.(ml.Miner); !fitted.reshaped {
		var kept int64
		if kept, err = fitted.output.Count(ctx); err == nil {
			warnOfLostRows(ctx, r.Record.Rows, kept, "training rows")
		}
	} else if fitted.vertices && !mines {
		r.Result = &fitted.output
		r.Record.Result, err = rank(ctx, r.Model, fitted.output)
	}
	if err != nil {
		return err
	}
	return r.keepMined(ctx, fitted.output)
}

// describe records what the last learner learned.
func (r *Record) describe(m *Model) {
	const weightsShown = 20
	switch learner, _ := Find[ml.Learner](m); learner := learner.(type) {
	case interface{ LargestImportances(int) []tree.Importance }:
		r.Importances = learner.LargestImportances(weightsShown)
	case ml.Weighted:
		r.Weights = learner.LargestWeights(weightsShown)
	case ml.Clustered:
		r.Clusters = learner.ClusterSizes()
	}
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
