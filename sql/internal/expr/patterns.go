package expr

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/goml/goml/internal/pattern"
)

// Patterns are constants, so that no row can cost a compilation. They are among the arguments for the key's sake.
func definePatterns() {
	form("like", 2, 2, like)
	form("ilike", 2, 2, func(_ string, a []*Expr) *Expr { return Call("like", Call("lower", a[0]), Call("lower", a[1])) })
	form("rlike regexp_like", 2, 2, func(_ string, a []*Expr) *Expr { return Call(">", Call("regexp_count", a...), Integer(0)) })
	form("regexp_count", 2, 2, func(name string, a []*Expr) *Expr {
		p := compiled(pattern.Compile, a[1])
		return apply(name, Int, func(m *Machine, out *Values, in []*Values) {
			for i, s := range in[0].Texts {
				m.bytes = append(m.bytes[:0], s...)
				m.spans = p.Matches(m.spans, m.bytes)
				out.Ints[i] = int64(len(m.spans))
			}
		}, Coerce(a[0], Text, name), a[1])
	})
	form("split", 2, 3, split)
	form("regexp_extract", 2, 3, func(name string, a []*Expr) *Expr {
		a = append(a, Integer(1))
		re, group := compiled(pattern.WithGroups, a[1]), int(a[2].Whole("the group of "+name))
		return apply(name, Text, one(func(s string) (string, error) {
			switch match := re.FindStringSubmatchIndex(s); {
			case match == nil:
			case group < 0 || group > re.NumSubexp():
				return "", fmt.Errorf("the pattern of %s has no group %d; 0 is the whole match", name, group)
			case match[2*group] >= 0:
				return s[match[2*group]:match[2*group+1]], nil
			}
			return "", nil
		}), Coerce(a[0], Text, name), a[1], a[2])
	})
	form("regexp_replace", 3, 3, replaceMatches)
}

func compiled[P any](compile func(string) (P, error), e *Expr) P {
	p, err := compile(e.text("a pattern"))
	if err != nil {
		Refuse("the pattern %.80q: %v", e.text(""), err)
	}
	return p
}

func like(name string, a []*Expr) *Expr {
	var re strings.Builder
	parts, plain, escaped := []string{""}, true, false // the texts between the % signs, and whether there is no _
	for _, r := range a[1].text("the pattern of LIKE") {
		switch {
		case escaped && !strings.ContainsRune(`%_\`, r):
			Refuse(`in the pattern of LIKE, \ must stand before %%, _ or \`)
		case !escaped && r == '\\':
			escaped = true
		case !escaped && r == '%':
			re.WriteString(".*")
			parts = append(parts, "")
		case !escaped && r == '_':
			re.WriteString(".")
			plain = false
		default:
			re.WriteString(regexp.QuoteMeta(string(r)))
			parts[len(parts)-1], escaped = parts[len(parts)-1]+string(r), false
		}
	}
	s, last := Coerce(a[0], Text, name), len(parts)-1
	switch {
	case escaped:
		Refuse(`the pattern of LIKE ends in \`)
	case !plain:
		return Call("rlike", s, String("(?s)^"+re.String()+`\z`))
	case last == 0:
		return Call("=", s, String(parts[0]))
	}
	return apply(name, Bool, total(func(s string) int64 {
		s, ok := strings.CutPrefix(s, parts[0])
		for k := 1; ok && k < last; k++ {
			_, s, ok = strings.Cut(s, parts[k])
		}
		return truth(ok && strings.HasSuffix(s, parts[last]))
	}), s, a[1])
}

func split(name string, a []*Expr) *Expr {
	a = append(a, Integer(-1))
	p, limit, empty := compiled(pattern.Compile, a[1]), a[2].Whole("the limit of split"), a[1].text("") == ""
	return apply(name, List, func(m *Machine, out *Values, in []*Values) {
		for i, s := range in[0].Texts {
			m.bytes = append(m.bytes[:0], s...)
			m.spans = p.Matches(m.spans, m.bytes)
			packed, from, n := m.bytes[:0], 0, int64(1)
			for _, gap := range m.spans {
				if gap.To > 0 && n != limit && (!empty || gap.To < len(s)) {
					packed, from, n = append(append(packed, s[from:gap.From]...), listEnd...), gap.To, n+1
				}
			}
			m.bytes = append(append(packed, s[from:]...), listEnd...)
			out.Texts[i] = string(m.bytes)
		}
	}, Coerce(a[0], Text, name), a[1], a[2])
}

// replaceMatches takes Java's replacements, in which $1 is a group and \ quotes a character.
func replaceMatches(name string, a []*Expr) *Expr {
	type piece struct {
		text  string
		group int // follows the text, unless it is -1
	}
	re, pieces := compiled(pattern.WithGroups, a[1]), []piece{{group: -1}}
	digit := func(s string) bool { return s != "" && s[0] >= '0' && s[0] <= '9' }
	for rest := a[2].text("the replacement of " + name); rest != ""; {
		switch last := &pieces[len(pieces)-1]; {
		case rest[0] == '$' && digit(rest[1:]) && int(rest[1]-'0') <= re.NumSubexp():
			for last.group, rest = 0, rest[1:]; digit(rest) && last.group*10+int(rest[0]-'0') <= re.NumSubexp(); rest = rest[1:] {
				last.group = last.group*10 + int(rest[0]-'0')
			}
			pieces = append(pieces, piece{group: -1})
		case rest[0] == '$' || rest == `\`:
			Refuse(`in the replacement of %s, $ must stand before a group's number; write \\$ or \\\\ for the character`, name)
		default:
			rest = strings.TrimPrefix(rest, `\`)
			last.text, rest = last.text+rest[:1], rest[1:]
		}
	}
	return apply(name, Text, growing(func(dst []byte, in []*Values, i, room int) ([]byte, bool) {
		s, from := in[0].Texts[i], 0
		for _, match := range re.FindAllStringSubmatchIndex(s, -1) {
			dst, from = append(dst, s[from:match[0]]...), match[1]
			for _, p := range pieces {
				if dst = append(dst, p.text...); len(dst) > room {
					return nil, false
				} else if p.group >= 0 && match[2*p.group] >= 0 {
					dst = append(dst, s[match[2*p.group]:match[2*p.group+1]]...)
				}
			}
		}
		return append(dst, s[from:]...), true
	}), Coerce(a[0], Text, name), a[1], a[2])
}
