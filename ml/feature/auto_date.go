package feature

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/dates"
)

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
