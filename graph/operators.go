package graph

import (
	"context"
	"fmt"

	"github.com/goml/goml/rdd"
)

// WithValues returns g with other values, one for each vertex in order. It keeps the slice, which must not change
// while the graph is in use.
func WithValues[K ID, V, E, W any](g Graph[K, V, E], values []W) Graph[K, W, E] {
	if len(values) != len(g.ids) {
		panic(fmt.Sprintf("graph: %d values for %d vertices", len(values), len(g.ids)))
	}
	return Graph[K, W, E]{g.ids, values, g.edges}
}

func valueless[K ID, V, E any](g Graph[K, V, E]) Graph[K, None, E] {
	return WithValues(g, make([]None, len(g.ids)))
}

// MapVertices returns g with f applied to each vertex. It calls f now.
func MapVertices[K ID, V, E, W any](g Graph[K, V, E], f func(id K, value V) W) Graph[K, W, E] {
	values := make([]W, len(g.ids))
	for v, id := range g.ids {
		values[v] = f(id, g.values[v])
	}
	return WithValues(g, values)
}

// JoinVertices returns g with f applied to each vertex and what data has for it, if ok. Data for other ids is left
// out, and two elements for one vertex are an error.
func JoinVertices[K ID, V, E, U, W any](ctx context.Context, g Graph[K, V, E], data rdd.RDD[rdd.Pair[K, U]], f func(id K, value V, joined U, ok bool) W) (Graph[K, W, E], error) {
	values, joined := make([]W, len(g.ids)), make([]bool, len(g.ids))
	if err := data.Scan(ctx, func(p rdd.Pair[K, U]) error {
		switch v, ok := g.Number(p.Key); {
		case ok && joined[v]:
			return fmt.Errorf("vertex %#v is given twice; reduce the data by key first", p.Key)
		case ok:
			values[v], joined[v] = f(p.Key, g.values[v], p.Value, true), true
		}
		return nil
	}); err != nil {
		return Graph[K, W, E]{}, err
	}
	for v, id := range g.ids {
		if !joined[v] {
			values[v] = f(id, g.values[v], *new(U), false)
		}
	}
	return WithValues(g, values), nil
}

func withBlocks[K ID, V, E, F any](g Graph[K, V, E], blocks rdd.RDD[Block[F]]) Graph[K, V, F] {
	return Graph[K, V, F]{g.ids, g.values, adjacency[F]{blocks: blocks, ranges: g.edges.ranges}}
}

// MapEdges returns g with each edge's attribute made by f.
func MapEdges[K ID, V, E, F any](g Graph[K, V, E], f func(Triplet[K, V, E]) F) Graph[K, V, F] {
	return withBlocks(g, rdd.Map(g.Blocks(), func(b Block[E]) Block[F] {
		attrs := make([]F, len(b.Attrs))
		for dst, e := range b.All() {
			attrs[e] = f(g.triplet(&b, dst, e))
		}
		return Block[F]{b.First, b.Offsets, b.Sources, attrs}
	}))
}

// Unweighted returns g without its edges' attributes.
func (g Graph[K, V, E]) Unweighted() Graph[K, V, None] {
	if same, ok := any(g).(Graph[K, V, None]); ok {
		return same
	}
	bare := withBlocks(g, planned(stripped[E])(stripping[E]{g.Blocks()}))
	bare.edges.undirected = g.edges.undirected
	return bare
}

type stripping[E any] struct{ blocks rdd.RDD[Block[E]] }

func stripped[E any](s stripping[E]) rdd.RDD[Block[None]] {
	return rdd.Map(s.blocks, func(b Block[E]) Block[None] {
		return Block[None]{b.First, b.Offsets, b.Sources, make([]None, len(b.Attrs))}
	})
}
