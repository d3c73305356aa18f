package fpm

import (
	"context"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

func init() {
	ml.RegisterEstimator(FPGrowth.Fit, "Finds the items that often occur together, and rules that predict more items from a basket.")
}

// FPGrowth finds the sets of items that many baskets hold, and the association rules among them.
// A null basket is left out, and an item that a basket repeats counts once.
type FPGrowth struct {
	ItemsCol      string   `default:"items" reads:"list" doc:"The column of baskets."`
	PredictionCol string   `default:"prediction" writes:"list" doc:"The column of the items that the rules add to each basket, surest first."`
	MinSupport    *float64 `default:"0.3" range:"[0,1]" doc:"The share of baskets that makes an itemset frequent."`
	MinConfidence *float64 `default:"0.8" range:"[0,1]" doc:"The share of the baskets with its antecedent that a rule must be right for."`
}

// Fit finds the frequent itemsets. It fails beyond [MaxPatterns] of them, or [MaxRules] rules.
func (g FPGrowth) Fit(ctx context.Context, data frame.Frame) (*FPGrowthModel, error) {
	g, err := ml.Prepare(g, data.Schema())
	if err != nil {
		return nil, err
	}
	baskets, err := data.Batches(g.ItemsCol)
	if err != nil {
		return nil, err
	}
	s, err := newSearch(ctx, baskets, *g.MinSupport)
	if err != nil {
		return nil, err
	}
	found, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	m := &FPGrowthModel{Params: g, Items: s.items, Sets: make([][]int32, len(found)), Freqs: make([]int64, len(found)), NumTrainingRecords: s.total}
	for i, p := range found {
		m.Sets[i], m.Freqs[i] = p.codes, p.freq
	}
	if _, err := m.rules(); err != nil {
		return nil, err
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (g FPGrowth) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return g.Fit(ctx, data)
}

// FPGrowthModel is a fitted [FPGrowth]. Its rules follow from the itemsets and Params.MinConfidence.
type FPGrowthModel struct {
	Params             FPGrowth
	Items              []string  // the frequent items, most frequent first
	Sets               [][]int32 // the frequent itemsets, most frequent first; each is falling indices of Items
	Freqs              []int64   // how many baskets hold each set
	NumTrainingRecords int64
}

func (m *FPGrowthModel) check() error {
	if len(m.Sets) != len(m.Freqs) || len(m.Sets) > MaxPatterns {
		return ml.ErrDamaged
	}
	for i, set := range m.Sets {
		last := int32(len(m.Items))
		for _, item := range set {
			if item < 0 || item >= last {
				return ml.ErrDamaged
			}
			last = item
		}
		if len(set) == 0 || m.Freqs[i] < 1 || m.Freqs[i] > m.NumTrainingRecords {
			return ml.ErrDamaged
		}
	}
	return nil
}

// FreqItemsets returns the frequent itemsets, most frequent first, as the columns items and freq.
func (m *FPGrowthModel) FreqItemsets() (frame.Frame, error) {
	if err := m.check(); err != nil {
		return frame.Frame{}, err
	}
	schema := frame.Schema{{Name: "items", Type: frame.List}, {Name: "freq", Type: frame.Int}}
	return tabulate(schema, m.Items, len(m.Sets), func(cols []frame.Column, i int) {
		addList(&cols[0], m.Sets[i]...)
		cols[1].Ints = append(cols[1].Ints, m.Freqs[i])
	}), nil
}

// AssociationRules returns the rules, by falling confidence and then lift, as the columns antecedent, consequent
// (a list of one item), confidence, lift and support.
func (m *FPGrowthModel) AssociationRules() (frame.Frame, error) {
	rules, err := m.rules()
	if err != nil {
		return frame.Frame{}, err
	}
	schema := frame.Schema{
		{Name: "antecedent", Type: frame.List}, {Name: "consequent", Type: frame.List},
		{Name: "confidence", Type: frame.Float}, {Name: "lift", Type: frame.Float}, {Name: "support", Type: frame.Float},
	}
	total := float64(m.NumTrainingRecords)
	slices.SortFunc(rules, rule.compare)
	return tabulate(schema, m.Items, len(rules), func(cols []frame.Column, i int) {
		r := rules[i]
		addList(&cols[0], m.Sets[r.antecedent]...)
		addList(&cols[1], r.consequent)
		for j, x := range [...]float64{r.confidence, r.lift, float64(m.Freqs[r.union]) / total} {
			cols[2+j].Floats = append(cols[2+j].Floats, x)
		}
	}), nil
}

// tabulate returns the frame of n rows that add appends. Its lists share a dictionary.
func tabulate(schema frame.Schema, dict []string, n int, add func(cols []frame.Column, i int)) frame.Frame {
	var batches []frame.Batch
	for from := 0; from < n; from += frame.MaxBatchRows {
		b := frame.Batch{Len: min(n-from, frame.MaxBatchRows), Cols: make([]frame.Column, len(schema)), Origin: frame.Origin{First: int64(from) + 1}}
		for j, f := range schema {
			if b.Cols[j].Type = f.Type; f.Type == frame.List {
				b.Cols[j].ResetLists(dict)
			}
		}
		for i := range b.Len {
			add(b.Cols, from+i)
		}
		batches = append(batches, b)
	}
	return frame.FromBatches(schema, batches)
}

func addList(c *frame.Column, codes ...int32) {
	c.Codes = append(c.Codes, codes...)
	c.EndList()
}
