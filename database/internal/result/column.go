package result

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goml/goml/frame"
)

// A Column takes one value for each row. It keeps none of the slices that it is given.
type Column struct {
	preferred frame.Field
	// out is the batch under way. It has no type before the first value. Until the end, vectors may have any length,
	// and have Offsets but no Indices.
	out         frame.Column
	rows, items int // in out
	before      int // the rows of earlier batches
	codes       map[string]int32
	note        string

	wide      bool   // an integer was too long for a float
	fractions bool   // a vector held one
	size      int    // of the first vector
	sized     bool   // there was one
	ragged    string // tells of a vector of another size
}

// Null adds a null.
func (c *Column) Null() {
	c.out.Nulls = append(append(c.out.Nulls, make([]bool, c.rows-len(c.out.Nulls))...), true)
	pad(&c.out, 1)
	c.rows++
}

// Int adds a whole number.
func (c *Column) Int(n int64) {
	switch {
	case c.preferred.Type == frame.Bool && (n == 0 || n == 1):
		c.Bool(n == 1)
		return
	case c.preferred.Type == frame.Float || c.out.Type == frame.Float && isExact(n):
		c.Float(float64(n))
		return
	}
	c.wide = c.wide || !isExact(n)
	if c.admit(frame.Int) {
		c.out.Ints = append(c.out.Ints, n)
		c.end()
	} else {
		c.misfit(strconv.AppendInt(nil, n, 10))
	}
}

func isExact(n int64) bool { return -1<<53 <= n && n <= 1<<53 }

// Float adds a number.
func (c *Column) Float(x float64) {
	if c.admit(frame.Float) {
		c.out.Floats = append(c.out.Floats, x)
		c.end()
	} else {
		c.misfit(strconv.AppendFloat(nil, x, 'f', -1, 64))
	}
}

// Decimal adds a number from its digits. A whole one never loses a digit: beyond 64 bits it is text.
func (c *Column) Decimal(digits []byte) {
	if c.preferred.Type == frame.Text {
		c.Text(digits)
		return
	}
	if !slices.ContainsFunc(digits, func(b byte) bool { return b != '-' && b-'0' > 9 }) {
		if n, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
			c.Int(n)
			return
		} else if c.preferred.Type != frame.Float {
			c.Text(digits)
			return
		}
	}
	x, _ := strconv.ParseFloat(string(digits), 64) // beyond a float's range it is infinite
	c.Float(x)
}

// Bool adds true or false.
func (c *Column) Bool(b bool) {
	if c.admit(frame.Bool) {
		c.out.Bools = append(c.out.Bools, b)
		c.end()
	} else {
		c.misfit(strconv.AppendBool(nil, b))
	}
}

// Text adds a text. Where a vector or a list is expected, it may be a JSON array.
func (c *Column) Text(text []byte) {
	switch t := c.preferred.Type; {
	case !utf8.Valid(text):
		c.Unheld("bytes that are not UTF-8 text")
	case t == frame.Vector || t == frame.List:
		c.jsonArray(text)
	case c.admit(frame.Text):
		c.out.Codes = append(c.out.Codes, c.code(text))
		c.end()
	default:
		c.misfit(text)
	}
}

func (c *Column) jsonArray(text []byte) {
	var items []json.RawMessage
	if json.Unmarshal(text, &items) != nil {
		c.Unheld(fmt.Sprintf("%.40q, which is not a JSON array", text))
		return
	}
	texts := make([]string, len(items))
	for k, item := range items {
		if texts[k] = string(item); item[0] == '"' {
			_ = json.Unmarshal(item, &texts[k]) // it is valid
		} else if strings.ContainsRune("n[{", rune(item[0])) {
			c.Unheld("an array whose items are not all numbers or text")
			return
		}
	}
	if c.preferred.Type == frame.List {
		c.Texts(texts)
	} else {
		c.Decimals(texts)
	}
}

