// Package crashtest kills real streams at many moments, for the tests of each source.
package crashtest

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml/clustering"
	"github.com/goml/goml/ml/feature"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/predict"
	"github.com/goml/goml/rdd"
	"github.com/goml/goml/stream"
)

// Run returns a model of the columns id and x, whose two clusters start at ±1 with no weight.
func Run() *pipeline.Run {
	kmeans := clustering.RandomCenters(2, 1, 0, 0)
	kmeans.Centers = [][]float64{{-1}, {1}}
	return &pipeline.Run{Model: &predict.Model{
		Input: frame.Schema{{Name: "id", Type: frame.Int}, {Name: "x", Type: frame.Float}},
		Stages: []predict.Stage{
			{Name: "assemble", Transformer: feature.VectorAssembler{InputCols: []string{"x"}, OutputCol: "features"}},
			{Name: "kmeans", Transformer: kmeans},
		},
	}}
}

// Row returns the row of an id as CSV. The readers refuse one in 50, and the model another.
func Row(id int) string {
	switch id % 50 {
	case 17:
		return fmt.Sprint(id, ",oops")
	case 34:
		return fmt.Sprint(id, ",")
	}
	return fmt.Sprint(id, ",", x(id))
}

func x(id int) float64 { return float64((id%2*2 - 1) * (1000 + id%97)) }

// Main runs the tests or, in a process that [Kill] started, a stream on the source.
func Main(m *testing.M, source func(address string) stream.Source) {
	rdd.WorkerMain()
	dir := os.Getenv("CRASHTEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	_, err := stream.Query{
		Source: source(os.Getenv("CRASHTEST_SOURCE")), Model: Run(), Learner: clustering.StreamingKMeans{},
		Output:      stream.Output{Folder: filepath.Join(dir, "out")},
		ModelFolder: filepath.Join(dir, "learned"), Rejects: filepath.Join(dir, "bad"),
		Once: true, BatchSize: 500, Interval: 10 * time.Millisecond,
		Each: func(context.Context, stream.Batch) error {
			_, err := fmt.Println("batch")
			return err
		},
	}.Run(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Kill sends rows from..to before each start of a stream, and kills that. It then checks that every row was written or
// rejected once, and learned once.
func Kill(t *testing.T, address string, send func(from, to int)) {
	const each = 150
	kills := 16
	if more := os.Getenv("CRASHTEST_KILLS"); more != "" {
		check.Must(fmt.Sscan(more, &kills))
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for round := range kills + 1 {
		send(round*each, (round+1)*each)
		var stderr strings.Builder
		child := exec.CommandContext(t.Context(), check.Must(os.Executable()))
		child.Env, child.Stderr = append(os.Environ(), "CRASHTEST_DIR="+dir, "CRASHTEST_SOURCE="+address, "GORACE=atexit_sleep_ms=0"), &stderr
		batches := bufio.NewScanner(check.Must(child.StdoutPipe()))
		check.Must(0, child.Start())
		// The last batch's time tells how long a commit takes here. With no batch, the kill comes as it recovers.
		took, since := 10*time.Millisecond, time.Now()
		for n := round % 4; (n > 0 || round == kills) && batches.Scan(); n-- {
			took, since = time.Since(since), time.Now()
		}
		if round < kills {
			time.Sleep(time.Duration(random.Float64() * float64(took)))
			_ = child.Process.Kill() // it may have finished
		}
		if err := child.Wait(); err != nil && (child.ProcessState.Exited() && stderr.Len() > 0 || round == kills) {
			t.Fatalf("start %d: %v: %s", round, err, &stderr)
		}
	}

	var ids []int
	for _, id := range Column(t, filepath.Join(dir, "out"), "id") {
		ids = append(ids, check.Must(strconv.Atoi(id)))
	}
	var counts, sums [2]float64
	for _, id := range ids {
		counts[id%2], sums[id%2] = counts[id%2]+1, sums[id%2]+x(id)
	}
	for _, text := range Column(t, filepath.Join(dir, "bad"), "text") {
		var id int
		if check.Must(fmt.Sscanf(text, "%d,", &id)); text != Row(id) || id%50 != 17 && id%50 != 34 {
			t.Fatalf("%q was rejected", text)
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	for i := range max(len(ids), (kills+1)*each) {
		if len(ids) != (kills+1)*each || ids[i] != i {
			t.Fatalf("there are %d rows of %d, and row %d is lost or repeated", len(ids), (kills+1)*each, i)
		}
	}
	learned := check.Must(pipeline.LoadRun(filepath.Join(dir, "learned"))).Model.Stages[1].Transformer.(*clustering.KMeansModel)
	check.Floats(t, "weights", learned.ClusterWeights, counts[:], 0)
	check.Floats(t, "centres", slices.Concat(learned.Centers...), []float64{sums[0] / counts[0], sums[1] / counts[1]}, 1e-12)
	if drafts, _ := filepath.Glob(filepath.Join(dir, "*", ".goml-*")); len(drafts) > 0 {
		t.Errorf("drafts are left: %v", drafts)
	}
}

// Column returns the cells of one column of a stream's folder, as text.
func Column(t *testing.T, folder, name string) (cells []string) {
	for _, part := range check.Must(filepath.Glob(filepath.Join(folder, "part-*"))) {
		rows := check.Must(datasets.Open(t.Context(), datasets.Source{Path: part, Like: Run().Model.Types(false)}))
		cells = append(cells, Cells(t.Context(), rows, name)...)
		rows.Unpersist()
	}
	return cells
}

// Cells returns a column as text, which is empty for null.
func Cells(ctx context.Context, rows frame.Frame, name string) (cells []string) {
	for _, b := range check.Must(check.Must(rows.Batches(name)).Collect(ctx)) {
		for i := range b.Len {
			if cells = append(cells, ""); !b.Cols[0].IsNull(i) {
				cells[len(cells)-1] = b.Cols[0].Text(i)
			}
		}
	}
	return cells
}
