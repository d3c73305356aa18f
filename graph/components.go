package graph

import (
	"context"
	"iter"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/graph/internal/ids"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

// Components returns g with the smallest id of each vertex's connected component, whatever the edges' directions.
//
// It takes one pass, however deep the graph: each task joins the ends of its edges into sets, and those are joined in
// turn. The history's objective is the number of components.
func Components[K ID, V, E any](ctx context.Context, g Graph[K, V, E]) (Graph[K, K, E], ml.History, error) {
	record := ml.NewRecorder(ctx, 0)
	parents, err := rdd.Merge(ctx, forests(g.Unweighted().edges), func(a, b []int32) []int32 {
		for v, parent := range b {
			if parent != int32(v) {
				forest(a).join(int32(v), parent)
			}
		}
		return a
	})
	if err != nil {
		return Graph[K, K, E]{}, ml.History{}, err
	}
	count := forest(parents).flatten()
	record.Add(ml.Step{Iteration: 1, Objective: float64(count), StepSize: float64(len(parents) - count)})
	return withIDs(g, parents), record.Converged("every edge's ends are joined"), nil
}

var forests = rdd.Define("graph.components", func(a adjacency[None]) rdd.RDD[[]int32] {
	return rdd.ReducePartitions(ids.Grouped(a.blocks), func(_ *rdd.Task, in iter.Seq[Block[None]]) ([]int32, error) {
		sets := forest(ids.UpTo[int32](a.ranges.vertices()))
		for b := range in {
			for dst, e := range b.All() {
				sets.join(dst, b.Sources[e])
			}
		}
		return sets, nil
	})
})

// withIDs returns g with the id of the given vertex on each.
func withIDs[K ID, V, E any](g Graph[K, V, E], numbers []int32) Graph[K, K, E] {
	return WithValues(g, gather(nil, g.IDs(), numbers))
}

// A forest is disjoint sets, as each member's parent. A parent is less than its children, and a root is its own.
type forest []int32

func (f forest) root(v int32) int32 {
	for f[v] != v {
		f[v] = f[f[v]]
		v = f[v]
	}
	return v
}

func (f forest) join(a, b int32) {
	a, b = f.root(a), f.root(b)
	f[max(a, b)] = min(a, b)
}

// flatten makes every parent a root, and returns the number of those.
func (f forest) flatten() (roots int) {
	for v, parent := range f {
		if f[v] = f[parent]; parent == int32(v) {
			roots++
		}
	}
	return roots
}

func init() {
	ml.RegisterTransformer[ConnectedComponents]("Finds the groups of vertices that edges connect, in either direction.")
}

// ConnectedComponents is [Components] as a stage. It gives the columns id and component.
type ConnectedComponents struct {
	SrcCol   string `default:"src" reads:"number,text" doc:"The column of the ids that edges lead from."`
	DstCol   string `default:"dst" reads:"number,text" doc:"The column of the ids that edges lead to."`
	Directed *bool  `default:"true" doc:"False takes each edge both ways, which gives the same result."`
}

func (c ConnectedComponents) columns() columns { return columns{src: c.SrcCol, dst: c.DstCol} }

// Output implements [ml.Reshaper].
func (c ConnectedComponents) Output(in frame.Schema) frame.Schema {
	return c.columns().output(in, c.GroupColumn(), "")
}

// GroupColumn implements [ml.Grouper].
func (ConnectedComponents) GroupColumn() string { return "component" }

// Reshape implements [ml.Reshaper].
func (c ConnectedComponents) Reshape(ctx context.Context, data frame.Frame) (frame.Frame, ml.History, error) {
	return reshape(ctx, c, data, func(ctx context.Context, _ ConnectedComponents, g stageGraph[None]) (frame.Column, ml.History, error) {
		return g.named(Components(ctx, g.Graph))
	})
}

// Bind implements [ml.Transformer].
func (ConnectedComponents) Bind(frame.Schema) ([]frame.Op, error) { return nil, ml.ErrNotRowWise }
