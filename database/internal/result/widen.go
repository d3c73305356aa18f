package result

import (
	"slices"
	"strconv"

	"github.com/goml/goml/frame"
)

// join returns the narrowest type that holds the values of two. wide tells of an integer that a float would change.
func join(a, b frame.Type, wide bool) frame.Type {
	both := func(types ...frame.Type) bool { return slices.Contains(types, a) && slices.Contains(types, b) }
	switch {
	case a == "" || a == b:
		return b
	case both(frame.Int, frame.Float) && !wide:
		return frame.Float
	case both(frame.Int, frame.Float, frame.Bool, frame.Text):
		return frame.Text
	case both(frame.Vector, frame.List):
		return frame.List
	}
	return frame.Opaque
}

// begin gives a column with no cells its type.
func begin(c *frame.Column, t frame.Type) {
	switch c.Type = t; t {
	case frame.List:
		c.Starts = []int32{0}
	case frame.Vector:
		c.Vectors.Offsets = []int32{0}
	}
}

// pad adds n cells for nulls to stand in.
func pad(c *frame.Column, n int) {
	for range n {
		switch c.Type {
		case frame.Int:
			c.Ints = append(c.Ints, 0)
		case frame.Float:
			c.Floats = append(c.Floats, 0)
		case frame.Bool:
			c.Bools = append(c.Bools, false)
		case frame.Text:
			if c.Codes = append(c.Codes, 0); len(c.Dict) == 0 {
				c.Dict = []string{""}
			}
		case frame.List:
			c.EndList()
		case frame.Vector:
			c.Vectors.Offsets = append(c.Vectors.Offsets, int32(len(c.Vectors.Values)))
		}
	}
}

// convert gives a column of n cells a type that is as wide as its own, or wider.
func convert(c *frame.Column, n int, t frame.Type) {
	if c.Type == t {
		return
	}
	old := *c
	*c = frame.Column{Nulls: old.Nulls}
	switch begin(c, t); {
	case t == frame.Opaque:
		c.Nulls = slices.Repeat([]bool{true}, n)
	case old.Type == "":
		pad(c, n)
	case t == frame.Float:
		c.Floats = old.Numbers(n)
	case t == frame.Text:
		c.Codes, c.Dict = old.Categories(n)
	case t == frame.List:
		c.Starts = old.Vectors.Offsets
		for k, x := range old.Vectors.Values {
			c.Codes, c.Dict = append(c.Codes, int32(k)), append(c.Dict, strconv.FormatFloat(x, 'f', -1, 64))
		}
	}
}

// square makes dense the n vectors of a column, which are of the given size or null.
func square(c *frame.Column, n, size int) {
	v := c.Vectors
	if c.Vectors = (frame.Vectors{Size: size, Values: v.Values}); len(c.Nulls) > 0 {
		c.Vectors.Values = make([]float64, n*size)
		for i := range n {
			copy(c.Vectors.Values[i*size:], v.Values[v.Offsets[i]:v.Offsets[i+1]])
		}
	}
}
