package tensorutil

import (
	"slices"

	"github.com/gomlx/gomlx/core/tensors"
)

// Stored is a tensor in a saved agent, independent of GoMLX's release. Gob
// matches fields by name, so a field may be added, but never renamed or retyped.
type Stored struct {
	Dimensions []int
	Floats     []float32
}

// Encode returns the stored form of tensors.
func Encode(list []*tensors.Tensor) (stored []Stored) {
	for _, t := range list {
		stored = append(stored, Stored{slices.Clone(t.Shape().Dimensions), Floats(t)})
	}
	return stored
}

// Decode is the inverse of [Encode].
func Decode(stored []Stored) (list []*tensors.Tensor) {
	for _, s := range stored {
		list = append(list, tensors.FromFlatDataAndDimensions(s.Floats, s.Dimensions...))
	}
	return list
}
