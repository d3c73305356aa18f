package feature

import (
	"fmt"
	"math"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/profile"
)

// An autoEncoder makes one column's part of the vector, as a column of floats or of vectors.
type autoEncoder struct {
	slots []string
	arity []int
	apply func(out, in *frame.Column, n int, s *autoScratch) error // nil if the column is its own part
}

func (e *autoEncoder) add(slot string, arity int) {
	e.slots, e.arity = append(e.slots, slot), append(e.arity, arity)
}

func (c AutoColumn) encoder(in frame.Field, trees bool) (e autoEncoder, err error) {
	scalar := in.Type.IsScalar() || in.Type == ""
	switch {
	case c.Kind == profile.Number && scalar:
		return c.numberEncoder(in.Source(), trees), nil
	case c.Kind == profile.Category && scalar:
		return c.categoryEncoder(in, trees), nil
	case c.Kind == profile.Date && scalar:
		return c.dateEncoder(in.Source(), trees), nil
	case c.Kind == profile.Text && (scalar || in.Type == frame.List) && len(c.Weights) == len(c.Levels):
		return c.textEncoder(in.Source(), trees), nil
	case c.Kind == profile.Vector && in.Type == frame.Vector && (in.Size == c.Size || in.Size == frame.UnknownSize) && c.Size >= 0 && c.Size < 1<<27:
		for k := range c.Size {
			e.add(in.Slot(k), in.Categories(k))
		}
		return e, nil
	}
	return e, fmt.Errorf("the model was fitted on a %s there, which this %s does not match", c.Kind, in.Type)
}

// standard returns x in standard deviations from the mean, where a gap is too.
func (c AutoColumn) standard(x float64) float64 {
	if c.Std == 0 || math.IsNaN(x) {
		return 0
	}
	return (x - c.Mean) / c.Std
}

func (c AutoColumn) numberEncoder(name string, trees bool) (e autoEncoder) {
	marked := c.Missing && !trees
	if e.add(name, 0); marked {
		e.add(name+" is missing", 0)
	}
	size := len(e.slots)
	e.apply = func(out, in *frame.Column, n int, _ *autoScratch) error {
		var values []float64
		if marked {
			values = out.ResetDense(n, size)
		} else {
			values = out.ResetFloats(n)
		}
		for i := range n {
			x := math.NaN()
			if in.Type != frame.Text {
				x = in.Number(i)
			} else if amount, ok := profile.Amount(in.Text(i), c.DecimalComma); ok && !in.IsNull(i) {
				x = amount
			}
			if math.IsInf(x, 0) {
				return frame.BadCell(i, c.Name, "%v is no finite number; correct it or leave the cell empty", x)
			}
			if marked {
				values[2*i+1] = indicator(math.IsNaN(x))
			}
			if !trees {
				x = c.standard(x)
			}
			values[i*size] = x
		}
		return nil
	}
	return e
}

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
