package fpm

import (
	"context"
	"fmt"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// Mined implements [ml.Miner], with the itemsets and the rules.
func (m *FPGrowthModel) Mined(ctx context.Context, _ frame.Frame) ([]ml.Findings, error) {
	itemsets, err := m.FreqItemsets()
	if err != nil {
		return nil, err
	}
	rules, err := m.AssociationRules()
	if err != nil {
		return nil, err
	}
	topItemsets, err := topOf(ctx, itemsets, ", ", isSingle)
	if err != nil {
		return nil, err
	}
	topRules, err := topOf(ctx, rules, ", ", func(*frame.Column, int) bool { return false })
	return []ml.Findings{{Name: "itemsets", Rows: itemsets, Top: topItemsets}, {Name: "rules", Rows: rules, Top: topRules}}, err
}

// Mined implements [ml.Miner].
func (PrefixSpan) Mined(ctx context.Context, patterns frame.Frame) ([]ml.Findings, error) {
	top, err := topOf(ctx, patterns, " → ", isSingle)
	return []ml.Findings{{Name: "patterns", Rows: patterns, Top: top}}, err
}

// isSingle reports whether a pattern is one item. Those would crowd out the longer ones, which are what is new.
func isSingle(c *frame.Column, i int) bool { return c.Type == frame.List && len(c.List(i)) == 1 }

// topOf takes the first rows. Those whose first cell is dull only fill what room is left.
func topOf(ctx context.Context, rows frame.Frame, separator string, dull func(c *frame.Column, i int) bool) (t ml.Table, _ error) {
	const shown = 10
	for _, field := range rows.Schema() {
		if field.Type != frame.Vector {
			t.Head = append(t.Head, field.Name)
		}
	}
	batches, err := rows.Batches(t.Head...)
	if err != nil {
		return t, err
	}
	var spare [][]string
	err = batches.Scan(ctx, func(b frame.Batch) error {
		for i := 0; i < b.Len && len(t.Rows) < shown; i++ {
			if !dull(&b.Cols[0], i) {
				t.Rows = append(t.Rows, cellsOf(b, i, separator))
			} else if len(spare) < shown {
				spare = append(spare, cellsOf(b, i, separator))
			}
		}
		return nil
	})
	t.Rows = append(t.Rows, spare[:min(len(spare), shown-len(t.Rows))]...)
	return t, err
}

func cellsOf(b frame.Batch, i int, separator string) (cells []string) {
	for j := range b.Cols {
		switch value := b.Cols[j].Value(i).(type) {
		case []string:
			cells = append(cells, strings.Join(value, separator))
		case float64:
			cells = append(cells, fmt.Sprintf("%.4g", value))
		default:
			cells = append(cells, fmt.Sprint(value))
		}
	}
	return cells
}
