package pattern

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// class reads what follows a [.
func (p *parser) class() set {
	p.enter()
	negated := p.eat("^")
	all, part := set{}.not(), set(nil) // the parts stand between &&
	for first := true; p.quoting() || first || !p.eat("]"); first = false {
		switch {
		case p.rest == "":
			p.fail("a closing ] is missing")
			return nil
		case !p.quoted && p.eat("["):
			part = union(part, p.class())
		case !p.quoted && p.eat("&&"):
			if part == nil || strings.HasPrefix(p.rest, "]") || strings.HasPrefix(p.rest, "&") {
				p.refuse("&& with nothing on one side")
			}
			all, part = all.and(part), nil
		default:
			part = union(part, p.member())
		}
	}
	if p.depth--; negated {
		return all.and(part).not()
	}
	return all.and(part)
}

// member reads a character, a range or a named set.
func (p *parser) member() set {
	lo, s := p.item()
	if s != nil {
		return s
	}
	hi := lo
	if !p.quoting() && !strings.HasPrefix(p.rest, "-]") && !strings.HasPrefix(p.rest, "-[") && p.eat("-") {
		p.quoting()
		if hi, s = p.item(); s != nil || hi < lo {
			p.fail(`the range from %q has no proper end; write \- for a hyphen`, lo)
			return nil
		}
	}
	return p.between(lo, hi)
}

func (p *parser) between(lo, hi rune) set {
	const lastWithCase = 0x1e943
	switch {
	case !p.flags.anyCase:
		return set{{lo, hi}}
	case p.flags.wideCase:
		return anyCase(lo, hi, lastWithCase)
	}
	return anyCase(lo, hi, unicode.MaxASCII)
}

// item reads one character, or else a named set.
func (p *parser) item() (rune, set) {
	if p.quoted || !p.eat(`\`) {
		return p.next(), nil
	}
	if p.rest == "" {
		p.fail("the pattern ends in a lone backslash")
	}
	r := p.next()
	if r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return r, nil
	}
	if i := strings.IndexRune("tnrfae", r); i >= 0 {
		return rune("\t\n\r\f\a\x1b"[i]), nil
	}
	s := shorthand(unicode.ToLower(r), p.flags.wide)
	switch {
	case r == 'x' && p.eat("{"):
		return p.hex(p.until("}")), nil
	case r == 'x':
		return p.hex(p.take(2)), nil
	case r == 'u':
		if r = p.hex(p.take(4)); r >= 0xd800 && r < 0xdc00 && p.eat(`\u`) {
			r = utf16.DecodeRune(r, p.hex(p.take(4)))
		}
		if utf16.IsSurrogate(r) {
			p.refuse(`half a surrogate pair (write \x{1F600})`)
		}
		return r, nil
	case r == 'p' || r == 'P':
		s = p.property()
	case r >= '1' && r <= '9' || r == 'k':
		p.refuse("backreferences")
	case s == nil:
		p.refuse(fmt.Sprintf(`\%c here`, r))
	}
	if unicode.IsUpper(r) {
		return 0, s.not()
	}
	return 0, s
}

func (p *parser) take(n int) (text string) {
	if len(p.rest) >= n {
		text, p.rest = p.rest[:n], p.rest[n:]
	}
	return text
}

func (p *parser) hex(digits string) rune {
	n, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || n > unicode.MaxRune {
		p.fail(`\x needs two hexadecimal digits or a code point in braces, and \u four digits`)
		return 0
	}
	return rune(n)
}

func (p *parser) property() set {
	name := p.take(1)
	if name == "{" {
		name = p.until("}")
	}
	s := named(name, p.flags.wide)
	switch {
	case s == nil:
		p.refuse(`\p{` + name + `} (only categories as in \p{L}, scripts as in \p{IsLatin}, and POSIX classes as in \p{Punct})`)
	case p.flags.anyCase && (s.has('a') != s.has('A') || slices.Equal(s, tables(unicode.Lt))):
		p.refuse(`\p{` + name + `} under the flag i`)
	}
	return s
}
