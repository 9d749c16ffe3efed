package optim

import (
	"math"

	"github.com/gomlx/gomlx/core/tensors"
)

// GoMLX's Go backend runs Adam as 14 passes over each array. The fused kernel applies the same
// operations in the same order in one pass, and so gives the same bits. It needs GOEXPERIMENT=simd.

// adamKernel updates an array of weights and its moments in place. It is nil without SIMD.
var adamKernel func(c adamCoefficients, weights, means, squares, gradients []float32)

// adamCoefficients are the scalars of one step.
type adamCoefficients struct {
	rate, epsilon                    float32
	meanCorrection, squareCorrection float32 // of the moments' bias toward 0
}

// applyFusedAdam is [Variables.ApplyGradients] for Adam on tensors in host memory.
func (v *Variables) applyFusedAdam(gradients []*tensors.Tensor) {
	correctBias := func(beta float32) float32 {
		return 1 / (1 - float32(math.Pow(float64(beta), float64(v.stepCount+1))))
	}
	c := adamCoefficients{float32(v.config.rate), float32(v.config.epsilon), correctBias(beta1), correctBias(beta2)}
	for i, gradient := range gradients {
		tensors.MustMutableFlatData(v.Parameters[i].MustValue(), func(weights []float32) {
			tensors.MustMutableFlatData(v.moments[2*i].MustValue(), func(means []float32) {
				tensors.MustMutableFlatData(v.moments[2*i+1].MustValue(), func(squares []float32) {
					tensors.MustConstFlatData(gradient, func(gradients []float32) { adamKernel(c, weights, means, squares, gradients) })
				})
			})
		})
	}
}
