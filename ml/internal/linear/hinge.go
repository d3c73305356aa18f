package linear

import (
	"math"

	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/rdd"
)

func init() { rdd.Register[Hinge]() }

// Hinge is max(z, 0) for z = 1 − margin in class 1 and z = 1 + margin in class 0, with its corner rounded off by the
// hyperbola (z + √(z² + Rounding²))/2. Every row has some curvature there, which Newton steps need to be trusted.
// Its note is how much the rounding adds.
type Hinge struct{ Rounding float64 }

// Derive implements [Loss].
func (h Hinge) Derive(margins, curvature, slopes []float64, m *Packed, t *block.Tile) (loss float64) {
	var slope, excess float64
	square, intercept := h.Rounding*h.Rounding, m.Intercepts[0]
	for i, w := range t.Weights() {
		sign := 1 - 2*t.Y[i]
		z := 1 + sign*(margins[i]+intercept)
		root := math.Sqrt(z*z + square)
		inverse, rounded := 1/root, w*(z+root)/2
		margins[i], curvature[i] = sign*rounded*inverse, w/2*square*inverse*inverse*inverse
		loss, excess, slope = loss+rounded, excess+w*(root-math.Abs(z))/2, slope+margins[i]
	}
	slopes[0] += slope
	slopes[1] += excess
	return loss
}

func (Hinge) goal(tol float64) (Loss, float64) { return Hinge{}, tol / 10 }

// settle is of the true hinge, whose slope at the corner is anything up to the weight.
func (Hinge) settle(margin, y, weight, was, give float64) (slope, gap float64) {
	sign := 1 - 2*y
	z, was := 1+sign*margin, sign*was
	if z == 0 {
		return sign * was, 0
	}
	return sign * min(max(was+z/give, 0), weight), weight*max(z, 0) - was*z
}

// narrowing is the share of a rounding that the next keeps. With less, Newton steps lose the way on small data.
const narrowing = 0.5

// Sharpen returns the [Problem.Revise] that leads from a rounded [Hinge] to the true one. What the rounding adds is
// about the duality gap, so it is narrowed whenever much less than that is left to gain. That ends when the gap is below
// the tolerance or, as happens far sooner with many rows, when it is near that and narrowing no longer gains as much.
func Sharpen() func(p *Problem, excess, value, left float64) bool {
	const finest = 1e-12 // below which double precision cannot tell a row's side
	before := math.Inf(1)
	return func(p *Problem, excess, value, left float64) bool {
		rounding := p.Loss.(Hinge).Rounding
		settled := excess <= p.Tol || excess <= 300*p.Tol && math.Abs(before-value) <= p.Tol/2
		if settled || left > 0.03*excess || rounding < finest {
			return false
		}
		p.Loss, before = Hinge{rounding * narrowing}, value
		return true
	}
}
