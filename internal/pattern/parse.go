package pattern

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on a pattern.
const (
	maxBytes = 10_000
	maxDepth = 100  // of groups and classes
	maxSize  = 5000 // characters and classes, with counted repeats written out
)

// ErrUnsupported ends the error of a pattern that Java would take.
var ErrUnsupported = errors.New("rewrite the pattern without")

// A parser reads Java's syntax. Its tree has only explicit sets, so none of Go's own conventions apply.
type parser struct {
	rest   string
	flags  flags
	depth  int
	quoted bool // between \Q and \E
	word   set  // what \b takes for a word's characters; nil if it is not used
	groups bool // whether groups capture
	err    error
}

type flags struct{ anyCase, wideCase, dotAll, wide bool }

func (p *parser) parse() (node, error) {
	if len(p.rest) > maxBytes {
		return node{}, fmt.Errorf("the pattern is over %d bytes long", maxBytes)
	}
	tree := p.alternatives()
	if p.rest != "" {
		p.fail(`a ) closes no group; write \) for the character`)
	}
	return tree, p.err
}

// fail notes the first fault and ends the parse.
func (p *parser) fail(format string, args ...any) {
	if p.rest = ""; p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) refuse(what string) {
	p.fail("goml does not support %s; %w", what, ErrUnsupported)
}

func (p *parser) eat(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

// until reads up to and past end.
func (p *parser) until(end string) (text string) {
	var ok bool
	if text, p.rest, ok = strings.Cut(p.rest, end); !ok {
		p.fail("a closing %s is missing", end)
	}
	return text
}

// quoting skips \Q and \E, and reports whether a quoted character is next.
func (p *parser) quoting() bool {
	for p.quoted && p.eat(`\E`) || !p.quoted && p.eat(`\Q`) {
		p.quoted = !p.quoted
	}
	return p.quoted && p.rest != ""
}

func (p *parser) enter() {
	if p.depth++; p.depth > maxDepth {
		p.fail("groups and classes nest over %d deep", maxDepth)
	}
}

// A node is a tree with what must be known before it is expanded.
type node struct {
	*syntax.Regexp
	size     int
	nullable bool
}

func leaf(s set) node {
	re := &syntax.Regexp{Op: syntax.OpCharClass}
	for _, r := range s {
		re.Rune = append(re.Rune, r[:]...)
	}
	return node{re, 1, false}
}

func empty(op syntax.Op) node { return node{&syntax.Regexp{Op: op}, 1, true} }

func (p *parser) alternatives() node {
	all := node{Regexp: &syntax.Regexp{Op: syntax.OpAlternate}}
	for more := true; more; more = p.eat("|") {
		row := empty(syntax.OpConcat)
		for p.quoting() || p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
			n := p.repeated(p.atom())
			row.Sub, row.size, row.nullable = append(row.Sub, n.Regexp), row.size+n.size, row.nullable && n.nullable
			if all.size+row.size > maxSize {
				p.fail("the pattern has over %d parts, with its repeats written out", maxSize)
			}
		}
		all.Sub, all.size, all.nullable = append(all.Sub, row.Regexp), all.size+row.size, all.nullable || row.nullable
	}
	return all
}

func (p *parser) repeated(n node) node {
	re := &syntax.Regexp{Op: syntax.OpRepeat, Sub: []*syntax.Regexp{n.Regexp}, Max: -1}
	switch {
	case p.quoting():
		return n
	case p.eat("*"):
	case p.eat("+"):
		re.Min = 1
	case p.eat("?"):
		re.Max = 1
	case p.eat("{"):
		least, most, open := strings.Cut(p.until("}"), ",")
		if re.Min = p.count(least); !open {
			re.Max = re.Min
		} else if most != "" {
			re.Max = p.count(most)
		}
	default:
		return n
	}
	switch {
	case re.Max >= 0 && re.Max < re.Min:
		p.fail("the repeat {%d,%d} is backwards", re.Min, re.Max)
	case n.nullable && re.Max != 1:
		p.refuse("a repeat of what can be empty")
	case p.eat("+"):
		p.refuse("possessive repeats")
	case p.eat("?"):
		re.Flags = syntax.NonGreedy
	}
	return node{re, n.size * max(re.Min, re.Max, 1), n.nullable || re.Min == 0}
}

func (p *parser) count(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || n > maxSize {
		p.fail(`a repeat needs a count up to %d, not %q; write \{ for a brace`, maxSize, digits)
	}
	return int(n)
}

func (p *parser) atom() node {
	switch {
	case p.quoted:
	case p.eat("("):
		return p.group()
	case p.eat("^") || p.eat(`\A`):
		return empty(syntax.OpBeginText)
	case p.eat("$") || p.eat(`\z`):
		return empty(syntax.OpEndText)
	case p.eat(`\b`):
		return p.boundary(syntax.OpWordBoundary)
	case p.eat(`\B`):
		return p.boundary(syntax.OpNoWordBoundary)
	case p.eat("["):
		return leaf(p.class())
	case p.eat("."):
		if p.flags.dotAll {
			return leaf(set{}.not())
		}
		return leaf(ranges("\n\n\r\r\u0085\u0085\u2028\u2029").not())
	case strings.ContainsAny(p.rest[:1], "*+?{"):
		p.fail(`%s has nothing to repeat; write \%[1]s for the character`, p.rest[:1])
	}
	r, s := p.item()
	if s == nil {
		s = p.between(r, r)
	}
	return leaf(s)
}

func (p *parser) boundary(op syntax.Op) node {
	if p.word = shorthand('w', true); !p.flags.wide {
		p.word = union(tables(unicode.L, unicode.Nd, unicode.Mn), ranges("__"))
	}
	return empty(op)
}

func (p *parser) group() node {
	outer, captures := p.flags, p.groups
	switch {
	case p.eat("?=") || p.eat("?!") || p.eat("?<=") || p.eat("?<!"):
		p.refuse("lookahead or lookbehind")
	case p.eat("?>"):
		p.refuse("atomic groups")
	case p.eat("?<"):
		p.until(">")
	case p.eat("?"):
		captures = false
		for on := true; p.rest != "" && !p.eat(":"); {
			switch r := p.next(); r {
			case ')': // the flags hold to the end of the enclosing group
				return empty(syntax.OpEmptyMatch)
			case '-':
				on = false
			case 'i':
				p.flags.anyCase = on
			case 's':
				p.flags.dotAll = on
			case 'u':
				p.flags.wideCase = on
			case 'U':
				p.flags.wide, p.flags.wideCase = on, on
			default:
				p.refuse(fmt.Sprintf("the flag %q (only i, s, u and U)", r))
			}
		}
	}
	p.enter()
	n := p.alternatives()
	p.until(")")
	p.flags, p.depth = outer, p.depth-1
	if captures {
		n.Regexp = &syntax.Regexp{Op: syntax.OpCapture, Sub: []*syntax.Regexp{n.Regexp}}
	}
	return n
}
