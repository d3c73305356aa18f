// Package draft looks at a data file and writes a first pipeline file for it, as goml init does.
package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/profile"
)

// A Task is what a pipeline is for.
type Task string

// The tasks.
const (
	Classification Task = "classification"
	Regression     Task = "regression"
	Clustering     Task = "clustering"
	Ratings        Task = "ratings"
	Graph          Task = "graph"
)

// Tasks lists every task.
var Tasks = []Task{Classification, Regression, Clustering, Ratings, Graph}

// Options say what is wanted. The data decides the rest.
type Options struct {
	Label string // the column to predict, in any letter case
	Task  Task
	Trees bool // boosted trees, instead of a linear model
}

// A Draft is a proposed pipeline, and what it rests on. [Draft.YAML] is its file.
type Draft struct {
	Options
	Source  datasets.Source
	Rows    int64
	Columns []Column
	Classes []profile.Count // the label's, the most frequent first

	label      *Column
	pair       [2]string // user and item, or source and destination
	weight     string    // an edge's
	categories []string  // numbers that serve better as such
	castTo     string    // the type that the label needs
}

// A Column is one of the data's, and the part that it plays.
type Column struct {
	profile.Column
	Use    string // such as "number", "label" or "left out"
	Reason string // why it is left out
}

func (c *Column) leaveOut(reason string) { c.Use, c.Reason = "left out", reason }

func (c *Column) excluded() bool { return c.Reason != "" }

// New reads a source and proposes a pipeline. Its doubts go to ctx's observer as warnings.
func New(ctx context.Context, source datasets.Source, o Options) (*Draft, error) {
	data, err := datasets.Open(ctx, source)
	if err != nil {
		return nil, err
	}
	defer data.Unpersist()
	profiles, err := profile.Of(ctx, data, data.Schema().Names()...)
	if err != nil {
		return nil, err
	}
	if len(profiles) == 0 || profiles[0].Rows == 0 {
		return nil, ml.ErrNoRows
	}
	if i := slices.IndexFunc(profiles, namedAsAValue); i >= 0 && source.Options.Header == nil && source.Columns == nil {
		headless := source
		headless.Options.Header = new(false)
		if _, err := datasets.Peek(headless); err == nil { // the format has headers
			ml.Warn(ctx, "the first row is taken as data, as many other rows have %q too; data.columns can name the columns", profiles[i].Name)
			return New(ctx, headless, o)
		}
	}
	if types := numbersInText(profiles, source.Types); len(types) > 0 {
		ml.Warn(ctx, "text is taken as numbers in the columns %q; if one holds codes, make it text in data.types", slices.Sorted(maps.Keys(types)))
		maps.Copy(types, source.Types)
		source.Types = types
		return New(ctx, source, o)
	}
	d := &Draft{Options: o, Source: source, Rows: profiles[0].Rows}
	for _, p := range profiles {
		d.Columns = append(d.Columns, Column{Column: p})
	}
	if err := d.findLabel(data.Schema()); err != nil {
		return nil, err
	}
	if marker := d.gapMarker(); marker != "" && source.Options.NullValue == "" {
		marked := source
		marked.Options.NullValue = marker
		if _, err := datasets.Peek(marked); err == nil { // the format has the option
			ml.Warn(ctx, "%q is taken as a missing value, not as a label; if it is one, take nullValue out of the file", marker)
			return New(ctx, marked, o)
		}
	}
	if err := d.chooseTask(); err != nil {
		return nil, err
	}
	if d.Task == Ratings || d.Task == Graph {
		return d, d.choosePair()
	}
	if d.Task == Classification {
		d.countClasses(ctx)
	}
	return d, d.chooseFeatures(ctx, data)
}

// namedAsAValue reports whether a column's name is one of its usual values, as in a file of text with no header.
func namedAsAValue(c profile.Column) bool {
	return slices.ContainsFunc(c.Values.Sorted(max(c.Rows/20, 2)), func(v profile.Count) bool { return v.Text == c.Name })
}

// numbersInText returns the types to declare for numbers that the source stores as text, which would pass for
// categories. Whole ones may be meant as such, unless all is text, as in a table that was imported from CSV.
func numbersInText(columns []profile.Column, declared map[string]frame.Type) map[string]frame.Type {
	typed := slices.ContainsFunc(columns, func(c profile.Column) bool { return c.Type != frame.Text && declared[c.Name] == "" })
	types := map[string]frame.Type{}
	for _, c := range columns {
		if t := c.NumberType(); declared[c.Name] == "" && (t == frame.Float || t == frame.Int && !typed) {
			types[c.Name] = t
		}
	}
	return types
}

