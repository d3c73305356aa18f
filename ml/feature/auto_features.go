package feature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/profile"
)

func init() {
	ml.RegisterEstimator(AutoFeatures.Fit, "Imputes, encodes and scales every column by its type, into one vector.")
}

// AutoFeatures turns a raw table into feature vectors. It leaves out ids, and what is empty or constant.
type AutoFeatures struct {
	LabelCol      string   `reads:"label" doc:"The label, which is no feature; nor is a column that it was made from."`
	InputCols     []string `reads:"any" doc:"The columns to use; by default all."`
	ExcludeCols   []string `reads:"any" doc:"Columns to leave out, instead of inputCols."`
	OutputCol     string   `writes:"vector" default:"features" doc:"The column of vectors."`
	CategoryCols  []string `reads:"number,text" doc:"Columns to take as categories, whatever they look like."`
	TextCols      []string `reads:"text" doc:"Columns to take as free text, whatever they look like."`
	Encoding      string   `default:"linear" oneof:"linear,trees" doc:"For trees, numbers stay as they are, a category is one index, and what is missing is NaN."`
	MaxCategories *int     `default:"1000" range:"[1,50000]" doc:"The most categories of a column; the rarer share one feature."`
	MaxWords      *int     `default:"10000" range:"[1,50000]" doc:"The most words of a text column; for trees, at most 200."`
	DateOrder     string   `default:"auto" oneof:"auto,dayFirst,monthFirst" doc:"How to read 3/4/2024; by default the column's other dates must tell."`
}

// Validate checks that the lists of columns agree.
func (a AutoFeatures) Validate() error {
	if len(a.InputCols) > 0 && len(a.ExcludeCols) > 0 {
		return ml.BadParam("excludeCols", "give inputCols or excludeCols, not both")
	}
	if a.LabelCol != "" && slices.Contains(a.InputCols, a.LabelCol) {
		return ml.BadParam("inputCols", "%q is the label, so it cannot be a feature", a.LabelCol)
	}
	for _, name := range slices.Concat(a.CategoryCols, a.TextCols) {
		param := "categoryCols"
		if slices.Contains(a.TextCols, name) {
			if param = "textCols"; slices.Contains(a.CategoryCols, name) {
				return ml.BadParam(param, "%q is in categoryCols too; choose one", name)
			}
		}
		if name == a.LabelCol || slices.Contains(a.ExcludeCols, name) || len(a.InputCols) > 0 && !slices.Contains(a.InputCols, name) {
			return ml.BadParam(param, "%q is not among the columns to use", name)
		}
	}
	return nil
}

// Fit decides what each column is, and learns how to encode it.
func (a AutoFeatures) Fit(ctx context.Context, data frame.Frame) (*AutoFeaturesModel, error) {
	a, err := ml.Prepare(a, data.Schema())
	if err != nil {
		return nil, err
	}
	profiles, err := profile.Of(ctx, data, a.inputs(data.Schema())...)
	if err != nil {
		return nil, err
	}
	m := &AutoFeaturesModel{Params: a}
	for i := range profiles {
		p := &profiles[i]
		if p.Rows == 0 {
			return nil, ml.ErrNoRows
		}
		c, err := a.learn(p, len(profiles) == 1 || len(a.InputCols) > 0)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", p.Name, err)
		}
		if strays := p.Strays(c.Kind); strays != "" {
			ml.Warn(ctx, "column %q: %s", p.Name, strays)
		}
		if c.Kind == profile.Category && p.Numbers.Count+p.Times.Count > 0.9*float64(p.Rows-p.Missing) && c.Other && p.Note != "" {
			ml.Warn(ctx, "column %q is taken as categories: %s", p.Name, p.Note)
		}
		m.Columns = append(m.Columns, c)
	}
	if !slices.ContainsFunc(m.Columns, AutoColumn.used) {
		return nil, errors.New("no column can be a feature: each is the label, excluded, an id, empty or constant; goml init shows which")
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (a AutoFeatures) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return a.Fit(ctx, data)
}

func (a AutoFeatures) inputs(schema frame.Schema) (names []string) {
	if len(a.InputCols) > 0 {
		return a.InputCols
	}
	excluded := frame.IndexOf(a.ExcludeCols)
	label, _ := schema.Field(a.LabelCol)
	for _, f := range schema {
		if _, ok := excluded[f.Name]; !ok && (a.LabelCol == "" || f.Source() != label.Source()) {
			names = append(names, f.Name)
		}
	}
	return names
}

// learn works out a column's encoding. Numbers that the user chose are never taken for ids.
func (a AutoFeatures) learn(p *profile.Column, chosen bool) (c AutoColumn, err error) {
	c = AutoColumn{Name: p.Name, Missing: p.Missing > 0}
	switch c.Kind, c.Reason = p.Kind(); {
	case c.Kind == profile.Useless:
	case slices.Contains(a.TextCols, p.Name):
		c.Kind, c.Reason = profile.Text, ""
	case slices.Contains(a.CategoryCols, p.Name) || p.Levels != nil && p.Type == frame.Float:
		c.Kind, c.Reason = profile.Category, ""
	case c.Kind == profile.ID && chosen && p.Type != frame.Text:
		c.Kind, c.Reason = profile.Number, ""
	}
	switch c.Kind {
	case profile.Number:
		c.Mean, c.Std, c.Missing = p.Numbers.Mean, p.Numbers.Std(), int64(p.Numbers.Count) < p.Rows
		c.FromText, c.DecimalComma, c.Percent = p.Type == frame.Text, p.DecimalComma, p.Percent
		if math.IsNaN(c.Std - c.Std) {
			err = errors.New("its numbers are too large to scale; leave it out, or take their logarithms")
		}
	case profile.Date:
		const day = 24 * time.Hour
		span, days, clocks := p.Span()
		c.Mean, c.Std, c.Missing = p.Times.Mean, p.Times.Std(), int64(p.Times.Count) < p.Rows
		c.Months, c.Weekdays, c.Hours = span >= 300*day, days && span >= 14*day, clocks && span >= 2*day // once a cycle repeats, or nearly
		if c.DateOrder = a.DateOrder; c.DateOrder == "auto" {
			if c.DateOrder, err = p.DateOrder(); err != nil {
				err = fmt.Errorf("%w; set dateOrder to dayFirst or monthFirst, or write dates as 2024-12-31", err)
			}
		}
	case profile.Category:
		err = c.learnCategories(p, *a.MaxCategories)
	case profile.Text:
		most := *a.MaxWords
		if a.Encoding == "trees" {
			most = min(most, 200)
		}
		c.learnWords(p, most)
	case profile.Vector:
		c.Size = p.Size
	}
	return c, err
}
