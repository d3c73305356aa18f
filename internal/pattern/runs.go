package pattern

import (
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Most patterns are one class, as \s is, or its runs, as \W+ is. Their matches are read off a bit for each byte,
// which spares the automaton's two mispredicted branches a token.
type runs struct {
	members [256]uint32 // 1 for an ASCII member
	single  bool        // a match is one character
}

// runsOf returns nil for a pattern of any other shape. It needs p's moves.
func (p *Pattern) runsOf(re *syntax.Regexp) *runs {
	r := &runs{single: true}
	for re.Op != syntax.OpCharClass {
		parts := slices.DeleteFunc(slices.Clone(re.Sub), func(sub *syntax.Regexp) bool { return re.Op == syntax.OpConcat && sub.Op == syntax.OpEmptyMatch })
		if len(parts) != 1 || re.Op == syntax.OpRepeat && (re.Min != 1 || re.Max != -1 || re.Flags != 0) {
			return nil
		}
		re, r.single = parts[0], r.single && re.Op != syntax.OpRepeat
	}
	for b := range utf8.RuneSelf {
		if p.opens(rune(b)) {
			r.members[b] = 1
		}
	}
	return r
}

// opens reports whether a match can start with r, after a character.
func (p *Pattern) opens(r rune) bool { return p.moves[p.afterOther+p.letter(r)] != 0 }

func (p *Pattern) appendRuns(dst []Span, text []byte) []Span {
	const block = 64
	var open uint64 // 1 within a run
	from := 0
	for base := 0; base < len(text); {
		size := min(block, len(text)-base)
		mask, ascii := p.runs.mask(text[base:][:size])
		if !ascii {
			mask, size = p.wideMask(text[base:])
		}
		if p.runs.single {
			for ; mask != 0; mask &= mask - 1 {
				if at := base + bits.TrailingZeros64(mask); at >= from {
					_, width := utf8.DecodeRune(text[at:])
					from = at + width
					dst = append(dst, Span{at, from})
				}
			}
		}
		for edges := (mask ^ (mask<<1 | open)) & (1<<size - 1); edges != 0; edges, open = edges&(edges-1), open^1 {
			if at := base + bits.TrailingZeros64(edges); open == 0 {
				from = at
			} else {
				dst = append(dst, Span{from, at})
			}
		}
		base += size
	}
	if open == 1 {
		dst = append(dst, Span{from, len(text)})
	}
	return dst
}

// mask has a bit for each member, if the text is ASCII.
func (r *runs) mask(text []byte) (mask uint64, ascii bool) {
	var all uint64
	m, i := &r.members, 0
	for ; i+8 <= len(text); i += 8 {
		b := (*[8]byte)(text[i:])
		eight := m[b[0]] + 2*m[b[1]] + 4*(m[b[2]]+2*m[b[3]]) + 16*(m[b[4]]+2*m[b[5]]+4*(m[b[6]]+2*m[b[7]]))
		mask, all = mask|uint64(eight)<<(i&63), all|binary.LittleEndian.Uint64(b[:])
	}
	for ; i < len(text); i++ {
		mask, all = mask|uint64(m[text[i]])<<(i&63), all|uint64(text[i])
	}
	return mask, all&0x8080808080808080 == 0
}

// wideMask has a bit for each byte of a member, among the whole characters that fit in it.
func (p *Pattern) wideMask(text []byte) (mask uint64, size int) {
	for size < len(text) && size <= 64-utf8.UTFMax {
		r, width := utf8.DecodeRune(text[size:])
		if p.opens(r) {
			mask |= (1<<width - 1) << size
		}
		size += width
	}
	return mask, size
}
