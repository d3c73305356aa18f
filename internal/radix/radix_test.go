package radix

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortIsStableAndSelectAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var s Sorter
	for trial := range 300 {
		values := make([]float64, random.IntN(1+trial*trial/20))
		for i := range values {
			values[i] = []float64{random.NormFloat64(), float64(random.IntN(9) - 4), 1e9 + random.Float64(), math.Inf(1 - i%3), math.Exp(100 * random.NormFloat64())}[random.IntN(1+trial%5)]
		}
		keys, want, wanted := make([]uint64, len(values)), make([]int32, len(values)), []int(nil)
		for i, x := range values {
			if keys[i], want[i] = Key(x), int32(i); random.IntN(20) == 0 {
				wanted = append(wanted, i)
			}
		}
		slices.SortStableFunc(want, func(i, j int32) int { return cmp.Compare(values[i], values[j]) })
		selected := slices.Clone(keys)
		s.Select(selected, wanted)
		if got := s.Sort(keys); !slices.Equal(got, want) {
			t.Fatalf("%v: got the order %v, want %v", values, got, want)
		}
		for _, at := range wanted {
			if x := values[want[at]]; Float(selected[at]) != x || Float(keys[at]) != x {
				t.Fatalf("place %d has %v when selected and %v when sorted, want %v", at, Float(selected[at]), Float(keys[at]), x)
			}
		}
	}
}
