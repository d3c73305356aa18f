// Package pattern finds and splits text by Java's regular expressions, with Java's results.
//
// Package regexp would not do: its classes, flags and empty matches differ from Java's, and it is tens of times
// slower than the deterministic automaton that is built here.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// A Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	alphabet
	// moves[state+letter] is twice the next state, plus 1 if a match ends before the letter. State 0 is a dead end.
	moves                         []int32
	atEdge, afterWord, afterOther int32 // the first states
	seesWords                     bool
	cannotStart                   [256]bool
	runs                          *runs
}

// Compile returns the pattern, or says what in it is wrong or not supported.
func Compile(expression string) (*Pattern, error) {
	parser := parser{rest: expression}
	tree, err := parser.parse()
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	p := &Pattern{alphabet: newAlphabet(program, parser.word), seesWords: parser.word != nil}
	if err := p.determinize(program); err != nil {
		return nil, err
	}
	p.runs = p.runsOf(tree.Regexp)
	return p, nil
}

// WithGroups returns the pattern for package regexp, which is slower but tells what each group matched.
// Its \b knows only ASCII.
func WithGroups(expression string) (*regexp.Regexp, error) {
	tree, err := (&parser{rest: expression, groups: true}).parse()
	if err != nil {
		return nil, err
	}
	return regexp.Compile(tree.String())
}

// A Span is the bytes From up to To.
type Span struct{ From, To int }

// Matches returns every match in text, in dst's array, as Java's Matcher.find gives them.
func (p *Pattern) Matches(dst []Span, text []byte) []Span {
	if dst = dst[:0]; p.runs != nil {
		return p.appendRuns(dst, text)
	}
	var tried trail
	for from := 0; from <= len(text); {
		for from < len(text) && p.cannotStart[text[from]] {
			from++
		}
		to := p.match(text, from, &tried)
		if to >= 0 {
			dst = append(dst, Span{from, to})
		}
		if to <= from {
			_, size := utf8.DecodeRune(text[from:])
			to = from + max(size, 1)
		}
		from = to
	}
	return dst
}

// Split returns what stands between the matches, in dst's array, as Java's String.split does: with no empty pieces
// at the end, nor at the start for an empty match.
func (p *Pattern) Split(dst []Span, text []byte) []Span {
	gaps := p.Matches(dst, text)
	dst, from := gaps[:0], 0
	for _, gap := range gaps {
		if gap.To > 0 {
			dst, from = append(dst, Span{from, gap.From}), gap.To
		}
	}
	dst = append(dst, Span{from, len(text)})
	for from > 0 && len(dst) > 0 && dst[len(dst)-1].From == dst[len(dst)-1].To {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// A trail is some of the positions and states that long attempts passed. Matches do not overlap, so an attempt that
// meets it again would fail in the same way. Stopping there keeps the time linear, as for a*b in a long run of a.
type trail map[[2]int]bool

const trailStep = 64 // bytes

func (t *trail) meets(at int, state int32) bool {
	if *t == nil {
		*t = trail{}
	}
	key := [2]int{at, int(state)}
	met := (*t)[key]
	(*t)[key] = true
	return met
}

// match returns the end of the match that starts at from, or -1.
func (p *Pattern) match(text []byte, from int, tried *trail) (end int) {
	state := p.afterOther
	if from == 0 {
		state = p.atEdge
	} else if p.seesWords {
		if r, _ := utf8.DecodeLastRune(text[:from]); p.isWord[p.letter(r)] {
			state = p.afterWord
		}
	}
	end = -1
	for at, moves := from, p.moves; ; {
		letter, size := int32(0), 1
		if at < len(text) {
			if b := text[at]; b < utf8.RuneSelf {
				letter = p.common[b]
			} else {
				var r rune
				r, size = utf8.DecodeRune(text[at:])
				letter = p.letter(r)
			}
		}
		move := moves[state+letter]
		if move&1 != 0 {
			end = at
		}
		at, state = at+size, move>>1
		if state == 0 || at-from > trailStep && at%trailStep < size && tried.meets(at, state) {
			return end
		}
	}
}
