package feature

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/dates"
	"github.com/goml/goml/internal/mem"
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

func foldedIndex(texts []string) map[string]int {
	index := make(map[string]int, len(texts))
	for k, text := range texts {
		index[string(profile.Fold(nil, text))] = k
	}
	return index
}

// levelOf returns a folded text's index, or -1. A data frame with a gap saves 2 as 2.0.
func levelOf(index map[string]int, text []byte) int {
	k, ok := index[string(text)]
	if !ok {
		if k, ok = index[string(bytes.TrimSuffix(text, []byte(".0")))]; !ok {
			return -1
		}
	}
	return k
}

// categoryEncoder gives a value that has no feature none at all, or NaN for trees: never another category's.
func (c AutoColumn) categoryEncoder(field frame.Field, trees bool) (e autoEncoder) {
	name, other, missing := field.Source(), math.NaN(), math.NaN()
	for _, level := range c.Levels {
		if x, _ := profile.Amount(level, false); field.Type == frame.Float && x >= 0 && x < float64(len(field.Levels)) {
			level = field.Levels[int(x)]
		}
		e.add(name+"="+level, 0)
	}
	if c.Other {
		other = float64(len(e.slots))
		e.add(name+" is rare", 0)
	}
	if c.Missing && !trees {
		missing = float64(len(e.slots))
		e.add(name+" is missing", 0)
	}
	size := len(e.slots)
	if trees {
		e = autoEncoder{slots: []string{name}, arity: []int{size}}
	}
	index := sync.OnceValue(func() map[string]int { return foldedIndex(c.Levels) })
	find := func(text string, s *autoScratch) float64 {
		s.folded = profile.Fold(s.folded[:0], text)
		if k := levelOf(index(), s.folded); k >= 0 {
			return float64(k)
		} else if len(s.folded) == 0 {
			return missing
		}
		return other
	}
	e.apply = func(out, in *frame.Column, n int, s *autoScratch) error {
		indices := out.ResetFloats(n)
		if in.Type != frame.Text && n == 1 { // without the allocations of a table
			s.text = in.AppendText(s.text[:0], 0)
			indices[0] = find(string(s.text), s)
		} else if codes, texts := in.Categories(n); len(texts) > n {
			for i, code := range codes {
				indices[i] = find(texts[code], s)
			}
		} else {
			s.table = mem.Resize(s.table, len(texts))
			for code, text := range texts {
				s.table[code] = find(text, s)
			}
			for i, code := range codes {
				indices[i] = s.table[code]
			}
		}
		for i := 0; i < n && (len(in.Nulls) > 0 || in.Type == frame.Float); i++ {
			if in.IsMissing(i) {
				indices[i] = missing
			}
		}
		if !trees {
			v, at := out.ResetSparse(n, size, n), int32(0)
			for i, k := range indices {
				if !math.IsNaN(k) {
					v.Indices[at], v.Values[at] = int32(k), 1
					at++
				}
				v.Offsets[i+1] = at
			}
			v.Trim()
		}
		return nil
	}
	return e
}

// A cycle is a part of a date that comes round.
type cycle struct {
	name   string
	length int
	of     func(time.Time) int // from 0
	label  func(int) any
}

func (c AutoColumn) cycles() (cycles []cycle) {
	if c.Months {
		cycles = append(cycles, cycle{"month", 12, func(t time.Time) int { return int(t.Month()) - 1 }, func(k int) any { return time.Month(k + 1) }})
	}
	if c.Weekdays { // from Monday, so that one split parts the weekend from the rest
		cycles = append(cycles, cycle{"weekday", 7, func(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }, func(k int) any { return time.Weekday((k + 1) % 7) }})
	}
	if c.Hours {
		cycles = append(cycles, cycle{"hour", 24, time.Time.Hour, func(k int) any { return k }})
	}
	return cycles
}

func (c AutoColumn) dateEncoder(name string, trees bool) (e autoEncoder) {
	cycles, marked := c.cycles(), c.Missing && !trees
	e.add(name, 0)
	for _, cycle := range cycles {
		if trees {
			e.add(name+" "+cycle.name, 0)
		}
		for k := 0; k < cycle.length && !trees; k++ {
			e.add(fmt.Sprintf("%s %s=%v", name, cycle.name, cycle.label(k)), 0)
		}
	}
	if marked {
		e.add(name+" is missing", 0)
	}
	size := len(e.slots)
	e.apply = func(out, in *frame.Column, n int, _ *autoScratch) error {
		v, at := out.ResetSparse(n, size, n*(1+len(cycles))), int32(0)
		put := func(slot int, x float64) {
			v.Indices[at], v.Values[at] = int32(slot), x
			at++
		}
		for i := range n {
			t, err := dates.Parse(in.Text(i), dates.Order(c.DateOrder))
			switch gap := in.IsNull(i) || errors.Is(err, dates.ErrNotADate); {
			case !gap && err != nil:
				return frame.BadCell(i, c.Name, "%q %v", in.Text(i), err)
			case gap && trees:
				for slot := range size {
					put(slot, math.NaN())
				}
			case gap && marked:
				put(size-1, 1)
			case !gap:
				put(0, c.standard(float64(t.Unix())))
				slot := 1
				for _, cycle := range cycles {
					if trees {
						put(slot, float64(cycle.of(t)))
						slot++
					} else {
						put(slot+cycle.of(t), 1)
						slot += cycle.length
					}
				}
			}
			v.Offsets[i+1] = at
		}
		v.Trim()
		return nil
	}
	return e
}

// textEncoder gives each word's count, for trees, or else that times its weight, scaled to a vector of length 1.
func (c AutoColumn) textEncoder(name string, trees bool) (e autoEncoder) {
	for _, word := range c.Levels {
		e.add(name+" has "+word, 0)
	}
	index := sync.OnceValue(func() map[string]int { return frame.IndexOf(c.Levels) })
	e.apply = func(out, in *frame.Column, n int, s *autoScratch) error {
		v, index := out.ResetSparse(n, len(c.Levels), 0), index()
		for i := range n {
			from := len(v.Indices)
			switch {
			case in.IsNull(i):
			case in.Type == frame.List:
				for _, code := range in.List(i) {
					if k, ok := index[in.Dict[code]]; ok {
						v.Indices = append(v.Indices, int32(k))
					}
				}
			default:
				s.folded = profile.Fold(s.folded[:0], in.Text(i))
				for word := range profile.Words(s.folded) {
					if k, ok := index[string(word)]; ok {
						v.Indices = append(v.Indices, int32(k))
					}
				}
			}
			found := v.Indices[from:]
			slices.Sort(found)
			v.Indices = v.Indices[:from]
			for _, k := range found {
				if last := len(v.Indices) - 1; last < from || v.Indices[last] != k {
					v.Indices, v.Values = append(v.Indices, k), append(v.Values, 0)
				}
				v.Values[len(v.Values)-1]++
			}
			if row := v.Values[from:]; !trees && len(row) > 0 {
				for e, k := range v.Indices[from:] {
					row[e] *= c.Weights[k]
				}
				floats.Scale(1/floats.Norm(row, 2), row)
			}
			v.Offsets[i+1] = int32(len(v.Indices))
		}
		return nil
	}
	return e
}
