package ml

import (
	"context"

	"github.com/goml/goml/frame"
)

// A Categorical model learned which values some columns have.
type Categorical interface {
	// Seen returns the test of whether training had a text in the column, or nil if it learned no values of it.
	Seen(column string) func(text string) bool
}

// An Iterative model was fitted in steps.
type Iterative interface {
	// History returns how the fit went. It is empty for a model that was loaded from a file.
	History() History
}

// A Weighted model has a weight for each feature.
type Weighted interface {
	// LargestWeights returns the n weights with the largest effect, largest first.
	LargestWeights(n int) []Weight
}

// A Weight is one coefficient of a linear model.
type Weight struct {
	Feature string  `json:"feature"`
	Class   string  `json:"class,omitempty"`
	Value   float64 `json:"value"`
	Effect  float64 `json:"effect"` // Value times the feature's standard deviation, which compares across features
	// StdError and PValue are there if the model has them.
	StdError *float64 `json:"stdError,omitempty"`
	PValue   *float64 `json:"pValue,omitempty"`
}

// A Clustered model puts each row in one of its clusters.
type Clustered interface {
	// ClusterSizes returns the weight of the training rows in each cluster.
	ClusterSizes() []float64
}

// A Tabulated model has findings to show, on the terminal, in a run's record and in its report.
type Tabulated interface {
	Tables() []Table
}

// A Table is rows of plain text.
type Table struct {
	Title string     `json:"title"`
	Head  []string   `json:"head"`
	Rows  [][]string `json:"rows"`
}

// A Miner is a stage whose findings are too many to show whole, so a run keeps them in files.
type Miner interface {
	// Mined returns the findings. A [Reshaper]'s are output: its rows, as the later stages leave them.
	Mined(ctx context.Context, output frame.Frame) ([]Findings, error)
}

// Findings are the rows of one kind that a [Miner] found.
type Findings struct {
	Name string // a plural, such as "rules", which also names the file
	Rows frame.Frame
	Top  Table // the few rows to show; it needs no title
}
