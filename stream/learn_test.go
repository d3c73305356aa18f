package stream_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/classification"
	"github.com/goml/goml/ml/clustering"
	"github.com/goml/goml/ml/feature"
	"github.com/goml/goml/ml/regression"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/rdd"
	"github.com/goml/goml/stream"
	"github.com/goml/goml/stream/internal/crashtest"
)

// sparkBatches returns the rows for which Spark 4.1.2 gave the values below.
func sparkBatches(label func(y float64) float64) (batches []frame.Frame) {
	for _, span := range [][2]int{{0, 12}, {12, 20}, {20, 40}} {
		var x, y []float64
		for i := span[0]; i < span[1]; i++ {
			a, b, c := math.Sin(float64(i)*1.3)*2, math.Cos(float64(i)*0.7)+0.5, float64(i*7%5-2)/2
			x, y = append(x, a, b, c), append(y, label(a-2*b+0.5*c+math.Sin(float64(i)*5)))
		}
		batches = append(batches, check.Must(frame.FromMatrix(mat.NewDense(len(y), 3, x), y)))
	}
	return batches
}

func identity(y float64) float64 { return y }

// engines are those that must all give a learner's result.
func engines(t *testing.T, test func(ctx context.Context)) {
	for _, config := range []rdd.Config{{}, {NoCache: true, Threads: 1}, {Processes: 1}} {
		engine := rdd.NewEngine(config)
		test(rdd.WithEngine(t.Context(), engine))
		engine.Close()
	}
}

func TestKMeansAsSpark(t *testing.T) {
	engines(t, func(ctx context.Context) {
		for _, c := range []struct {
			learner          clustering.StreamingKMeans
			third            []float64
			batches          int
			centers, weights []float64
		}{
			{clustering.StreamingKMeans{}, []float64{0, 1, 1}, 3,
				[]float64{-1.4655325942350248, 0.49747163131963945, -0.0625, 1.4326438525136143, 0.4018153028167143, -0.38235294117647056, 0.04898369275116808, 0.7355362718981697, 0.8076923076923077}, []float64{16, 17, 13}},
			{clustering.StreamingKMeans{DecayFactor: new(0.5)}, []float64{0, 1, 1}, 3,
				[]float64{-1.534869044503373, 0.5450591878703098, 0.07228915662650601, 1.5634130480713433, 0.4705047220608725, -0.5263157894736842, 0.16003065905765013, 0.47311413794251034, 0.6190476190476191}, []float64{10.375, 9.5, 7.875}},
			{clustering.StreamingKMeans{HalfLife: 10, TimeUnit: "points"}, []float64{0, 1, 1}, 3,
				[]float64{-1.5624396385718136, 0.5445736542839623, 0.09753646169740701, 1.5818718040846669, 0.4789419603598925, -0.5438342487738705, 0.15528450341378164, 0.441200765943025, 0.5698724059701288}, []float64{8.780436471873147, 8.342936471873147, 6.9746745887492585}},
			{clustering.StreamingKMeans{DecayFactor: new(1e-4)}, []float64{50, 50, 50}, 2, // which dies
				[]float64{-1.2195524474542994, 0.6300347984034621, 0.19996000359973004, 1.094764975621721, 0.23614138868063508, 0, -1.2195524474543238, 0.6300347984034421, 0.19996000359971006}, []float64{2.5002500199999997, 3.00070002, 2.5002500199999997}},
		} {
			m := &clustering.KMeansModel{Centers: [][]float64{{-1, 0, 0}, {1, 0, 0}, c.third}, ClusterWeights: []float64{1, 2, 3}}
			for _, batch := range sparkBatches(identity)[:c.batches] {
				m = check.Must(c.learner.Update(ctx, m, batch))
			}
			check.Floats(t, "centres", slices.Concat(m.Centers...), c.centers, 4e-15)
			check.Floats(t, "weights", m.ClusterWeights, c.weights, 1e-14)
		}
	})
}

