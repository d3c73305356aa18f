package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has the vector operations, and with them nearly all that differs
// between the sets.

func (a *asm) wide() bool { return a.size == 64 }
func (a *asm) arm() bool  { return a.arch == "arm64" }

func (a *asm) vector() vec {
	if a.wide() {
		return a.ZMM()
	}
	return a.YMM()
}

// apply emits a three-operand instruction into a new register.
func (a *asm) apply(op func(...operand.Op), second, first operand.Op) vec {
	v := a.vector()
	op(second, first, v)
	return v
}

// multiplyAdd returns v·factor + c, and may overwrite v. NEON can only overwrite the addend.
func (a *asm) multiplyAdd(v, factor vec, c mem) vec {
	if a.arm() {
		sum := a.load(c, nil)
		a.VFMADD231PD(v, factor, sum)
		return sum
	}
	a.VFMADD213PD(c, factor, v)
	return v
}

func (a *asm) zeros(n int) []vec {
	vs := make([]vec, n)
	for i := range vs {
		vs[i] = a.vector()
		a.VXORPD(vs[i], vs[i], vs[i])
	}
	return vs
}

func (a *asm) scalar(m mem) vec {
	v := a.XMM()
	a.VMOVSD(m, v)
	return v
}

func (a *asm) broadcast(m mem) vec {
	v := a.vector()
	a.VBROADCASTSD(m, v)
	return v
}

func (a *asm) broadcast32(m mem) vec {
	v := a.vector()
	a.VBROADCASTSS(m, v)
	return v
}

// table returns read-only data, defining it on first use.
func (a *asm) table(name string, words []uint64) mem {
	if !a.tables[name] {
		a.tables[name] = true
		a.StaticGlobal(name)
		a.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, w := range words {
			a.AppendDatum(operand.U64(w))
		}
	}
	return operand.NewDataAddr(operand.NewStaticSymbol(name), 0)
}

// constant returns a vector in memory with x in every lane.
func (a *asm) constant(x float64) mem {
	bits := math.Float64bits(x)
	return a.table(fmt.Sprintf("x%016x", bits), slices.Repeat([]uint64{bits}, a.lanes()))
}

// A mask selects the first lanes of a vector; nil selects them all.
type mask reg.Register

// firstLanes returns the mask of n−skip lanes, from none to all.
func (a *asm) firstLanes(n gp, skip int) mask {
	if a.arm() {
		bits, k := a.GP64(), a.K()
		a.MOVQ(imm(1<<a.lanes()-1), bits)
		a.BZHIQ(a.address(at(n).Offset(-skip)), bits, bits)
		a.KMOVQ(bits, k)
		return k
	}
	words := append(slices.Repeat([]uint64{math.MaxUint64}, a.lanes()), make([]uint64, a.lanes())...)
	table := a.address(a.table("masks", words))
	a.SUBQ(a.times(n, 8), table)
	v := a.load(at(table).Offset(a.size+8*skip), nil)
	if !a.masks {
		return v
	}
	k := a.K()
	a.VPMOVQ2M(v, k)
	return k
}

// load reads a vector. Lanes outside the mask are zero, and are not touched.
func (a *asm) load(from mem, m mask) vec {
	v := a.vector()
	switch {
	case m == nil:
		a.VMOVUPD(from, v)
	case a.masks:
		a.VMOVUPD_Z(from, m, v)
	default:
		a.VMASKMOVPD(from, m, v)
	}
	return v
}

// source is load, but leaves a whole vector in memory for its user to read.
func (a *asm) source(from mem, m mask) operand.Op {
	if m == nil {
		return from
	}
	return a.load(from, m)
}

func (a *asm) store(v vec, to mem, m mask) {
	switch {
	case m == nil:
		a.VMOVUPD(v, to)
	case a.masks:
		a.VMOVUPD(v, m, to)
	default:
		a.VMASKMOVPD(v, m, to)
	}
}

