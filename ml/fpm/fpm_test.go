package fpm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/check"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/fpm"
	"github.com/goml/goml/rdd"
)

type row = map[string]any

// frameOf has the lists as both items and sequence.
func frameOf(lists [][]string) frame.Frame {
	type both struct {
		Items    []string `goml:"items"`
		Sequence []string `goml:"sequence"`
	}
	rows := make([]both, len(lists))
	for i, list := range lists {
		rows[i] = both{list, list}
	}
	return check.Must(frame.FromStructs(rows))
}

func rowsOf(f frame.Frame, err error) []row {
	return check.Must(frame.ToStructs[row](context.Background(), check.Must(f, err)))
}

// word joins a list of one-letter items, in order.
func word(list any) string { return strings.Join(slices.Sorted(slices.Values(list.([]string))), "") }

func itemsetsOf(m *fpm.FPGrowthModel) map[string]int64 {
	found := map[string]int64{}
	for _, r := range rowsOf(m.FreqItemsets()) {
		found[word(r["items"])] += r["freq"].(int64)
	}
	return found
}

func patternsOf(ctx context.Context, p fpm.PrefixSpan, sequences [][]string) map[string]int64 {
	found := map[string]int64{}
	for _, r := range rowsOf(p.FindFrequentSequentialPatterns(ctx, frameOf(sequences))) {
		found[strings.Join(r["sequence"].([]string), " ")] += r["freq"].(int64)
	}
	return found
}

func TestSparksAnswers(t *testing.T) {
	var want struct {
		Baskets, Sequences [][]string
		Itemsets, Patterns map[string]int64
		Rules              map[string][]float64
		Predictions        []string
	}
	check.Must(0, json.Unmarshal(check.Must(os.ReadFile("testdata/spark.json")), &want))
	m := check.Must(fpm.FPGrowth{MinSupport: new(0.125), MinConfidence: new(0.7)}.Fit(t.Context(), frameOf(want.Baskets)))
	if got := itemsetsOf(m); !maps.Equal(got, want.Itemsets) {
		t.Errorf("got %v, want %v", got, want.Itemsets)
	}
	rules := rowsOf(m.AssociationRules())
	if len(rules) != len(want.Rules) {
		t.Errorf("%d rules, want %d", len(rules), len(want.Rules))
	}
	for _, r := range rules {
		name := word(r["antecedent"]) + " " + word(r["consequent"])
		check.Floats(t, name, []float64{r["confidence"].(float64), r["lift"].(float64), r["support"].(float64)}, want.Rules[name], 1e-9)
	}
	for i, r := range rowsOf(frameOf(want.Baskets).Transform(m)) {
		if got := word(r["prediction"]); got != want.Predictions[i] {
			t.Errorf("%v predicts %q, want %q", want.Baskets[i], got, want.Predictions[i])
		}
	}
	if got := patternsOf(t.Context(), fpm.PrefixSpan{ItemSeparator: ",", MinSupport: new(0.3), MaxPatternLength: new(4)}, want.Sequences); !maps.Equal(got, want.Patterns) {
		t.Errorf("got %v, want %v", got, want.Patterns)
	}
}

// quiet returns a context with so many threads, which also sets the number of groups, and no warnings.
func quiet(t *rapid.T) context.Context {
	engine := rdd.NewEngine(rdd.Config{Threads: rapid.IntRange(1, 3).Draw(t, "threads")})
	t.Cleanup(engine.Close)
	return ml.WithObserver(rdd.WithEngine(t.Context(), engine), ml.Observer{Warning: func(string) {}})
}

// subsets returns the sets of some items, the empty one first.
func subsets(items []string) [][]string {
	all := [][]string{{}}
	for _, item := range slices.Compact(slices.Sorted(slices.Values(items))) {
		for _, set := range all {
			all = append(all, append(slices.Clip(set), item))
		}
	}
	return all
}

func frequent(counts map[string]int64, support float64, rows int) map[string]int64 {
	maps.DeleteFunc(counts, func(key string, n int64) bool { return key == "" || float64(n) < math.Ceil(support*float64(rows)) })
	return counts
}

func TestFPGrowthMatchesEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		baskets := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching("[a-h]"), 1, 9), 1, 60).Draw(t, "baskets")
		support, counts := rapid.Float64Range(0, 0.5).Draw(t, "support"), map[string]int64{}
		for _, basket := range baskets {
			for _, set := range subsets(basket) {
				counts[word(set)]++
			}
		}
		m := check.Must(fpm.FPGrowth{MinSupport: &support, MinConfidence: new(0.5)}.Fit(quiet(t), frameOf(baskets)))
		if got, want := itemsetsOf(m), frequent(counts, support, len(baskets)); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		rules := rowsOf(m.AssociationRules())
		for i, r := range rowsOf(frameOf(baskets).Transform(m)) {
			var want []string
			lacks := func(item string) bool { return !slices.Contains(baskets[i], item) }
			for _, rule := range rules {
				if item := word(rule["consequent"]); !slices.ContainsFunc(rule["antecedent"].([]string), lacks) && lacks(item) && !slices.Contains(want, item) {
					want = append(want, item)
				}
			}
			if got := r["prediction"].([]string); !slices.Equal(got, want) {
				t.Fatalf("%v predicts %v, want %v", baskets[i], got, want)
			}
		}
	})
}

func TestPrefixSpanMatchesEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sequences := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching("[a-d]?(, ?[a-d]){0,2}"), 1, 5), 1, 10).Draw(t, "sequences")
		p := fpm.PrefixSpan{MinSupport: new(rapid.Float64Range(0, 0.7).Draw(t, "support")), MaxPatternLength: new(rapid.IntRange(1, 5).Draw(t, "length")), ItemSeparator: ","}
		counts := map[string]int64{}
		for _, sequence := range sequences {
			lengths := map[string]int{"": 0}
			for _, event := range sequence {
				for prefix, n := range maps.Clone(lengths) {
					for _, set := range subsets(strings.Fields(strings.ReplaceAll(event, ",", " ")))[1:] {
						if n+len(set) <= *p.MaxPatternLength {
							lengths[strings.TrimSpace(prefix+" "+strings.Join(set, ","))] = n + len(set)
						}
					}
				}
			}
			for pattern := range lengths {
				counts[pattern]++
			}
		}
		if got, want := patternsOf(quiet(t), p, sequences), frequent(counts, *p.MinSupport, len(sequences)); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnEventIsOneItemByDefault(t *testing.T) {
	got := patternsOf(t.Context(), fpm.PrefixSpan{MinSupport: new(1.0)}, [][]string{{"a,b", "x", "c", "c"}, nil, {"c", "a,b", "c"}})
	if want := map[string]int64{"a,b": 2, "c": 2, "a,b c": 2, "c c": 2}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExplosionsAreRefused(t *testing.T) {
	data := frameOf([][]string{strings.Split("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "")})
	_, err := fpm.FPGrowth{}.Fit(t.Context(), data)
	check.Error(t, err, "over 2000000 patterns", "raise minSupport")
}

func TestDamagedModelsAreRefused(t *testing.T) {
	for _, sets := range [][][]int32{{{0}}, {{0}, {2}}, {{0}, {-1}}, {{0}, {}}, {{0}, {0, 1}}} {
		_, err := frameOf(nil).Transform(&fpm.FPGrowthModel{Items: []string{"a", "b"}, Sets: sets, Freqs: []int64{1, 1}, NumTrainingRecords: 1})
		check.Error(t, err, "damaged")
	}
}

func shoppers(rows int) frame.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	zipf, lists := rand.NewZipf(random, 1.1, 8, 1999), make([][]string, rows)
	for i := range lists {
		for range 4 + random.IntN(13) {
			lists[i] = append(lists[i], fmt.Sprint("item", zipf.Uint64()))
		}
	}
	return frameOf(lists)
}

func BenchmarkFPGrowth(b *testing.B) {
	data := shoppers(100_000)
	for b.Loop() {
		check.Must(fpm.FPGrowth{MinSupport: new(0.0005)}.Fit(b.Context(), data))
	}
}

func BenchmarkPrefixSpan(b *testing.B) {
	data := shoppers(100_000)
	for b.Loop() {
		check.Must(fpm.PrefixSpan{MinSupport: new(0.001)}.FindFrequentSequentialPatterns(b.Context(), data))
	}
}
