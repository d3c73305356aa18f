package moments

import (
	"context"
	"iter"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/centers"
	"github.com/goml/goml/rdd"
)

// SumsByClass returns each class's weight and its weighted sums of the features, in one pass.
func SumsByClass(ctx context.Context, blocks rdd.RDD[block.Block], classes, size int) (weights []float64, sums [][]float64, err error) {
	job := classJob{blocks, classes, size}
	all, err := rdd.Merge(ctx, classSums(job), block.Sums.Merge)
	if err != nil {
		return nil, nil, err
	}
	for k := range classes {
		sums = append(sums, slices.Clip(all[k*size:][:size]))
	}
	return all[classes*size:], sums, nil
}

// ByClass returns each class's weight, means and scatter, in one pass.
func ByClass(ctx context.Context, blocks rdd.RDD[block.Block], classes, size int) (weights []float64, means, scatters [][]float64, err error) {
	job := classJob{blocks, classes, size}
	all, err := rdd.Merge(ctx, classSummaries(job), func(a, b block.Sums) block.Sums {
		for k := range classes {
			if t := job.summary(b, k); t.Weight > 0 {
				job.store(a, k, job.summary(a, k).Merge(t))
			}
		}
		b.Free()
		return a
	})
	for k := 0; k < classes && err == nil; k++ {
		s := job.summary(all, k)
		weights, means, scatters = append(weights, s.Weight), append(means, s.Mean), append(scatters, s.Scatter)
	}
	return weights, means, scatters, err
}

type classJob struct {
	blocks        rdd.RDD[block.Block]
	classes, size int
}

// grouped joins partitions where clearing and merging a large partial result for each would cost more than the rows.
func (a classJob) grouped() rdd.RDD[block.Block] {
	const mostCells, mostJoined = 1 << 22, 32
	return a.blocks.Coalesce(max(mostCells/max(a.classes*a.size, 1), a.blocks.NumPartitions()/mostJoined, 2))
}

// summary returns a view of class k in a partial result, which holds each class's means, scatter and weight in turn.
func (a classJob) summary(all block.Sums, k int) Summary {
	own := all[k*(2*a.size+1):]
	return Summary{Weight: own[2*a.size], Mean: own[:a.size:a.size], Scatter: own[a.size : 2*a.size : 2*a.size]}
}

func (a classJob) store(all block.Sums, k int, s Summary) {
	own := all[k*(2*a.size+1):]
	copy(own, s.Mean)
	copy(own[a.size:], s.Scatter)
	own[2*a.size] = s.Weight
}

// classSums gives each class's sums of the features, and after all those the classes' weights.
var classSums = rdd.Define("moments.classSums", func(a classJob) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(a.grouped(), func(_ *rdd.Task, in iter.Seq[block.Block]) (block.Sums, error) {
		totals := centers.NewTotals(a.classes, a.size)
		totals.AddLabelled(in)
		return totals.Sums, nil
	})
})

var classSummaries = rdd.Define("moments.classSummaries", func(a classJob) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(a.grouped(), func(_ *rdd.Task, in iter.Seq[block.Block]) (block.Sums, error) {
		byClass, rows := make([]Accumulator, a.classes), make([][]int32, a.classes)
		var x, w frame.Column // of one class's rows of a block
		for b := range in {
			for i, y := range b.Y {
				rows[int(y)] = append(rows[int(y)], int32(i))
			}
			for k, own := range rows {
				if len(own) == 0 {
					continue
				}
				x.Take(&frame.Column{Type: frame.Vector, Vectors: b.X}, own)
				taken := block.Block{Rows: len(own), X: x.Vectors}
				if b.W != nil {
					w.Take(&frame.Column{Type: frame.Float, Floats: b.W}, own)
					taken.W = w.Floats
				}
				byClass[k].Add(&taken)
				rows[k] = own[:0]
			}
		}
		all := block.NewSums(a.classes * (2*a.size + 1))
		for k := range byClass {
			a.store(all, k, byClass[k].Summary())
		}
		return all, nil
	})
})
