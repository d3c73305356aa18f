// Package fm trains and runs factorization machines (Rendle, 2010), whose margin is
//
//	intercept + Σ wᵢxᵢ + Σ ⟨vᵢ, vⱼ⟩xᵢxⱼ over the pairs i < j.
//
// The sum over pairs is (|Σ vᵢxᵢ|² − Σ |vᵢ|²xᵢ²)/2, which takes three products with the rows.
package fm

import (
	"sync"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/mem"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
)

// A Machine is a model laid out for the kernels.
type Machine struct {
	intercept float64
	linear    []float64
	factors   []float64 // size×width
	self      []float64 // −|vᵢ|²/2
	width     int
}

// Pack lays out a model whose factors are one feature's after another.
func Pack(intercept float64, weights, factors []float64) (*Machine, error) {
	factorSize := max(len(factors)/max(len(weights), 1), 1)
	if len(factors) != len(weights)*factorSize {
		return nil, ml.ErrDamaged
	}
	m := &Machine{intercept: intercept, linear: weights, factors: factors, self: mem.Make[float64](len(weights)), width: block.Width(factorSize)}
	if m.width != factorSize {
		m.factors = mem.Make[float64](len(weights) * m.width)
	}
	for j := range weights {
		v := factors[j*factorSize:][:factorSize]
		if m.self[j] = -kernel.Dot(v, v) / 2; m.width != factorSize {
			copy(m.factors[j*m.width:], v)
		}
	}
	return m, nil
}

// A pass holds one tile's products.
type pass struct {
	sums    []float64 // Σ vᵢxᵢ of each row
	squared block.Tile
	squares []float64
	own     [block.MaxTileRows]float64
}

var passes = sync.Pool{New: func() any { return new(pass) }}

// forward sets the tile's margins, without the intercept.
func (p *pass) forward(margins []float64, m *Machine, t *block.Tile) {
	p.sums, p.squared = mem.Resize(p.sums, t.Rows*m.width), t.Squared(&p.squares)
	t.Mul(p.sums, m.factors, m.width)
	t.Mul(margins, m.linear, 1)
	p.squared.Mul(p.own[:t.Rows], m.self, 1)
	for i := range margins {
		s := p.sums[i*m.width:][:m.width]
		margins[i] += kernel.Dot(s, s)/2 + p.own[i]
	}
}

// release lets go of the rows, and gives p back.
func (p *pass) release() {
	p.squared = block.Tile{}
	passes.Put(p)
}

// Margins sets each row's margin.
func (m *Machine) Margins(margins []float64, b *block.Block) {
	p := passes.Get().(*pass)
	defer p.release()
	for from, t := range b.Tiles() {
		p.forward(margins[from:][:t.Rows], m, &t)
	}
	for i := range margins {
		margins[i] += m.intercept
	}
}
