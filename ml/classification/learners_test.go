package classification_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/classification"
)

func ExampleOneVsRest() {
	x := mat.NewDense(6, 2, []float64{0, 0, 1, 0, 5, 0, 6, 1, 0, 5, 1, 6})
	data, err := frame.FromMatrix(x, []float64{0, 0, 1, 1, 2, 2})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	model, err := classification.OneVsRest{Classifier: classification.LinearSVC{RegParam: 0.01}}.Fit(ctx, data)
	if err != nil {
		log.Fatal(err)
	}
	if data, err = data.Transform(model); err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.ToStructs[struct{ Prediction int }](ctx, data))
	// Output: [{0} {0} {1} {1} {2} {2}] <nil>
}

type scored[L any] struct {
	RawPrediction []float64
	Prediction    L
}

func scoreWith[L any](ctx context.Context, m ml.Transformer, rows []example[L]) ([]scored[L], error) {
	data, err := check.Must(frame.FromStructs(rows)).Transform(m)
	if err != nil {
		return nil, err
	}
	return frame.ToStructs[scored[L]](ctx, data)
}

func fitOn[L any](ctx context.Context, e ml.Estimator, rows []example[L]) (ml.Transformer, error) {
	return e.FitStage(ctx, check.Must(frame.FromStructs(rows)))
}

func twoClassLearners(positive string) []ml.Estimator {
	return []ml.Estimator{
		classification.NaiveBayes{ModelType: "bernoulli", PositiveLabel: positive},
		classification.NaiveBayes{ModelType: "gaussian", PositiveLabel: positive},
		classification.LinearSVC{PositiveLabel: positive},
		classification.OneVsRest{Classifier: &classification.LinearSVC{}, PositiveLabel: positive},
		classification.MultilayerPerceptronClassifier{Layers: []int{1, 1, 2}, PositiveLabel: positive},
		classification.FMClassifier{StepSize: new(0.1), PositiveLabel: positive},
	}
}

func checkEveryLearner[L comparable](t *testing.T, low, high L) {
	ctx, _ := listen(t)
	rows := labelled(low, high)
	for second, positive := range []string{fmt.Sprint(low), ""} {
		for _, e := range twoClassLearners(positive) {
			got := check.Must(scoreWith(ctx, check.Must(fitOn(ctx, e, rows)), rows))
			if got[0].Prediction != low || got[7].Prediction != high || floats.MaxIdx(got[7].RawPrediction) != second {
				t.Errorf("%T, positive %q: got %v and %v", e, positive, got[0], got[7])
			}
		}
	}
}

func TestEveryLearnerGivesLabelsBackAsGiven(t *testing.T) {
	checkEveryLearner(t, "leave", "stay")
	checkEveryLearner(t, false, true)
	checkEveryLearner(t, -1, 1)
	checkEveryLearner(t, 0.0, 1.0)
}

func TestEveryLearnerWarnsOfOneClass(t *testing.T) {
	rows := labelled(true, true)
	for _, e := range twoClassLearners("") {
		ctx, warnings := listen(t)
		got := check.Must(scoreWith(ctx, check.Must(fitOn(ctx, e, rows)), rows))
		if !got[0].Prediction || floats.HasNaN(got[0].RawPrediction) || !strings.Contains(warnings.String(), "one class") {
			t.Errorf("%T: got %v and the warnings %q", e, got[0], warnings)
		}
	}
}

func TestBayesWithoutSmoothingRulesClassesOut(t *testing.T) {
	ctx, _ := listen(t)
	never, half := math.Inf(-1), math.Log(0.5)
	for _, sparse := range []bool{false, true} {
		rows := []example[int]{{vec(sparse, 1, 0, 0), 0}, {vec(sparse, 1, 1, 0), 0}, {vec(sparse, 0, 1, 1), 2}, {vec(sparse, 0, 1, 0), 2}}
		for kind, want := range map[string][2][]float64{ // for the first and the last row; class 1 has none
			"multinomial": {{half + math.Log(2.0/3), never, never}, {half + math.Log(1.0/3), never, half + math.Log(2.0/3)}},
			"bernoulli":   {{2 * half, never, never}, {never, never, 2 * half}},
			"complement":  {{0, never, never}, {math.Log(1.0 / 3), never, math.Log(2.0 / 3)}},
		} {
			m := check.Must(fitOn(ctx, classification.NaiveBayes{ModelType: kind, Smoothing: new(0.0)}, rows))
			got := check.Must(scoreWith(ctx, m, rows))
			for i, row := range [][]float64{got[0].RawPrediction, got[3].RawPrediction} {
				if !floats.EqualApprox(row, want[i], 1e-14) {
					t.Errorf("%s, sparse %v: got %v, want %v", kind, sparse, row, want[i])
				}
			}
		}
	}
}

