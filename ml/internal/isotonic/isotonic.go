// Package isotonic fits monotone curves by pooling adjacent violators.
//
// The points are shuffled into ranges of the feature that fit the processor's cache. Each range is sorted and pooled,
// and only the pools reach the driver, which pools them in turn: any order of pooling ends at the same curve.
package isotonic

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/goml/goml/internal/radix"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/rdd"
)

// A pool is neighbouring points that share one prediction. Runs of points and of pools travel as plain numbers.
type pool struct{ from, to, mean, weight float64 }

const pointLen, poolLen = 3, 4 // feature, label and weight; a pool's fields

// Fit returns the corners of the curve of one feature with the least squared error.
func Fit(ctx context.Context, blocks rdd.RDD[block.Block], feature int, rising bool) (boundaries, predictions []float64, err error) {
	sign := 1.0
	if !rising {
		sign = -1
	}
	runs := points(pointing{blocks, feature, sign}).Cache()
	defer runs.Unpersist()
	sample, err := rdd.Merge(ctx, samples(runs), func(a, b block.Sums) block.Sums { return append(a, b...) })
	if err != nil {
		return nil, nil, err
	}
	if len(sample) == 0 {
		return nil, nil, ml.ErrNoRows
	}
	ranges := pooledRanges(ranging{runs, cuts(sample, runs.NumPartitions())})
	defer ranges.Unpersist() // for its shuffle
	pooled, err := ranges.Collect(ctx)
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(pooled, func(a, b block.Sums) int { return cmp.Compare(a[0], b[0]) })
	var pools []pool
	for _, run := range pooled {
		for p := range slices.Chunk(run, poolLen) {
			pools = push(pools, pool{p[0], p[1], p[2], p[3]})
		}
	}
	for _, p := range pools {
		if boundaries, predictions = append(boundaries, p.from), append(predictions, sign*p.mean); p.to > p.from {
			boundaries, predictions = append(boundaries, p.to), append(predictions, sign*p.mean)
		}
	}
	return boundaries, predictions, nil
}

// push adds a pool on the right, and joins it with those before it that are not lower.
func push(pools []pool, p pool) []pool {
	for ; len(pools) > 0 && pools[len(pools)-1].mean >= p.mean; pools = pools[:len(pools)-1] {
		p = pools[len(pools)-1].join(p)
	}
	return append(pools, p)
}

func (p pool) join(q pool) pool {
	weight := p.weight + q.weight
	return pool{p.from, q.to, p.mean + (q.mean-p.mean)*(q.weight/weight), weight}
}

type pointing struct {
	blocks  rdd.RDD[block.Block]
	feature int
	sign    float64
}

var points = rdd.Define("isotonic.points", func(a pointing) rdd.RDD[block.Sums] {
	return rdd.Map(a.blocks, func(b block.Block) block.Sums {
		run := make(block.Sums, 0, pointLen*b.Rows)
		for i, y := range b.Y {
			run = append(run, b.X.Row(i).At(a.feature), a.sign*y, b.Weight(i))
		}
		return run
	})
})

const sampleGap = 509 // a prime, so that it follows no rhythm in the data

var samples = rdd.Define("isotonic.samples", func(runs rdd.RDD[block.Sums]) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(runs, func(_ *rdd.Task, in iter.Seq[block.Sums]) (sample block.Sums, _ error) {
		next := 0
		for run := range in {
			for ; next < len(run); next += pointLen * sampleGap {
				sample = append(sample, run[next])
			}
			next -= len(run)
		}
		return sample, nil
	})
})

// cuts returns the values of the feature at which the ranges after the first begin.
func cuts(sample []float64, partitions int) (at []float64) {
	const samplesPerRange = 32
	slices.Sort(sample)
	step := max(samplesPerRange, len(sample)/max(4*partitions, 256))
	for i := step; i < len(sample); i += step {
		at = append(at, sample[i])
	}
	return slices.Compact(at)
}

type ranging struct {
	runs rdd.RDD[block.Sums]
	cuts []float64
}

var pooledRanges = rdd.Define("isotonic.pools", func(a ranging) rdd.RDD[block.Sums] {
	keyed := rdd.MapPartitions(a.runs, func(_ *rdd.Task, in iter.Seq[block.Sums], yield func(rdd.Pair[int, block.Sums]) bool) error {
		ranges := make([]block.Sums, len(a.cuts)+1)
		for run := range in {
			for p := range slices.Chunk(run, pointLen) {
				k := rangeOf(a.cuts, p[0])
				ranges[k] = append(ranges[k], p[0], p[1], p[2])
			}
		}
		for k, run := range ranges {
			if len(run) > 0 && !yield(rdd.Pair[int, block.Sums]{Key: k, Value: run}) {
				break
			}
		}
		return nil
	})
	partitions := min(len(a.cuts)+1, max(a.runs.NumPartitions(), 16))
	return rdd.Map(rdd.GroupByKey(keyed, partitions), func(group rdd.Pair[int, []block.Sums]) block.Sums { return poolRange(group.Value) })
})

// rangeOf counts the cuts up to x, without a branch that depends on it.
func rangeOf(cuts []float64, x float64) (k int) {
	for n := len(cuts); n > 0; n /= 2 {
		step := 0
		if cuts[k+n/2] <= x {
			step = 1
		}
		k += step * (n - n/2)
	}
	return k
}

// poolRange sorts the points of one range, and pools them. Points with the same feature are one from the start.
func poolRange(runs []block.Sums) (out block.Sums) {
	all := slices.Concat(runs...)
	var pools []pool
	var tied pool
	keys := make([]uint64, len(all)/pointLen)
	for i := range keys {
		keys[i] = radix.Key(all[i*pointLen])
	}
	for at, i := range new(radix.Sorter).Sort(keys) {
		x := all[pointLen*int(i):][:pointLen]
		switch p := (pool{x[0], x[0], x[1], x[2]}); {
		case at == 0:
			tied = p
		case p.from == tied.from:
			tied = tied.join(p)
		default:
			pools, tied = push(pools, tied), p
		}
	}
	for _, p := range push(pools, tied) {
		out = append(out, p.from, p.to, p.mean, p.weight)
	}
	return out
}
