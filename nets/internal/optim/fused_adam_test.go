//go:build goexperiment.simd

package optim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// runRandomSteps applies gradients of many magnitudes, and returns the weights and then the moments.
func runRandomSteps(t *testing.T, firstStep int64, expectFused bool) (values []float32) {
	rng := rand.New(rand.NewPCG(1, 2))
	sampleTensors := func() (list []*tensors.Tensor) {
		for _, size := range []int{1, 7, 16, 101} { // shorter and longer than a vector
			samples := tensorutil.TruncatedNormal(rng, math.Pow(10, float64(2-rng.IntN(14))), size)
			samples[size/2] *= float32(rng.IntN(2))
			list = append(list, tensors.FromFlatDataAndDimensions(samples, size))
		}
		return list
	}
	parameters := sampleTensors()
	o := Optimizer{
		Config: Adam(5e-5, 1e-8), Backend: testkit.Must(tensorutil.ResolveBackend(nil)),
		Gradients: func(gradients, _ []*graph.Node) []*graph.Node { return gradients },
	}
	testkit.Must(0, o.Reset(parameters, State{StepCount: firstStep}))
	if isFused := o.gradients != nil; isFused != expectFused {
		t.Fatalf("isFused is %t, expected %t", isFused, expectFused)
	}
	for range 2 * flushInterval {
		testkit.Must(0, o.Step(parameters, nil, sampleTensors()))
	}
	for _, tensor := range slices.Concat(parameters, o.State().Moments) {
		values = append(values, tensorutil.Floats(tensor)...)
	}
	return values
}

func TestStep_FusedAdamEqualsGoMLX(t *testing.T) {
	kernel := adamKernel
	defer func() { adamKernel = kernel }()
	for _, firstStep := range []int64{0, 5000, 1 << 25} {
		adamKernel = nil
		expected := runRandomSteps(t, firstStep, false)
		adamKernel = kernel
		if got := runRandomSteps(t, firstStep, true); !slices.Equal(got, expected) {
			t.Errorf("from step %d, the fused kernel gives %v, expected %v", firstStep, got, expected)
		}
	}
}
