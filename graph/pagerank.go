package graph

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/gang"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

// Ranks returns g with each vertex's PageRank, by power iteration from equal ranks. They sum to the number of vertices.
//
// A walker follows an edge, chosen by weight, or with resetProbability jumps to any vertex; given sources, to one of
// those. It also jumps from a vertex with no way out. Ranks stops once no rank changes by more than tol times the
// larger of itself and 1, or after maxIter steps. With a tol of 0 it takes exactly that many.
//
// The history's objective is the mean change of a rank.
func Ranks[K ID, V any, E Weight](ctx context.Context, g Graph[K, V, E], resetProbability float64, maxIter int, tol float64, sources ...K) (Graph[K, float64, E], ml.History, error) {
	defer g.hold()()
	w, err := newWalk(ctx, g, PageRank{ResetProbability: &resetProbability, MaxIter: &maxIter, Tol: &tol}, sources)
	if err != nil {
		return Graph[K, float64, E]{}, ml.History{}, err
	}
	record := ml.NewRecorder(ctx, maxIter)
	var inbox Inbox[float64]
	for iteration := 1; iteration <= maxIter; iteration++ {
		if err := AggregateMessages(ctx, WithValues(g, w.shares), Sum[E](), &inbox); err != nil {
			return Graph[K, float64, E]{}, ml.History{}, err
		}
		mean, largest := w.step(inbox.Messages, rdd.EngineOf(ctx).Threads())
		record.Add(ml.Step{Iteration: iteration, Objective: mean, StepSize: largest, Metrics: map[string]float64{"messages": float64(inbox.Count)}})
		if tol > 0 && largest <= tol {
			return WithValues(g, w.ranks), record.Converged("no rank changed by more than tol"), nil
		}
	}
	if tol == 0 {
		return WithValues(g, w.ranks), record.Converged("took maxIter steps, as tol is 0"), nil
	}
	return WithValues(g, w.ranks), record.OutOfIterations(), nil
}

// A walk is the state of PageRank.
type walk struct {
	reset   float64
	landing []float64 // the chance that a jump ends at each vertex; nil if that is the same for all
	perUnit []float64 // 1 over each vertex's out-weight, or 0 if it has none
	ranks   []float64
	shares  []float64 // what each vertex sends along an edge of weight 1
	moving  float64   // the total rank of the vertices that have a way out
}

func newWalk[K ID, V any, E Weight](ctx context.Context, g Graph[K, V, E], p PageRank, sources []K) (*walk, error) {
	if _, err := ml.Resolve(p); err != nil {
		return nil, err
	}
	n := len(g.IDs())
	w := &walk{reset: *p.ResetProbability, ranks: slices.Repeat([]float64{1}, n)}
	if len(sources) > 0 {
		w.landing = make([]float64, n)
	}
	for _, id := range sources {
		v, err := g.find(id)
		if err != nil {
			return nil, err
		}
		w.landing[v] += 1 / float64(len(sources))
	}
	err := checkWeights(ctx, g)
	if err == nil {
		w.perUnit, err = OutWeights(ctx, g)
	}
	for v, out := range w.perUnit {
		if out > 0 && out < 1e-290 {
			return nil, fmt.Errorf("the weights out of one vertex add up to %g, too little to divide by; scale them up", out)
		} else if out > 0 {
			w.perUnit[v] = 1 / out
			w.moving++
		}
	}
	w.shares = slices.Clone(w.perUnit)
	return w, err
}

// A stride is what a step did to some vertices.
type stride struct{ total, largest, moving float64 }

