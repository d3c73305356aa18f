package feature

import "testing"

func TestSparksLabelsAreFoundAsGomlReadsThem(t *testing.T) {
	labels := []string{"3.0", "1.0E7", "2.50", " Private", " a", "a", "007", "0.1", " "}
	index := labelSet{labels, true}.index(true)
	for text, want := range map[string]int{"3": 0, "3.0": 0, "10000000": 1, "2.5": 2, "Private": 3, labels[4]: 4, "a": 5, "0.10000000149011612": 7, "7": -1, "": -1} {
		if got, ok := index[text]; ok != (want >= 0) || ok && got != want {
			t.Errorf("%q: got %d, %t; want %d", text, got, ok, want)
		}
	}
	if _, ok := (labelSet{labels, true}).index(false)["3"]; ok {
		t.Error(`the text "3" is taken for "3.0"`)
	}
	if got := len(labelSet{labels, false}.index(true)); got != len(labels) {
		t.Errorf("goml's own %d labels have %d spellings", len(labels), got)
	}
}