func TestASplitClusterComesApart(t *testing.T) {
	m := &clustering.KMeansModel{Centers: [][]float64{{0, 0, 0}, {50, 50, 50}}}
	for _, batch := range sparkBatches(identity) {
		m = check.Must(clustering.StreamingKMeans{DecayFactor: new(0.0)}.Update(t.Context(), m, batch))
	}
	if math.Abs(m.Centers[0][0]-m.Centers[1][0]) < 1 {
		t.Errorf("got %v", m.Centers)
	}
}

func TestRegressionsAsSpark(t *testing.T) {
	engines(t, func(ctx context.Context) {
		for learner, want := range map[classification.StreamingLogisticRegression][]float64{
			{}: {0.2417382107788707, -0.9224354569657551, 0.14565192133845867},
			{StepSize: new(0.8), NumIterations: new(7), RegParam: 0.1}: {0.33139691872407245, -1.1472284538942388, 0.30984582272376626},
		} {
			m := &classification.LogisticRegressionModel{
				Params: classification.LogisticRegression{FitIntercept: new(false)}, Classes: ml.Classes{Type: frame.Float, Labels: []string{"0", "1"}},
				Coefficients: [][]float64{{0, 0, 0}}, Intercepts: []float64{0}, Features: frame.Field{Size: 3},
			}
			for _, batch := range sparkBatches(func(y float64) float64 { return max(math.Copysign(1, y), 0) }) {
				m = check.Must(learner.Update(ctx, m, batch))
			}
			check.Floats(t, "logistic", append(m.Coefficients[0], m.Intercepts...), append(want, 0), 1e-12)
		}
		for learner, want := range map[regression.StreamingLinearRegression][]float64{
			{}: {0.5257746608512543, -1.8949454805348882, 0.3222478176175603},
			{StepSize: new(0.5), ConvergenceTol: new(0.02)}: {0.5436559517006455, -1.9798287594181438, 0.3743729025405907},
		} {
			m := &regression.LinearRegressionModel{Params: regression.LinearRegression{FitIntercept: new(false)}, Coefficients: make([]float64, 3)}
			for _, batch := range sparkBatches(identity) {
				m = check.Must(learner.Update(ctx, m, batch))
			}
			check.Floats(t, "linear", append(m.Coefficients, m.Intercept), append(want, 0), 1e-12)
		}
	})
}

func TestRegressionsFromNothingLearnAnIntercept(t *testing.T) {
	var line *regression.LinearRegressionModel
	var odds *classification.LogisticRegressionModel
	for range 10 {
		line = check.Must(regression.StreamingLinearRegression{StepSize: new(0.5), ConvergenceTol: new(0.0)}.Update(t.Context(), line, sparkBatches(func(float64) float64 { return 7 })[2]))
		odds = check.Must(classification.StreamingLogisticRegression{}.Update(t.Context(), odds, sparkBatches(func(float64) float64 { return 1 })[2]))
	}
	check.Floats(t, "line", append(line.Coefficients, line.Intercept), []float64{0, 0, 0, 7}, 1e-4)
	if odds.Intercepts[0] < 1 {
		t.Errorf("got the intercept %v", odds.Intercepts)
	}
}

