package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

// A Bench compares the iterations of one fit with and without the cache.
type Bench struct {
	Name  string `json:"name"`
	Stage string `json:"stage"` // the last iterative one
	Rows  int64  `json:"rows"`
	// CachedSeconds and UncachedSeconds are medians over the iterations after the first.
	CachedSeconds   float64 `json:"cachedSeconds"`
	UncachedSeconds float64 `json:"uncachedSeconds"`
	Speedup         float64 `json:"speedup"`
	Cached          Trial   `json:"cached"`
	Uncached        Trial   `json:"uncached"`
	// Shares holds the fits under smaller memory budgets, if any were asked for.
	Shares []Trial `json:"shares,omitempty"`
}

// A Trial is one fit of a [Bench].
type Trial struct {
	Share         float64   `json:"share"`  // the budget, as a share of what the cached fit held
	Memory        int64     `json:"memory"` // the most bytes held
	MedianSeconds float64   `json:"medianSeconds"`
	TotalSeconds  float64   `json:"totalSeconds"` // reading, and fitting every stage
	Steps         []ml.Step `json:"steps"`
}

// Bench fits the pipeline on an engine with the given configuration, then on one with no cache, where every pass
// reads the data and computes the features again. It fails unless the models are equal byte for byte.
//
// It tunes nothing. For each of the shares, between 0 and 1, it also fits with that share of the memory that the cached fit used.
func (f *File) Bench(ctx context.Context, config rdd.Config, shares ...float64) (*Bench, error) {
	fitOnly := *f
	fitOnly.Evaluate, fitOnly.Tune, fitOnly.Data = []Metric{}, nil, f.Data.Once()
	b := &Bench{Name: f.Name}
	var first []byte
	try := func(config rdd.Config) (t Trial, err error) {
		engine := rdd.NewEngine(config)
		defer engine.Close()
		run, err := fitOnly.Train(rdd.WithEngine(ctx, engine))
		if err != nil {
			return t, err
		}
		var model bytes.Buffer
		if err := run.Model.Write(&model); err != nil {
			return t, err
		}
		if first == nil {
			first = model.Bytes()
		} else if !bytes.Equal(first, model.Bytes()) {
			return t, errors.New("the model changed with the cache; did the data change meanwhile?")
		}
		b.Rows, t.TotalSeconds, t.Memory = run.Record.Rows, run.Record.ReadSeconds, run.Record.Engine.PeakBytes
		for _, s := range run.Record.Stages {
			if t.TotalSeconds += s.FitSeconds; s.Convergence != nil {
				b.Stage, t.Steps = s.Name, s.Steps
			}
		}
		if len(t.Steps) < 2 {
			return t, fmt.Errorf("%s has no iterations to compare: it needs a stage that takes two or more (raise maxIter; for LinearRegression, set solver to l-bfgs)", f.Name)
		}
		var seconds []float64
		for _, s := range t.Steps[1:] {
			seconds = append(seconds, s.Seconds)
		}
		slices.Sort(seconds)
		t.MedianSeconds = (seconds[(len(seconds)-1)/2] + seconds[len(seconds)/2]) / 2
		return t, nil
	}

	var err error
	if b.Cached, err = try(config); err != nil {
		return nil, err
	}
	for _, share := range slices.Sorted(slices.Values(shares)) {
		if !(share > 0 && share < 1) {
			return nil, fmt.Errorf("a share must be above 0 and below 1, not %v", share)
		}
		limited := config
		limited.Memory = int64(share*float64(b.Cached.Memory)) + 1
		t, err := try(limited)
		if err != nil {
			return nil, err
		}
		t.Share = share
		b.Shares = append(b.Shares, t)
	}
	config.NoCache = true
	if b.Uncached, err = try(config); err != nil {
		return nil, err
	}
	b.Cached.Share = 1
	b.CachedSeconds, b.UncachedSeconds = b.Cached.MedianSeconds, b.Uncached.MedianSeconds
	b.Speedup = b.UncachedSeconds / max(b.CachedSeconds, 1e-9)
	return b, nil
}
