package pattern

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A set is characters, as ranges that are in order and do not touch.
type set [][2]rune

// ranges returns the set whose ranges have the given first and last characters, in pairs.
func ranges(ends string) (s set) {
	for pair := range slices.Chunk([]rune(ends), 2) {
		s = append(s, [2]rune(pair))
	}
	return union(s)
}

func tables(all ...*unicode.RangeTable) (s set) {
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			s = append(s, [2]rune{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			s = append(s, [2]rune{r, r})
		}
	}
	for _, t := range all {
		for _, r := range t.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range t.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(s)
}

// union joins sets, whose ranges may be in any order.
func union(sets ...set) (s set) {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b [2]rune) int { return cmp.Compare(a[0], b[0]) })
	for _, r := range all {
		if last := len(s) - 1; last >= 0 && r[0] <= s[last][1]+1 {
			s[last][1] = max(s[last][1], r[1])
		} else {
			s = append(s, r)
		}
	}
	return s
}

func (s set) not() (rest set) {
	next := rune(0)
	for _, r := range s {
		if r[0] > next {
			rest = append(rest, [2]rune{next, r[0] - 1})
		}
		next = r[1] + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, [2]rune{next, unicode.MaxRune})
	}
	return rest
}

func (s set) and(t set) set { return union(s.not(), t.not()).not() }

func (s set) has(r rune) bool {
	i, _ := slices.BinarySearchFunc(s, r, func(each [2]rune, r rune) int { return cmp.Compare(each[1], r) })
	return i < len(s) && s[i][0] <= r
}

// anyCase returns the characters from lo to hi and their other cases, as far as both are at most limit.
func anyCase(lo, hi, limit rune) set {
	s := set{{lo, hi}}
	for r := lo; r <= min(hi, limit); r++ {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			if other <= limit {
				s = append(s, [2]rune{other, other})
			}
		}
	}
	return union(s)
}

// posix holds the classes that are ASCII unless the flag U is set.
var posix = map[string]string{
	"Lower": "az", "Upper": "AZ", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09", "Punct": "!/:@[`{~", "Graph": "!~",
	"Print": " ~", "Blank": "  \t\t", "Cntrl": "\x00\x1f\x7f\x7f", "XDigit": "09afAF", "Space": "  \t\r", "ASCII": "\x00\x7f",
}

var alphabetic = []*unicode.RangeTable{unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase}

// properties holds Unicode's binary properties, and its readings of the POSIX classes.
var properties = map[string][]*unicode.RangeTable{
	"alphabetic": alphabetic, "alpha": alphabetic, "letter": {unicode.L}, "ideographic": {unicode.Ideographic},
	"digit": {unicode.Nd}, "alnum": append(slices.Clip(alphabetic), unicode.Nd),
	"word":      append(slices.Clip(alphabetic), unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control),
	"lowercase": {unicode.Ll, unicode.Other_Lowercase}, "lower": {unicode.Ll, unicode.Other_Lowercase},
	"uppercase": {unicode.Lu, unicode.Other_Uppercase}, "upper": {unicode.Lu, unicode.Other_Uppercase},
	"punctuation": {unicode.P}, "punct": {unicode.P}, "control": {unicode.Cc}, "cntrl": {unicode.Cc},
	"white_space": {unicode.White_Space}, "whitespace": {unicode.White_Space}, "space": {unicode.White_Space},
}

// named returns the set of \p{name}, or nil.
func named(name string, wide bool) set {
	if ends, ok := posix[name]; ok {
		if !wide || name == "ASCII" {
			return ranges(ends)
		}
		return tables(properties[strings.ToLower(name)]...)
	}
	bare, is := strings.CutPrefix(name, "Is")
	key, value, _ := strings.Cut(name, "=")
	if key == "gc" || key == "general_category" {
		bare = value
	}
	if t := unicode.Categories[bare]; t != nil {
		return tables(t)
	}
	if all := properties[strings.ToLower(bare)]; is && all != nil {
		return tables(all...)
	}
	for script, t := range unicode.Scripts {
		if is && strings.EqualFold(script, bare) || (key == "sc" || key == "script") && strings.EqualFold(script, value) {
			return tables(t)
		}
	}
	return nil
}

// shorthand returns the set of \d, \s, \w, \h or \v, or nil.
func shorthand(letter rune, wide bool) set {
	switch letter {
	case 'd':
		return named("Digit", wide)
	case 's':
		return named("Space", wide)
	case 'w':
		if wide {
			return named("IsWord", true)
		}
		return ranges("azAZ09__")
	case 'h':
		return union(tables(unicode.Zs), ranges("\t\t\u180e\u180e"))
	case 'v':
		return ranges("\n\r\u0085\u0085\u2028\u2029")
	}
	return nil
}
