package frame

import (
	"math"
	"strconv"

	"github.com/goml/goml/internal/mem"
)

// A Column holds one column of a batch, in the slices that its type uses. What a null cell holds there is
// unspecified, but in range: it can be read like any other.
type Column struct {
	Type    Type
	Floats  []float64
	Ints    []int64
	Bools   []bool
	Codes   []int32  // a text cell i is Dict[Codes[i]]
	Dict    []string // may hold repeated and unused entries; batches may share it
	Starts  []int32  // a list cell i is Codes[Starts[i]:Starts[i+1]], each an entry of Dict
	Vectors Vectors
	Nulls   []bool // empty if no cell is null
}

// IsNull reports whether cell i is null.
func (c *Column) IsNull(i int) bool { return len(c.Nulls) > 0 && c.Nulls[i] }

// IsMissing reports whether cell i is null or NaN.
func (c *Column) IsMissing(i int) bool {
	return c.IsNull(i) || c.Type == Float && math.IsNaN(c.Floats[i])
}

// Number returns cell i of a float, int or bool column as a float, and NaN if it is null.
func (c *Column) Number(i int) float64 {
	switch {
	case c.IsNull(i):
		return math.NaN()
	case c.Type == Float:
		return c.Floats[i]
	case c.Type == Int:
		return float64(c.Ints[i])
	case c.Bools[i]:
		return 1
	}
	return 0
}

// Numbers returns the n cells of a float, int or bool column as floats, with NaN for null.
// The result may be the column's own slice.
func (c *Column) Numbers(n int) []float64 {
	if c.Type == Float && len(c.Nulls) == 0 {
		return c.Floats
	}
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = c.Number(i)
	}
	return numbers
}

// Text returns cell i of a column of scalars as text. A whole number reads the same as a float and as an int.
func (c *Column) Text(i int) string {
	if c.Type == Text {
		return c.Dict[c.Codes[i]]
	}
	return string(c.AppendText(nil, i))
}

// AppendText appends what Text returns.
func (c *Column) AppendText(buf []byte, i int) []byte {
	switch c.Type {
	case Float:
		return strconv.AppendFloat(buf, c.Floats[i]+0, 'f', -1, 64) // adding 0 turns -0 into 0
	case Int:
		return strconv.AppendInt(buf, c.Ints[i], 10)
	case Bool:
		return strconv.AppendBool(buf, c.Bools[i])
	}
	return append(buf, c.Dict[c.Codes[i]]...)
}

// Value returns cell i as nil, a float64, an int64, a bool, a string, or a new []float64 or []string.
func (c *Column) Value(i int) any {
	switch {
	case c.IsNull(i):
		return nil
	case c.Type == Float:
		return c.Floats[i]
	case c.Type == Int:
		return c.Ints[i]
	case c.Type == Bool:
		return c.Bools[i]
	case c.Type == Text:
		return c.Text(i)
	case c.Type == List:
		return c.Texts([]string{}, i)
	}
	return c.Vectors.Row(i).Dense(nil)
}

// The Reset methods make c a column of n cells with no nulls, reusing its arrays. They return the cells, whose
// content is unspecified, for the caller to fill.

// ResetFloats makes c a float column.
func (c *Column) ResetFloats(n int) []float64 {
	c.Type, c.Nulls, c.Floats = Float, c.Nulls[:0], mem.Resize(c.Floats, n)
	return c.Floats
}

// ResetInts makes c an int column.
func (c *Column) ResetInts(n int) []int64 {
	c.Type, c.Nulls, c.Ints = Int, c.Nulls[:0], mem.Resize(c.Ints, n)
	return c.Ints
}

// ResetBools makes c a bool column.
func (c *Column) ResetBools(n int) []bool {
	c.Type, c.Nulls, c.Bools = Bool, c.Nulls[:0], mem.Resize(c.Bools, n)
	return c.Bools
}

// ResetText makes c a text column over dict, and returns the codes.
func (c *Column) ResetText(n int, dict []string) []int32 {
	c.Type, c.Nulls, c.Codes, c.Dict = Text, c.Nulls[:0], mem.Resize(c.Codes, n), dict
	return c.Codes
}

// ResetDense makes c a column of dense vectors, and returns their values row after row.
func (c *Column) ResetDense(n, size int) []float64 {
	v := &c.Vectors
	c.Type, c.Nulls = Vector, c.Nulls[:0]
	v.Size, v.Offsets, v.Indices, v.Values = size, v.Offsets[:0], v.Indices[:0], mem.Resize(v.Values, n*size)
	return v.Values
}

// ResetSparse makes c a column of sparse vectors with room for the given number of entries in all.
// After filling it, call [Vectors.Trim] if fewer were used.
func (c *Column) ResetSparse(n, size, entries int) *Vectors {
	v := &c.Vectors
	c.Type, c.Nulls = Vector, c.Nulls[:0]
	v.Size, v.Offsets, v.Indices, v.Values = size, mem.Resize(v.Offsets, n+1), mem.Resize(v.Indices, entries), mem.Resize(v.Values, entries)
	v.Offsets[0] = 0
	return v
}

// Take makes c hold the given rows of src, reusing c's arrays.
func (c *Column) Take(src *Column, rows []int32) {
	c.Type = src.Type
	switch src.Type {
	case Float:
		c.Floats = take(c.Floats, src.Floats, rows)
	case Int:
		c.Ints = take(c.Ints, src.Ints, rows)
	case Bool:
		c.Bools = take(c.Bools, src.Bools, rows)
	case Text:
		c.Codes, c.Dict = take(c.Codes, src.Codes, rows), src.Dict
	case List:
		c.takeLists(src, rows)
	case Vector:
		c.takeVectors(&src.Vectors, rows)
	}
	if c.Nulls = c.Nulls[:0]; len(src.Nulls) > 0 {
		c.Nulls = take(c.Nulls, src.Nulls, rows)
	}
}

func take[T any](dst, src []T, rows []int32) []T {
	dst = mem.Resize(dst, len(rows))
	for i, row := range rows {
		dst[i] = src[row]
	}
	return dst
}

func (c *Column) takeVectors(src *Vectors, rows []int32) {
	if !src.IsSparse() {
		values := c.ResetDense(len(rows), src.Size)
		for i, row := range rows {
			copy(values[i*src.Size:], src.Row(int(row)).Values)
		}
		return
	}
	entries := 0
	for _, row := range rows {
		entries += int(src.Offsets[row+1] - src.Offsets[row])
	}
	v := c.ResetSparse(len(rows), src.Size, entries)
	for i, row := range rows {
		x, at := src.Row(int(row)), v.Offsets[i]
		copy(v.Indices[at:], x.Indices)
		v.Offsets[i+1] = at + int32(copy(v.Values[at:], x.Values))
	}
}