func TestGaussianBayesKeepsItsDigits(t *testing.T) {
	ctx, _ := listen(t)
	var want []scored[int]
	for _, c := range []struct {
		offset float64
		sparse bool
	}{{0, false}, {1e9, false}, {1e9, true}, {0, true}} {
		var rows []example[int]
		for i, x := range []float64{0, 1, 2, 3, 2, 6} {
			v := vec(c.sparse, c.offset+x, float64(i/3))
			v.Size = 2
			rows = append(rows, example[int]{v, i / 3})
		}
		got := check.Must(scoreWith(ctx, check.Must(fitOn(ctx, classification.NaiveBayes{ModelType: "gaussian"}, rows)), rows))
		if want == nil {
			want = got
		}
		for i := range got {
			check.Floats(t, fmt.Sprint(c), got[i].RawPrediction, want[i].RawPrediction, 1e-6)
		}
	}
}

// planes returns rows whose class is that of the highest of some noisy linear scores.
func planes(rows, size, classes int, noise float64) (*mat.Dense, []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = random.NormFloat64()
		}
		return x
	}
	x, w, y := mat.NewDense(rows, size, draw(rows*size)), mat.NewDense(classes, size, draw(classes*size)), make([]float64, rows)
	for i := range y {
		scores := draw(classes)
		for k := range scores {
			scores[k] = noise*scores[k] + floats.Dot(w.RawRowView(k), x.RawRowView(i))/math.Sqrt(float64(size))
		}
		y[i] = float64(floats.MaxIdx(scores))
	}
	return x, y
}

// The objective is convex, so a point that no move improves is the optimum.
func TestSVCReachesTheOptimumOfTheTrueHinge(t *testing.T) {
	ctx, _ := listen(t)
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		rows, size      int
		noise, regParam float64
	}{{30, 3, 1, 0}, {300, 20, 0.1, 1e-3}, {300, 20, 0, 0}, {40, 60, 1, 0.01}, {3000, 10, 0.5, 0}, {500, 5, 5, 1}} {
		x, y := planes(c.rows, c.size, 2, c.noise)
		m := check.Must(classification.LinearSVC{RegParam: c.regParam, Standardization: new(false)}.Fit(ctx, check.Must(frame.FromMatrix(x, y))))
		objective := func(v []float64) (sum float64) {
			w := v[:c.size]
			for i, label := range y {
				sum += max(1-(2*label-1)*(floats.Dot(w, x.RawRowView(i))+v[c.size]), 0)
			}
			return sum/float64(c.rows) + c.regParam/2*floats.Dot(w, w)
		}
		best, h := append(slices.Clone(m.Coefficients), m.Intercept), m.History()
		least := objective(best)
		if !h.Converged || !check.Close(h.Objectives()[h.Iterations()], least, 1e-12) {
			t.Errorf("%v: %s at %v, where the objective is %v", c, h.StopReason, h.Objectives()[h.Iterations()], least)
		}
		for try := range 100 {
			moved := slices.Clone(best)
			for j := range moved {
				moved[j] += random.NormFloat64() * math.Pow(10, -float64(2+try%3))
			}
			if got := objective(moved); got < least-2e-6 {
				t.Fatalf("%v: %v is below the fit's %v", c, got, least)
			}
		}
	}
}

func TestHiddenLayersAndFactorsLearnWhatNoPlaneCan(t *testing.T) {
	ctx, _ := listen(t)
	x, y := planes(400, 2, 2, 0)
	var rows []example[bool]
	for i := range y {
		rows = append(rows, example[bool]{vec(false, x.RawRowView(i)...), x.At(i, 0)*x.At(i, 1) > 0})
	}
	for _, e := range []ml.Estimator{
		classification.MultilayerPerceptronClassifier{Layers: []int{2, 6, 2}},
		classification.FMClassifier{StepSize: new(0.1), MiniBatchFraction: new(0.3)},
	} {
		wrong := 0
		for i, got := range check.Must(scoreWith(ctx, check.Must(fitOn(ctx, e, rows)), rows)) {
			if got.Prediction != rows[i].Label {
				wrong++
			}
		}
		if wrong > 20 {
			t.Errorf("%T: %d rows are wrong", e, wrong)
		}
	}
}

