package clustering

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/seeded"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/centers"
	"github.com/goml/goml/rdd"
)

// A bisector is the growing tree of a [BisectingKMeans]. Its costs are squared Euclidean distances.
type bisector struct {
	BisectingKMeans
	size      int
	blocks    rdd.RDD[block.Block]
	memory    rdd.Scratch[*bounds] // the leaf that each row was last seen in
	record    *ml.Recorder
	nodes     []node
	passes    int
	unsettled int // the splits that reached maxIter
}

type node struct {
	ClusterNode
	mean []float64 // the centre, but for the cosine's scaling
	rows float64
}

func newBisector(p BisectingKMeans, rows *rowSet, k int, record *ml.Recorder) *bisector {
	blocks := rows.Grouped(float64(rows.Entries), rows.size+k*rows.size/8)
	return &bisector{BisectingKMeans: p, size: rows.size, blocks: blocks, memory: rdd.NewScratch[*bounds](), record: record}
}

func (t *bisector) costScale() float64 { return 1 - 0.5*float64(count(t.cosine())) }

// cost returns that of the leaves, taking for those that are being split the cost of their halves.
func (t *bisector) cost(splits []*split) (total float64) {
	splitting := map[int]bool{}
	for _, s := range splits {
		splitting[s.parent], total = true, total+s.halves[0].Cost+s.halves[1].Cost
	}
	for i := range t.nodes {
		if n := &t.nodes[i]; n.Child == 0 && !splitting[i] {
			total += n.Cost
		}
	}
	return total * t.costScale()
}

// A split is the two clusters that a leaf's rows are being dealt into.
type split struct {
	parent int
	halves [2]node
}

// plant measures the root, as a split between two equal centres. The second pass starts from the mean, so that the
// cost is exact however far that is from 0.
func (t *bisector) plant(ctx context.Context) error {
	t.nodes = []node{{ClusterNode: ClusterNode{Center: make([]float64, t.size)}}}
	for range 2 {
		s, tree := &split{halves: [2]node{t.nodes[0], t.nodes[0]}}, t.share()
		_, err := t.refine(ctx, tree, []*split{s})
		if tree.Destroy(); err != nil {
			return err
		}
		t.nodes[0] = s.halves[0]
	}
	return nil
}

func (t *bisector) share() rdd.Broadcast[tree] {
	var nodes []ClusterNode
	for _, n := range t.nodes {
		nodes = append(nodes, n.ClusterNode)
	}
	tree, _ := treeOf(nodes)
	return rdd.NewBroadcast(tree)
}

// divisible returns the nodes from first on that have enough rows and a spread above rounding, most rows first.
func (t *bisector) divisible(first int, fewest float64) (nodes []int) {
	const rounding = 1e-24
	for i := first; i < len(t.nodes); i++ {
		if n := &t.nodes[i]; n.rows >= max(fewest, 2) && n.Cost > rounding*n.Weight*kernel.Dot(n.mean, n.mean) {
			nodes = append(nodes, i)
		}
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(t.nodes[b].rows, t.nodes[a].rows) })
	return nodes
}

// split runs k-means with two centres in each of the given leaves, all in the same passes.
func (t *bisector) split(ctx context.Context, leaves []int) error {
	var splits []*split
	for _, leaf := range leaves {
		splits = append(splits, t.cut(leaf))
	}
	tree := t.share()
	defer tree.Destroy()
	moving := slices.Clone(splits)
	for iteration := 0; iteration < *t.MaxIter && len(moving) > 0; iteration++ {
		moves, err := t.refine(ctx, tree, moving)
		if err != nil {
			return err
		}
		t.passes++
		t.record.Add(ml.Step{Iteration: t.passes, Objective: t.cost(splits), StepSize: slices.Max(moves), Metrics: map[string]float64{"splitting": float64(len(moving))}})
		still := moving[:0]
		for i, s := range moving {
			if moves[i] > 0 {
				still = append(still, s)
			}
		}
		moving = still
	}
	t.unsettled += len(moving)
	for _, s := range splits {
		if s.halves[0].rows > 0 && s.halves[1].rows > 0 {
			t.nodes[s.parent].Child = int32(len(t.nodes))
			t.nodes = append(t.nodes, s.halves[:]...)
		}
	}
	return nil
}

// cut starts a split with a random plane through the leaf's mean, which has rows on both sides.
func (t *bisector) cut(leaf int) *split {
	n, random, direction := &t.nodes[leaf], seeded.New(t.Seed, leaf), make([]float64, t.size)
	for j := range direction {
		direction[j] = random.Float64(int64(j)) - 0.5
	}
	s, reach := &split{parent: leaf}, math.Sqrt(n.Cost/n.Weight/kernel.Dot(direction, direction))
	for side, sign := range []float64{-1, 1} {
		s.halves[side].Center = slices.Clone(n.mean)
		kernel.Axpy(s.halves[side].Center, sign*reach, direction)
	}
	return s
}

