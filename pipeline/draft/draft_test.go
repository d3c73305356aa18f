package draft_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/pipeline/draft"
)

func ExampleNew() {
	d, err := draft.New(context.Background(), datasets.Source{Dataset: "penguins"}, draft.Options{Label: "species"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Task, d.Classes)
	// Output: classification [{Adelie 152} {Gentoo 124} {Chinstrap 68}]
}

// drafted writes 400 rows, drafts a pipeline for them and trains it.
func drafted(t *testing.T, o draft.Options, header string, row func(i int, random *rand.Rand) string) (text string, run *pipeline.Run) {
	t.Chdir(t.TempDir())
	lines, random := []string{header}, rand.New(rand.NewPCG(1, 1))
	for i := range 400 {
		lines = append(lines, row(i, random))
	}
	check.Must(0, os.WriteFile("my data.csv", []byte(strings.Join(lines, "\n")), 0o666))
	ctx := ml.WithObserver(t.Context(), ml.Observer{Warning: func(string) {}})
	text = check.Must(draft.New(ctx, datasets.Source{Path: "my data.csv"}, o)).YAML("my data.csv")
	check.Must(0, os.WriteFile("p.yaml", []byte(text), 0o666))
	return text, check.Must(check.Must(pipeline.Load("p.yaml")).Train(ctx))
}

func TestDraftsTrain(t *testing.T) {
	for name, c := range map[string]struct {
		label, header string
		row           func(i int, r *rand.Rand) string
		has           []string
		metric        string
		least         float64
	}{
		"a copy of the label, and names that are YAML": {"null", "id,\"a: [b], #c\",null,\"copy\n- x\",amount", func(i int, r *rand.Rand) string {
			x, y := r.NormFloat64(), i/200
			return fmt.Sprintf("%d,%v,%s,%s,%v", i, x+2*float64(y), []string{"no", "yes", "YES "}[y+y*(i%2)], []string{"stay", "go"}[y], float64(y)*(1+r.Float64()))
		}, []string{"to: lowercase", `- "copy\n- x"  # it gives`, "- amount  # it gives", "- id  #"}, "areaUnderROC", 0.85},
		"classes 1 and 2, some blank": {"y", "x,y", func(i int, r *rand.Rand) string {
			return fmt.Sprintf("%v,%s", r.NormFloat64()+2*float64(i%2), []string{"1", "2", "1", "2", "1", ""}[i%6])
		}, []string{"to: text", "DropMissingRows"}, "areaUnderROC", 0.85},
		"a total of its parts, by the hour": {"total", "hour,cash,card,total", func(i int, r *rand.Rand) string {
			hour := r.IntN(8)
			cash, card := hour%2*100+r.IntN(30), r.IntN(30)
			return fmt.Sprintf("%d,%d,%d,$%d", hour, cash, card, cash+card)
		}, []string{"to: float", "- cash  # it is one of the parts", "- card  #", "categoryCols: [hour]"}, "r2", 0.9},
		"text with no header": {"_c0", "ham,see you at noon", func(i int, _ *rand.Rand) string {
			return fmt.Sprintf([]string{"ham,see you on day%d", "spam,win a prize now call%d", "spam,see you on day%d"}[i%2+i%2*(i%9/8)], i)
		}, []string{`"header":false`}, "areaUnderROC", 0.9},
		"the usual names are taken, and NA is a gap": {"prediction", "features,probability,prediction", func(i int, r *rand.Rand) string {
			return fmt.Sprintf("%v,%v,%s", r.NormFloat64()+2*float64(i%2), r.Float64(), []string{"no", "yes", "no", "yes", "no", "NA"}[i%6])
		}, []string{"predictionCol: model_prediction", `"nullValue":"NA"`}, "areaUnderROC", 0.85},
		"a label in euros, with placeholders": {"y", "x;y", func(i int, r *rand.Rand) string {
			x := r.IntN(999)
			return fmt.Sprintf("%d;%s", x, []string{"-", fmt.Sprintf("1.%03d,50 €", min(x+r.IntN(99), 999))}[min(i%9, 1)])
		}, []string{"decimalComma: true"}, "r2", 0.95},
		"ratings": {"", "Movie ID,user_id,stars", func(i int, _ *rand.Rand) string { return fmt.Sprintf("m%d,%d,%d", i%20, i/20, 1+i%5) },
			[]string{"userCol: user_id", `itemCol: "Movie ID"`, "ratingCol: stars"}, "r2", 0.9},
		"clusters": {"", "a,b", func(i int, r *rand.Rand) string {
			return fmt.Sprint(float64(i%2)+r.Float64()/9, ",", float64(i/2%2)+r.Float64()/9)
		}, []string{"KMeans"}, "silhouette", 0.9},
		"a graph": {"", "From,To,weight", func(i int, _ *rand.Rand) string { return fmt.Sprintf("%d,%d,2", i, i/2) }, []string{"PageRank", "weightCol: weight"}, "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			text, run := drafted(t, draft.Options{Label: c.label}, c.header, c.row)
			for _, part := range c.has {
				if !strings.Contains(text, part) {
					t.Errorf("there is no %q in\n%s", part, text)
				}
			}
			if got := float64(run.Record.Metrics[c.metric]); got < c.least || got > 0.9999 {
				t.Errorf("%s is %v for\n%s", c.metric, got, text)
			}
			scored := check.Must(run.Predict(ml.WithObserver(t.Context(), ml.Observer{Warning: func(string) {}}), "my data.csv"))
			if rows := check.Must(scored.Count(t.Context())); rows < 400 {
				t.Errorf("only %d rows were scored", rows)
			}
		})
	}
}

