package qnet

import (
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// The networks of all machine states are stacked as heads, so that one graph runs
// them all. The parameters are each layer's weights [heads, in, out], and then the
// concatenated biases of all layers, [heads, 1, Σ out]: each tensor costs Adam a
// dozen operations, however small it is.

// forward maps x [1 or heads, rows, groups] to q [heads, rows, actions]. It passes
// each layer's activations to onLayer, while they are in the CPU cache.
func forward(x *graph.Node, parameters []*graph.Node, onLayer func(*graph.Node)) *graph.Node {
	layers, biases, start := parameters[:len(parameters)-1], parameters[len(parameters)-1], 0
	h := broadcastToHeads(x, biases.Shape().Dim(0))
	for i, w := range layers {
		end := start + w.Shape().Dim(2)
		h, start = graph.Add(applyWeights(h, layers, i), graph.SliceAxis(biases, 2, graph.AxisRange(start, end))), end
		if i+1 < len(layers) {
			h = activation.Relu(h)
		}
		onLayer(h)
	}
	return h
}

// applyWeights multiplies h by the weights of layer i.
func applyWeights(h *graph.Node, layers []*graph.Node, i int) *graph.Node {
	if i+1 < len(layers) {
		return batchMatMul(h, layers[i])
	}
	// With so few outputs, this form of the same product is faster, and so is its gradient.
	return graph.Einsum("hij,hkj->hik", h, graph.Transpose(layers[i], 1, 2))
}

// inferenceForward takes x and the parameters, and returns q.
func inferenceForward(in []*graph.Node) []*graph.Node {
	return []*graph.Node{forward(in[0], in[1:], func(*graph.Node) {})}
}

// trainingForward takes a training batch's xᵀ, an x that starts with its rows, and the
// parameters. It returns each layer's activations for those rows, and then q for all rows.
func trainingForward(in []*graph.Node) (activations []*graph.Node) {
	rows := graph.AxisRange(0, in[0].Shape().Dim(2))
	q := forward(in[1], in[2:], func(h *graph.Node) { activations = append(activations, graph.SliceAxis(h, 1, rows)) })
	return append(activations, q)
}

// computeGradients returns the gradient of the loss ½ Σ count × (q − mean)² for
// each parameter, from the activations of [forward] and each layer's transposed input.
//
// GoMLX differentiates back to each layer's output. The gradient of the weights is
// then inputᵀ × that, written here because this layout is three times as fast on the
// Go backend as the one that GoMLX chooses. In the first layer's inputᵀ, one input
// represents each group.
func computeGradients(mean, count *graph.Node, inputsT, activations, parameters []*graph.Node) []*graph.Node {
	layers, q := parameters[:len(parameters)-1], activations[len(activations)-1]
	loss := graph.MulScalar(graph.ReduceAllSum(graph.Mul(count, graph.Square(graph.Sub(q, mean)))), 0.5)
	gradient := autodiff.Gradient(loss, q)[0]

	weightGradients, biasGradients := make([]*graph.Node, len(layers)), make([]*graph.Node, len(layers))
	for i := len(layers) - 1; i >= 0; i-- {
		biasGradients[i] = graph.ReduceSum(gradient, 1)
		weightGradients[i] = batchMatMul(broadcastToHeads(inputsT[i], q.Shape().Dim(0)), gradient)
		if i > 0 {
			gradient = backpropagate(gradient, applyWeights(reluMask(activations[i-1]), layers, i), activations[i-1])
		}
	}
	return append(weightGradients, graph.InsertAxes(graph.Concatenate(biasGradients, 1), 1))
}

// reluMask is the identity on the output h of a ReLU, with the derivative of that ReLU.
func reluMask(h *graph.Node) *graph.Node { return graph.Mul(h, graph.StopGradient(graph.Sign(h))) }

// backpropagate maps the gradient at y to the gradient at x. The graph does not compute y itself.
func backpropagate(gradient, y, x *graph.Node) *graph.Node {
	y = graph.IdentityWithCustomGradient(y, func(_, _ *graph.Node) *graph.Node { return gradient })
	return autodiff.Gradient(graph.ReduceAllSum(y), x)[0]
}

func batchMatMul(a, b *graph.Node) *graph.Node { return graph.Einsum("hij,hjk->hik", a, b) }

func broadcastToHeads(x *graph.Node, heads int) *graph.Node {
	return graph.BroadcastToDims(x, heads, x.Shape().Dim(1), x.Shape().Dim(2))
}
