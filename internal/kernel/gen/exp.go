package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// The functions here are long chains of dependent instructions, so they take
// several vectors through each step together.

// inBlocks runs body over n values: a block of vectors at a time, then one, then
// a masked one. body advances its own pointers.
func (a *asm) inBlocks(n gp, block int, body func(vectors int, m mask)) {
	for _, vectors := range []int{block, 1} {
		a.countDown(n, vectors*a.lanes(), func() { body(vectors, nil) })
	}
	a.TESTQ(n, n)
	a.unless(a.JE, func() { body(1, a.firstLanes(n, 0)) })
}

func each(n int, f func(u int) vec) []vec {
	vs := make([]vec, n)
	for u := range vs {
		vs[u] = f(u)
	}
	return vs
}

// polynomial evaluates Σ coefficient(i)·xⁱ by Horner's rule.
func (a *asm) polynomial(x []vec, degree int, coefficient func(i int) float64) []vec {
	p := each(len(x), func(int) vec { return a.load(a.constant(coefficient(degree)), nil) })
	for i := degree - 1; i >= 0; i-- {
		for u := range x {
			p[u] = a.multiplyAdd(p[u], x[u], a.constant(coefficient(i)))
		}
	}
	return p
}

// exponential returns eˣ as 2ᵏ·eʳ, where |r| ≤ ½ ln 2. It overwrites x.
func (a *asm) exponential(x []vec) []vec {
	const (
		// Adding integral rounds to an integer, held in the low bits.
		integral = 0x1.8p52
		biased   = integral + 1023
		ln2High  = 0x1.62e42fefa39efp-1
	)
	k := each(len(x), func(u int) vec {
		// Beyond these bounds the result is 0 or +Inf. In this order of operands
		// a NaN comes through.
		a.VMAXPD(x[u], a.load(a.constant(-750), nil), x[u])
		a.VMINPD(x[u], a.load(a.constant(750), nil), x[u])
		k := a.load(a.constant(integral), nil)
		a.VFMADD231PD(a.constant(math.Log2E), x[u], k)
		a.VSUBPD(a.constant(integral), k, k)
		a.VFNMADD231PD(a.constant(ln2High), k, x[u])
		a.VFNMADD231PD(a.constant(math.Ln2-ln2High), k, x[u])
		return k
	})
	p := a.polynomial(x, 13, func(i int) float64 {
		factorial := 1.0
		for ; i > 1; i-- {
			factorial *= float64(i)
		}
		return 1 / factorial
	})
	for u := range x {
		// 2ᵏ is applied in two halves, as it may itself be out of range.
		half := a.load(a.constant(biased), nil)
		a.VFMADD231PD(a.constant(0.5), k[u], half)
		a.VSUBPD(half, k[u], k[u])
		a.VADDPD(a.constant(2*biased), k[u], k[u])
		for _, power := range []vec{half, k[u]} {
			a.VPSLLQ(operand.U8(52), power, power)
			a.VMULPD(power, p[u], p[u])
		}
	}
	return p
}

func (a *asm) exp() {
	dst, x := a.base("dst"), a.base("x")
	a.inBlocks(a.length("x"), a.registers/3, func(vectors int, m mask) {
		values := each(vectors, func(u int) vec { return a.load(a.nth(at(x), u), m) })
		for u, v := range a.exponential(values) {
			a.store(v, a.nth(at(dst), u), m)
		}
		a.advance(vectors*a.size, dst, x)
	})
}

func (a *asm) logistic() {
	residual, curvature, margin := a.base("residual"), a.base("curvature"), a.base("margin")
	y, w, step := a.base("y"), a.base("w"), a.times(a.integer("step"), a.size)
	sums := a.zeros(2)
	loss, residualSum := sums[0], sums[1]
	signBit, one := a.constant(math.Copysign(0, -1)), a.constant(1)

	a.inBlocks(a.length("margin"), (a.registers-3)/4, func(vectors int, m mask) {
		// The lowest bit that is set in 1.0 becomes a sign bit.
		negateIfOne := func(v vec, u int) {
			sign := a.load(a.nth(at(y), u), m)
			a.VPSLLQ(operand.U8(11), sign, sign)
			a.VXORPD(sign, v, v)
		}
		z := each(vectors, func(u int) vec {
			z := a.broadcast(a.argument("offset"))
			a.VADDPD(a.source(a.nth(at(margin), u), m), z, z)
			negateIfOne(z, u)
			return z
		})
		e := a.exponential(each(vectors, func(u int) vec { return a.apply(a.VORPD, signBit, z[u]) }))

		weights := a.copy(w)
		for u := range vectors {
			likelier := a.apply(a.VADDPD, one, e[u])
			a.VDIVPD(likelier, a.load(one, nil), likelier)
			weighted := a.apply(a.VMULPD, a.source(at(weights), m), likelier)
			a.ADDQ(step, weights)
			a.VMULPD(e[u], likelier, likelier)
			a.store(a.apply(a.VMULPD, weighted, likelier), a.nth(at(curvature), u), m)

			// The greater of e and ±1, signed as z, is e if z < 0, else 1.
			r := a.apply(a.VANDPD, signBit, z[u])
			a.VORPD(one, r, r)
			a.VMAXPD(e[u], r, r)
			a.VMULPD(weighted, r, r)
			negateIfOne(r, u)
			a.store(r, a.nth(at(residual), u), m)
			a.VADDPD(r, residualSum, residualSum)
		}

		// log(1+e) = 2 atanh s, where s = e/(2+e) ≤ ⅓.
		s := each(vectors, func(u int) vec { return a.apply(a.VDIVPD, a.apply(a.VADDPD, a.constant(2), e[u]), e[u]) })
		squares := each(vectors, func(u int) vec { return a.apply(a.VMULPD, s[u], s[u]) })
		for u, series := range a.polynomial(squares, 15, func(i int) float64 { return 2 / float64(2*i+1) }) {
			a.VMAXPD(a.constant(0), z[u], z[u])
			a.VFMADD231PD(series, s[u], z[u])
			a.VFMADD231PD(a.source(at(w), m), z[u], loss)
			a.ADDQ(step, w)
		}
		a.advance(vectors*a.size, residual, curvature, margin, y)
	})
	a.result(a.total(loss), 0)
	a.result(a.total(residualSum), 1)
}
