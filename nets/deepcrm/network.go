package deepcrm

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/nn"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A network is a multilayer perceptron with its optimizer, and a moving average of its parameters.
type network struct {
	parameters, averaged []*tensors.Tensor // each layer's weights and then its biases
	optimizer            optim.Optimizer
	inference            *graph.Exec
}

// newNetwork returns a network whose outputs are all 0.
func newNetwork(settings Settings, inputCount, outputCount int, rng *rand.Rand) (*network, error) {
	backend, err := tensorutil.ResolveBackend(nil)
	if err != nil {
		return nil, err
	}
	n := new(network)
	fanIn := inputCount
	for range settings.Layers {
		weights := tensorutil.TruncatedNormal(rng, math.Sqrt(1/float64(fanIn)), fanIn*settings.Width)
		n.parameters = append(n.parameters, tensors.FromFlatDataAndDimensions(weights, fanIn, settings.Width), tensorutil.Zeros(settings.Width))
		fanIn = settings.Width
	}
	n.parameters = append(n.parameters, tensorutil.Zeros(fanIn, outputCount), tensorutil.Zeros(outputCount))
	n.averaged = tensorutil.CloneAll(n.parameters)

	n.inference, err = graph.NewExec(backend, func(in []*graph.Node) *graph.Node { return forward(in[0], in[1:]) })
	if err != nil {
		return nil, err
	}
	n.optimizer = optim.Optimizer{Config: optim.Adam(settings.Rate, 1e-6), Backend: backend, Gradients: computeGradients}
	return n, n.optimizer.Reset(n.parameters, optim.State{})
}

func forward(x *graph.Node, parameters []*graph.Node) *graph.Node {
	for i := 0; i < len(parameters); i += 2 {
		if i > 0 {
			x = activation.Relu(x)
		}
		x = nn.Dense(x, parameters[i], parameters[i+1], compute.DenseLayoutInputOutputs)
	}
	return x
}

// computeGradients differentiates the mean squared error of a batch. in holds the inputs,
// the targets, and a mask that is 1 for each output that has a target.
func computeGradients(in, parameters []*graph.Node) []*graph.Node {
	inputs, targets, mask := in[0], in[1], in[2]
	differences := graph.Mul(mask, graph.Sub(forward(inputs, parameters), targets))
	return autodiff.Gradient(graph.DivScalar(graph.ReduceAllSum(graph.Square(differences)), inputs.Shape().Dim(0)), parameters...)
}

// predict returns the outputs for each row of inputs, under parameters: n.parameters or n.averaged. It reuses buffer.
func (n *network) predict(buffer []float32, inputs *tensors.Tensor, parameters []*tensors.Tensor) ([]float32, error) {
	results, err := n.inference.Call(tensorutil.Arguments([]*tensors.Tensor{inputs}, parameters)...)
	if err != nil {
		return nil, err
	}
	outputs := tensorutil.TakeFloats(buffer, results[0])
	if sum := blas32.Asum(blas32.Vector{N: len(outputs), Inc: 1, Data: outputs}); !(sum <= math.MaxFloat32) {
		return nil, errors.New("deep CRM has diverged: a Q-value is NaN or infinite")
	}
	return outputs, nil
}

// fit takes one gradient step: see [computeGradients].
func (n *network) fit(inputs, targets, mask *tensors.Tensor) error {
	return n.optimizer.Step(n.parameters, []*tensors.Tensor{inputs, targets, mask}, nil)
}

// updateAverage moves the averaged parameters toward the current ones, by the fraction rate.
func (n *network) updateAverage(rate float32) {
	for i, parameter := range n.parameters {
		tensors.MustConstFlatData(parameter, func(current []float32) {
			tensors.MustMutableFlatData(n.averaged[i], func(averaged []float32) {
				for j, value := range current {
					averaged[j] += rate * (value - averaged[j])
				}
			})
		})
	}
}
