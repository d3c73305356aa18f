package main

import (
	"fmt"
	"go/constant"
	"go/types"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const cacheLine = 64

// A set is an instruction set.
type set struct {
	name, arch string
	size       int  // bytes in a vector
	registers  int  // how many vectors they hold
	masks      bool // whether a mask is a bit for each lane, and not a vector
}

// lanes is the number of float64 values in a vector.
func (s set) lanes() int { return s.size / 8 }

// asm emits one set's routines. This file has their arguments, addresses and
// control flow. As everywhere in Go assembly, the destination comes last.
type asm struct {
	*build.Context
	set
	pkg    *types.Package
	tables map[string]bool
	labels int
}

type (
	gp  = reg.GPVirtual
	vec = reg.VecVirtual
	mem = operand.Mem
)

// limit returns an integer constant of package kernel.
func (a *asm) limit(name string) int {
	n, _ := constant.Int64Val(lookup(a.pkg, name).(*types.Const).Val())
	return int(n)
}

// integer, base and length load an int argument and the parts of a slice.
func (a *asm) integer(name string) gp { return a.Load(a.Param(name), a.GP64()).(gp) }
func (a *asm) base(name string) gp    { return a.Load(a.Param(name).Base(), a.GP64()).(gp) }
func (a *asm) length(name string) gp  { return a.Load(a.Param(name).Len(), a.GP64()).(gp) }

// argument returns where a scalar argument lies.
func (a *asm) argument(name string) mem {
	basic, err := a.Param(name).Resolve()
	check(err)
	return basic.Addr
}

// times returns a new register holding r·factor.
func (a *asm) times(r gp, factor int) gp {
	product := a.GP64()
	a.IMUL3Q(imm(factor), r, product)
	return product
}

func (a *asm) copy(r gp) gp {
	c := a.GP64()
	a.MOVQ(r, c)
	return c
}

func (a *asm) address(m mem) gp {
	r := a.GP64()
	a.LEAQ(m, r)
	return r
}

// index loads an int32.
func (a *asm) index(from mem) gp {
	r := a.GP64()
	a.MOVLQSX(from, r)
	return r
}

// row returns the address of the row whose int32 number lies at index.
func (a *asm) row(matrix gp, index mem, rowBytes gp) gp {
	r := a.index(index)
	a.IMULQ(rowBytes, r)
	a.ADDQ(matrix, r)
	return r
}

// advance adds a constant to each register.
func (a *asm) advance(by int, registers ...gp) {
	for _, r := range registers {
		a.ADDQ(imm(by), r)
	}
}

// prefetch asks for the cache lines of so many bytes.
func (a *asm) prefetch(from mem, bytes int) {
	for offset := 0; offset < bytes; offset += cacheLine {
		a.PREFETCHT0(from.Offset(offset))
	}
}

func imm(n int) operand.Constant { return operand.U32(n) }

func at(base gp) mem { return mem{Base: base} }

// element addresses float64 number i.
func element(base, i gp) mem { return mem{Base: base, Index: i, Scale: 8} }

func (a *asm) label(name string) operand.LabelRef {
	a.labels++
	return operand.LabelRef(fmt.Sprint(name, a.labels))
}

func (a *asm) place(l operand.LabelRef) { a.Label(string(l)) }

// unless emits body, skipped if the conditional jump is taken.
func (a *asm) unless(jump func(operand.Op), body func()) {
	done := a.label("done")
	jump(done)
	body()
	a.place(done)
}

// countDown emits: for ; n >= step; n -= step { body }.
func (a *asm) countDown(n gp, step int, body func()) {
	a.SUBQ(imm(step), n)
	a.unless(a.JL, func() {
		loop := a.label("loop")
		a.place(loop)
		body()
		a.SUBQ(imm(step), n)
		a.JGE(loop)
	})
	a.ADDQ(imm(step), n)
}

// countUp emits: for ; i < end; i += step { body }.
func (a *asm) countUp(i, end gp, step int, body func()) {
	a.CMPQ(i, end)
	a.unless(a.JGE, func() {
		loop := a.label("loop")
		a.place(loop)
		body()
		a.ADDQ(imm(step), i)
		a.CMPQ(i, end)
		a.JL(loop)
	})
}

func (a *asm) counter() gp {
	i := a.GP64()
	a.XORQ(i, i)
	return i
}

// byVectors emits body for each number of vectors up to limit, and runs the
// one that covers n values, at so many lanes a vector.
func (a *asm) byVectors(n gp, lanes, limit int, body func(vectors int)) {
	end := a.label("end")
	for vectors := 1; vectors < limit; vectors++ {
		a.CMPQ(n, imm(vectors*lanes))
		a.unless(a.JG, func() {
			body(vectors)
			a.JMP(end)
		})
	}
	body(limit)
	a.place(end)
}
