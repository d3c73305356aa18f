package classification_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/classification"
	"github.com/goml/goml/ml/regression"
)

// Sparse rows with more features than rows are solved in the dual, and without their empty features. Dense ones are not.
func TestWideSparseRowsGiveTheModelOfDenseOnes(t *testing.T) {
	const n, size = 60, 900
	type row struct {
		Features      frame.Vec `goml:"features"`
		Label, Weight float64
	}
	random := rand.New(rand.NewPCG(1, 2))
	var sparse, dense []row
	for i := range n {
		x := make([]float64, size)
		for k := 0; k < 12 && i > 0; k++ { // the first row is empty, and the labels are in order
			x[int(size/2*math.Pow(random.Float64(), 3))*2+k%2*(3*i/n/2)] = 1 + random.Float64()
		}
		label, weight := float64(3*i/n/2), 0.5+random.Float64()
		wide := vec(true, x...)
		wide.Size = size
		sparse, dense = append(sparse, row{wide, label, weight}), append(dense, row{vec(false, x...), label, weight})
	}
	ctx, warnings := listen(t)
	hurried := classification.LogisticRegression{LabelCol: "Label", RegParam: 0.01, MaxIter: new(2)}
	if h := check.Must(hurried.Fit(ctx, check.Must(frame.FromStructs(sparse)))).History(); h.Converged || h.Iterations() != 2 || warnings.Len() == 0 {
		t.Errorf("maxIter 2 gave %d iterations: %s", h.Iterations(), h.StopReason)
	}
	for _, on := range [][2]bool{{true, true}, {true, false}, {false, true}, {false, false}} {
		intercept, standard, tol, maxIter := &on[0], &on[1], new(1e-10), new(3000)
		for name, fit := range map[string]func(frame.Frame) ([]float64, ml.History){
			"logistic": func(data frame.Frame) ([]float64, ml.History) {
				m := check.Must(classification.LogisticRegression{LabelCol: "Label", WeightCol: "Weight", RegParam: 0.01,
					FitIntercept: intercept, Standardization: standard, Tol: tol, MaxIter: maxIter}.Fit(ctx, data))
				return slices.Concat(m.Coefficients[0], m.Intercepts, m.FeatureStd), m.History()
			},
			"hinge": func(data frame.Frame) ([]float64, ml.History) {
				m := check.Must(classification.LinearSVC{LabelCol: "Label", WeightCol: "Weight", RegParam: 0.3,
					FitIntercept: intercept, Standardization: standard, MaxIter: new(200)}.Fit(ctx, data))
				return append(m.Coefficients, m.Intercept), m.History()
			},
			"squares": func(data frame.Frame) ([]float64, ml.History) {
				m := check.Must(regression.LinearRegression{LabelCol: "Label", WeightCol: "Weight", RegParam: 0.01, Solver: "l-bfgs",
					FitIntercept: intercept, Standardization: standard, Tol: tol, MaxIter: maxIter}.Fit(ctx, data))
				return append(m.Coefficients, m.Intercept), m.History()
			},
		} {
			got, short := fit(check.Must(frame.FromStructs(sparse)))
			want, long := fit(check.Must(frame.FromStructs(dense)))
			slack := map[string]float64{"logistic": 1e-4, "squares": 1e-4, "hinge": 0.02}[name] // L-BFGS only nears a corner
			near := func(a, b float64) bool { return math.Abs(a-b) < slack }
			ends := func(h ml.History) []float64 {
				return []float64{h.Steps[0].Objective, h.Steps[len(h.Steps)-1].Objective}
			}
			if !slices.EqualFunc(got, want, near) || !slices.EqualFunc(ends(short), ends(long), near) || ends(short)[1] > ends(long)[1]+1e-6 || short.Iterations() != 1 {
				t.Errorf("%s %v: objectives %v after %d iterations, want %v after 1; coefficients start %.5f, want %.5f",
					name, on, ends(short), short.Iterations(), ends(long), got[:4], want[:4])
			}
			if reads := func(s ml.Step) int64 { return s.CacheHits + s.CacheMisses }; reads(short.Steps[0]) > 0 || reads(short.Steps[1]) == 0 {
				t.Errorf("%s %v: the work is not the iteration's: %+v", name, on, short.Steps)
			}
		}
	}
}
