// Package validate checks the range of a setting, and names the setting in the
// error. Combine several checks with [cmp.Or].
package validate

import (
	"fmt"
	"math"
)

// InRange returns an error if value is not between low and high, inclusive.
func InRange[T int | float64](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", name, low, high, value)
}

// AtLeast returns an error if value is below low or is not finite.
func AtLeast[T int | float64](name string, value, low T) error {
	if value >= low && !math.IsInf(float64(value), 0) {
		return nil
	}
	return fmt.Errorf("%s must be at least %v, not %v", name, low, value)
}

// Positive returns an error if value is not a finite number above 0.
func Positive(name string, value float64) error {
	if value > 0 && !math.IsInf(value, 0) {
		return nil
	}
	return fmt.Errorf("%s must be above 0, not %v", name, value)
}
