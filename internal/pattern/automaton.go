package pattern

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxMoves bounds the automaton, which some patterns make exponentially large.
const maxMoves = 1 << 18

// An alphabet groups the characters that a pattern cannot tell apart into letters. Letter 0 is the end of the text.
type alphabet struct {
	common   [0x800]int32 // the letters of the characters of one or two bytes
	starts   []rune       // of runs of characters
	letters  []int32      // of each run
	examples []rune       // of each letter
	isWord   []bool       // of each letter
}

func newAlphabet(program *syntax.Prog, word set) (a alphabet) {
	sets := []set{word}
	for _, inst := range program.Inst {
		var s set
		for pair := range slices.Chunk(inst.Rune, 2) {
			s = append(s, [2]rune{pair[0], pair[len(pair)-1]})
		}
		if !slices.ContainsFunc(sets, func(old set) bool { return slices.Equal(old, s) }) {
			sets = append(sets, s)
		}
	}
	a.starts = []rune{0}
	for _, r := range slices.Concat(sets...) {
		a.starts = append(a.starts, r[0], r[1]+1)
	}
	slices.Sort(a.starts)
	a.starts, a.examples, a.isWord = slices.Compact(a.starts), []rune{-1}, []bool{false}

	known, within := map[string]int32{}, make([]byte, len(sets))
	for _, r := range a.starts {
		for i, s := range sets {
			if within[i] = 0; s.has(r) {
				within[i] = 1
			}
		}
		if known[string(within)] == 0 {
			known[string(within)] = int32(len(a.examples))
			a.examples, a.isWord = append(a.examples, r), append(a.isWord, word.has(r))
		}
		a.letters = append(a.letters, known[string(within)])
	}
	for r := range a.common {
		a.common[r] = a.search(rune(r))
	}
	return a
}

func (a *alphabet) letter(r rune) int32 {
	if int(r) < len(a.common) {
		return a.common[r]
	}
	return a.search(r)
}

func (a *alphabet) search(r rune) int32 {
	i, _ := slices.BinarySearch(a.starts, r+1)
	return a.letters[i-1]
}

// A state is the program's threads, in the order that a backtracking matcher would try them.
type state struct {
	threads []uint32
	before  rune // stands for the last character, as in [syntax.EmptyOpContext]
}

// Stand-ins for the characters around a position.
const (
	edge    = -1
	inWord  = 'a'
	outside = ' '
)

// determinize fills in the moves, by the subset construction.
func (p *Pattern) determinize(program *syntax.Prog) error {
	states, known := []state{{}}, map[string]int32{}
	find := func(s state) int32 {
		if len(s.threads) == 0 {
			return 0
		}
		key := fmt.Sprint(s.threads, s.before)
		if known[key] == 0 {
			known[key], states = int32(len(states)*len(p.examples)), append(states, s)
		}
		return known[key]
	}
	start := []uint32{uint32(program.Start)}
	p.atEdge, p.afterWord, p.afterOther = find(state{start, edge}), find(state{start, inWord}), find(state{start, outside})

	seen := make([]int, len(program.Inst)) // the last move that reached each instruction, from 1
	for i, work := 0, 0; i < len(states); i++ {
		if len(states)*len(p.examples) > maxMoves || work > 16*maxMoves {
			return fmt.Errorf("the pattern is too intricate (its automaton has over %d moves); use smaller counts in its repeats", maxMoves)
		}
		for letter, r := range p.examples {
			to, matched := state{before: outside}, int32(0)
			if letter == 0 {
				to.before = edge
			} else if p.isWord[letter] {
				to.before = inWord
			}
			context := syntax.EmptyOpContext(states[i].before, to.before)
			var follow func(pc uint32)
			follow = func(pc uint32) {
				if matched == 1 || seen[pc] > len(p.moves) { // a match beats every later thread
					return
				}
				seen[pc], work = len(p.moves)+1, work+1
				switch inst := &program.Inst[pc]; inst.Op {
				case syntax.InstFail:
				case syntax.InstMatch:
					matched = 1
				case syntax.InstAlt:
					follow(inst.Out)
					follow(inst.Arg)
				case syntax.InstNop, syntax.InstEmptyWidth:
					if syntax.EmptyOp(inst.Arg)&^context == 0 {
						follow(inst.Out)
					}
				default:
					if inst.MatchRune(r) {
						to.threads = append(to.threads, inst.Out)
					}
				}
			}
			for _, pc := range states[i].threads {
				follow(pc)
			}
			p.moves = append(p.moves, find(to)<<1|matched)
		}
	}
	for b := range p.cannotStart[:utf8.RuneSelf] {
		letter := p.common[b]
		p.cannotStart[b] = p.moves[p.atEdge+letter]|p.moves[p.afterWord+letter]|p.moves[p.afterOther+letter] == 0
	}
	return nil
}
