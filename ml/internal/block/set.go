package block

import (
	"context"
	"iter"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

// A Set is cached blocks and their totals. Release it after the fit.
type Set struct {
	Blocks rdd.RDD[Block]
	Totals
}

// Totals describes the rows of blocks.
type Totals struct {
	Rows    int64
	Entries int64 // stored values
	Sparse  int64 // those of them in sparse blocks
	Weight  float64
	Classes []float64 // the weight of each
}

// Load packs, caches and totals the blocks of f. It fails if there is no row.
func Load(ctx context.Context, f frame.Frame, spec Spec) (*Set, error) {
	blocks, err := Pack(f, spec)
	if err != nil {
		return nil, err
	}
	s := &Set{Blocks: blocks.Cache()}
	s.Totals, err = rdd.Merge(ctx, totals(totalling{blocks, len(spec.Classes)}), func(a, b Totals) Totals {
		kernel.Axpy(a.Classes, 1, b.Classes)
		return Totals{a.Rows + b.Rows, a.Entries + b.Entries, a.Sparse + b.Sparse, a.Weight + b.Weight, a.Classes}
	})
	if err == nil && s.Rows == 0 {
		err = ml.ErrNoRows
	}
	if err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// Release frees the cached blocks.
func (s *Set) Release() { s.Blocks.Unpersist() }

type totalling struct {
	blocks  rdd.RDD[Block]
	classes int
}

var totals = rdd.Define("block.totals", func(a totalling) rdd.RDD[Totals] {
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[Block]) (Totals, error) {
		t := Totals{Classes: make([]float64, a.classes)}
		for b := range in {
			t.Rows += int64(b.Rows)
			t.Entries += int64(len(b.X.Values))
			t.Sparse += int64(len(b.X.Indices))
			for i := range b.Rows {
				if t.Weight += b.Weight(i); a.classes > 0 {
					t.Classes[int(b.Y[i])] += b.Weight(i)
				}
			}
		}
		return t, nil
	})
})

// Grouped returns the blocks in few enough partitions that a job of the given work, in multiplications, spends
// little of it on clearing and merging one partial result of the given length a partition.
func (s *Set) Grouped(work float64, partial int) rdd.RDD[Block] {
	const workPerEntry = 8
	n := int(work/float64(workPerEntry*max(partial, 1))+1) &^ 1 // an even number shares out better
	if n >= s.Blocks.NumPartitions() {
		return s.Blocks
	}
	if work < float64(partial) {
		return grouped(grouping{s.Blocks, 1})
	}
	return grouped(grouping{s.Blocks, max(n, 2)})
}

type grouping struct {
	blocks rdd.RDD[Block]
	n      int
}

var grouped = rdd.Define("block.group", func(g grouping) rdd.RDD[Block] { return g.blocks.Coalesce(g.n) })
