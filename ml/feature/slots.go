package feature

import (
	"slices"

	"github.com/goml/goml/frame"
)

// slotCount returns how many numbers a column gives to a vector.
func slotCount(in frame.Field) int {
	if in.Type == frame.Vector {
		return in.Size
	}
	return 1
}

// isUnsized reports whether the schema leaves open how many numbers a column gives.
func isUnsized(in frame.Field) bool { return in.Size == frame.UnknownSize || in.Type == "" }

// slotName names entry k of a vector column, or a column of numbers.
func slotName(in frame.Field, k int) string {
	if in.Type == frame.Vector {
		return in.Slot(k)
	}
	return in.Source()
}

// addSlot lengthens the vector field f by entry k of in, with its name and its categories.
func addSlot(f *frame.Field, in frame.Field, k int) {
	f.Slots = append(f.Slots, slotName(in, k))
	f.Arity = addSparingly(f.Arity, f.Size, in.Categories(k))
	f.Indicators = addSparingly(f.Indicators, f.Size, in.IsIndicator(k))
	f.Size++
}

// addSparingly appends x to a list of n elements, which is nil as long as all are zero.
func addSparingly[T comparable](list []T, n int, x T) []T {
	var zero T
	if list == nil && x == zero {
		return nil
	}
	return append(append(list, make([]T, n-len(list))...), x)
}

// ofIndicators marks every entry of a vector field as a yes or no.
func ofIndicators(f frame.Field) frame.Field {
	f.Arity, f.Indicators = slices.Repeat([]int{2}, max(f.Size, 0)), slices.Repeat([]bool{true}, max(f.Size, 0))
	return f
}

// quantitiesLike returns the field of vectors that hold a number for each entry of in, under the same names.
func quantitiesLike(in frame.Field, name string) frame.Field {
	return frame.Field{Name: name, Type: frame.Vector, Size: in.Size, Slots: in.Slots, From: in.Source()}
}
