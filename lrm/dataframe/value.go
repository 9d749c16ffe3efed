package dataframe

import (
	"cmp"
	"math"
	"strconv"
)

// A Value is one field of a row: text if Text is not empty, and otherwise a number.
// The Number of a text is its rank, which sorts before the text does: u2 precedes u10.
type Value struct {
	Number float64
	Text   string
}

// Number returns the value x.
func Number[N int | float64](x N) Value { return Value{Number: float64(x)} }

// IsText reports whether v is text.
func (v Value) IsText() bool { return v.Text != "" }

// Compare orders values by Number, and then by Text.
func (v Value) Compare(other Value) int {
	return cmp.Or(cmp.Compare(v.Number, other.Number), cmp.Compare(v.Text, other.Text))
}

// String returns the text, or else the number, rounded to four significant digits or to an integer.
func (v Value) String() string {
	switch magnitude := math.Abs(v.Number); {
	case v.IsText():
		return v.Text
	case magnitude >= 1000 && magnitude < 1e15:
		return strconv.FormatFloat(v.Number, 'f', 0, 64)
	}
	return strconv.FormatFloat(v.Number, 'g', 4, 64)
}
