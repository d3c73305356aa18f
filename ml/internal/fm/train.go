package fm

import (
	"context"
	"iter"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/internal/seeded"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
	"github.com/goml/goml/ml/internal/optimize"
	"github.com/goml/goml/rdd"
)

// A Problem is to lower Unit times the mean loss, with Spark's parameters.
type Problem struct {
	Loss                        linear.Loss
	Unit                        float64
	Size, FactorSize            int
	FitIntercept, FitLinear     bool
	RegParam, InitStd           float64
	Solver                      string
	StepSize, MiniBatchFraction float64
	MaxIter                     int
	Tol                         float64
	Seed                        int64
}

// ProblemOf returns the problem that a stage's parameters state, for so many features.
func ProblemOf(stage ml.Stage, size int, loss linear.Loss, unit float64) Problem {
	p := param.As[Problem](stage)
	p.Size, p.Loss, p.Unit = size, loss, unit
	return p
}

// A Result is a fitted machine.
type Result struct {
	Intercept       float64
	Linear, Factors []float64
	History         ml.History
}

// Fit starts from random factors.
func Fit(ctx context.Context, data *block.Set, p Problem) (Result, error) {
	if err := linear.CheckSize(p.Size*(p.FactorSize+1), "features or factors"); err != nil {
		return Result{}, err
	}
	if p.MiniBatchFraction*float64(data.Rows) < 1 {
		return Result{}, ml.BadParam("miniBatchFraction", "takes less than one of the %d rows; raise it", data.Rows)
	}
	x, random := make([]float64, p.Size*(p.FactorSize+1)+1), rand.New(rand.NewPCG(uint64(seeded.New(p.Seed)), 0))
	for i := range p.Size * p.FactorSize {
		x[i] = random.NormFloat64() * p.InitStd
	}
	return p.descend(ctx, data, x)
}

// split views a vector of variables.
func (p Problem) split(x []float64) Result {
	n := p.Size * p.FactorSize
	return Result{Intercept: x[n+p.Size], Linear: x[n : n+p.Size : n+p.Size], Factors: x[:n:n]}
}

func (p Problem) descend(ctx context.Context, data *block.Set, x []float64) (Result, error) {
	rule := optimize.Shrinking(p.StepSize, p.RegParam)
	if p.Solver == "adamW" {
		rule = optimize.AdamW(len(x), p.StepSize, p.RegParam)
	}
	o := &objective{Problem: p, ctx: ctx, blocks: data.Grouped(float64(data.Entries)*p.MiniBatchFraction, p.Size)}
	history, err := optimize.Descend(optimize.Problem{Eval: o.eval, Metrics: o.metrics}, rule, x, p.MaxIter, p.Tol, ml.NewRecorder(ctx, p.MaxIter))
	result := p.split(x)
	result.History = history
	return result, err
}

type objective struct {
	Problem
	ctx        context.Context
	blocks     rdd.RDD[block.Block]
	draws      int     // of mini-batches
	loss, rows float64 // of the last
}

func (o *objective) metrics() map[string]float64 {
	return map[string]float64{"loss": o.loss, "rows": o.rows}
}

// eval returns the objective on a new mini-batch. The gradient leaves out the penalty, which the solvers apply.
func (o *objective) eval(grad, x []float64) (float64, error) {
	at, into := o.split(x), o.split(grad)
	m, err := Pack(at.Intercept, at.Linear, at.Factors)
	if err != nil {
		return 0, err
	}
	machine := rdd.NewBroadcast(*m)
	defer machine.Destroy()
	var sums block.Sums
	for sums == nil || m.over(sums).totals[rowsAt] == 0 {
		o.draws++
		if sums, err = rdd.Merge(o.ctx, gradients(gradientJob{o.blocks, o.Loss, machine, o.MiniBatchFraction, o.Seed, o.draws}), block.Sums.Merge); err != nil {
			return 0, err
		}
	}
	defer sums.Free()
	g := m.over(sums)
	mean := o.Unit / g.totals[weightAt]
	for j, self := range g.self {
		for f, v := range at.Factors[j*o.FactorSize:][:o.FactorSize] {
			into.Factors[j*o.FactorSize+f] = (g.factors[j*m.width+f] - v*self) * mean
		}
	}
	if o.FitLinear {
		floats.ScaleTo(into.Linear, mean, g.linear)
	}
	if o.FitIntercept {
		grad[len(grad)-1] = g.totals[interceptAt] * mean
	}
	o.loss, o.rows = g.totals[lossAt]*mean, g.totals[rowsAt]
	return o.loss + o.RegParam/2*kernel.Dot(x, x), nil
}

// A gradient is the loss's derivatives by a machine's arrays, but for the sign of self, and the totals of the pass.
type gradient struct{ factors, linear, self, totals []float64 }

const (
	interceptAt = iota
	lossAt
	weightAt
	rowsAt
	totalsLen
)

func (m *Machine) over(sums block.Sums) gradient {
	n, size := len(m.factors), len(m.linear)
	return gradient{sums[:n], sums[n:][:size], sums[n+size:][:size], sums[n+2*size:]}
}

type gradientJob struct {
	blocks   rdd.RDD[block.Block]
	loss     linear.Loss
	machine  rdd.Broadcast[Machine]
	fraction float64
	seed     int64
	draw     int
}

var gradients = rdd.Define("fm.gradients", func(a gradientJob) rdd.RDD[block.Sums] {
	return rdd.ReducePartitions(a.blocks, func(task *rdd.Task, in iter.Seq[block.Block]) (block.Sums, error) {
		m, p := new(a.machine.Value()), passes.Get().(*pass)
		defer p.release()
		sums := block.NewSums(len(m.factors) + 2*len(m.linear) + totalsLen)
		g, intercept := m.over(sums), &linear.Packed{Intercepts: []float64{m.intercept}, Width: 1}
		margins, unused := make([]float64, block.MaxTileRows), make([]float64, block.MaxTileRows)
		var tile block.Tile // one, as it escapes through the loss
		for b := range miniBatch(in, a.fraction, seeded.New(a.seed, a.draw, task.Partition())) {
			for _, tile = range b.Tiles() {
				r := margins[:tile.Rows]
				p.forward(r, m, &tile)
				g.totals[lossAt] += a.loss.Derive(r, unused[:tile.Rows], g.totals[interceptAt:], intercept, &tile)
				g.totals[weightAt] += floats.Sum(tile.Weights())
				for i, residual := range r {
					floats.Scale(residual, p.sums[i*m.width:][:m.width])
				}
				tile.AddTMul(g.factors, p.sums, m.width)
				tile.AddTMul(g.linear, r, 1)
				p.squared.AddTMul(g.self, r, 1)
			}
			g.totals[rowsAt] += float64(b.Rows)
		}
		return sums, nil
	})
})

// miniBatch yields each row with the given probability.
func miniBatch(in iter.Seq[block.Block], fraction float64, random seeded.Stream) iter.Seq[block.Block] {
	if fraction == 1 {
		return in
	}
	return func(yield func(block.Block) bool) {
		var rows []int32
		position := int64(0)
		for b := range in {
			rows = rows[:0]
			for i := range int32(b.Rows) {
				if position++; random.Float64(position) < fraction {
					rows = append(rows, i)
				}
			}
			if len(rows) > 0 && !yield(b.Take(rows)) {
				return
			}
		}
	}
}
