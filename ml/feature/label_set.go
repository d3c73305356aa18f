package feature

import (
	"math"
	"strconv"
	"strings"

	"github.com/goml/goml/frame"
)

// A labelSet is the values that a column had in training, by index.
type labelSet struct {
	labels    []string
	fromSpark bool
}

// index returns the position of each label by its text. One from Spark is also there without the blanks around it,
// which goml's CSV reader trims and Spark's keeps, and for a column of numbers by its value, as Spark writes "3.0",
// "1.0E7" or "2.50". A label's own text comes first.
func (s labelSet) index(numbers bool) map[string]int {
	index := frame.IndexOf(s.labels)
	if !s.fromSpark {
		return index
	}
	alias := func(text string, k int) {
		if _, taken := index[text]; !taken && text != "" {
			index[text] = k
		}
	}
	for k, label := range s.labels {
		alias(strings.Trim(label, " \t"), k)
		x, err := strconv.ParseFloat(label, 64)
		if !numbers || err != nil || !strings.ContainsAny(label, ".I") {
			continue
		}
		values := frame.Column{Type: frame.Float, Floats: []float64{x, float64(float32(x))}}
		alias(values.Text(0), k)
		if x != math.Trunc(x) && strconv.FormatFloat(values.Floats[1], 'g', -1, 32) == strconv.FormatFloat(x, 'g', -1, 64) {
			alias(values.Text(1), k) // the column may be of single precision
		}
	}
	return index
}

// has returns the test of whether a text is a label.
func (s labelSet) has() func(string) bool {
	index := s.index(true)
	return func(text string) bool {
		_, ok := index[text]
		return ok
	}
}