// refine takes one step of Lloyd's algorithm in each split, and returns how far the centres of each moved.
func (t *bisector) refine(ctx context.Context, tree rdd.Broadcast[tree], splits []*split) (moves []float64, _ error) {
	var values []float64
	pairs := slices.Repeat([]int32{-1}, len(t.nodes))
	for i, s := range splits {
		pairs[s.parent], values = int32(2*i), append(append(values, s.halves[0].Center...), s.halves[1].Center...)
	}
	old := centers.New(values, 2*len(splits))
	shared := rdd.NewBroadcast(old)
	defer shared.Destroy()
	sums, err := rdd.Merge(ctx, halvings(halvingJob{t.blocks, tree, shared, pairs, t.memory}), block.Sums.Merge)
	if err != nil {
		return nil, err
	}
	defer sums.Free()
	totals, tallies := halvesOf(sums, old.K)
	for c := range old.K {
		totals.Weights()[c] = kernel.TallyOf(tallies, c).Weight()
	}
	means := totals.Means()
	next, moved := KMeans{DistanceMeasure: t.DistanceMeasure}.update(old, totals)
	for c, weight := range totals.Weights() {
		// The cost about any point is that about the mean, plus the weight times the squared distance between them.
		mean, tally := means.Point(c), kernel.TallyOf(tallies, c)
		cost := tally.Cost() + weight*(kernel.SquaredDistance(mean, next.Point(c))-kernel.SquaredDistance(mean, old.Point(c)))
		splits[c/2].halves[c%2] = node{ClusterNode{Center: slices.Clone(next.Point(c)), Weight: weight, Cost: max(cost, 0)}, slices.Clone(mean), tally.Rows()}
	}
	for pair := range slices.Chunk(moved, 2) {
		moves = append(moves, slices.Max(pair))
	}
	return moves, nil
}

// halvesOf returns the parts of a partial result for k halves.
func halvesOf(sums block.Sums, k int) (totals centers.Totals, tallies []float64) {
	return centers.Totals{Sums: sums[k*kernel.TallySize:], K: k}, sums[:k*kernel.TallySize]
}

type halvingJob struct {
	blocks rdd.RDD[block.Block]
	tree   rdd.Broadcast[tree]
	halves rdd.Broadcast[*centers.Set]
	pairs  []int32 // for each node the first of its halves, or −1 if it is not being split
	memory rdd.Scratch[*bounds]
}

var halvings = rdd.Define("bisecting.halve", func(a halvingJob) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(a.blocks, func(t *rdd.Task, in iter.Seq[block.Block]) (block.Sums, error) {
		known, ok := a.memory.Take(t)
		if !ok {
			known = &bounds{}
		}
		tree, halves, work := a.tree.Value(), a.halves.Value(), centers.NewWork()
		defer work.Free()
		sums, n := block.NewSums(halves.K*(halves.Size+1+kernel.TallySize)), 0
		totals, tallies := halvesOf(sums, halves.K)
		var rows, groups [block.MaxTileRows]int32
		for b := range in {
			if n == len(known.blocks) {
				known.blocks = append(known.blocks, rowBounds{nearest: make([]int32, b.Rows)})
			}
			for from, tile := range b.Tiles() {
				leaves := known.blocks[n].nearest[from:][:tile.Rows]
				for i := 0; known.round != len(a.pairs) && i < len(leaves); i++ {
					leaves[i] = tree.descend(work, tile.Row(i), leaves[i])
				}
				chosen := splitting(rows[:0], leaves, a.pairs)
				for at, i := range chosen {
					groups[at] = a.pairs[leaves[i]]
				}
				halves.Halve(work, &tile, chosen, groups[:len(chosen)], totals, tallies)
			}
			n++
		}
		known.round = len(a.pairs) // the size of the tree that the leaves are of
		a.memory.Put(t, known)
		return sums, nil
	})
})

// splitting appends the rows whose leaves are being split.
func splitting(rows, leaves, pairs []int32) []int32 {
	for from := 0; from < len(leaves); from += 64 {
		var marks uint64
		for i := min(from+64, len(leaves)) - 1; i >= from; i-- {
			marks = marks<<1 | uint64(count(pairs[leaves[i]] >= 0))
		}
		rows = appendMarked(rows, from, marks)
	}
	return rows
}
