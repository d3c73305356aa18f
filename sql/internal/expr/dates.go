package expr

import (
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	microsPerSecond = 1_000_000
	microsPerDay    = 86400 * microsPerSecond
)

func floorDiv(a, b int64) int64 { return a/b - truth(a%b < 0) }

func ofDays(days int64) time.Time     { return time.Unix(days*86400, 0).UTC() }
func ofMicros(micros int64) time.Time { return time.UnixMicro(micros).UTC() }
func daysOf(t time.Time) int64        { return floorDiv(t.Unix(), 86400) }

func defineDates() {
	for names, part := range map[string]func(time.Time) int{
		"year": time.Time.Year, "day dayofmonth": time.Time.Day, "dayofyear": time.Time.YearDay,
		"quarter":    func(t time.Time) int { return (int(t.Month()) + 2) / 3 },
		"month":      func(t time.Time) int { return int(t.Month()) },
		"dayofweek":  func(t time.Time) int { return int(t.Weekday()) + 1 },
		"weekday":    weekday,
		"weekofyear": func(t time.Time) int { _, week := t.ISOWeek(); return week },
	} {
		define(names, "d>i", total(func(days int64) int64 { return int64(part(ofDays(days))) }))
	}
	for name, part := range map[string]func(time.Time) int{"hour": time.Time.Hour, "minute": time.Time.Minute, "second": time.Time.Second} {
		define(name, "t>i", total(func(t int64) int64 { return int64(part(ofMicros(t))) }))
	}
	define("datediff date_diff", "dd>i", two(subtract))
	define("date_add dateadd", "di>d", two(add))
	define("date_sub", "di>d", two(subtract))
	define("add_months", "di>d", total2(func(days, n int64) int64 { return daysOf(addMonths(ofDays(days), n)) }))
	define("last_day", "d>d", total(func(days int64) int64 { return daysOf(lastDay(ofDays(days))) }))
	define("months_between", "tt>f", total2(monthsBetween))
	define("make_date", "iii>d", three(func(year, month, day int64) (int64, error) {
		t, err := civil(year, month, day)
		if err != nil {
			return 0, fmt.Errorf("there is no date %d-%d-%d", year, month, day)
		}
		return daysOf(t), nil
	}))
	form("date_trunc", 2, 2, func(name string, a []*Expr) *Expr { return truncateTime(name, Coerce(a[1], Timestamp, name), a[0]) })
	form("trunc", 2, 2, func(name string, a []*Expr) *Expr {
		return Cast(truncateTime(name, Cast(Coerce(a[0], Date, name), Timestamp), a[1]), Date)
	})
	defineDateFormats()
}

func weekday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

// civil returns a date, if the calendar has it.
func civil(year, month, day int64) (time.Time, error) {
	t := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	if y, m, d := t.Date(); int64(y) != year || int64(m) != month || int64(d) != day {
		return t, errMalformed
	}
	return t, nil
}

func lastDay(t time.Time) time.Time { return t.AddDate(0, 1, 1-t.Day()).AddDate(0, 0, -1) }

// addMonths stops at the end of a shorter month.
func addMonths(t time.Time, n int64) time.Time {
	first := t.AddDate(0, int(n), 1-t.Day())
	return first.AddDate(0, 0, min(t.Day(), lastDay(first).Day())-1)
}

// monthsBetween is whole between like days, or last days, of months. Otherwise a month has 31 days.
func monthsBetween(to, from int64) float64 {
	a, b := ofMicros(to), ofMicros(from)
	months := float64(12*(a.Year()-b.Year()) + int(a.Month()-b.Month()))
	if a.Day() == b.Day() || a.Equal(lastDay(a)) && b.Equal(lastDay(b)) {
		return months
	}
	seconds := func(t time.Time) int { return ((t.Day()*24+t.Hour())*60+t.Minute())*60 + t.Second() }
	return math.Floor((months+float64(seconds(a)-seconds(b))/(31*86400))*1e8+0.5) / 1e8
}

// A span is a unit of time, in months or else in microseconds.
type span struct{ months, micros int64 }

var spans = map[string]span{
	"year": {12, 0}, "yyyy": {12, 0}, "yy": {12, 0}, "quarter": {3, 0}, "month": {1, 0}, "mon": {1, 0}, "mm": {1, 0},
	"week": {0, 7 * microsPerDay}, "day": {0, microsPerDay}, "dd": {0, microsPerDay},
	"hour": {0, 3600 * microsPerSecond}, "minute": {0, 60 * microsPerSecond}, "second": {0, microsPerSecond}, "millisecond": {0, 1000},
}

func truncateTime(name string, t, unit *Expr) *Expr {
	const monday = -3 * microsPerDay // before 1970
	s, ok := spans[strings.ToLower(unit.text("the unit of "+name))]
	if !ok || name == "trunc" && s.months == 0 && s.micros <= microsPerDay {
		Refuse("%s has no unit %q; use year, quarter, month or week or, for date_trunc, day, hour, minute or second", name, unit.text(""))
	}
	return apply("truncate", Timestamp, total(func(micros int64) int64 {
		if s.months == 0 {
			return floorDiv(micros-monday, s.micros)*s.micros + monday
		}
		year, month, _ := ofMicros(micros).Date()
		return time.Date(year, month-(month-1)%time.Month(s.months), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	}), t, unit)
}

// Shift returns a date or timestamp plus n of a unit, as with INTERVAL.
func Shift(e, n *Expr, unit string) *Expr {
	s := spans[strings.ToLower(unit)]
	if e.Kind != Date && e.Kind != Timestamp && e.Kind != Null {
		Refuse("an INTERVAL goes with a DATE or TIMESTAMP, not a %v; use to_date or to_timestamp", e.Kind)
	}
	moved := apply("shift "+unit, Timestamp, two(func(t, n int64) (int64, error) {
		if s.months != 0 {
			return addMonths(ofMicros(t), n*s.months).UnixMicro(), nil
		}
		by, err := multiply(n, s.micros)
		if err != nil {
			return 0, err
		}
		return add(t, by)
	}), Cast(e, Timestamp), Coerce(n, Int, "INTERVAL"))
	if e.Kind == Date && s.micros%microsPerDay == 0 {
		return Cast(moved, Date)
	}
	return moved
}

// dateArithmetic returns a date plus or minus days, or nil if the operands are others.
func dateArithmetic(op string, a, b *Expr) *Expr {
	switch op + string([]Kind{a.Kind, b.Kind}) {
	case "+di":
		return Call("date_add", a, b)
	case "+id":
		return Call("date_add", b, a)
	case "-di":
		return Call("date_sub", a, b)
	case "-dd", "-ds", "-sd":
		Refuse("goml has no intervals as values; datediff(a, b) gives the days between two dates")
	}
	return nil
}
