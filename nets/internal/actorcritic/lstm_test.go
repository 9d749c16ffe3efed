package actorcritic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/layers/lstm"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// runGraph runs a graph once, and returns its results flattened.
func runGraph(t *testing.T, build func(in []*graph.Node) []*graph.Node, inputs ...*tensors.Tensor) (results [][]float32) {
	t.Helper()
	backend, err := tensorutil.ResolveBackend(nil)
	testkit.Must(0, err)
	exec, err := graph.NewExec(backend, build)
	testkit.Must(0, err)
	outputs, err := exec.Call(tensorutil.Arguments(inputs, nil)...)
	testkit.Must(0, err)
	for _, output := range outputs {
		results = append(results, tensorutil.TakeFloats(nil, output))
	}
	return results
}

func newMatrix(columns int, entries ...float32) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(entries, len(entries)/columns, columns)
}

func assertNear(t *testing.T, name string, got []float32, expected ...float32) {
	t.Helper()
	if !slices.EqualFunc(got, expected, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
		t.Errorf("%s: got %v, expected %v", name, got, expected)
	}
}

// A small network, and two sequences of four steps.
const features, units, sequences, steps = 5, 3, 2, 4

func newTestNetwork() (x, hidden, cell *tensors.Tensor, parameters []*tensors.Tensor) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func(rows, columns int) *tensors.Tensor {
		return newMatrix(columns, tensorutil.TruncatedNormal(rng, 0.7, rows*columns)...)
	}
	for _, p := range initParameters(rng, features, 4, units, 2) {
		parameters = append(parameters, random(p.Shape().Dim(0), p.Shape().Dim(1)))
	}
	return random(steps*sequences, features), random(sequences, units), random(sequences, units), parameters
}

func TestUnroll_MatchesGoMLXLSTM(t *testing.T) {
	x, hidden, cell, parameters := newTestNetwork()
	both := runGraph(t, func(in []*graph.Node) []*graph.Node {
		p := in[3:]
		ours := unroll(in[0], nil, in[1], in[2], p)

		// GoMLX orders the gates input, output, forget, candidate, and keeps each as [units, inputs].
		reorderGates := func(w *graph.Node) *graph.Node {
			gate := graph.Split(graph.Transpose(w, 0, 1), 0, 4)
			return graph.ExpandAxes(graph.Stack([]*graph.Node{gate[0], gate[2], gate[1], gate[3]}, 0), 0)
		}
		encoded := activation.Relu(graph.Add(graph.MatMul(in[0], p[encoderWeights]), p[encoderBiases]))
		biases := graph.Reshape(reorderGates(p[gateBiases]), 1, 4, units)
		all, _, last := lstm.NewWithWeights(
			graph.Transpose(graph.Reshape(encoded, steps, sequences, -1), 0, 1), reorderGates(p[gateWeights]), reorderGates(p[recurrentWeights]),
			graph.Concatenate([]*graph.Node{biases, graph.ZerosLike(biases)}, 1), nil,
		).InitialStates(graph.ExpandAxes(in[1], 0), graph.ExpandAxes(in[2], 0)).Done()
		return []*graph.Node{ours.head.in, all, ours.cell, last}
	}, append([]*tensors.Tensor{x, hidden, cell}, parameters...)...)
	assertNear(t, "hidden states", both[0], both[1]...)
	assertNear(t, "last cell", both[2], both[3]...)
}

func TestGradients_MatchFiniteDifferences(t *testing.T) {
	x, hidden, cell, parameters := newTestNetwork()
	stateMask := newMatrix(1, 1, 1, 1, 1, 0, 1, 1, 1) // the first sequence starts an episode at its third step
	backend, err := tensorutil.ResolveBackend(nil)
	testkit.Must(0, err)
	exec, err := graph.NewExec(backend, func(in []*graph.Node) []*graph.Node {
		u := unroll(in[0], in[1], in[2], in[3], in[4:])
		loss := graph.ReduceAllSum(graph.Sin(u.head.out))
		return append(u.gradients(loss), loss)
	})
	testkit.Must(0, err)
	run := func() []*tensors.Tensor {
		results, err := exec.Call(tensorutil.Arguments([]*tensors.Tensor{x, stateMask, hidden, cell}, parameters)...)
		testkit.Must(0, err)
		return results
	}
	gradients := tensorutil.Encode(run())
	for i, p := range parameters {
		for j, got := range gradients[i].Floats {
			const h = 2e-3
			after := func(change float32) float64 {
				tensors.MustMutableFlatData(p, func(w []float32) { w[j] += change })
				return float64(tensorutil.Floats(run()[parameterCount])[0])
			}
			expected := (after(h) - after(-2*h)) / (2 * h)
			if after(h); math.Abs(float64(got)-expected) > 2e-3 {
				t.Errorf("parameter %d[%d] has the gradient %v, and %v by differences", i, j, got, expected)
			}
		}
	}
}

func TestClipByGlobalNorm_KeepsDirection(t *testing.T) {
	for limit, factor := range map[float64]float32{1: 0.2, 10: 1} {
		got := runGraph(t, func(in []*graph.Node) []*graph.Node { return clipByGlobalNorm(in, limit) }, newMatrix(1, 3), newMatrix(2, 0, -4))
		assertNear(t, "gradients of norm 5", slices.Concat(got...), 3*factor, 0, -4*factor)
	}
}