func (d *Draft) findLabel(schema frame.Schema) error {
	if d.Label == "" {
		return nil
	}
	i := schema.Index(d.Label)
	if i < 0 {
		i = slices.IndexFunc(schema, func(f frame.Field) bool { return strings.EqualFold(f.Name, d.Label) })
	}
	if i < 0 {
		return &frame.MissingColumnError{Name: d.Label, Have: schema.Names()}
	}
	d.label = &d.Columns[i]
	d.Label, d.label.Use = d.label.Name, "label"
	if kind, why := d.label.Kind(); kind == profile.Useless || kind == profile.Vector || d.label.Type == frame.List {
		return fmt.Errorf("column %q cannot be the label: %s", d.Label, cmp.Or(why, "it holds a "+string(d.label.Type)+" in each row"))
	}
	return nil
}

var (
	gapMarkers = regexp.MustCompile(`(?i)^(na|n/a|#n/a|null|nan|\?)$`)
	regionCode = regexp.MustCompile(`^[A-Z]{2}$`)
)

// gapMarker returns the text that stands for a missing label, if there is one. Among EU and AS, NA is North America.
func (d *Draft) gapMarker() (marker string) {
	if d.label == nil || d.label.Type != frame.Text {
		return ""
	}
	labels := d.label.Values.Sorted(1)
	i := slices.IndexFunc(labels, func(c profile.Count) bool { return gapMarkers.MatchString(c.Text) })
	if i < 0 || len(labels) < 3 || !slices.ContainsFunc(labels, func(c profile.Count) bool { return !regionCode.MatchString(c.Text) }) {
		return ""
	}
	return labels[i].Text
}

// countClasses also sees to it that the classifier finds the classes that a person would.
func (d *Draft) countClasses(ctx context.Context) {
	const rare = 5
	label, values := d.label, d.label.Values.Folded()
	d.Classes = values.Sorted(1)
	indices := label.Numbers.Min == 0 && label.Numbers.Max == float64(values.Len()-1) && !label.Numbers.Fractions
	signs := label.Numbers.Min == -1 && label.Numbers.Max == 1 && values.Len() == 2
	switch {
	case values.Len() < label.Values.Len():
		d.castTo = "lowercase"
		ml.Warn(ctx, "some labels differ only in letter case or blanks, and are taken as the same")
	case label.Type != frame.Text && !indices && !signs:
		d.castTo = "text"
	}
	if last := d.Classes[len(d.Classes)-1]; last.N < rare {
		ml.Warn(ctx, "the label %q is in only %d of the rows, too few to learn; is it a typing error?", last.Text, last.N)
	}
}

func (d *Draft) chooseFeatures(ctx context.Context, data frame.Frame) error {
	var features []*Column
	for i := range d.Columns {
		c := &d.Columns[i]
		if c == d.label {
			continue
		}
		kind, why := c.Kind()
		if c.Use = string(kind); why != "" {
			c.leaveOut(why)
			continue
		}
		if _, err := c.DateOrder(); kind == profile.Date && err != nil {
			c.leaveOut(err.Error())
			ml.Warn(ctx, "column %q is left out, as %v; to use it, set dateOrder", c.Name, err)
			continue
		}
		features = append(features, c)
	}
	if len(features) == 0 {
		return errors.New("no column can be a feature: each is the label, an id, empty or constant")
	}
	if d.label == nil {
		return nil
	}
	s, err := d.sample(ctx, data, features)
	const fewest = 40 // rows, below which anything may be chance
	if err != nil || len(s.labels) < fewest {
		return err
	}
	leaks, fault := s.copies(len(d.Classes)), "gives the label away"
	if leaks == nil && d.Task == Regression {
		leaks, fault = s.terms(), "is one of the parts that the label is the sum of"
	}
	for _, c := range leaks {
		if len(leaks) < len(features) {
			c.leaveOut("it " + fault)
			ml.Warn(ctx, "column %q %s, so it is left out; if it is known before the label is, take it off excludeCols", c.Name, fault)
		} else {
			ml.Warn(ctx, "column %q %s; make sure that it is known before the label is", c.Name, fault)
		}
	}
	for _, c := range s.columns {
		if !d.Trees && len(d.Classes) <= 2 && s.bent(c) {
			c.Use, d.categories = string(profile.Category), append(d.categories, c.Name)
		}
	}
	return nil
}
