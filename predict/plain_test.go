package predict_test

import (
	"embed"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml/feature"
	"github.com/goml/goml/predict"
)

//go:embed testdata/v1.goml
var embedded embed.FS

func ExampleLoadFS() {
	model, err := predict.LoadFS(embedded, "testdata/v1.goml")
	if err != nil {
		log.Fatal(err)
	}
	features, _ := model.Features()
	fmt.Println(features.Names())
	// Output: [island bill_length_mm body_mass_g sex]
}

func TestMapsMayComeFromJSON(t *testing.T) {
	m := &predict.Model{
		Input: frame.Schema{{Name: "id", Type: frame.Int}, {Name: "v", Type: frame.Vector, Size: 2}, {Name: "words", Type: frame.List}},
		Stages: []predict.Stage{
			{Name: "assembler", Transformer: feature.VectorAssembler{InputCols: []string{"id", "v"}, OutputCol: "all"}},
			{Name: "pairs", Transformer: feature.NGram{InputCol: "words", OutputCol: "pairs"}},
		},
	}
	p := check.Must(predict.NewPredictor[map[string]any, map[string]any](m))
	for _, exact := range []bool{false, true} {
		var row, got map[string]any
		d := json.NewDecoder(strings.NewReader(`{"id": 7, "v": [1, 2.5], "words": ["a", "b"]}`))
		if exact {
			d.UseNumber()
		}
		check.Must(0, d.Decode(&row))
		if check.Must(0, p.Predict(row, &got)); fmt.Sprint(got) != "map[all:[7 1 2.5] pairs:[a b]]" {
			t.Errorf("got %v", got)
		}
		row["v"].([]any)[1] = "high" // the caller's row is as it was
		check.Error(t, p.Predict(row, &got), `column "v"`)
	}
}