// Spark's step of 0.1 would ruin this model, whose features run to thousands.
func TestLearningKeepsAModelOfUnscaledFeatures(t *testing.T) {
	r := newRig(t)
	data := check.Must(datasets.Open(t.Context(), datasets.Source{Dataset: "penguins"}))
	m := check.Must(pipeline.New(
		feature.VectorAssembler{InputCols: []string{"bill_length_mm", "bill_depth_mm", "body_mass_g"}, OutputCol: "features", HandleInvalid: "skip"},
		classification.LogisticRegression{LabelCol: "species", RegParam: 0.01},
	).Fit(r.context(), data))
	check.Must(0, datasets.Write(t.Context(), data, "in/all.csv"))
	put("in/more.jsonl", `{"species":"Emperor","bill_length_mm":1,"bill_depth_mm":1,"body_mass_g":1}`+"\n"+`{"bill_length_mm":1,"bill_depth_mm":1,"body_mass_g":1}`)
	r.Model, r.Output, r.ModelFolder, r.Rejects = &pipeline.Run{Model: m}, stream.Output{}, "learned", "bad"
	r.Learner = clustering.StreamingKMeans{}
	check.Error(t, r.run(), "not a LogisticRegressionModel")
	r.Learner = classification.StreamingLogisticRegression{}
	check.Must(0, r.run())
	r.warned("smaller steps")
	same(t, crashtest.Column(t, "bad", "line"), "1 2")

	learned := check.Must(pipeline.LoadRun("learned"))
	accuracy := check.Must(learned.Evaluate(r.context(), data, check.Must(learned.Metrics()))).Metrics["accuracy"]
	if accuracy < 0.95 || fmt.Sprint(learned.Model.Stages[1].Transformer) == fmt.Sprint(m.Stages[1].Transformer) {
		t.Errorf("the model is unchanged, or has the accuracy %v", accuracy)
	}
}

// anywhere is a folder whose name does not depend on where it is.
type anywhere struct{ stream.Folder }

func (anywhere) Name() (string, error) { return "in", nil }

// The files in testdata/v1 are never rewritten. They are a stream that was killed in the middle of a file, just after
// the commit of its second batch.
func TestVersion1CheckpointOpens(t *testing.T) {
	fixture := check.Must(filepath.Abs("testdata/v1"))
	r := newRig(t)
	var windows []string
	r.Source, r.Learner, r.ModelFolder, r.BatchSize = anywhere{stream.Folder{Path: "in"}}, clustering.StreamingKMeans{}, "learned", 10
	r.Window = stream.Window{Length: time.Minute, Each: func(ctx context.Context, w stream.Batch) error {
		windows = append(windows, crashtest.Cells(ctx, w.Rows, "id")...)
		return nil
	}}
	put("in/a.csv", "id,x\n1,-2\n2,20\n3,-4\n4,40\n5,-6\n6,60\n")
	check.Must(0, os.CopyFS(".", os.DirFS(fixture)))
	r.expect("1 2 3 4 5 6")
	same(t, windows, "1 2 3 4 5 6")
	learned := check.Must(pipeline.LoadRun("learned")).Model.Stages[1].Transformer.(*clustering.KMeansModel)
	check.Floats(t, "model", slices.Concat(append(learned.Centers, learned.ClusterWeights)...), []float64{-4, 40, 3, 3}, 1e-15)
}

func TestAStreamRunsInOtherProcesses(t *testing.T) {
	engines(t, func(ctx context.Context) {
		var out strings.Builder
		check.Must(stream.Query{
			Source: lines("id,x\n1,9\n2,\n3,-1\n4,oops\n5,3\n"), Model: crashtest.Run(), Learner: clustering.StreamingKMeans{}, BatchSize: 12,
			Data: datasets.Source{Options: datasets.Options{Mode: datasets.DropMalformed}}, Output: stream.Output{Writer: &out, Columns: []string{"id", "prediction"}},
		}.Run(ml.WithObserver(ctx, ml.Observer{Warning: func(string) {}})))
		same(t, strings.Fields(out.String()), "id,prediction 1,1 3,0 5,0") // by then the second centre is at 9
	})
}

func BenchmarkBatch(b *testing.B) {
	for _, rows := range []int{1, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			text := strings.Repeat("123456,0.12345\n", rows)
			b.SetBytes(int64(len(text)))
			check.Must(stream.Query{Source: lines(strings.Repeat(text, b.N)), Model: crashtest.Run(), BatchSize: len(text), Output: stream.Output{Writer: io.Discard}}.Run(b.Context()))
		})
	}
}
