package actorcritic

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"

	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A3C, ACER and PPO share one network: a dense layer with ReLU, an LSTM, and a
// dense layer that gives the policy's logits and then the critic's values.
// These are the indices of its parameters, whose order is part of saved agents.
const (
	encoderWeights = iota
	encoderBiases
	gateWeights // the gates are concatenated: input, forget, output, candidate
	gateBiases
	headWeights
	headBiases
	recurrentWeights
	parameterCount
)

// The LSTM's units are initialised with time scales of up to this many steps
// (Tallec and Ollivier, 2018). With the usual forget bias of 1, the cue is lost
// before a random walk reaches the end of a T-maze.
const maxTimeScale = 50

// initParameters samples the parameters. The policy starts near uniform, and the
// encoder suits observations in which few entries are nonzero.
func initParameters(rng *rand.Rand, features, width, hidden, outputs int) []*tensors.Tensor {
	normal := func(σ float64, rows, columns int) *tensors.Tensor {
		return tensors.FromFlatDataAndDimensions(tensorutil.TruncatedNormal(rng, σ, rows*columns), rows, columns)
	}
	fanInScale := func(inputs int) float64 { return 1 / math.Sqrt(float64(inputs)) }
	return []*tensors.Tensor{
		encoderWeights: normal(min(0.5, 4*fanInScale(features)), features, width),
		encoderBiases:  tensors.FromScalarAndDimensions(float32(0.1), 1, width),
		gateWeights:    normal(fanInScale(width), width, 4*hidden),
		gateBiases: tensorutil.Build(func(biases []float32) {
			for i := range hidden {
				forget := float32(math.Log(1 + maxTimeScale*rng.Float64()))
				biases[i], biases[hidden+i] = -forget, forget
			}
		}, 1, 4*hidden),
		headWeights:      normal(fanInScale(hidden)/10, hidden, outputs),
		headBiases:       tensorutil.Zeros(1, outputs),
		recurrentWeights: normal(fanInScale(hidden), hidden, 4*hidden),
	}
}

// An unrolled network holds the forward pass of a batch of sequences. Row
// t × sequences + s of each of its matrices belongs to step t of sequence s.
type unrolled struct {
	encoder, gateInput, head layer
	hidden, cell             *graph.Node // after the last step

	gates    []*graph.Node // of each step, before their activations
	previous []*graph.Node // the hidden state that each step read
}

// A layer is the input of a dense layer and its output before the activation.
type layer struct{ in, out *graph.Node }

// unroll runs the network on x, from an initial state [sequences, units].
// Where stateMask, which may be nil, is 0, an episode starts and the state is zeroed.
// GoMLX's LSTM layer has no such reset; a test checks that the two agree otherwise.
func unroll(x, stateMask, hidden, cell *graph.Node, p []*graph.Node) *unrolled {
	dense := func(x *graph.Node, weights int) layer {
		return layer{x, graph.Add(graph.MatMul(x, p[weights]), p[weights+1])}
	}
	u := &unrolled{encoder: dense(x, encoderWeights)}
	u.gateInput = dense(activation.Relu(u.encoder.out), gateWeights)
	sequences := hidden.Shape().Dim(0)
	var all []*graph.Node
	for t := range x.Shape().Dim(0) / sequences {
		if stateMask != nil {
			mask := rowsAt(stateMask, t, sequences)
			hidden, cell = graph.Mul(hidden, mask), graph.Mul(cell, mask)
		}
		z := graph.Add(rowsAt(u.gateInput.out, t, sequences), graph.MatMul(hidden, p[recurrentWeights]))
		u.gates, u.previous = append(u.gates, z), append(u.previous, hidden)
		gate := graph.Split(z, 1, 4)
		cell = graph.Add(graph.Mul(graph.Sigmoid(gate[1]), cell), graph.Mul(graph.Sigmoid(gate[0]), graph.Tanh(gate[3])))
		hidden = graph.Mul(graph.Sigmoid(gate[2]), graph.Tanh(cell))
		all = append(all, hidden)
	}
	u.head, u.hidden, u.cell = dense(graph.Concatenate(all, 0), headWeights), hidden, cell
	return u
}

// rowsAt returns the rows of step t.
func rowsAt(x *graph.Node, t, sequences int) *graph.Node {
	return graph.SliceAxis(x, 0, graph.AxisRange(t*sequences, (t+1)*sequences))
}

// gradients returns the gradient of a loss for each parameter. GoMLX differentiates back
// through time to each layer's output. The weights' gradients are then taken for
// all steps at once, which saves a matrix of their size for each step.
func (u *unrolled) gradients(loss *graph.Node) []*graph.Node {
	outputGradients := autodiff.Gradient(loss, append([]*graph.Node{u.head.out}, u.gates...)...)
	headGradient, gateGradient := outputGradients[0], graph.StopGradient(graph.Concatenate(outputGradients[1:], 0))
	encoderGradient := autodiff.Gradient(graph.ReduceAllSum(graph.Mul(gateGradient, u.gateInput.out)), u.encoder.out)[0]
	weights := func(in, gradient *graph.Node) *graph.Node { return graph.MatMul(graph.Transpose(in, 0, 1), gradient) }
	biases := func(gradient *graph.Node) *graph.Node { return graph.ReduceAndKeep(gradient, graph.ReduceSum, 0) }
	return []*graph.Node{
		encoderWeights: weights(u.encoder.in, encoderGradient), encoderBiases: biases(encoderGradient),
		gateWeights: weights(u.gateInput.in, gateGradient), gateBiases: biases(gateGradient),
		headWeights: weights(u.head.in, headGradient), headBiases: biases(headGradient),
		recurrentWeights: weights(graph.Concatenate(u.previous, 0), gateGradient),
	}
}

// clipByGlobalNorm scales gradients so that their joint norm is at most the limit.
func clipByGlobalNorm(gradients []*graph.Node, limit float64) (scaled []*graph.Node) {
	var squares []*graph.Node
	for _, g := range gradients {
		squares = append(squares, graph.ReduceAllSum(graph.Square(g)))
	}
	norm := graph.Sqrt(graph.ReduceAllSum(graph.Stack(squares, 0)))
	factor := graph.Reciprocal(graph.MaxScalar(graph.DivScalar(norm, limit), 1))
	for _, g := range gradients {
		scaled = append(scaled, graph.Mul(g, factor))
	}
	return scaled
}
