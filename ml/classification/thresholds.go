package classification

import (
	"slices"

	"github.com/goml/goml/ml"
)

// validateThresholds is the part of a classifier's Validate that concerns its thresholds.
func validateThresholds(thresholds []float64) error {
	if i := slices.Index(thresholds, 0); i >= 0 && slices.Contains(thresholds[i+1:], 0) {
		return ml.BadParam("thresholds", "at most one may be 0")
	}
	return nil
}

// matchThresholds fails unless there are no thresholds, or one for each class.
func matchThresholds(thresholds []float64, classes int) error {
	if thresholds != nil && len(thresholds) != classes {
		return ml.BadParam("thresholds", "needs a number for each of the %d classes, and has %d", classes, len(thresholds))
	}
	return nil
}

// chooser returns the rule that picks a class from the probabilities: the largest over its entry of thresholds, the
// first on a tie; or without those, of two classes, the second if it is above threshold.
func chooser(thresholds []float64, threshold float64) func(probabilities []float64) int {
	return func(probabilities []float64) (best int) {
		if len(probabilities) == 2 && thresholds == nil {
			if probabilities[1] > threshold {
				return 1
			}
			return 0
		}
		largest := -1.0
		for k, p := range probabilities {
			if thresholds != nil {
				p /= thresholds[k]
			}
			if p > largest {
				best, largest = k, p
			}
		}
		return best
	}
}
