package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/atomicfile"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/predict"
)

// The files of a run's folder, beside [predict.FileName].
const (
	RecordName = "run.json"
	ReportName = "report.html"
	ResultName = "result.parquet"
)

// A Run is a trained model and the record of its training.
type Run struct {
	Model  *Model
	Record Record
	// Result is what a graph stage computed, after any later stages. It is nil without one, and in a loaded run.
	Result *frame.Frame
	// Input is for the caller to set before [Run.Open] or [Run.Predict].
	Input Input
	// Mined is the itemsets, rules and patterns that were found, by the name of their file. It is nil in a loaded run.
	Mined map[string]frame.Frame
}

// Save writes the run's folder, with a report if report is not nil. Files of an earlier run are replaced only once
// all the new ones are written, and other files are left alone.
func (r *Run) Save(ctx context.Context, folder string, report func(io.Writer, *Record) error) error {
	if err := vfs.MkdirAll(folder); err != nil {
		return err
	}
	files := []atomicfile.File{
		{Path: vfs.Join(folder, predict.FileName), Write: r.Model.Write},
		{Path: vfs.Join(folder, RecordName), Write: func(w io.Writer) error {
			e := json.NewEncoder(w)
			e.SetIndent("", " ")
			return e.Encode(r.Record)
		}},
	}
	if report != nil {
		files = append(files, atomicfile.File{Path: vfs.Join(folder, ReportName), Write: func(w io.Writer) error { return report(w, &r.Record) }})
	}
	earlier, _ := LoadRecord(folder)
	var stale []string // they would pass for this run's
	names := slices.AppendSeq([]string{ResultName, ItemsetsName, RulesName, PatternsName}, maps.Keys(r.Mined))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		table, ok := r.Mined[name]
		if name == ResultName && r.Result != nil {
			table, ok = *r.Result, true
		}
		if path := vfs.Join(folder, name); ok {
			files = append(files, atomicfile.File{Path: path, Write: func(w io.Writer) error { return datasets.WriteTo(ctx, table, w, "parquet") }})
		} else if earlier != nil && (name == ResultName && earlier.Result != nil || slices.Contains(earlier.Mined, name)) {
			stale = append(stale, path)
		}
	}
	err := atomicfile.WriteAll(files...)
	for i := 0; i < len(stale) && err == nil; i++ {
		err = vfs.RemoveAll(stale[i])
	}
	return err
}

// LoadRecord reads the record in a run's folder.
func LoadRecord(folder string) (*Record, error) {
	path, err := atomicfile.Current(vfs.Join(folder, RecordName))
	if err != nil {
		return nil, err
	}
	data, err := vfs.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; give a folder that goml train wrote", err)
	}
	var r Record
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return &r, nil
}

// LoadRun reads a run's folder. Given a model file instead, it returns a run with an empty record.
func LoadRun(path string) (*Run, error) {
	m, err := predict.Load(path)
	if err != nil {
		return nil, err
	}
	if info, err := vfs.Stat(path); err != nil || !info.IsDir() {
		return &Run{Model: m}, err
	}
	r, err := LoadRecord(path)
	if err != nil {
		return nil, err
	}
	return &Run{Model: m, Record: *r}, nil
}

// Metrics returns the metrics that the run reported or, if there were none, the usual ones of its model.
func (r *Run) Metrics() (metrics []Metric, err error) {
	for _, entry := range r.Record.Evaluators {
		e, err := evaluatorOf(entry)
		if err != nil {
			return nil, fmt.Errorf("%s: evaluator %s: %w", RecordName, entry.Name, err)
		}
		metrics = append(metrics, Metric{entry.Name, e})
	}
	if metrics == nil {
		metrics = usualMetrics(r.Model)
	}
	return metrics, nil
}

func evaluatorOf(entry Entry) (ml.Evaluator, error) {
	kind, _ := ml.Lookup(entry.Type)
	if kind.Role != ml.RoleEvaluator {
		return nil, fmt.Errorf("unknown type %q", entry.Type)
	}
	params, err := json.Marshal(entry.Params)
	if err != nil {
		return nil, err
	}
	e := reflect.New(kind.Type)
	err = json.Unmarshal(params, e.Interface()) // which matches names in any letter case
	return e.Elem().Interface().(ml.Evaluator), err
}

// Evaluate is the function [Evaluate] for the run's model, with the run's baseline beside the metrics.
func (r *Run) Evaluate(ctx context.Context, data frame.Frame, metrics []Metric) (Evaluation, error) {
	return evaluate(ctx, r.Model, data, metrics, r.Record.Baseline)
}
