package fittedq

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestValueTransform_InvertibleAndMonotonic(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		transform, size := valueTransform{squash: rng.IntN(2) == 0, advantage: 1 + 30*rng.Float32()}, math.Pow(10, 4*rng.Float64()-3)
		expected := []float32{float32(size * rng.NormFloat64()), float32(size * rng.NormFloat64()), float32(size * rng.NormFloat64())}
		slices.Sort(expected)
		q := slices.Clone(expected)
		transform.encode(q)
		sorted := slices.IsSorted(q)
		transform.decode(q)
		for a := range q {
			if !sorted || math.Abs(float64(q[a]-expected[a])) > 1e-4*size {
				t.Fatalf("%+v turns %v into %v; in order: %v", transform, expected, q, sorted)
			}
		}
	}
}
