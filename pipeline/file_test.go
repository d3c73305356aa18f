package pipeline_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml/classification"
	"github.com/goml/goml/ml/clustering"
	"github.com/goml/goml/ml/feature"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/rdd"
)

const table = "a,b,plan,007,label\n1,2,gold,1,0\n2,1,basic,2,1\n3,5,gold,3,0\n4,1,basic,4,1\n"

const start = "data: {path: d.csv}\nstages:\n  - {type: VectorAssembler, inputCols: [a, b], outputCol: features}\n"

func TestMistakes(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"all at once": {`seed: x
data: {path: d.csv}
stages:
  - {type: VectorAsembler, inputCols: [a, bb, plan], ouputCol: features}
  - type: LogisticRegression
    maxIters: 5
    regParam: -1
    family: binomail
    labelCol: Label
evaluate:
  - {type: RegressionEvaluator, metricName: rsme, predictionCol: predicted}
`, []string{
			`1:7: seed: "x" is not valid (whole number)`,
			`4:12: unknown type "VectorAsembler"; did you mean "VectorAssembler"?`,
			`4:43: VectorAssembler: inputCols: there is no column "bb"; did you mean "b"?`,
			`4:47: VectorAssembler: inputCols: needs numbers or vectors, but column "plan" is of type text; a StringIndexer turns text into numbers`,
			`4:54: VectorAssembler: unknown parameter "ouputCol"; did you mean "outputCol"?`,
			`6:5: LogisticRegression: unknown parameter "maxIters"; did you mean "maxIter"?`,
			`7:15: LogisticRegression: regParam: must be at least 0, not -1`,
			`8:13: LogisticRegression: family: unknown value "binomail"; did you mean "binomial"?`,
			`9:15: LogisticRegression: labelCol: there is no column "Label"; did you mean "label"?`,
			`11:45: RegressionEvaluator: metricName: unknown value "rsme"; did you mean "rmse"?`,
			`11:66: RegressionEvaluator: predictionCol: there is no column "predicted"; did you mean "prediction"?`,
		}},
		"top key":        {"data: {path: d.csv}\nstage: []\n", []string{`2:1: pipeline: unknown key "stage"; did you mean "stages"?`}},
		"folded comment": {"data:\n  url: sqlite:d.db\n  query: >\n    SELECT * FROM t -- all\n    WHERE a > 1\nstages: []\n", []string{`3:10: data: query: YAML joins these lines`}},
		"no stages":      {"data: {path: d.csv}\n", []string{`1:1: the key "stages" is required`}},
		"option":         {"data: {path: d.csv, options: {separator: ';', numFeatures: -1}}\nstages: []\n", []string{`1:31: data: unknown parameter "separator"`, `1:60: data: options.numFeatures: must be at least 0`}},
		"no such data":   {"data: {path: e.csv}\nstages: []\n", []string{`1:14: data: path: `}},
		"twice":          {start + "  - type: KMeans\n    k: 3\n    k: 4\n", []string{`6:5: an entry of stages: "k" is given twice, first on line 5`}},
		"fraction":       {start + "  - {type: KMeans, k: 2.5}\n", []string{`4:23: KMeans: k: "2.5" is not valid (whole number)`}},
		"no value":       {start + "  - type: KMeans\n    k:\n", []string{`5:7: KMeans: k needs a value`}},
		"empty name":     {start + "  - {type: KMeans, predictionCol: ''}\n", []string{`4:35: KMeans: predictionCol cannot be empty`}},
		"Spark's only":   {start + "  - {type: KMeans, solver: row}\n", []string{`4:20: KMeans: goml has no "solver"`}},
		"taken column":   {start + "  - {type: KMeans, predictionCol: a}\n", []string{`4:35: KMeans: predictionCol: there is already a column "a"`}},
		"required":       {start + "  - {type: StandardScaler, inputCol: features}\n", []string{`4:5: StandardScaler: outputCol: is required`}},
		"unpaired":       {start + "  - {type: Imputer, inputCols: [a, b], outputCols: [c]}\n", []string{`4:52: Imputer: outputCols: needs a name for each of the 2`}},
		"misplaced":      {start + "  - {type: RegressionEvaluator}\n", []string{`4:12: RegressionEvaluator is an evaluator; move it to evaluate:`}},
		"same name":      {start + "  - {type: KMeans, name: x}\n  - {type: KMeans, name: x, predictionCol: p}\n", []string{`5:26: the name "x" is taken`}},
		"split":          {start + "split: {test: 20}\n", []string{`4:15: split: test: must be above 0 and below 1, not 20`}},
		"strata":         {start + "split: {test: 0.2, stratfy: aa}\n", []string{`4:20: split: unknown parameter "stratfy"`, `4:29: split: stratify: there is no column "aa"`}},
		"time and group": {start + "split: {test: 0.2, time: a, group: b}\n", []string{`4:26: split: time: alone decides`}},
		"both tests":     {start + "split: {test: 0.2}\ntest: d.csv\n", []string{`4:1: give split or test, not both`}},
		"tab":            {"data:\n\tpath: d.csv\n", []string{`2: not valid YAML`}},
		"two files":      {start + "---\n" + start, []string{`5: a second YAML document`}},
		"empty":          {"# nothing\n", []string{` the file is empty`}},
		"not YAML":       {table, []string{`1:1: a pipeline file must be a mapping`}},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, "p.yaml", c.file, "d.csv", table)
			_, err := pipeline.Load("p.yaml")
			got, _ := errors.AsType[pipeline.Mistakes](err)
			if len(got) != len(c.want) {
				t.Fatalf("got %d mistakes, want %d:\n%v", len(got), len(c.want), err)
			}
			for i, line := range strings.Split(err.Error(), "\n") {
				if !strings.HasPrefix(line, "p.yaml:"+c.want[i]) {
					t.Errorf("got  %s\nwant p.yaml:%s", line, c.want[i])
				}
			}
		})
	}
}

