package block

import (
	"context"
	"iter"
	"math/bits"

	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/rdd"
)

// Columns is a set of features, one bit for each.
type Columns []uint64

// Stored returns the features, of the given number, that some row of sparse blocks stores.
func (s *Set) Stored(ctx context.Context, size int) (Columns, error) {
	return rdd.Merge(ctx, stored(storing{s.Blocks, size}), func(a, b Columns) Columns {
		for i := range a {
			a[i] |= b[i]
		}
		return a
	})
}

type storing struct {
	blocks rdd.RDD[Block]
	size   int
}

var stored = rdd.Define("block.stored", func(a storing) rdd.RDD[Columns] {
	return rdd.ReducePartitions(a.blocks, func(_ *rdd.Task, in iter.Seq[Block]) (Columns, error) {
		set := make(Columns, (a.size+63)/64)
		for b := range in {
			for _, j := range b.X.Indices {
				set[j>>6] |= 1 << (j & 63)
			}
		}
		return set, nil
	})
})

// Len returns how many features there are in the set.
func (c Columns) Len() (n int) {
	for _, word := range c {
		n += bits.OnesCount64(word)
	}
	return n
}

// Spread returns a vector of the given size, with values at the features of the set and zeros elsewhere.
func (c Columns) Spread(values []float64, size int) []float64 {
	wide, next := mem.Make[float64](size), 0
	for i, word := range c {
		for ; word != 0; word, next = word&(word-1), next+1 {
			wide[64*i+bits.TrailingZeros64(word)] = values[next]
		}
	}
	return wide
}

// Narrow returns s with its stored features numbered from 0, in their order. Release it as well as s.
func (s *Set) Narrow(stored Columns) *Set {
	return &Set{narrowed(narrowing{s.Blocks, stored}).Cache(), s.Totals}
}

type narrowing struct {
	blocks rdd.RDD[Block]
	to     Columns
}

var narrowed = rdd.Define("block.narrow", func(a narrowing) rdd.RDD[Block] {
	before := make([]int32, len(a.to)+1) // the features in earlier words
	for i, word := range a.to {
		before[i+1] = before[i] + int32(bits.OnesCount64(word))
	}
	return rdd.Map(a.blocks, func(b Block) Block {
		indices := mem.Make[int32](len(b.X.Indices))
		for k, j := range b.X.Indices {
			indices[k] = before[j>>6] + int32(bits.OnesCount64(a.to[j>>6]&(1<<(j&63)-1)))
		}
		b.X.Size, b.X.Indices = int(before[len(a.to)]), indices
		return b
	})
})
