package feature

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/fuse"
)

// RFormulaModel is a fitted [RFormula].
type RFormulaModel struct {
	Params       RFormula
	Response     string     // may be empty
	Terms        [][]string // the columns that each is the product of
	HasIntercept bool
	Levels       map[string][]string // of each column of text, by index
	LabelLevels  []string            // empty unless the response is indexed
	FromSpark    bool                `cbor:",omitempty"` // as in a [StringIndexerModel]
}

// variables returns the columns of the terms, each once.
func (m *RFormulaModel) variables() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Terms...))))
}

// Seen implements [ml.Categorical].
func (m *RFormulaModel) Seen(column string) func(string) bool {
	if levels, isText := m.Levels[column]; isText {
		return labelSet{levels, m.FromSpark}.has()
	}
	return nil
}

// Bind implements [ml.Transformer]. Without the response in the input, it makes no label.
func (m *RFormulaModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	if len(m.Terms) == 0 || slices.ContainsFunc(m.Terms, func(term []string) bool { return len(term) == 0 }) {
		return nil, ml.ErrDamaged
	}
	inputs, err := schema.Select(m.variables()...)
	if err != nil {
		return nil, err
	}
	var ops, steps []frame.Op
	var numbers []int // the inputs that are not text
	for j, in := range inputs {
		levels, isText := m.Levels[in.Name]
		if !isText {
			if numbers = append(numbers, j); m.Params.HandleInvalid == "skip" {
				ops = append(ops, skipInvalid(in.Name))
			}
			continue
		}
		if !in.Type.IsScalar() && in.Type != "" {
			return nil, fmt.Errorf("column %q was text in training, and is of type %s", in.Name, in.Type)
		}
		indexing := indexOps(in, indexName(in.Name), labelSet{levels, m.FromSpark}, m.Params.HandleInvalid, "RFormula")
		ops, steps = append(ops, indexing[:len(indexing)-1]...), append(steps, indexing[len(indexing)-1]) // any filter, and the indices
	}
	features, err := m.featureOp(inputs, steps)
	if err != nil {
		return nil, err
	}
	if apply := features.Apply; m.Params.HandleInvalid == "error" {
		features.Apply = func(out *frame.Column, cols []*frame.Column, n int) error {
			for _, j := range numbers {
				if row, at := firstInvalid(cols[j:j+1], n); at >= 0 {
					return frame.BadCell(row, inputs[j].Name, "the value is missing or NaN; fill it in with an Imputer, or set handleInvalid to skip in the RFormula")
				}
			}
			return apply(out, cols, n)
		}
	}
	label, err := m.labelOps(schema)
	return slices.Concat(ops, []frame.Op{features}, label), err
}

// indexName names the indices of a column of text. Like the other columns that only featureOp sees, it starts with ~.
func indexName(column string) string { return "~" + column + " index" }

// featureOp adds the encoding of each term to the steps that index text, and joins them all in one op.
func (m *RFormulaModel) featureOp(inputs frame.Schema, steps []frame.Op) (frame.Op, error) {
	known, err := inputs.After(steps)
	if err != nil {
		return frame.Op{}, err
	}
	at := frame.IndexOf(known.Names())
	assembler := VectorAssembler{OutputCol: m.Params.FeaturesCol, HandleInvalid: "keep"}
	dropLast := m.HasIntercept
	for _, term := range m.Terms {
		var factors frame.Schema
		for _, name := range term {
			if _, isText := m.Levels[name]; isText {
				name = indexName(name)
			}
			factors = append(factors, known[at[name]])
		}
		output := "~" + strings.Join(term, ":")
		var encoder ml.Transformer = Interaction{InputCols: factors.Names(), OutputCol: output}
		switch first := factors[0]; {
		case len(term) > 1:
		case first.Name == term[0]:
			assembler.InputCols = append(assembler.InputCols, first.Name)
			continue
		default:
			encoder = &OneHotEncoderModel{OneHotEncoder{InputCol: first.Name, OutputCol: output, DropLast: new(dropLast)}, []int{len(first.Levels)}}
			dropLast = true
		}
		ops, err := encoder.Bind(factors)
		if err != nil {
			return frame.Op{}, err
		}
		steps, assembler.InputCols = append(steps, ops...), append(assembler.InputCols, output)
	}
	if known, err = inputs.After(steps); err != nil {
		return frame.Op{}, err
	}
	joined, err := assembler.Bind(known)
	if err != nil {
		return frame.Op{}, err
	}
	return fuse.Ops(inputs, steps, joined[0])
}

func (m *RFormulaModel) labelOps(schema frame.Schema) ([]frame.Op, error) {
	in, err := schema.Field(m.Response)
	switch absent := err != nil; {
	case absent || m.Response == "" || m.Response == m.Params.LabelCol:
		return nil, nil
	case !in.Type.IsScalar() && in.Type != "" || in.Type == frame.Text && len(m.LabelLevels) == 0:
		return nil, fmt.Errorf("the response, column %q, is of type %s, which it was not in training", in.Name, in.Type)
	case len(m.LabelLevels) > 0:
		return indexOps(in, m.Params.LabelCol, labelSet{m.LabelLevels, m.FromSpark}, m.Params.HandleInvalid, "RFormula"), nil
	}
	field := frame.Field{Name: m.Params.LabelCol, Type: frame.Float, Levels: in.Levels, From: in.Source()}
	return []frame.Op{{In: []string{in.Name}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		dst := out.ResetFloats(n)
		copy(dst, numbersIn(dst, cols[0]))
		out.Nulls = append(out.Nulls, cols[0].Nulls...)
		return nil
	}}}, nil
}
