package expr

import (
	"encoding/binary"
	"math"
)

// An Index gives the row of a table that has a key.
type Index map[string]int64

// appendKey appends bytes that are equal exactly for values that are.
func appendKey(dst []byte, kind Kind, v *Values, i int) []byte {
	switch {
	case kind.InTexts():
		return append(binary.AppendUvarint(dst, uint64(len(v.Texts[i]))), v.Texts[i]...)
	case kind != Float:
		return binary.LittleEndian.AppendUint64(dst, uint64(v.Ints[i]))
	case math.IsNaN(v.Floats[i]):
		return binary.LittleEndian.AppendUint64(dst, math.MaxUint64)
	}
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[i]+0))
}

// KeyOf returns the key, for an [Index], that some values make. It is null if one is.
func KeyOf(parts []*Expr) *Expr {
	return apply("key", Text, growing(func(dst []byte, in []*Values, i, room int) ([]byte, bool) {
		return appendKeys(dst, parts, in, i), len(dst) <= room
	}), parts...)
}

func appendKeys(dst []byte, parts []*Expr, in []*Values, i int) []byte {
	for k, v := range in {
		dst = appendKey(dst, parts[k].Kind, v, i)
	}
	return dst
}

// Find returns the row that has the key of the given parts, or null. id tells the index from all others.
func Find(id string, index func() (Index, error), parts []*Expr) *Expr {
	return apply("find "+id, Int, func(m *Machine, out *Values, in []*Values) {
		rows, err := index()
		for i := range m.n {
			if out.Gap(i) != 0 {
				continue
			}
			m.bytes = appendKeys(m.bytes[:0], parts, in, i)
			row, found := rows[string(m.bytes)]
			if out.Ints[i] = row; err != nil {
				m.fail(out, i, err)
			} else if !found {
				m.fail(out, i, errNull)
			}
		}
	}, parts...)
}

// Gather returns the cells of a column, which all gives, at the rows that [Find] gave.
func Gather(column *Expr, all func() *Values, row *Expr) *Expr {
	e := &Expr{Kind: column.Kind, Op: "gather", Args: []*Expr{row}, Field: column.Field, Gathered: column, seesGaps: true}
	e.Key = keyOf(e.Op, e.Kind, []*Expr{column, row})
	e.run = func(m *Machine, out *Values, in []*Values) {
		cells := all()
		for i, at := range in[0].Ints {
			if out.Gaps[i] = in[0].Gap(i); out.Gaps[i] == 0 {
				out.set(e.Kind, i, cells, int(at))
			}
		}
		m.room += out.Bytes() // the table's own text is not made here
	}
	return e
}
