package expr

import "math"

// A Fold says how the values of a column go together when rows are combined.
type Fold byte

// The folds. All but AsKey pass over nulls.
const (
	AsKey Fold = iota
	AsSum
	AsMin
	AsMax
)

// A Combiner makes one row of all those with the same keys. SQLite groups by sorting, which is tens of times slower,
// so it gets the combined rows where it can.
type Combiner struct {
	Rows    int
	Columns []*Values

	kinds  []Kind
	folds  []Fold
	rowOf  map[string]int32
	key    []byte
	target []int32
}

// NewCombiner returns a combiner for the results of some programs.
func NewCombiner(columns []*Program, folds []Fold) *Combiner {
	c := &Combiner{folds: folds, rowOf: map[string]int32{}}
	for _, p := range columns {
		c.kinds, c.Columns = append(c.kinds, p.Result.Kind), append(c.Columns, &Values{})
	}
	return c
}

// Clear forgets the rows.
func (c *Combiner) Clear() {
	clear(c.rowOf)
	c.Rows = 0
	for _, v := range c.Columns {
		*v = v.Slice(0, 0)
	}
}

// Add takes in n more rows.
func (c *Combiner) Add(in []*Values, n int) error {
	c.target = c.target[:0]
	for i := range n {
		c.key = c.key[:0]
		for k, v := range in {
			if c.folds[k] == AsKey {
				if c.key = append(c.key, byte(v.Gap(i))); v.Gap(i) == 0 {
					c.key = appendKey(c.key, c.kinds[k], v, i)
				}
			}
		}
		row, known := c.rowOf[string(c.key)]
		if !known {
			row = c.open(in, i)
		}
		c.target = append(c.target, row)
	}
	for k, v := range in {
		var err error
		switch kind, how := c.kinds[k], c.folds[k]; {
		case how == AsKey:
		case how == AsSum && kind == Float:
			err = foldInto(c.Columns[k], c.target, v, func(a, b float64) (float64, error) { return a + b, nil })
		case how == AsSum:
			err = foldInto(c.Columns[k], c.target, v, add)
		case kind == Float:
			err = foldInto(c.Columns[k], c.target, v, func(a, b float64) (float64, error) {
				if below := a < b || math.IsNaN(b); below == (how == AsMin) {
					return a, nil
				}
				return b, nil
			})
		case kind == Text:
			err = foldInto(c.Columns[k], c.target, v, extreme[string](how))
		default:
			err = foldInto(c.Columns[k], c.target, v, extreme[int64](how))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// open starts a row with the keys of row i, and nulls.
func (c *Combiner) open(in []*Values, i int) int32 {
	for k, v := range c.Columns {
		switch v.Gaps = append(v.Gaps, IsNull); {
		case c.kinds[k] == Float:
			v.Floats = append(v.Floats, 0)
		case c.kinds[k].InTexts():
			v.Texts = append(v.Texts, "")
		default:
			v.Ints = append(v.Ints, 0)
		}
		if c.folds[k] == AsKey {
			v.set(c.kinds[k], c.Rows, in[k], i)
		}
	}
	c.rowOf[string(c.key)] = int32(c.Rows)
	c.Rows++
	return int32(c.Rows - 1)
}

func foldInto[T cell](to *Values, rows []int32, from *Values, f func(a, b T) (T, error)) (err error) {
	all, next := cells[T](to), cells[T](from)
	for i, row := range rows {
		switch {
		case from.Gap(i) != 0:
		case to.Gaps[row] != 0:
			all[row], to.Gaps[row] = next[i], 0
		default:
			if all[row], err = f(all[row], next[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func extreme[T int64 | string](how Fold) func(a, b T) (T, error) {
	if how == AsMin {
		return func(a, b T) (T, error) { return min(a, b), nil }
	}
	return func(a, b T) (T, error) { return max(a, b), nil }
}