func TestValuesAreReadAsWritten(t *testing.T) {
	write(t, "sub/d.csv", table, "sub/p.yaml", `seed: 010
data: d.csv
stages:
  - {type: VectorAssembler, inputCols: &numbers [a, 007], outputCol: features}
  - {type: VectorAssembler, inputCols: b, outputCol: one}
  - {type: Imputer, inputCols: *numbers, outputCols: [c, d], strategy: Median, missingValue: .inf}
  - &km {type: KMeans, k: 1e1, tol: "1e-3"}
  - {<<: *km, seed: 0, predictionCol: other}
  - {type: LogisticRegression, predictionCol: guess, fitIntercept: No, standardization: FALSE, positiveLabel: 1}
`)
	file := check.Must(pipeline.Load("sub/p.yaml", "KMeans.k=3", "KMeans_2.maxIter=4", "VectorAssembler_2.inputCols=[b, a]", "split.test=0.5"))
	want := map[string]any{
		"VectorAssembler":    feature.VectorAssembler{InputCols: []string{"a", "007"}, OutputCol: "features"},
		"VectorAssembler_2":  feature.VectorAssembler{InputCols: []string{"b", "a"}, OutputCol: "one"},
		"KMeans":             clustering.KMeans{K: new(3), Tol: new(1e-3), Seed: 10},
		"KMeans_2":           clustering.KMeans{K: new(10), Tol: new(1e-3), MaxIter: new(4), PredictionCol: "other"},
		"LogisticRegression": classification.LogisticRegression{PredictionCol: "guess", FitIntercept: new(false), Standardization: new(false), PositiveLabel: "1"},
	}
	for _, s := range file.Pipeline.Stages() {
		if w, ok := want[s.Name]; ok && !reflect.DeepEqual(s.Stage, w) {
			t.Errorf("%s: got %+v, want %+v", s.Name, s.Stage, w)
		}
		delete(want, s.Name)
	}
	if len(want) > 0 || file.TestShare != 0.5 || file.Name != "p" {
		t.Errorf("got %+v, which lacks %v", file, want)
	}
}

func TestBadOverrides(t *testing.T) {
	write(t, "p.yaml", start+"  - {type: KMeans, name: km}\n", "d.csv", table)
	for override, want := range map[string]string{
		"kn.k=3":      `no stage is named "kn"; did you mean "km"?`,
		"km.maxiter=": "write it as stage.parameter=value",
		"km.sead=1":   `unknown parameter "sead"; did you mean "seed"?`,
		"km.k=1":      "must be at least 2",
		"km=1":        "write it as km.parameter=value",
	} {
		_, err := pipeline.Load("p.yaml", override)
		check.Error(t, err, "--set "+override+": ", want)
	}
}

func TestAliasesCannotExplode(t *testing.T) {
	many := func(item string) string { return strings.Repeat(item+",", 4000) }
	write(t, "d.csv", table, "p.yaml", start+fmt.Sprintf("  - {type: LogisticRegression, thresholds: &r [%s], lowerBoundsOnCoefficients: [%s]}\n", many("1"), many("*r")))
	_, err := pipeline.Load("p.yaml")
	check.Error(t, err, "the aliases expand")
}

func TestBadDataIsLocated(t *testing.T) {
	rows := strings.Repeat("1,2,gold,1,0\n2,1,basic,2,1\n", 20)
	learn := "  - {type: LogisticRegression}\n"
	for _, c := range []struct{ last, stages, want string }{
		{"1,2O,gold,1,0", learn, `d.csv:46`},
		{"1,,gold,1,0", learn, `d.csv:46: column "b": the value is missing`},
		{"1,inf,gold,1,0", learn, `d.csv:46: column "features": b is +Inf`},
		{"1,2,gold,1,", learn, `d.csv:46: column "label": the value is missing`},
		{"1,2,gold,1,0.5", learn, `d.csv:46: column "label": 0.5 is not a class`},
		{"1,2,gold,-1,0", "  - {type: LogisticRegression, weightCol: 007}\n", `d.csv:46: column "007": a weight must be`},
		{"1,2,gold,1,2", "  - {type: LogisticRegression, family: binomial}\n", `p.yaml:4:40: LogisticRegression: family: binomial takes two`},
		{"1,2,,1,0", "  - {type: StringIndexer, inputCol: plan, outputCol: weight}\n  - {type: LogisticRegression, weightCol: weight}\n", `d.csv:46: column "plan"`},
	} {
		write(t, "p.yaml", start+c.stages, "d.csv", table+rows+c.last+"\n")
		_, err := check.Must(pipeline.Load("p.yaml")).Train(on(t, rdd.Config{}))
		check.Error(t, err, c.want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(string(check.Must(os.ReadFile("../examples/penguins.yaml"))), "lr.regParam=1")
	f.Add("data: &a {<<: *a}\nstages: &b [*b, {type: KMeans, k: [1]}]\nevaluate: 3", "data.options.sep=;")
	f.Fuzz(func(t *testing.T, text, override string) {
		if strings.ContainsAny(text+override, `/\`) { // keep to the test's own folder
			t.Skip()
		}
		write(t, "p.yaml", text)
		file, err := pipeline.Load("p.yaml", override)
		if mistakes, _ := errors.AsType[pipeline.Mistakes](err); (file == nil) != (len(mistakes) > 0) {
			t.Errorf("got %v, %v; want a file or mistakes", file, err)
		}
	})
}
