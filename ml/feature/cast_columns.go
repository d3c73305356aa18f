package feature

import (
	"math"
	"strconv"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/profile"
)

func init() {
	ml.RegisterTransformer[CastColumns]("Changes the type of columns, under the same names.")
}

// CastColumns changes the type of columns, under the same names. It never rounds: 2.5 is no int, and 2 no bool.
type CastColumns struct {
	InputCols     []string `reads:"number,text" required:"true" doc:"The columns to cast."`
	To            string   `required:"true" oneof:"float,int,bool,text,lowercase" doc:"The new type. Numbers may be written as $1,200 or, for 0.05, as 5%, and booleans as yes and no. lowercase is text, trimmed and in lower case."`
	DecimalComma  bool     `doc:"Numbers in text are written as 1.200,50."`
	HandleInvalid string   `default:"error" oneof:"error,keep" doc:"On a value that the type cannot hold: fail, or keep the row with a null."`
}

// Bind implements [ml.Transformer].
func (c CastColumns) Bind(schema frame.Schema) ([]frame.Op, error) {
	c, err := ml.Prepare(c, schema)
	return c.ops(schema), err
}

// Output implements [ml.Shaper].
func (c CastColumns) Output(in frame.Schema) frame.Schema {
	out, _ := in.After(c.ops(in))
	return out
}

func (c CastColumns) ops(schema frame.Schema) (ops []frame.Op) {
	for _, name := range c.InputCols {
		in, _ := schema.Field(name)
		op := frame.Op{In: []string{name}, Out: frame.Field{Name: name, Type: frame.Type(c.To), From: in.From}, Replaces: name, ReadsAsText: []string{name}}
		op.Apply = func(out *frame.Column, cols []*frame.Column, n int) error { return c.toNumbers(out, cols[0], n, name) }
		if c.To == "text" || c.To == "lowercase" {
			op.Out.Type, op.Apply = frame.Text, c.toText
		}
		ops = append(ops, op)
	}
	return ops
}

func (c CastColumns) toText(out *frame.Column, cols []*frame.Column, n int) error {
	codes, texts := cols[0].Categories(n)
	if c.To == "lowercase" {
		lower := make([]string, len(texts))
		for k, text := range texts {
			lower[k] = string(profile.Fold(nil, text))
		}
		texts = lower
	}
	copy(out.ResetText(n, texts), codes)
	for i := range n {
		if cols[0].IsMissing(i) {
			setNull(out, i, n)
		}
	}
	return nil
}

var truths = map[string]float64{"true": 1, "yes": 1, "t": 1, "y": 1, "false": 0, "no": 0, "f": 0, "n": 0}

func (c CastColumns) toNumbers(out, in *frame.Column, n int, name string) error {
	switch c.To {
	case "float":
		clear(out.ResetFloats(n))
	case "int":
		clear(out.ResetInts(n))
	default:
		clear(out.ResetBools(n))
	}
	for i := range n {
		if in.IsMissing(i) || in.Type == frame.Text && strings.TrimSpace(in.Text(i)) == "" {
			setNull(out, i, n)
		} else if ok := c.castCell(out, in, i); !ok && c.HandleInvalid == "keep" {
			setNull(out, i, n)
		} else if !ok {
			return frame.BadCell(i, name, "%q does not fit the type %s; correct it, or set handleInvalid to keep in the CastColumns", in.Text(i), c.To)
		}
	}
	return nil
}

func (c CastColumns) castCell(out, in *frame.Column, i int) (ok bool) {
	var x float64
	if in.Type != frame.Text {
		x, ok = in.Number(i), true
	} else if x, ok = profile.Amount(in.Text(i), c.DecimalComma); !ok && out.Type == frame.Bool {
		x, ok = truths[strings.ToLower(strings.TrimSpace(in.Text(i)))]
	}
	switch {
	case !ok:
		return false
	case out.Type == frame.Float:
		out.Floats[i] = x
		return true
	case out.Type == frame.Bool:
		out.Bools[i] = x == 1
		return x == 0 || x == 1
	case math.Abs(x) < 1<<53:
		out.Ints[i] = int64(x)
		return x == math.Trunc(x)
	}
	whole, err := strconv.ParseInt(strings.TrimSpace(in.Text(i)), 10, 64) // x has lost its last digits
	out.Ints[i] = whole
	return err == nil
}
