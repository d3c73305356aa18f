package sparkml

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/feature"
)

// kinds is a set of the kinds of values that a column may hold.
type kinds uint8

const (
	numberKind kinds = 1 << iota
	textKind
	listKind
	vectorKind
)

var (
	// kindsByTag has Spark's meaning of the tags: its labels are numbers.
	kindsByTag  = map[string]kinds{"number": numberKind, "label": numberKind, "target": numberKind, "weight": numberKind, "text": textKind, "list": listKind, "vector": vectorKind}
	kindsByType = map[frame.Type]kinds{frame.Float: numberKind, frame.Int: numberKind, frame.Bool: numberKind, frame.Text: textKind, frame.List: listKind, frame.Vector: vectorKind}
)

// A column is what is known of one that a stage reads.
type column struct {
	name   string
	kinds  kinds
	likely frame.Type // if the stage's learned values suggest one
}

func columnOf(name string, tags ...string) column {
	c := column{name: name}
	for _, tag := range tags {
		c.kinds |= kindsByTag[tag]
	}
	return c
}

// field returns the best guess at the column, which has no type if it may as well be text as numbers.
func (c column) field() frame.Field {
	f := frame.Field{Name: c.name}
	switch {
	case c.kinds&kindsByType[c.likely] != 0:
		f.Type = c.likely
	case c.kinds == textKind:
		f.Type = frame.Text
	case c.kinds == listKind:
		f.Type = frame.List
	case c.kinds == vectorKind:
		f.Type = frame.Vector
	case c.kinds&textKind == 0:
		f.Type = frame.Float
	}
	if f.Type == frame.Vector {
		f.Size = frame.UnknownSize
	}
	return f
}

// An input is the columns that a model reads and does not make. Spark saves nothing of them.
type input struct {
	schema  frame.Schema
	guessed map[string]bool // their types were neither given nor learned
	unsized map[string]bool // they may be vectors, and no stage has told their size yet
}

// columnsOf returns those that the stages read and none has made, with all that the stages tell of each.
func columnsOf(stages []*stage, like frame.Schema) (columns []column) {
	spellings := like.Names()
	for _, s := range stages {
		for _, c := range s.reads {
			spellings = append(spellings, c.name)
		}
	}
	var known []string
	at, made := map[string]int{}, map[string]bool{}
	for _, s := range stages {
		if s.class() == sqlClass {
			s.findColumns(known, spellings)
		}
		for _, c := range s.reads {
			switch i, seen := at[c.name]; {
			case made[c.name]:
			case !seen:
				at[c.name], columns, known = len(columns), append(columns, c), append(known, c.name)
			case columns[i].kinds&c.kinds != 0: // or else binding will tell of it
				if columns[i].kinds &= c.kinds; columns[i].likely == "" {
					columns[i].likely = c.likely
				}
			}
		}
		for _, name := range s.writes {
			if _, seen := at[name]; !seen && !made[name] && name != "" {
				known = append(known, name)
			}
			made[name] = true
		}
	}
	return columns
}

func inputOf(stages []*stage, like frame.Schema) *input {
	in, given := &input{guessed: map[string]bool{}, unsized: map[string]bool{}}, frame.IndexOf(like.Names())
	for _, c := range columnsOf(stages, like) {
		f := c.field()
		// Labels that are text show the type better than a sample does, in which all may look like numbers.
		if j, ok := given[c.name]; ok && c.kinds&kindsByType[like[j].Type] != 0 && f.Type != frame.Text {
			f.Type, f.Size = like[j].Type, like[j].Size
			in.unsized[c.name] = f.Size == frame.UnknownSize
		} else {
			in.guessed[c.name], in.unsized[c.name] = f.Type == "" || f.Type == frame.Float && c.kinds&textKind == 0, c.kinds&vectorKind != 0
		}
		in.schema = append(in.schema, f)
	}
	return in
}

// untyped returns the columns that are numbers only for want of knowing better.
func (in *input) untyped() (names []string) {
	for _, f := range in.schema {
		if in.guessed[f.Name] && f.Type == frame.Float {
			names = append(names, f.Name)
		}
	}
	return names
}

const remedy = "give a file of the training data with --like, or the types with --type"

// doubts tells where a score or a use of the model depends on a type that is not known.
func (in *input) doubts(stages []*stage, needed frame.Schema) (doubts []string) {
	var open []string
	for _, f := range needed {
		if f.Type == "" || f.Size == frame.UnknownSize {
			open = append(open, f.Name)
		}
	}
	if open != nil {
		doubts = append(doubts, fmt.Sprintf("Spark did not save the type or size of %s. A file tells its own, but to score single rows, %s", quoted(open), remedy))
	}
	var rounded, padded []string
	for _, s := range stages {
		if indexer, ok := s.model.(*feature.StringIndexerModel); ok {
			for j, c := range s.reads {
				if differInBlanks(indexer.Labels[j]) {
					padded = append(padded, c.name)
				}
			}
		}
		if imputer, ok := s.model.(*feature.ImputerModel); ok {
			for j, c := range s.reads {
				if x := imputer.Surrogates[j]; in.guessed[c.name] && x != math.Trunc(x) {
					rounded = append(rounded, c.name)
				}
			}
		}
	}
	if rounded != nil {
		doubts = append(doubts, fmt.Sprintf("an Imputer drops the fraction of its value in a column of integers, and Spark did not save the type of %s. "+
			"As in Spark, each file's own type decides, and single rows are floats; to fix the type, %s", quoted(rounded), remedy))
	}
	if padded != nil {
		doubts = append(doubts, fmt.Sprintf("some labels of %s differ only in blanks, which goml trims from a CSV cell that has no quotes; quote such cells", quoted(padded)))
	}
	return doubts
}

// differInBlanks reports whether trimming would make one label of two, or nothing of one.
func differInBlanks(labels []string) bool {
	seen := map[string]bool{}
	for _, label := range labels {
		trimmed := strings.Trim(label, " \t")
		if seen[trimmed] || trimmed == "" && label != "" {
			return true
		}
		seen[trimmed] = true
	}
	return false
}

func quoted(names []string) string {
	const most = 8
	text := fmt.Sprintf("%q", names[:min(len(names), most)])
	text = strings.ReplaceAll(text[1:len(text)-1], `" "`, `", "`)
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}

// among returns those of the names whose size is still open.
func (in *input) among(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !in.unsized[name] })
}
