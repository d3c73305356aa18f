package walk

import (
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/tree"
)

// op returns the op whose column, of numbers or of dense vectors, visit fills a tile at a time.
func (m *Model) op(field frame.Field, visit func(dst []float64, t *tile)) frame.Op {
	return frame.Op{In: []string{m.in.Name}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		if err := block.CheckGappy(cols[0], m.in, n); err != nil {
			return err
		}
		var dst []float64
		size := 1
		if field.Type == frame.Vector {
			dst, size = out.ResetDense(n, field.Size), field.Size
		} else {
			dst = out.ResetFloats(n)
		}
		m.eachTile(&cols[0].Vectors, n, func(from int, t *tile) { visit(dst[from*size:][:len(t.at)*size], t) })
		return nil
	}}
}

// ScoreOp gives the scores. If field is for two and there is one, it gives its negative and then it.
func (m *Model) ScoreOp(field frame.Field) frame.Op {
	return m.op(field, func(dst []float64, t *tile) {
		if m.score(dst, t); field.Size == 2 && len(m.Base) == 1 {
			for i := len(t.at) - 1; i >= 0; i-- {
				dst[2*i], dst[2*i+1] = -dst[i], dst[i]
			}
		}
	})
}

// LookupOp gives the part of byNode that is for the row's leaf of the first tree.
func (m *Model) LookupOp(field frame.Field, byNode []float64) frame.Op {
	size := max(field.Size, 1)
	return m.op(field, func(dst []float64, t *tile) {
		t.descend(&m.trees[0], m.sets)
		for i, leaf := range t.at {
			copy(dst[i*size:], byNode[int(leaf)*size:][:size])
		}
	})
}

// WithOptional adds to ops those of the columns of leaves and of contributions, if the stage names them. As in Spark, the
// leaves are a vector unless the stage is a single tree.
func (m *Model) WithOptional(ops []frame.Op, stage ml.Stage, single bool) []frame.Op {
	names := param.As[struct{ LeafCol, ContributionCol string }](stage)
	leaves, contributions := names.LeafCol, names.ContributionCol
	if leaves != "" && single {
		byNode, _ := leafNumbers(&m.Trees[0])
		ops = append(ops, m.LookupOp(frame.Field{Name: leaves, Type: frame.Float}, byNode))
	} else if leaves != "" {
		ops = append(ops, m.leafOp(leaves))
	}
	if contributions != "" {
		ops = append(ops, m.contributionOp(contributions))
	}
	return ops
}

// leafOp gives the row's leaf of each tree, counted from the left.
func (m *Model) leafOp(name string) frame.Op {
	field := frame.Field{Name: name, Type: frame.Vector, Size: len(m.trees)}
	var numbers [][]float64
	for i := range m.Trees {
		byNode, leaves := leafNumbers(&m.Trees[i])
		numbers, field.Arity = append(numbers, byNode), append(field.Arity, leaves)
	}
	return m.op(field, func(dst []float64, t *tile) {
		for k := range m.trees {
			t.descend(&m.trees[k], m.sets)
			for i, leaf := range t.at {
				dst[i*field.Size+k] = numbers[k][leaf]
			}
		}
	})
}

func leafNumbers(t *tree.Tree) (byNode []float64, leaves int) {
	byNode = make([]float64, t.Len())
	for stack := []int32{0}; len(stack) > 0; {
		node := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; t.IsLeaf(int(node)) {
			byNode[node], leaves = float64(leaves), leaves+1
		} else {
			stack = append(stack, t.Left[node]+1, t.Left[node])
		}
	}
	return byNode, leaves
}
