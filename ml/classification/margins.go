package classification

import (
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
)

// marginsOp gives each class's margin under a model with one for each class, or with one for the second of two.
func (c classifier) marginsOp(stage ml.Stage, schema frame.Schema, model linear.Model, size int) (frame.Op, error) {
	in, err := ml.VectorInput(stage, schema, c.FeaturesCol, size)
	if err != nil {
		return frame.Op{}, err
	}
	if !model.Fits(size) || max(len(model.Intercepts), 2) != c.classes.Len() {
		return frame.Op{}, ml.ErrDamaged
	}
	packed := model.Pack()
	return frame.Op{In: []string{in.Name}, Out: c.rawField(), Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		return block.CheckProducts(cols[0], in, n, linearMargins(out, cols[0], n, &packed))
	}}, nil
}

// linearMargins makes the products in the output's own array, and then moves them to their places.
func linearMargins(out, x *frame.Column, n int, model *linear.Packed) []float64 {
	classes := max(len(model.Intercepts), 2)
	products := out.ResetDense(n, max(model.Width, classes))[:n*model.Width]
	tile := (&block.Block{Rows: n, X: x.Vectors}).Whole()
	tile.Mul(products, model.Weights, model.Width)
	raw := out.ResetDense(n, classes)
	if len(model.Intercepts) == 1 {
		mirrorMargins(raw, model.Intercepts[0])
		return raw
	}
	for i := range n {
		for k, b := range model.Intercepts {
			raw[i*classes+k] = products[i*model.Width+k] + b
		}
	}
	return raw
}

// mirrorMargins turns the margins in the first half of raw, plus an intercept, into the pairs −m, m.
func mirrorMargins(raw []float64, intercept float64) {
	for i, m := range slices.Backward(raw[:len(raw)/2]) {
		raw[2*i], raw[2*i+1] = -m-intercept, m+intercept
	}
}

// mirroredSoftmax turns pairs −m, m into probabilities, where m is the margin of the second class over the first.
func mirroredSoftmax(rows []float64, classes int) {
	for at := 0; at < len(rows); at += 2 {
		rows[at] = 0
	}
	linear.Softmax(rows, classes)
}

// largestClassWeights implements [ml.Weighted] for a row of coefficients for each class, or for the second of two.
func largestClassWeights(n int, features frame.Field, classes ml.Classes, coefficients [][]float64, std []float64) (largest []ml.Weight) {
	for _, at := range linear.Largest(coefficients, std, n) {
		w := linear.WeightOf(features, coefficients[at.Margin], std, at.Feature)
		w.Class = classes.Name(at.Margin + classes.Len() - len(coefficients))
		largest = append(largest, w)
	}
	return largest
}
