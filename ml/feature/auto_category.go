package feature

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml/profile"
)

func (c *AutoColumn) learnCategories(p *profile.Column, most int) error {
	if p.Values.Partial && p.Type != frame.Text {
		return errors.New("it has over a thousand distinct numbers; to take them as categories, declare its type as text")
	}
	const few, often = 20, 5 // among many categories, a weight for one that few rows have would be noise
	values, least := p.Values.Folded(), int64(1)
	if values.Partial || values.Len() > few {
		least = often
	}
	counts := values.Sorted(least)
	for _, count := range counts[:min(len(counts), most)] {
		c.Levels = append(c.Levels, count.Text)
	}
	if c.Other = values.Partial || len(c.Levels) < values.Len(); c.Levels == nil && !c.Missing {
		*c = AutoColumn{Name: c.Name, Kind: profile.ID, Reason: fmt.Sprintf("no value is in %d rows", often)}
	}
	return nil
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
