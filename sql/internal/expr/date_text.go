package expr

import (
	"fmt"
	"strings"
	"time"
)

func dateText(days int64) string        { return ofDays(days).Format(time.DateOnly) }
func timestampText(micros int64) string { return ofMicros(micros).Format(time.DateTime + ".999999") }

// fields reads up to three numbers with a separator between them, each of one or two digits but for the first.
func fields(s string, separator byte, numbers [3]int64, least, most int) (_ [3]int64, read int, rest string) {
	for ; read < len(numbers); read, least, most = read+1, 1, 2 {
		text := s
		if read > 0 {
			if s == "" || s[0] != separator {
				break
			}
			text = s[1:]
		}
		n, digits := int64(0), 0
		for ; digits < min(len(text), most) && text[digits]-'0' <= 9; digits++ {
			n = n*10 + int64(text[digits]-'0')
		}
		if digits < least {
			break
		}
		numbers[read], s = n, text[digits:]
	}
	return numbers, read, s
}

// cutDate reads yyyy, yyyy-m or yyyy-m-d, and returns what follows the last after a blank or a T.
func cutDate(s string) (_ time.Time, clock string, _ error) {
	n, read, rest := fields(s, '-', [3]int64{0, 1, 1}, 4, 6)
	t, err := civil(n[0], n[1], n[2])
	if read == 3 && rest != "" && (rest[0] == ' ' || rest[0] == 'T') {
		return t, rest[1:], err
	} else if read == 0 || rest != "" {
		err = errMalformed
	}
	return t, "", err
}

func parseDate(s string) (int64, error) {
	t, _, err := cutDate(s)
	return daysOf(t), err
}

func parseTimestamp(s string) (int64, error) {
	t, clock, err := cutDate(s)
	if err != nil || clock == "" {
		return t.UnixMicro(), err
	}
	n, read, zone := fields(clock, ':', [3]int64{}, 1, 2)
	if read == 0 || n[0] > 23 || n[1] > 59 || n[2] > 59 || read < 3 && zone != "" {
		return 0, errMalformed
	}
	micros := t.UnixMicro() + ((n[0]*60+n[1])*60+n[2])*microsPerSecond
	if strings.HasPrefix(zone, ".") {
		zone = zone[1:]
		for worth := int64(microsPerSecond / 10); zone != "" && zone[0]-'0' <= 9; worth, zone = worth/10, zone[1:] {
			micros += int64(zone[0]-'0') * worth
		}
	}
	if zone = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(zone), "UTC"), "GMT"); zone == "" {
		return micros, nil
	}
	for _, layout := range []string{"Z07:00", "-0700", "-07"} {
		if midnight, err := time.Parse("2006 "+layout, "1970 "+zone); err == nil {
			return micros + midnight.UnixMicro(), nil
		}
	}
	return 0, errMalformed
}

// layouts gives package time's spelling of the letters in Spark's date formats.
var layouts = map[string]string{
	"yyyy": "2006", "y": "2006", "yy": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1", "dd": "02", "d": "2", "DDD": "002",
	"EEEE": "Monday", "EEE": "Mon", "EE": "Mon", "E": "Mon", "HH": "15", "H": "15", "hh": "03", "h": "3", "a": "PM",
	"mm": "04", "m": "4", "ss": "05", "s": "5", ".SSS": ".000", ".SSSSSS": ".000000", "XXX": "Z07:00", "Z": "-0700",
}

// A formatPart is a run of one letter and its layout, or else text that stands for itself.
type formatPart struct{ text, layout string }

func parseFormat(e *Expr) (parts []formatPart) {
	for rest := e.text("a date format"); rest != ""; {
		part, n := formatPart{text: rest[:1]}, 1
		if strings.HasPrefix(rest, ".S") {
			n = 2
		}
		switch letter := rest[n-1]; {
		case letter == '\'':
			part.text, _, _ = strings.Cut(rest[1:], "'")
			n = min(len(part.text)+2, len(rest))
		case letter|0x20-'a' < 26:
			for n < len(rest) && rest[n] == letter {
				n++
			}
			if part = (formatPart{rest[:n], layouts[rest[:n]]}); part.layout == "" {
				Refuse("goml's date formats have no %s; they have yyyy, MM, MMM, dd, EEE, HH, hh, a, mm, ss, .SSS and XXX", rest[:n])
			}
		}
		parts, rest = append(parts, part), rest[n:]
	}
	return parts
}

func defineDateFormats() {
	form("to_date try_to_date", 1, 2, func(name string, a []*Expr) *Expr { return readTime(name, a, Date) })
	form("to_timestamp try_to_timestamp", 1, 2, func(name string, a []*Expr) *Expr { return readTime(name, a, Timestamp) })
	usual := String("yyyy-MM-dd HH:mm:ss")
	form("unix_timestamp to_unix_timestamp", 1, 2, func(name string, a []*Expr) *Expr {
		return Cast(readTime(name, append(a, usual), Timestamp), Int)
	})
	form("from_unixtime", 1, 2, func(name string, a []*Expr) *Expr {
		return Call("date_format", Cast(Coerce(a[0], Int, name), Timestamp), append(a, usual)[1])
	})
	form("date_format", 2, 2, func(name string, a []*Expr) *Expr {
		parts := parseFormat(a[1])
		return apply(name, Text, growing(func(dst []byte, in []*Values, i, room int) ([]byte, bool) {
			t := ofMicros(in[0].Ints[i])
			for _, part := range parts {
				switch {
				case part.layout == "":
					dst = append(dst, part.text...)
				case part.text == "H": // which package time always pads
					dst = fmt.Append(dst, t.Hour())
				default:
					dst = t.AppendFormat(dst, part.layout)
				}
			}
			return dst, len(dst) <= room
		}), Coerce(a[0], Timestamp, name), a[1])
	})
}

// readTime converts a[0] to a date or timestamp. a[1], if there is one, is the format of a text.
func readTime(name string, a []*Expr, to Kind) *Expr {
	if len(a) == 1 || a[0].Kind == Date || a[0].Kind == Timestamp {
		return cast(name, a[0], to)
	}
	layout, shortYear := "", false
	for _, part := range parseFormat(a[1]) {
		if part.layout == "" && (len(part.text) > 1 || strings.ContainsAny(part.text, "0123456789_")) { // package time has no quoting
			Refuse("%s cannot read a format with the text %q in it; take that out with replace first", name, part.text)
		} else if part.layout == "" {
			layout += part.text
		}
		layout, shortYear = layout+part.layout, shortYear || part.text == "yy"
	}
	return Cast(apply(name, Timestamp, one(func(s string) (int64, error) {
		t, err := time.Parse(layout, s)
		switch {
		case err != nil:
			return 0, fmt.Errorf("%.80q does not fit the format %q; try_to_timestamp gives null instead", s, a[1].text(""))
		case shortYear && t.Year() < 2000:
			t = t.AddDate(100, 0, 0)
		case t.Year() == 0: // the format has none
			t = t.AddDate(1970, 0, 0)
		}
		return t.UnixMicro(), nil
	}), Coerce(a[0], Text, name), a[1]), to)
}
