//go:build goexperiment.simd

package optim

import "simd"

func init() { adamKernel = runAdamSIMD }

func runAdamSIMD(c adamCoefficients, weights, means, squares, gradients []float32) {
	one, rate, epsilon := simd.BroadcastFloat32s(1), simd.BroadcastFloat32s(c.rate), simd.BroadcastFloat32s(c.epsilon)
	meanDecay, meanCorrection := simd.BroadcastFloat32s(beta1), simd.BroadcastFloat32s(c.meanCorrection)
	squareDecay, squareCorrection := simd.BroadcastFloat32s(beta2), simd.BroadcastFloat32s(c.squareCorrection)
	for i := 0; i < len(weights); i += one.Len() {
		weight, _ := simd.LoadFloat32sPart(weights[i:])
		mean, _ := simd.LoadFloat32sPart(means[i:])
		square, _ := simd.LoadFloat32sPart(squares[i:])
		gradient, _ := simd.LoadFloat32sPart(gradients[i:])

		mean = meanDecay.Mul(mean).Add(one.Sub(meanDecay).Mul(gradient))
		square = squareDecay.Mul(square).Add(one.Sub(squareDecay).Mul(gradient.Mul(gradient)))
		weight = weight.Sub(rate.Mul(mean.Mul(meanCorrection)).Div(square.Mul(squareCorrection).Sqrt().Add(epsilon)))

		weight.StorePart(weights[i:])
		mean.StorePart(means[i:])
		square.StorePart(squares[i:])
	}
}