func TestLearnersRefuse(t *testing.T) {
	ctx, _ := listen(t)
	rows := []example[string]{{vec(false, 1, 0), "a"}, {vec(false, 0, 2), "b"}, {vec(false, 1, -1), "c"}}
	type network = classification.MultilayerPerceptronClassifier
	for want, e := range map[string]ml.Estimator{
		"features[1] is -1, but a multinomial":             classification.NaiveBayes{},
		"features[1] is 2, but a bernoulli":                classification.NaiveBayes{ModelType: "bernoulli"},
		"no counts to smooth":                              classification.NaiveBayes{ModelType: "gaussian", Smoothing: new(2.0)},
		"each of the 3 classes":                            classification.NaiveBayes{Thresholds: []float64{1, 1}},
		"put this stage in a OneVsRest":                    classification.LinearSVC{},
		"takes two classes":                                classification.FMClassifier{},
		"classifier: is required":                          classification.OneVsRest{},
		"classifier: is a nil pointer":                     classification.OneVsRest{Classifier: (*classification.LinearSVC)(nil)},
		"classifier.layers: must end with 2":               classification.OneVsRest{Classifier: network{Layers: []int{2, 3}}},
		"classifier.stepSize: the objective is not finite": classification.OneVsRest{Classifier: classification.FMClassifier{StepSize: new(1e200)}},
		"takes no weights":                                 classification.OneVsRest{WeightCol: "w", Classifier: network{Layers: []int{2, 2}}},
		"must begin with 2":                                network{Layers: []int{3, 3}},
		"a network may have":                               network{Layers: []int{math.MaxInt, math.MaxInt, 3}},
		"have 9 weights, not 1":                            network{Layers: []int{2, 3}, InitialWeights: []float64{1}},
	} {
		_, err := fitOn(ctx, e, rows)
		check.Error(t, err, want)
	}
	m := check.Must(fitOn(ctx, classification.OneVsRest{Classifier: classification.NaiveBayes{}}, rows[:2]))
	_, err := scoreWith(ctx, m, rows)
	check.Error(t, err, "row 3", "no negative feature")
}

func TestDamagedLearnersDoNotBind(t *testing.T) {
	ctx, _ := listen(t)
	rows := labelled(0, 1)
	for _, e := range twoClassLearners("") {
		m := check.Must(fitOn(ctx, e, rows))
		switch m := m.(type) {
		case *classification.NaiveBayesModel:
			m.Theta[1] = nil
		case *classification.LinearSVCModel:
			m.Coefficients = nil
		case *classification.OneVsRestModel:
			m.Models = m.Models[:1]
		case *classification.MultilayerPerceptronClassificationModel:
			m.Weights = m.Weights[1:]
		case *classification.FMClassificationModel:
			m.Factors = nil
		}
		_, err := scoreWith(ctx, m, rows)
		check.Error(t, err, ml.ErrDamaged.Error())
	}
}

func BenchmarkLearners(b *testing.B) {
	const rows, size = 100_000, 50
	ctx, _ := listen(b)
	x, y := planes(rows, size, 2, 0.5)
	var counts mat.Dense
	counts.Apply(func(_, _ int, v float64) float64 { return max(0, min(math.Ceil(v), 1)) }, x)
	for _, c := range []struct {
		name string
		e    ml.Estimator
		x    mat.Matrix
	}{
		{"multinomial", classification.NaiveBayes{}, &counts},
		{"bernoulli", classification.NaiveBayes{ModelType: "bernoulli"}, &counts},
		{"gaussian", classification.NaiveBayes{ModelType: "gaussian"}, x},
		{"logistic", classification.LogisticRegression{}, x},
		{"svc", classification.LinearSVC{RegParam: 1e-4}, x},
		{"perceptron", classification.MultilayerPerceptronClassifier{Layers: []int{size, 32, 2}, MaxIter: new(10)}, x},
		{"fm", classification.FMClassifier{StepSize: new(0.05), MaxIter: new(10)}, x},
	} {
		data := check.Must(frame.FromMatrix(c.x, y))
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				check.Must(c.e.FitStage(ctx, data))
			}
		})
	}
}
