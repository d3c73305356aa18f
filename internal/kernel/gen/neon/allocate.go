package neon

import (
	"math/big"
	"slices"
)

// usable reports whether a routine may have the register with a number. Of the integer ones, macOS and Windows keep R18,
// and Go keeps R27 for the assembler, R28 for the goroutine, R29 for the frame and R30 for the return address.
func usable(number int, vector bool) bool { return vector || number != 18 && number < 27 }

// liveness returns, for each instruction, the ids of the registers whose values may be read after it.
func (t *translator) liveness() []big.Int {
	labels := map[string]int{}
	for n, i := range t.code {
		labels[i.label] = n
	}
	before, after := make([]big.Int, len(t.code)), make([]big.Int, len(t.code))
	for changed := true; changed; {
		changed = false
		for n, i := range slices.Backward(t.code) {
			if !i.ends {
				after[n].Or(&after[n], &before[n+1])
			}
			if i.target != "" {
				after[n].Or(&after[n], &before[labels[i.target]])
			}
			live := new(big.Int).Set(&after[n])
			for _, r := range i.writes {
				live.SetBit(live, r.id, 0)
			}
			for _, r := range i.reads {
				live.SetBit(live, r.id, 1)
			}
			changed = changed || live.Cmp(&before[n]) != 0
			before[n].Set(live)
		}
	}
	if before[0].Sign() != 0 {
		t.fail("a register is read before it is written")
	}
	return after
}

// prune removes the instructions that only write vectors which are never read.
func (t *translator) prune() {
	for {
		var kept []*instruction
		for n, live := range t.liveness() {
			i := t.code[n]
			if len(i.writes) == 0 || slices.ContainsFunc(i.writes, func(r *register) bool { return !r.vector || live.Bit(r.id) == 1 }) {
				kept = append(kept, i)
			}
		}
		if len(kept) == len(t.code) {
			return
		}
		t.code = kept
	}
}

// allocate numbers the registers in the order that they are first written. Each takes the number of a register that
// it is moved to or from if it can, so that the move vanishes, and else the least that is free. Nothing is spilled.
func (t *translator) allocate() {
	rivals, partners := map[*register][]*register{}, map[*register][]*register{}
	join := func(graph map[*register][]*register, a, b *register) {
		graph[a], graph[b] = append(graph[a], b), append(graph[b], a)
	}
	for n, live := range t.liveness() {
		i := t.code[n]
		if i.move {
			join(partners, i.reads[0], i.writes[0])
		}
		for _, w := range i.writes {
			for _, r := range t.registers {
				if r != w && r.vector == w.vector && (live.Bit(r.id) == 1 || slices.Contains(i.writes, r)) && (!i.move || r != i.reads[0]) {
					join(rivals, w, r)
				}
			}
		}
	}
	for _, i := range t.code {
		for _, w := range i.writes {
			if w.number < 0 {
				w.number = t.choose(w, partners[w], rivals[w])
			}
		}
	}
}

func (t *translator) choose(r *register, partners, rivals []*register) int {
	free := func(number int) bool {
		return number >= 0 && usable(number, r.vector) && !slices.ContainsFunc(rivals, func(r *register) bool { return r.number == number })
	}
	for _, p := range partners {
		if free(p.number) {
			return p.number
		}
	}
	for number := range 32 {
		if free(number) {
			return number
		}
	}
	t.fail("too few registers")
	return 0
}
