package clustering

import (
	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/centers"
)

// BisectingKMeansModel is a fitted [BisectingKMeans]. A row goes down from the root, each time to the nearer child,
// so it may not end at the nearest leaf. The leaves are numbered from left to right.
type BisectingKMeansModel struct {
	Params       BisectingKMeans
	Nodes        []ClusterNode // the root first
	TrainingCost float64       // of all the leaves

	history ml.History `codec:"-"`
}

// A ClusterNode is a cluster in a tree.
type ClusterNode struct {
	Center []float64
	Child  int32   // the first of two neighbouring nodes that it was split into; 0 for a leaf
	Weight float64 // of its training rows
	Cost   float64 // their weighted sum of squared Euclidean distances, or of cosine distances, from the centre
}

// leaves returns the places of the leaves, from left to right.
func (m *BisectingKMeansModel) leaves() (places []int32) {
	for stack := []int32{0}; len(stack) > 0; {
		last := len(stack) - 1
		if child := m.Nodes[stack[last]].Child; child > 0 {
			stack = append(stack[:last], child+1, child)
		} else {
			stack, places = stack[:last], append(places, stack[last])
		}
	}
	return places
}

// Clusters returns the leaves, by their numbers.
func (m *BisectingKMeansModel) Clusters() (leaves []ClusterNode) {
	for _, place := range m.leaves() {
		leaves = append(leaves, m.Nodes[place])
	}
	return leaves
}

// ClusterSizes implements [ml.Clustered].
func (m *BisectingKMeansModel) ClusterSizes() (sizes []float64) {
	for _, leaf := range m.Clusters() {
		sizes = append(sizes, leaf.Weight)
	}
	return sizes
}

// Bind implements [ml.Transformer].
func (m *BisectingKMeansModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	tree, err := treeOf(m.Nodes)
	if err != nil {
		return nil, err
	}
	in, err := ml.VectorInput(m.Params, schema, m.Params.FeaturesCol, tree.centers.Size)
	if err != nil {
		return nil, err
	}
	numbers := make([]int32, len(m.Nodes))
	for number, place := range m.leaves() {
		numbers[place] = int32(number)
	}
	return clusterOps(in, m.Params.PredictionCol, m.Params.cosine(), func(work *centers.Work, t block.Tile) []int32 {
		found := work.Best[:t.Rows]
		for i := range found {
			found[i] = numbers[tree.descend(work, t.Row(i), 0)]
		}
		return found
	}), nil
}

// History implements [ml.Iterative]. It has a step for each pass, over all the levels.
func (m *BisectingKMeansModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *BisectingKMeansModel) Evaluators() []ml.Evaluator {
	p := m.Params
	return silhouette(p.FeaturesCol, p.PredictionCol, p.WeightCol, p.cosine())
}

// A tree is nodes laid out for finding a row's leaf.
type tree struct {
	centers  *centers.Set
	children []int32
}

func treeOf(nodes []ClusterNode) (t tree, err error) {
	var points [][]float64
	taken := make([]bool, len(nodes))
	for i, n := range nodes {
		if c := int(n.Child); c != 0 {
			if c <= i || c >= len(nodes)-1 || taken[c] || taken[c+1] {
				return t, ml.ErrDamaged
			}
			taken[c], taken[c+1] = true, true
		}
		points, t.children = append(points, n.Center), append(t.children, n.Child)
	}
	t.centers, err = centers.Of(points)
	return t, err
}

// descend returns the leaf that x reaches from a node.
func (t tree) descend(work *centers.Work, x frame.Vec, node int32) int32 {
	for t.children[node] > 0 {
		left := int(t.children[node])
		node = int32(left + count(t.centers.Distance(work, x, left+1) < t.centers.Distance(work, x, left)))
	}
	return node
}
