package feature

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/profile"
)

func (c *AutoColumn) learnWords(p *profile.Column, most int) {
	counts := p.Words.Sorted(2)
	for _, count := range counts[:min(len(counts), most)] {
		c.Levels, c.Weights = append(c.Levels, count.Text), append(c.Weights, 1+math.Log(float64(1+p.Rows)/float64(1+count.N)))
	}
	if c.Missing = false; c.Levels == nil {
		*c = AutoColumn{Name: c.Name, Kind: profile.ID, Reason: "no word is in two rows"}
	}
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
