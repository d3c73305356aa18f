// Package walk applies fitted trees to rows.
//
// Which way a row goes is a coin toss to the processor, so nothing here branches on it: a tile of rows takes one step
// down a tree at a time, and a row that has reached its leaf steps on the spot.
package walk

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/tree"
)

// A Model is an ensemble laid out for walking. The class weights of a leaf count as shares.
type Model struct {
	*tree.Ensemble
	in      frame.Field
	trees   []flatTree
	columns []column // of a tile, by slot
	sets    []uint64 // a bit for whether each value of a column of categories goes left, for each node that tests one
}

// A column is a feature that a tree tests. Of a quantity there may be two, so that a comparison sends a missing value
// the right way: NaN is above nothing, and infinity above everything. A category counts from 1, and 0 is missing.
type column struct {
	slot       int32
	missing    float64
	categories float64
}

func (c column) compare(d column) int {
	return cmp.Or(cmp.Compare(c.slot, d.slot), cmp.Compare(c.missing, d.missing))
}

func (c *column) of(x float64) float64 {
	switch {
	case c.categories == 0 && !math.IsNaN(x):
		return x
	case x >= 0 && x < c.categories && x == float64(int32(x)):
		return x + 1
	}
	return c.missing
}

type flatTree struct {
	nodes        []node
	values       []float64 // scaled
	width, depth int
	hasSets      bool
}

// A node sends a row to left, or to the node after that if its value is above the threshold or not in the set.
// Bit 0 of the sets, which a node without one reads, is set.
type node struct {
	threshold    float64
	column, left int32
	set, mask    uint32
}

func (m *Model) columnOf(t *tree.Tree, at int) column {
	c := column{slot: t.Feature[at], missing: math.NaN(), categories: float64(m.Features.Categories(int(t.Feature[at])))}
	if c.categories > 0 {
		c.missing = 0
	} else if !t.MissingLeft[at] {
		c.missing = math.Inf(1)
	}
	return c
}

func (c column) key() uint32 { return 2*uint32(c.slot) + uint32(one(c.missing > 0)) }

// Compile checks an ensemble of so many scores, and lays it out for the vectors that its stage reads from a column.
func Compile(e *tree.Ensemble, scores int, stage ml.Stage, schema frame.Schema, features string) (*Model, error) {
	in, err := ml.VectorInput(stage, schema, features, e.Features.Size)
	if err == nil {
		err = e.Check()
	}
	if err != nil {
		return nil, err
	}
	if len(e.Base) != scores {
		return nil, ml.ErrDamaged
	}
	m, positions, bits := &Model{Ensemble: e, in: in}, map[uint32]int32{}, 1.0
	for i := range e.Trees {
		t := &e.Trees[i]
		for at := range t.Len() {
			if t.IsLeaf(at) {
				continue
			}
			c := m.columnOf(t, at)
			if c.categories > 0 {
				bits += c.categories + 1
			}
			if _, seen := positions[c.key()]; !seen {
				positions[c.key()], m.columns = 0, append(m.columns, c)
			}
		}
	}
	if bits > math.MaxInt32 {
		return nil, errors.New("the model has too many splits on too many categories; use fewer or smaller trees")
	}
	slices.SortFunc(m.columns, column.compare)
	for j, c := range m.columns {
		positions[c.key()] = int32(j)
	}
	m.sets = make([]uint64, int(bits)/64+1)
	m.include(0)
	next := uint32(1)
	for i := range e.Trees {
		m.trees = append(m.trees, m.flatten(&e.Trees[i], positions, &next))
	}
	return m, nil
}

func (m *Model) include(bit uint32) { m.sets[bit/64] |= 1 << (bit % 64) }

// flatten lays out a tree, with its sets from the bit next on.
func (m *Model) flatten(t *tree.Tree, positions map[uint32]int32, next *uint32) flatTree {
	f := flatTree{nodes: make([]node, t.Len()), values: slices.Clone(t.Value), width: t.Width(), depth: t.Depth()}
	for at := range f.nodes {
		values, total := f.values[at*f.width:][:f.width], 0.0
		for _, v := range values {
			total += v
		}
		for k := range values {
			if f.width > 1 && total > 0 {
				values[k] /= total
			}
			values[k] *= t.Scale
		}
		n := &f.nodes[at]
		if n.threshold, n.left = math.Inf(1), int32(at); t.IsLeaf(at) {
			continue
		}
		c := m.columnOf(t, at)
		if n.column, n.left = positions[c.key()], t.Left[at]; c.categories == 0 {
			n.threshold = t.Threshold[at]
			continue
		}
		n.set, n.mask, f.hasSets, *next = *next, math.MaxUint32, true, *next+uint32(c.categories)+1
		if t.MissingLeft[at] {
			m.include(n.set)
		}
		for _, category := range t.Categories[at] {
			m.include(n.set + 1 + uint32(category))
		}
	}
	return f
}