// step takes in what came along the edges. It returns the mean change, and the largest as tol measures it.
func (w *walk) step(received []float64, threads int) (mean, largest float64) {
	const stretch = 1 << 15 // vertices that are summed together, whatever the threads
	n := len(received)
	// All that does not follow an edge jumps, so rounding cannot move the total.
	jumping := max(float64(n)-(1-w.reset)*w.moving, 0)
	strides := make([]stride, (n+stretch-1)/stretch)
	gang.Each(len(strides), threads, func(_, i int) {
		strides[i] = w.update(i*stretch, received[i*stretch:min((i+1)*stretch, n)], jumping)
	})
	w.moving = 0
	for _, s := range strides {
		mean, largest, w.moving = mean+s.total, max(largest, s.largest), w.moving+s.moving
	}
	return mean / float64(max(n, 1)), largest
}

// update is step for the vertices from the first on.
func (w *walk) update(first int, received []float64, jumping float64) stride {
	n := len(received)
	ranks, shares, perUnit := w.ranks[first:][:n], w.shares[first:][:n], w.perUnit[first:][:n]
	follow, landed, landing := 1-w.reset, jumping/float64(len(w.ranks)), w.landing
	var total, largest, moving float64
	for v, sum := range received {
		if landing != nil {
			landed = jumping * landing[first+v]
		}
		rank := follow*sum + landed
		change := math.Abs(rank - ranks[v])
		if total += change; change > largest*rank && change > largest {
			largest = change / max(rank, 1)
		}
		ranks[v], shares[v] = rank, rank*perUnit[v]
		moving += rank * float64(int64(min(math.Float64bits(perUnit[v]), 1))) // a branch here could not be predicted
	}
	return stride{total, largest, moving}
}

func init() {
	ml.RegisterTransformer[PageRank]("Ranks the vertices of a graph by how often a random walk along its edges visits them.")
}

// PageRank is [Ranks] as a stage. It gives the columns id and pagerank.
type PageRank struct {
	SrcCol           string   `default:"src" reads:"number,text" doc:"The column of the ids that edges lead from."`
	DstCol           string   `default:"dst" reads:"number,text" doc:"The column of the ids that edges lead to."`
	WeightCol        string   `reads:"number" doc:"A column of edge weights; by default each edge counts once."`
	Directed         *bool    `default:"true" doc:"False takes each edge both ways."`
	ResetProbability *float64 `default:"0.15" range:"[0,1]" doc:"The chance that the walk jumps instead of following an edge."`
	MaxIter          *int     `default:"200" range:"[0,)" doc:"The most iterations."`
	Tol              *float64 `default:"0.000001" range:"[0,)" doc:"Stop when no rank changes by more than this, as a share of ranks above 1; 0 runs exactly maxIter iterations."`
	SourceId         string   `doc:"The vertex that every jump leads to, for personalised ranks."` //nolint:revive // the parameter is sourceId
}

func (p PageRank) columns() columns {
	return columns{p.SrcCol, p.DstCol, p.WeightCol, isDirected(p.Directed)}
}

// Output implements [ml.Reshaper].
func (p PageRank) Output(in frame.Schema) frame.Schema {
	return p.columns().output(in, "pagerank", frame.Float)
}

// Reshape implements [ml.Reshaper].
func (p PageRank) Reshape(ctx context.Context, data frame.Frame) (frame.Frame, ml.History, error) {
	if p.WeightCol != "" {
		return reshape(ctx, p, data, rankColumn[float64])
	}
	return reshape(ctx, p, data, rankColumn[None])
}

func rankColumn[E Weight](ctx context.Context, p PageRank, g stageGraph[E]) (frame.Column, ml.History, error) {
	var sources []int64
	if p.SourceId != "" {
		source, err := g.source(p.SourceId)
		if err != nil {
			return frame.Column{}, ml.History{}, err
		}
		sources = []int64{source}
	}
	ranked, history, err := Ranks(ctx, g.Graph, *p.ResetProbability, *p.MaxIter, *p.Tol, sources...)
	return frame.Column{Type: frame.Float, Floats: ranked.Values()}, history, err
}

// Bind implements [ml.Transformer].
func (PageRank) Bind(frame.Schema) ([]frame.Op, error) { return nil, ml.ErrNotRowWise }