// Decimals adds an array of numbers from their digits. If a float would change a whole one, they are a list.
func (c *Column) Decimals(items []string) {
	values := make([]float64, len(items))
	for k, item := range items {
		var err error
		values[k], err = strconv.ParseFloat(item, 64)
		if err != nil || c.preferred.Type != frame.Vector && math.Abs(values[k]) >= 1<<53 && strings.Trim(item, "-0123456789") == "" {
			c.Texts(items)
			return
		}
	}
	c.Floats(values)
}

// Floats adds an array of numbers.
func (c *Column) Floats(values []float64) {
	if c.preferred.Type == frame.List || c.out.Type == frame.List {
		texts := make([]string, len(values))
		for k, x := range values {
			texts[k] = strconv.FormatFloat(x, 'f', -1, 64)
		}
		c.Texts(texts)
		return
	}
	if !c.admit(frame.Vector) {
		c.Null()
		return
	}
	if !c.sized {
		c.size, c.sized = len(values), true
	} else if len(values) != c.size && c.ragged == "" {
		c.ragged = fmt.Sprintf("row %d has an array of %d items, but the first had %d", c.row(), len(values), c.size)
	}
	c.fractions = c.fractions || slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) })
	v := &c.out.Vectors
	v.Values = append(v.Values, values...)
	v.Offsets, c.items = append(v.Offsets, int32(len(v.Values))), c.items+len(values)
	c.end()
}

// Texts adds an array of texts.
func (c *Column) Texts(items []string) {
	if !c.admit(frame.List) {
		c.Null()
		return
	}
	for _, item := range items {
		c.out.Codes = append(c.out.Codes, c.code([]byte(item)))
	}
	c.out.EndList()
	c.items += len(items)
	c.end()
}

// Unheld adds a value that no column can hold, which makes this one opaque. what describes it.
func (c *Column) Unheld(what string) {
	if c.out.Type != frame.Opaque {
		c.note = fmt.Sprintf("row %d has %s", c.row(), what)
	}
	c.admit(frame.Opaque)
	c.Null()
}

func (c *Column) row() int { return c.before + c.rows + 1 }

// admit widens the column to hold a value of type t, and reports whether it is then of that type.
func (c *Column) admit(t frame.Type) bool {
	if t == c.out.Type {
		return true
	}
	wider := join(c.out.Type, t, c.wide)
	if wider != c.out.Type {
		if c.out.Type != "" && wider == frame.Text {
			c.note = fmt.Sprintf("it has values of type %s, but row %d has one of type %s", c.out.Type, c.row(), t)
		}
		convert(&c.out, c.rows, wider)
	}
	return wider == t
}

// misfit adds a scalar to a column of a wider type.
func (c *Column) misfit(text []byte) {
	if c.out.Type != frame.Text {
		c.Null()
		return
	}
	if c.note == "" {
		c.note = fmt.Sprintf("it has text, but row %d has %s", c.row(), text)
	}
	c.out.Codes = append(c.out.Codes, c.code(text))
	c.end()
}

func (c *Column) end() {
	if c.rows++; len(c.out.Nulls) > 0 {
		c.out.Nulls = append(c.out.Nulls, false)
	}
}

func (c *Column) code(text []byte) int32 {
	code, ok := c.codes[string(text)]
	if !ok {
		code, c.out.Dict = int32(len(c.out.Dict)), append(c.out.Dict, string(text))
		c.codes[c.out.Dict[code]] = code
	}
	return code
}

// take gives away the batch under way. The next has room for as many rows.
func (c *Column) take() frame.Column {
	out := c.out
	c.out = frame.Column{
		Floats: make([]float64, 0, len(out.Floats)), Ints: make([]int64, 0, len(out.Ints)), Codes: make([]int32, 0, len(out.Codes)),
		Vectors: frame.Vectors{Values: make([]float64, 0, len(out.Vectors.Values))},
	}
	begin(&c.out, out.Type)
	clear(c.codes)
	c.before, c.rows, c.items = c.before+c.rows, 0, 0
	return out
}