// halves splits a vector of 32 or 64 bytes.
func (a *asm) halves(v reg.Register) (low, high reg.Register) {
	if v.Size() == 64 {
		high = a.YMM()
		a.VEXTRACTF64X4(operand.U8(1), v, high)
		return v.(reg.Vec).AsY(), high
	}
	high = a.XMM()
	a.VEXTRACTF128(operand.U8(1), v, high)
	return v.(reg.Vec).AsX(), high
}

// fold adds the halves of v until size bytes are left.
func (a *asm) fold(v reg.Register, size uint) reg.Register { return a.foldWith(a.VADDPD, v, size) }

func (a *asm) foldWith(add func(...operand.Op), v reg.Register, size uint) reg.Register {
	for v.Size() > size {
		low, high := a.halves(v)
		add(high, low, high)
		v = high
	}
	return v
}

// total adds up every lane of a power-of-two number of vectors.
func (a *asm) total(vs ...vec) reg.Register {
	for n := len(vs) / 2; n > 0; n /= 2 {
		for i := range n {
			a.VADDPD(vs[i+n], vs[i], vs[i])
		}
	}
	pair, sum := a.fold(vs[0], 16), a.XMM()
	a.VUNPCKHPD(pair, pair, sum)
	a.VADDSD(pair, sum, sum)
	return sum
}

// result stores a float64 result.
func (a *asm) result(x reg.Register, index int) {
	basic, err := a.ReturnIndex(index).Resolve()
	check(err)
	a.VMOVSD(x, basic.Addr)
}

// A span is a length of n values, cut up for sweep.
type span struct {
	n, blocks, whole gp // all the values, those in whole blocks and in whole vectors
	unroll           int
	tail             mask
}

// span cuts n values into blocks of a power-of-two number of vectors.
func (a *asm) span(n gp, unroll int) span {
	roundDown := func(m int) gp {
		r := a.copy(n)
		a.ANDQ(operand.I8(-m), r)
		return r
	}
	rest := a.copy(n)
	a.ANDQ(imm(a.lanes()-1), rest)
	s := span{n: n, unroll: unroll, tail: a.firstLanes(rest, 0), whole: roundDown(a.lanes())}
	if unroll > 1 {
		s.blocks = roundDown(unroll * a.lanes())
	}
	return s
}

// sweep emits body for each vector of a span: vector u of the block at value i.
// The last one is masked if it is not whole.
func (a *asm) sweep(s span, body func(i gp, u int, m mask)) {
	i := a.sweepWhole(s, func(i gp, u int) { body(i, u, nil) })
	a.CMPQ(i, s.n)
	a.unless(a.JGE, func() { body(i, 0, s.tail) })
}

// sweepWhole stops before a partial vector, and returns where that is.
func (a *asm) sweepWhole(s span, body func(i gp, u int)) gp {
	i := a.counter()
	if s.unroll > 1 {
		a.countUp(i, s.blocks, s.unroll*a.lanes(), func() {
			for u := range s.unroll {
				body(i, u)
			}
		})
	}
	a.countUp(i, s.whole, a.lanes(), func() { body(i, 0) })
	return i
}

// nth addresses vector u from m on.
func (a *asm) nth(m mem, u int) mem { return m.Offset(u * a.size) }

// panelMasks returns a mask for each of the vectors that cover n values.
func (a *asm) panelMasks(n gp, vectors int) []mask {
	masks := make([]mask, vectors)
	masks[vectors-1] = a.firstLanes(n, (vectors-1)*a.lanes())
	return masks
}

func (a *asm) loadPanel(from gp, masks []mask) []vec {
	vs := make([]vec, len(masks))
	for u, m := range masks {
		vs[u] = a.load(a.nth(at(from), u), m)
	}
	return vs
}

func (a *asm) storePanel(vs []vec, to gp, masks []mask) {
	for u, m := range masks {
		a.store(vs[u], a.nth(at(to), u), m)
	}
}
