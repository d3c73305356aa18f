package pipeline

import (
	"reflect"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame/split"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/evaluation"
	"github.com/goml/goml/ml/tree"
	"github.com/goml/goml/rdd"
)

// A Record is what happened in a run: the content of run.json, from which the report is drawn.
type Record struct {
	Name    string          `json:"name"`
	Seed    int64           `json:"seed"`
	Threads int             `json:"threads"`
	Kernels string          `json:"kernels"`
	Data    datasets.Source `json:"data"`
	Split   *HoldOut        `json:"split,omitempty"`
	Import  *Import         `json:"import,omitempty"` // nil for a model that goml trained

	Rows        int64            `json:"rows"`    // for training
	BadRows     int64            `json:"badRows"` // skipped in reading the data
	BadTestRows int64            `json:"badTestRows,omitempty"`
	ReadSeconds float64          `json:"readSeconds"`
	Stages      []StageRecord    `json:"stages"`
	Engine      rdd.Stats        `json:"engine"`            // when the fit ended
	Lineage     []rdd.StageStats `json:"lineage,omitempty"` // the stages that the engine had run by then
	Warnings    []string         `json:"warnings,omitempty"`

	Tuning *Tuning `json:"tuning,omitempty"`
	// Baseline is the trivial guess that the training rows gave.
	Baseline *evaluation.Baseline `json:"baseline,omitempty"`
	Evaluation
	Weights  []ml.Weight `json:"largestWeights,omitempty"`
	Clusters []float64   `json:"clusterWeights,omitempty"`
	// Importances is the features that matter most to a model of trees.
	Importances []tree.Importance `json:"importances,omitempty"`
	// Residuals is the prediction, and the label less the prediction, for a sample of the evaluated rows.
	Residuals [][2]float64 `json:"residuals,omitempty"`
	Result    *Ranking     `json:"result,omitempty"`
	Mined     []string     `json:"mined,omitempty"` // the files of itemsets, rules and patterns
}

// A HoldOut is how the test rows were taken from the data.
type HoldOut struct {
	Test float64 `json:"test"` // their share
	split.By
}

// An Entry is a stage or an evaluator, with every parameter that has a value.
type Entry struct {
	Name   string         `json:"name"`
	Type   string         `json:"type"`
	Params map[string]any `json:"params"`
}

// A StageRecord is how one stage was fitted.
type StageRecord struct {
	Entry
	FitSeconds float64 `json:"fitSeconds"`
	*Convergence
	Tables []ml.Table `json:"tables,omitempty"`
}

// Convergence is the history of an iterative stage.
type Convergence struct {
	Iterations       int       `json:"iterations"`
	Converged        bool      `json:"converged"`
	StopReason       string    `json:"stopReason"`
	ObjectiveHistory []float64 `json:"objectiveHistory"`
	Steps            []ml.Step `json:"steps"`
}

// entryOf describes a stage or an evaluator.
func entryOf(name string, stage any) Entry {
	stage, _ = ml.Resolve(stage)
	e := Entry{Name: name, Type: ml.TypeName(stage), Params: map[string]any{}}
	v := reflect.Indirect(reflect.ValueOf(stage))
	if v.Kind() != reflect.Struct {
		return e
	}
	for _, p := range param.Of(v.Type()) {
		if field := v.Field(p.Index); p.Doc != "" && (!field.IsZero() || field.Kind() <= reflect.Float64) {
			e.Params[p.Name] = plain(field)
		}
	}
	return e
}

// plain returns a parameter's value in a form that JSON can hold.
func plain(v reflect.Value) any {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Float64:
		return Number(v.Float())
	case reflect.Interface:
		nested := entryOf("", v.Interface())
		nested.Params["type"] = nested.Type
		return nested.Params
	case reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = plain(v.Index(i))
		}
		return items
	}
	return v.Interface()
}