func TestNumbersStoredAsText(t *testing.T) {
	for _, c := range []struct {
		more     string
		declared map[string]frame.Type
		want     string
	}{
		{"", nil, "map[months:int price:float]"},
		{`, "n": 1`, nil, "map[price:float]"},
		{"", map[string]frame.Type{"price": frame.Text}, "map[months:int price:text]"},
	} {
		var rows strings.Builder
		for i := range 60 {
			fmt.Fprintf(&rows, `{"id": "%d", "code": "%03d", "long": "9007199254740993%d", "months": "%d", "price": "%d.5"%s}`+"\n", i, i%9, i%3, i*7%30, i%25, c.more)
		}
		path := filepath.Join(t.TempDir(), "a.jsonl")
		check.Must(0, os.WriteFile(path, []byte(rows.String()), 0o666))
		ctx := ml.WithObserver(t.Context(), ml.Observer{Warning: func(string) {}})
		d := check.Must(draft.New(ctx, datasets.Source{Path: path, Types: c.declared}, draft.Options{}))
		if got := fmt.Sprint(d.Source.Types); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestTrees(t *testing.T) {
	text, run := drafted(t, draft.Options{Label: "y", Trees: true}, "a,b,y", func(i int, r *rand.Rand) string {
		a, b := r.IntN(3), r.NormFloat64()
		return fmt.Sprintf("%s,%v,%v", []string{"p", "q", ""}[a], b, (a == 1) != (b > 0))
	})
	if auc := run.Record.Metrics["areaUnderROC"]; auc < 0.97 || !strings.Contains(text, "method: newton") {
		t.Errorf("the area is %v for\n%s", auc, text)
	}
}

func TestRefusals(t *testing.T) {
	for want, o := range map[string]draft.Options{
		`did you mean "species"`: {Label: "specis"},
		"needs a label":          {Task: draft.Regression},
		"needs numbers":          {Task: draft.Regression, Label: "island"},
		"takes no label":         {Task: draft.Clustering, Label: "island"},
		"there is no task":       {Task: "sorting"},
		"trees are for":          {Trees: true},
	} {
		_, err := draft.New(t.Context(), datasets.Source{Dataset: "penguins"}, o)
		check.Error(t, err, want)
	}
}
