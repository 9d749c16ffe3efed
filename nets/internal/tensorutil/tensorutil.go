// Package tensorutil creates, copies and stores the float32 tensors of the networks.
package tensorutil

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/tensors"
)

// Arguments concatenates tensors into the argument list of a graph.
func Arguments(inputs, parameters []*tensors.Tensor) []any {
	arguments := make([]any, 0, len(inputs)+len(parameters))
	for _, t := range inputs {
		arguments = append(arguments, t)
	}
	for _, t := range parameters {
		arguments = append(arguments, t)
	}
	return arguments
}

// Floats returns a copy of a tensor's data.
func Floats(t *tensors.Tensor) []float32 { return tensors.MustCopyFlatData[float32](t) }

// TakeFloats copies a tensor's data into buffer, which it grows if needed, and frees the tensor.
func TakeFloats(buffer []float32, t *tensors.Tensor) []float32 {
	tensors.MustConstFlatData(t, func(data []float32) { buffer = append(buffer[:0], data...) })
	t.MustFinalizeAll()
	return buffer
}

// Release frees tensors immediately. The garbage collector does not account for device memory.
func Release(list []*tensors.Tensor) {
	for _, t := range list {
		t.MustFinalizeAll()
	}
}

// Zeros returns a tensor of zeros.
func Zeros(dimensions ...int) *tensors.Tensor {
	return tensors.FromShape(shapes.Make(dtypes.Float32, dimensions...))
}

// Overwrite zeroes a tensor, passes its data to write, and returns the tensor.
func Overwrite(t *tensors.Tensor, write func([]float32)) *tensors.Tensor {
	tensors.MustMutableFlatData(t, func(data []float32) {
		clear(data)
		write(data)
	})
	return t
}

// Build is [Overwrite] on a new tensor.
func Build(write func([]float32), dimensions ...int) *tensors.Tensor {
	return Overwrite(Zeros(dimensions...), write)
}

// CloneAll returns a copy of each tensor.
func CloneAll(list []*tensors.Tensor) (clones []*tensors.Tensor) {
	for _, t := range list {
		clone, err := t.Clone()
		if err != nil {
			panic(err) // only a finalized tensor fails, as in the Must calls above
		}
		clones = append(clones, clone)
	}
	return clones
}

// TruncatedNormal samples n values from N(0, σ²), truncated at 2σ.
func TruncatedNormal(rng *rand.Rand, σ float64, n int) []float32 {
	samples := make([]float32, 0, n)
	for len(samples) < n {
		if x := rng.NormFloat64(); math.Abs(x) <= 2 {
			samples = append(samples, float32(σ*x))
		}
	}
	return samples
}
