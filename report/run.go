package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/goml/goml/internal/display"
	"github.com/goml/goml/pipeline"
)

// Run writes the page of one run: its metrics, how each iterative stage converged, and what the model learned.
func Run(w io.Writer, r *pipeline.Record) error {
	p := page{Kind: "Training run", Title: cmp.Or(r.Name, "Unnamed run"), Verdict: runVerdict(r), Warnings: r.Warnings}
	p.Facts = []fact{
		{"Data", r.Data.Name()},
		{"Training rows", humanize.Comma(r.Rows)},
		{"Read", duration(r.ReadSeconds)},
		{"Fit", duration(fitSeconds(r))},
		{"Threads", fmt.Sprint(r.Threads)},
		{"Kernels", r.Kernels},
		{"Seed", fmt.Sprint(r.Seed)},
	}
	if r.Split != nil {
		p.Facts = slices.Insert(p.Facts, 2, fact{"Held out", percent(r.Split.Test) + ", " + r.Split.String()})
	}
	p.add(metricsSection(r.Evaluation))
	p.add(tuningSection(r.Tuning))
	for _, s := range r.Stages {
		p.add(convergenceSection(s))
	}
	p.add(section{Title: "Model", Charts: []*chart{
		rocChart(r.Evaluation), confusionChart(r.Evaluation), residualsChart(r), weightsChart(r.Weights), importancesChart(r.Importances), clustersChart(r.Clusters), rankingChart(r.Result),
	}, Table: termsTable(r.Weights)})
	for _, s := range r.Stages {
		p.addFindings(s)
	}
	p.add(section{Title: "Stages", Table: stagesTable(r)})
	p.add(engineSection(r.Engine))
	p.add(lineageSection(r.Lineage))
	return p.write(w)
}

// runVerdict says whether every iterative stage converged. It is nil if there is none.
func runVerdict(r *pipeline.Record) (v *verdict) {
	for _, s := range r.Stages {
		if s.Convergence != nil {
			if v = verdictOf(s.Converged); !s.Converged {
				break
			}
		}
	}
	return v
}

func fitSeconds(r *pipeline.Record) (total float64) {
	for _, s := range r.Stages {
		total += s.FitSeconds
	}
	return total
}

func stagesTable(r *pipeline.Record) *table {
	t := &table{Head: slices.Concat(texts("", "Stage", "Type", "Outcome"), texts("number", "Fit time"))}
	total := fitSeconds(r)
	for _, s := range r.Stages {
		name := cell{Text: s.Name}
		for _, p := range slices.Sorted(maps.Keys(s.Params)) {
			name.Folded = append(name.Folded, fact{p, display.Value(s.Params[p])})
		}
		var result cell
		if s.Convergence != nil {
			result = outcome(s.Convergence).cell()
		}
		t.Rows = append(t.Rows, []cell{name, {Text: s.Type}, result, timeCell(s.FitSeconds, total)})
	}
	return t
}
