package sparkml_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml/recommendation"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/predict"
	"github.com/goml/goml/sparkml"
)

func TestTheInputIsWorkedOut(t *testing.T) {
	for name, want := range map[string]string{
		"tabular":     "shade:text rooms:int grade:float zip:text gap:float age:float flag:float a:float yes:float w:float; 1 doubts",
		"lone":        "vec:vector3 y:float; 0 doubts",
		"nested":      "vec:vector3 color:text a:float y:float; 0 doubts", // through a polynomial and an assembler
		"hinted":      "vec:vector3 a:float b:float y:float; 0 doubts",
		"mixed":       "a: vec: b: y:float; 1 doubts",
		"hasher":      "shade: rooms: grade: flag: a: tier: yes:float; 1 doubts",
		"one-vs-rest": "a:float b:float c:float kind:text; 0 doubts",
		"als":         "user:int item:int rating:float; 0 doubts",
	} {
		run := imported(t, fixture(name, "model"), sparkml.Options{})
		var columns []string
		for _, f := range run.Model.Input {
			columns = append(columns, strings.TrimSuffix(fmt.Sprintf("%s:%s%d", f.Name, f.Type, f.Size), "0"))
		}
		if got := fmt.Sprintf("%s; %d doubts", strings.Join(columns, " "), len(run.Record.Warnings)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func csvOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "rows.csv")
	check.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestNumbersAreFoundHoweverTheyAreWritten(t *testing.T) {
	run, head := imported(t, fixture("tabular", "model"), sparkml.Options{}), "shade,rooms,grade,zip,gap,age,flag,a\n"
	var first row
	for _, line := range []string{"red,2,10000000,7,1,30,true,1", "red,2.0,1.0E7,7,1.0,30.0,1,1.0"} {
		got := scored(t, run, csvOf(t, head+line+"\n"))[0]
		if first == nil {
			first = got
		}
		if got["gradeBack"] != "1.0E7" || got["roomsIx"] == 4.0 || !slices.Equal(got["probability"].([]float64), first["probability"].([]float64)) {
			t.Errorf("%s: got %v", line, got)
		}
	}
	if rows := scored(t, run, csvOf(t, head+"red,2,1,7,1,30,1,1\nred,2,1,007,1,30,1,1\n")); rows[0]["zipIx"] == rows[1]["zipIx"] {
		t.Error("007 is taken for 7")
	}
	_, err := run.Predict(quiet(t), csvOf(t, head+"red,2,1,7,1,30,1,1\nred,2,1,7,1,3O,1,1\n"))
	check.Error(t, err, "rows.csv:3", `"age"`, `"3O" is not a number`)
}

func TestAGivenTypeDecidesWhatIsImputed(t *testing.T) {
	path := csvOf(t, "shade,rooms,grade,zip,gap,age,flag,a\nred,2,1,7,1,,1,1\nred,2,1,7,1,30,1,1\n")
	filled := func(like ...frame.Field) any {
		return scored(t, imported(t, fixture("tabular", "model"), sparkml.Options{Like: like}), path)[0]["age2"]
	}
	mean, _ := filled(frame.Field{Name: "age", Type: frame.Float}).(float64)
	if whole := filled(); mean == math.Trunc(mean) || whole != int64(mean) {
		t.Errorf("got %v for floats and %v for integers", mean, whole)
	}
}

func TestEvaluatingUsesSparksLabels(t *testing.T) {
	run := imported(t, fixture("one-vs-rest", "model"), sparkml.Options{})
	result := check.Must(run.Evaluate(quiet(t), check.Must(run.Open(t.Context(), fixture("input.csv"))), check.Must(run.Metrics())))
	want := expected(fixture("one-vs-rest"))
	right := slices.DeleteFunc(slices.Clone(want), func(r row) bool { return r["label"] != r["prediction"] })
	if got := float64(result.Metrics["accuracy"]); !check.Close(got, float64(len(right))/float64(len(want)), 1e-12) || !slices.Contains(result.Confusion.Labels, "oak") {
		t.Errorf("got the accuracy %v for %v; %d of %d rows are right", got, result.Confusion.Labels, len(right), len(want))
	}
}

func TestRecommendationsAreSparks(t *testing.T) {
	model, _ := pipeline.Find[*recommendation.ALSModel](imported(t, fixture("als", "model"), sparkml.Options{}).Model)
	r := check.Must(model.ItemsForUsers(recommendation.Query{K: 3}))
	var best map[string][]json.Number
	check.Must(0, json.Unmarshal(check.Must(os.ReadFile(fixture("als", "best.json"))), &best))
	for user, want := range best {
		if got := check.Must(r.For(user)).Matches; !slices.EqualFunc(got, want, func(m recommendation.Match, id json.Number) bool { return m.ID == string(id) }) {
			t.Errorf("user %s: got %v, want %v", user, got, want)
		}
	}
	_, err := r.ForNew([]recommendation.Rating{{ID: "100", Value: 4}})
	check.Error(t, err, "takes no new ratings")
}

func TestSingleRowsNeedTheTypes(t *testing.T) {
	_, err := predict.NewPredictor[row, row](imported(t, fixture("mixed", "model"), sparkml.Options{}).Model)
	check.Error(t, err, `column "a"`, "--like")
}
