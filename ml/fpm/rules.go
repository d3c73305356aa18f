package fpm

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/terms"
)

// A rule says that baskets with one itemset tend to hold one more item.
type rule struct {
	antecedent, union int32 // itemsets
	consequent        int32
	confidence, lift  float64
}

// compare puts the surer rule first.
func (r rule) compare(s rule) int {
	if r.confidence != s.confidence {
		return cmp.Compare(s.confidence, r.confidence)
	}
	return cmp.Or(cmp.Compare(s.lift, r.lift), cmp.Compare(r.union, s.union), cmp.Compare(r.consequent, s.consequent))
}

// rules returns the confident rules, in no useful order.
func (m *FPGrowthModel) rules() (rules []rule, _ error) {
	params, err := ml.Resolve(m.Params)
	if err = cmp.Or(err, m.check()); err != nil {
		return nil, err
	}
	const width = 4
	var key, rest []byte
	keyOf := func(set []int32) []byte {
		key = key[:0]
		for _, item := range set {
			key = binary.LittleEndian.AppendUint32(key, uint32(item))
		}
		return key
	}
	sets, supports := make(map[string]int32, len(m.Sets)), make([]float64, len(m.Items))
	for i, set := range m.Sets {
		if sets[string(keyOf(set))] = int32(i); len(set) == 1 {
			supports[set[0]] = float64(m.Freqs[i]) / float64(m.NumTrainingRecords)
		}
	}
	for i, set := range m.Sets {
		whole := keyOf(set)
		for k := 0; k < len(set) && len(set) > 1; k++ {
			rest = append(append(rest[:0], whole[:width*k]...), whole[width*(k+1):]...)
			antecedent, ok := sets[string(rest)]
			if !ok {
				return nil, ml.ErrDamaged
			}
			if confidence := float64(m.Freqs[i]) / float64(m.Freqs[antecedent]); confidence >= *params.MinConfidence {
				rules = append(rules, rule{antecedent, int32(i), set[k], confidence, confidence / supports[set[k]]})
			}
		}
		if len(rules) > MaxRules {
			return nil, fmt.Errorf("there are over %d rules; raise minConfidence or minSupport", MaxRules)
		}
	}
	return rules, nil
}

// A ruleIndex is the antecedents as a prefix tree, laid out depth first. A path starts at its rarest item, so a
// basket visits little of it.
type ruleIndex struct {
	items *terms.Index
	roots []int32 // each item's node, or 0
	nodes []ruleNode
	rules []rule // surest first
	ranks []int32
}

type ruleNode struct {
	item     int32
	after    int32 // the node that follows its subtree
	from, to int32 // its rules, in ranks
}

func (m *FPGrowthModel) indexRules(rules []rule) *ruleIndex {
	slices.SortFunc(rules, rule.compare)
	x := &ruleIndex{items: terms.NewIndex(m.Items), roots: make([]int32, len(m.Items)), nodes: []ruleNode{{}}, rules: rules, ranks: make([]int32, len(rules))}
	for i := range x.ranks {
		x.ranks[i] = int32(i)
	}
	antecedent := func(rank int32) []int32 { return m.Sets[rules[rank].antecedent] }
	slices.SortFunc(x.ranks, func(a, b int32) int { return slices.Compare(antecedent(a), antecedent(b)) })
	var open []int32 // the nodes from a root to the last
	for at, rank := range x.ranks {
		set, shared := antecedent(rank), 0
		for shared < min(len(open), len(set)) && x.nodes[open[shared]].item == set[shared] {
			shared++
		}
		open = open[:shared]
		for _, item := range set[shared:] {
			open, x.nodes = append(open, int32(len(x.nodes))), append(x.nodes, ruleNode{item: item, from: int32(at), to: int32(at)})
		}
		for _, n := range open {
			x.nodes[n].after = int32(len(x.nodes))
		}
		x.nodes[open[len(open)-1]].to++
		x.roots[set[0]] = open[0]
	}
	return x
}

// A shopper is the working memory of applying rules.
type shopper struct {
	baskets terms.Numbered
	state   []int32 // by item: 0, held, or 1 plus the rank of the best rule for it
}

const held = -1

// apply appends the items that the rules add to a basket, by the order of each one's best rule.
func (x *ruleIndex) apply(dst []int32, basket, state []int32) []int32 {
	distinct := basket[:0]
	for _, item := range basket {
		if state[item] != held {
			state[item], distinct = held, append(distinct, item)
		}
	}
	from := len(dst)
	for _, item := range distinct {
		for at, after := x.roots[item], x.nodes[x.roots[item]].after; at < after; {
			n := &x.nodes[at]
			if at++; state[n.item] != held {
				at = n.after
				continue
			}
			for _, rank := range x.ranks[n.from:n.to] {
				if added := x.rules[rank].consequent; state[added] == 0 {
					state[added], dst = rank+1, append(dst, added)
				} else {
					state[added] = min(state[added], rank+1)
				}
			}
		}
	}
	slices.SortFunc(dst[from:], func(a, b int32) int { return cmp.Compare(state[a], state[b]) })
	for _, items := range [][]int32{distinct, dst[from:]} {
		for _, item := range items {
			state[item] = 0
		}
	}
	return dst
}

// Bind implements [ml.Transformer]. A null basket counts as an empty one.
func (m *FPGrowthModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	g, err := ml.Prepare(m.Params, schema)
	if err = cmp.Or(err, m.check()); err != nil {
		return nil, err
	}
	index := sync.OnceValues(func() (*ruleIndex, error) {
		rules, err := m.rules()
		return m.indexRules(rules), err
	})
	shoppers := &sync.Pool{New: func() any { return &shopper{state: make([]int32, len(m.Items))} }}
	return []frame.Op{{In: []string{g.ItemsCol}, Out: frame.Field{Name: g.PredictionCol, Type: frame.List}, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		x, err := index()
		if err != nil {
			return err
		}
		s := shoppers.Get().(*shopper)
		defer shoppers.Put(s)
		s.baskets.Set(cols[0], n, func(code int32) int32 { return x.items.Find(cols[0].Dict[code]) })
		out.ResetLists(m.Items)
		for i := range n {
			out.Codes = x.apply(out.Codes, s.baskets.Row(i), s.state)
			out.EndList()
		}
		return nil
	}}}, nil
}
