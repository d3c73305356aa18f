package sparkml_test

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/predict"
	"github.com/goml/goml/sparkml"
	_ "github.com/goml/goml/sql"
)

// fixtures is where the archive of Spark's models is unpacked: see testdata/README.md.
var fixtures string

func TestMain(m *testing.M) {
	fixtures = check.Must(os.MkdirTemp("", "sparkml"))
	defer os.RemoveAll(fixtures)
	archive := tar.NewReader(check.Must(zstd.NewReader(bytes.NewReader(check.Must(os.ReadFile("testdata/models.tar.zst"))))))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		path := filepath.Join(fixtures, filepath.Clean("/"+header.Name))
		check.Must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		check.Must(0, os.WriteFile(path, check.Must(io.ReadAll(archive)), 0o600))
	}
	m.Run()
}

func quiet(t testing.TB) context.Context {
	return ml.WithObserver(t.Context(), ml.Observer{Warning: func(string) {}})
}

func fixture(names ...string) string {
	return filepath.Join(fixtures, "spark-4.1", filepath.Join(names...))
}

// imported returns a model as a later command finds it.
func imported(t *testing.T, folder string, options sparkml.Options) *pipeline.Run {
	t.Helper()
	run, err := sparkml.Load(quiet(t), folder, options)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	check.Must(0, run.Model.Write(&file))
	loaded := &pipeline.Run{Model: check.Must(predict.Read(&file))}
	check.Must(0, json.Unmarshal(check.Must(json.Marshal(run.Record)), &loaded.Record))
	return loaded
}

type row = map[string]any

func expected(folder string) (rows []row) {
	for line := range bytes.Lines(check.Must(os.ReadFile(filepath.Join(folder, "expected.jsonl")))) {
		var r row
		check.Must(0, json.Unmarshal(line, &r))
		rows = append(rows, r)
	}
	return rows
}

func scored(t *testing.T, run *pipeline.Run, path string) []row {
	t.Helper()
	data, err := run.Predict(quiet(t), path)
	if err != nil {
		t.Fatal(err)
	}
	return check.Must(frame.ToStructs[row](t.Context(), data))
}

// Spark multiplies factors in single precision, and infers topics from a random start.
var tolerances = map[string]float64{"als": 1e-6, "als-drop": 1e-6, "topics": 5e-3}

func same(got, want any, tolerance float64) bool {
	switch got := got.(type) {
	case int64:
		return same(float64(got), want, tolerance)
	case float64:
		x, ok := want.(float64)
		return ok && check.Close(got, x, tolerance) || want == "NaN" && math.IsNaN(got)
	case []float64:
		list, _ := want.([]any)
		return slices.EqualFunc(got, list, func(x float64, y any) bool { return same(x, y, tolerance) })
	case []string:
		list, _ := want.([]any)
		return slices.EqualFunc(got, list, func(x string, y any) bool { return x == y })
	}
	return got == want
}

func compare(t *testing.T, name string, got, want []row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	wrong := map[string]bool{}
	for i := range want {
		for column, value := range want[i] {
			if items, ok := got[i][column].([]string); ok && name == "baskets" { // Spark's are in any order
				slices.Sort(items)
				slices.SortFunc(value.([]any), func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
			}
			if !wrong[column] && !same(got[i][column], value, max(tolerances[name], 1e-9)) {
				wrong[column] = true
				t.Errorf("row %d, %s: got %v, want %v", i, column, got[i][column], value)
			}
		}
	}
}

// eachCase runs a test for each model that has Spark's answers beside it.
func eachCase(t *testing.T, test func(t *testing.T, name, folder string)) {
	cases := check.Must(filepath.Glob(filepath.Join(fixtures, "*", "*", "expected.jsonl")))
	if len(cases) == 0 {
		t.Fatal("there are no models")
	}
	for _, path := range cases {
		folder := filepath.Dir(path)
		t.Run(check.Must(filepath.Rel(fixtures, folder)), func(t *testing.T) { test(t, filepath.Base(folder), folder) })
	}
}

func TestFilesGetSparksAnswers(t *testing.T) {
	eachCase(t, func(t *testing.T, name, folder string) {
		run := imported(t, filepath.Join(folder, "model"), sparkml.Options{})
		compare(t, name, scored(t, run, fixture("input.jsonl")), expected(folder))
		if !slices.ContainsFunc(run.Model.Input.Names(), func(name string) bool { return name == "vec" || name == "counts" || name == "basket" }) {
			compare(t, name, scored(t, run, fixture("input.csv")), expected(folder))
		}
	})
}

func TestSingleRowsGetSparksAnswers(t *testing.T) {
	data := check.Must(datasets.Open(t.Context(), datasets.Source{Path: fixture("input.jsonl")}))
	rows := check.Must(frame.ToStructs[row](t.Context(), data))
	eachCase(t, func(t *testing.T, name, folder string) {
		run := imported(t, filepath.Join(folder, "model"), sparkml.Options{Like: data.Schema()})
		p, err := predict.NewPredictor[row, row](run.Model)
		if name == "sql-groups" {
			check.Error(t, err, "not row-wise")
			return
		} else if err != nil {
			t.Fatal(err)
		}
		var got []row
		want := expected(folder)
		for _, r := range want {
			var out row
			if err := p.Predict(rows[int(r["id"].(float64))], &out); err != nil {
				t.Fatal(err)
			}
			delete(r, "id")
			if _, made := out["label"]; !made {
				delete(r, "label")
			}
			got = append(got, out)
		}
		compare(t, name, got, want)
	})
}

// The file is the model "clusters" as the first release imported it, and is never rewritten.
func TestAnEarlierImportStillScores(t *testing.T) {
	run := check.Must(pipeline.LoadRun("testdata/v1-clusters.goml"))
	compare(t, "clusters", scored(t, run, fixture("input.csv")), expected(fixture("clusters")))
}
