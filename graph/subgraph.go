package graph

import (
	"slices"

	"github.com/goml/goml/rdd"
)

// Subgraph returns the vertices for which keepVertex is true, and the edges between them for which keepEdge is.
// A nil function keeps all. keepVertex is called now.
func (g Graph[K, V, E]) Subgraph(keepVertex func(id K, value V) bool, keepEdge func(Triplet[K, V, E]) bool) Graph[K, V, E] {
	sub := g
	if keepEdge != nil {
		sub = withBlocks(g, rdd.Map(g.Blocks(), func(b Block[E]) Block[E] { return g.keepEdges(&b, keepEdge) }))
	}
	if keepVertex != nil {
		sub = sub.keepVertices(keepVertex)
	}
	return sub
}

// A rows builds a block, one row after another.
type rows[E any] struct{ Block[E] }

func newRows[E any](first int32, like *Block[E]) rows[E] {
	return rows[E]{Block[E]{first, make([]int32, 1, len(like.Offsets)), make([]int32, 0, len(like.Sources)), make([]E, 0, len(like.Attrs))}}
}

func (r *rows[E]) add(src int32, attr E) {
	r.Sources, r.Attrs = append(r.Sources, src), append(r.Attrs, attr)
}

func (r *rows[E]) endRow() { r.Offsets = append(r.Offsets, int32(len(r.Sources))) }

// finish gives back the room that was not needed.
func (r *rows[E]) finish() Block[E] {
	return Block[E]{r.First, r.Offsets, slices.Clone(r.Sources), slices.Clone(r.Attrs)}
}

func (g *Graph[K, V, E]) keepEdges(b *Block[E], keep func(Triplet[K, V, E]) bool) Block[E] {
	kept := newRows(b.First, b)
	for i := range int32(b.Len()) {
		for e := b.Offsets[i]; e < b.Offsets[i+1]; e++ {
			if keep(g.triplet(b, b.First+i, e)) {
				kept.add(b.Sources[e], b.Attrs[e])
			}
		}
		kept.endRow()
	}
	return kept.finish()
}

func (g Graph[K, V, E]) keepVertices(keep func(K, V) bool) Graph[K, V, E] {
	sub := Graph[K, V, E]{edges: adjacency[E]{undirected: g.edges.undirected}}
	before := make([]int32, len(g.ids)+1) // how many kept vertices precede each, which is a kept one's new number
	for v, id := range g.ids {
		if keep(id, g.values[v]) {
			sub.ids, sub.values = append(sub.ids, id), append(sub.values, g.values[v])
		}
		before[v+1] = int32(len(sub.ids))
	}
	for _, first := range g.edges.ranges {
		sub.edges.ranges = append(sub.edges.ranges, before[first])
	}
	isKept := func(v int32) bool { return before[v+1] > before[v] }
	sub.edges.blocks = rdd.Map(g.Blocks(), func(b Block[E]) Block[E] {
		kept := newRows(before[b.First], &b)
		for i := range int32(b.Len()) {
			if !isKept(b.First + i) {
				continue
			}
			for e := b.Offsets[i]; e < b.Offsets[i+1]; e++ {
				if isKept(b.Sources[e]) {
					kept.add(before[b.Sources[e]], b.Attrs[e])
				}
			}
			kept.endRow()
		}
		return kept.finish()
	})
	return sub
}

// GroupEdges returns g with one edge for those that have the same source and destination, whose attributes merge
// joins in their order. The edges into each vertex are then in order of their sources.
func (g Graph[K, V, E]) GroupEdges(merge func(a, b E) E) Graph[K, V, E] {
	grouped := withBlocks(g, rdd.Map(g.Blocks(), func(b Block[E]) Block[E] { return groupEdges(b, merge) }))
	grouped.edges.undirected = g.edges.undirected
	return grouped
}

func groupEdges[E any](b Block[E], merge func(a, b E) E) Block[E] {
	merged := newRows(b.First, &b)
	var order []int64 // the source, then the edge
	for i := range b.Len() {
		order = order[:0]
		for e := b.Offsets[i]; e < b.Offsets[i+1]; e++ {
			order = append(order, int64(b.Sources[e])<<32|int64(e))
		}
		slices.Sort(order)
		for k, key := range order {
			if attr := b.Attrs[int32(key)]; k == 0 || key>>32 != order[k-1]>>32 {
				merged.add(int32(key>>32), attr)
			} else {
				last := &merged.Attrs[len(merged.Attrs)-1]
				*last = merge(*last, attr)
			}
		}
		merged.endRow()
	}
	return merged.finish()
}
