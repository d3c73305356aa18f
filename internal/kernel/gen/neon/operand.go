package neon

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// firstLocal is where locals start in a frame: past the return address, and aligned for a vector.
const firstLocal = 16

// A value is where one of avo's registers lives.
type value struct {
	parts []*register // the halves of a vector; one register for an integer or a mask
	lane  *register   // if a vector is only ever one number in every lane, a register that starts with it
}

func (t *translator) value(op operand.Op) *value {
	r, ok := op.(reg.Virtual)
	t.require(ok && r.Size() <= 32)
	if t.values[r.ID()] == nil {
		parts := []*register{t.newRegister(r.Kind() == reg.KindVector)}
		if parts[0].vector {
			parts = append(parts, t.newVector())
		}
		t.values[r.ID()] = &value{parts: parts}
	}
	return t.values[r.ID()]
}

// written follows an instruction that wrote r.
func (t *translator) written(r reg.Register) {
	v := t.value(r)
	maps.DeleteFunc(t.sums, func(a address, _ *register) bool { return slices.Contains(a.registers(), v.parts[0]) })
	if r.Size() == 16 && v.lane == nil {
		t.zero(v.parts[1]) // as on amd64; prune removes it unless it is read
	}
}

// number returns an immediate operand.
func (t *translator) number(op operand.Op) int {
	n, err := strconv.ParseInt(op.Asm()[1:], 0, 64)
	t.require(err == nil)
	return int(n)
}

// integer returns a register that holds a 64-bit operand of any kind.
func (t *translator) integer(op operand.Op) *register {
	if operand.IsRegister(op) {
		return t.value(op).parts[0]
	}
	r := t.newInteger()
	if operand.IsMem(op) {
		t.emit("MOVD %v, R%v", t.address(op, 8), out{r})
	} else {
		t.emit("MOVD $%d, R%v", t.number(op), out{r})
	}
	return r
}

// halves returns the registers of a vector: one for 16 bytes, two for 32.
func (t *translator) halves(op operand.Op) []*register {
	return t.value(op).parts[:op.(reg.Register).Size()/16]
}

// source is halves for an operand of n halves that may be in memory.
func (t *translator) source(op operand.Op, n int) []*register {
	if !operand.IsMem(op) {
		return t.halves(op)
	}
	if m := op.(operand.Mem); n == 2 && isConstant(m) && t.read(m) == t.read(m.Offset(16)) {
		return slices.Repeat(t.source(m, 1), 2)
	}
	halves := make([]*register, n)
	for h := range halves {
		halves[h] = t.newVector()
	}
	t.load(op, halves)
	return halves
}

// scalar returns a register whose first lane is the operand's.
func (t *translator) scalar(op operand.Op, p precision) *register {
	if operand.IsMem(op) {
		r := t.newVector()
		t.emit("FMOV%s %v, F%v", p.goLane, t.address(op, p.size), out{r})
		return r
	}
	if lane := t.lane(op); lane != nil {
		return lane
	}
	return t.halves(op)[0]
}

// lane returns the register that starts with the number in all of an operand's lanes, or nil.
func (t *translator) lane(op operand.Op) *register {
	if operand.IsMem(op) {
		return nil
	}
	return t.value(op).lane
}

// An address is a base with either an offset or a shifted index; or else it is named, as an argument or a local is.
type address struct {
	base, index   *register
	offset, shift int
	name          string
}

func (a address) registers() []*register {
	return slices.DeleteFunc([]*register{a.base, a.index}, func(r *register) bool { return r == nil })
}

func (a address) plus(offset int) address {
	a.offset += offset
	return a
}

func (a address) String() string {
	switch {
	case a.base == nil:
		return fmt.Sprintf(a.name, a.offset)
	case a.index == nil:
		return fmt.Sprintf("%d(R%v)", a.offset, a.base)
	case a.shift == 0:
		return fmt.Sprintf("(R%v)(R%v)", a.base, a.index)
	}
	return fmt.Sprintf("(R%v)(R%v<<%d)", a.base, a.index, a.shift)
}

// address returns where a memory operand lies, for reading or writing so many bytes. Only an access of at most eight
// bytes gets an index; the others share one sum of base and index, for as long as it holds.
func (t *translator) address(op operand.Op, size int) address {
	m := op.(operand.Mem)
	switch {
	case isConstant(m):
		return t.constant(t.read(m))
	case m.Base == reg.FramePointer:
		return address{name: m.Symbol.Name + "+%d(FP)", offset: m.Disp}
	case m.Base == reg.StackPointer:
		t.require(m.Index == nil)
		return address{name: "%d(RSP)", offset: firstLocal + m.Disp}
	case m.Index == nil:
		return address{base: t.integer(m.Base), offset: m.Disp}
	}
	a := address{base: t.integer(m.Base), index: t.integer(m.Index), shift: bits.TrailingZeros8(m.Scale)}
	if t.sums[a] == nil {
		if m.Disp == 0 && size <= 8 && (m.Scale == 1 || int(m.Scale) == size) {
			return a
		}
		t.sums[a] = t.newInteger()
		t.emit("ADD R%v<<%d, R%v, R%v", a.index, a.shift, a.base, out{t.sums[a]})
	}
	return address{base: t.sums[a], offset: m.Disp}
}

func isConstant(m operand.Mem) bool { return m.Base == reg.StaticBase }

// read returns the 16 bytes of a table that start at m, with zeros past its end.
func (t *translator) read(m operand.Mem) (words [2]uint64) {
	t.require(m.Index == nil && m.Disp%8 == 0)
	for _, d := range t.tables[m.Symbol.Name] {
		word, ok := d.Value.(operand.U64)
		t.require(ok)
		if at := d.Offset - m.Disp; at == 0 || at == 8 {
			words[at/8] = uint64(word)
		}
	}
	return words
}

// constant returns the address of 16 bytes. A routine's constants lie together, so that one register reaches them all.
func (t *translator) constant(words [2]uint64) address {
	if t.pool == nil {
		t.pool = t.newInteger()
	}
	if !slices.Contains(t.constants, words) {
		t.constants = append(t.constants, words)
	}
	return address{base: t.pool, offset: 16 * slices.Index(t.constants, words)}
}
