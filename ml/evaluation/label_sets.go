package evaluation

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/internal/terms"
)

// A setReader numbers the labels of one partition, in whichever form its columns hold them.
type setReader struct {
	numbers map[string]int32
	labels  []labelCount
	text    []byte
	vector  []float64
}

type labelCount struct {
	overlap
	lastActual, lastPredicted float64 // the rows that had it last, from 1
}

// plainLabel drops the ".0" of a whole number, as a file may write a label either way.
func plainLabel(label string) string {
	if whole, ok := strings.CutSuffix(label, ".0"); ok {
		if _, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return whole
		}
	}
	return label
}

func (r *setReader) number(label []byte) int32 {
	k, ok := r.numbers[string(label)]
	if r.text = label; !ok {
		k, r.labels = int32(len(r.labels)), append(r.labels, labelCount{})
		r.numbers[string(label)] = k
	}
	return k
}

func (r *setReader) ofText(label string) int32 {
	return r.number(append(r.text[:0], plainLabel(label)...))
}

// read makes sets hold the n rows of c.
func (r *setReader) read(sets *terms.Numbered, c *frame.Column, n int, column string) error {
	if i := slices.Index(c.Nulls, true); i >= 0 {
		return frame.BadCell(i, column, "the labels are missing; give an empty list for none, or remove the row")
	}
	if c.Type == frame.List {
		sets.Set(c, n, func(code int32) int32 { return r.ofText(c.Dict[code]) })
		return nil
	}
	sets.Numbers, sets.Starts = sets.Numbers[:0], append(sets.Starts[:0], 0)
	for i := range n {
		switch {
		case c.Type == frame.Vector:
			r.vector = slices.DeleteFunc(c.Vectors.Row(i).Dense(r.vector), math.IsNaN)
			slices.Sort(r.vector)
			for k, x := range r.vector {
				if k > 0 && x == r.vector[k-1] {
					return frame.BadCell(i, column, "the label %v is repeated; a vector must hold the labels' numbers, not a 0 or 1 for each label", x)
				}
				sets.Numbers = append(sets.Numbers, r.number(strconv.AppendFloat(r.text[:0], x+0, 'f', -1, 64)))
			}
		case c.Type == frame.Text:
			sets.Numbers = append(sets.Numbers, r.ofText(c.Text(i)))
		case c.IsMissing(i):
			return frame.BadCell(i, column, "the value is NaN; fill it in or remove the row")
		default:
			sets.Numbers = append(sets.Numbers, r.number(c.AppendText(r.text[:0], i)))
		}
		sets.Starts = append(sets.Starts, int32(len(sets.Numbers)))
	}
	return nil
}
