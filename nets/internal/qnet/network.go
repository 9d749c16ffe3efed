// Package qnet is the Q-network of DQRM and DDQN: a [qlearning.Function] made of
// dense layers with ReLU, trained by Adam.
package qnet

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A StateEncoding says how a network depends on the machine state.
type StateEncoding int

const (
	// HeadPerState is a separate network for each state.
	HeadPerState StateEncoding = iota
	// OneHotState is one network with the state as a one-hot input.
	OneHotState
)

// NewFactory returns a factory of networks on a backend. Nil means the Go backend.
func NewFactory(backend compute.Backend, encoding StateEncoding) qlearning.FunctionFactory {
	return func(task lrm.Task, states int, seed uint64) (qlearning.Function, error) {
		return newNetwork(backend, newLayout(task, states, encoding), task.Settings.NetworkSettings, seed)
	}
}

func newLayout(task lrm.Task, states int, encoding StateEncoding) layout {
	if encoding == OneHotState {
		return layout{heads: 1, oneHot: states, features: task.Features, actions: task.Actions}
	}
	return layout{heads: states, features: task.Features, actions: task.Actions}
}

// A network is weights with an optimizer.
type network struct {
	weights
	optimizer optim.Optimizer
	training  trainingBatch
}

func newAdam(rate float64) optim.Config { return optim.Adam(rate, 1e-8) }

// As in the paper, weights start truncated normal with this σ, and biases at this value.
const initialScale = 0.1

func newNetwork(backend compute.Backend, shape layout, settings lrm.NetworkSettings, seed uint64) (*network, error) {
	backend, err := tensorutil.ResolveBackend(backend)
	if err != nil {
		return nil, err
	}
	n := &network{evaluator: &evaluator{layout: shape}, training: trainingBatch{layout: shape}}
	n.optimizer = optim.Optimizer{Config: newAdam(settings.Rate), Backend: backend, Gradients: func(in, parameters []*graph.Node) []*graph.Node {
		layers := settings.Layers + 1
		return computeGradients(in[0], in[1], in[2:][:layers], in[2:][layers:], parameters)
	}}
	n.requiredGroups = newInputGroups(shape.features + shape.oneHot)
	for u := range shape.oneHot {
		n.requiredGroups = n.requiredGroups.refine(append(make([]float32, shape.features+u), 1))
	}
	n.groups = n.requiredGroups

	rng := rand.New(rand.NewPCG(seed, 0))
	sizes := slices.Concat([]int{shape.features + shape.oneHot}, slices.Repeat([]int{settings.Width}, settings.Layers), []int{shape.actions})
	for layer, out := range sizes[1:] {
		samples := tensorutil.TruncatedNormal(rng, initialScale, shape.heads*sizes[layer]*out)
		w := tensors.FromFlatDataAndDimensions(samples, shape.heads, sizes[layer], out)
		if layer == 0 {
			n.initialWeights, w = samples, n.groupWeights(samples)
		}
		n.parameters = append(n.parameters, w)
	}
	units := settings.Layers*settings.Width + shape.actions
	n.parameters = append(n.parameters, tensors.FromScalarAndDimensions(float32(initialScale), shape.heads, 1, units))
	return n, errors.Join(n.resetGraphs(), n.optimizer.Reset(n.parameters, optim.State{}))
}

// resetGraphs discards the compiled forward passes and their staged tensors.
// Those of a narrower first layer would only use memory.
func (n *network) resetGraphs() error {
	n.staged, n.training.staged = nil, nil
	return errors.Join(n.resetExec(&n.exec, inferenceForward), n.resetExec(&n.training.exec, trainingForward))
}

func (n *network) resetExec(exec **graph.Exec, build func([]*graph.Node) []*graph.Node) (err error) {
	if *exec != nil {
		(*exec).Finalize()
	}
	if *exec, err = graph.NewExec(n.optimizer.Backend, build); err == nil {
		(*exec).SetMaxCache(-1)
	}
	return err
}

// regroupIfStale splits the input groups that new observations distinguish. A new
// group inherits the moments of the old one.
func (n *network) regroupIfStale() error {
	if !n.isStale() {
		return nil
	}
	if n.requiredGroups.width() > n.groups.width() {
		if err := n.resetGraphs(); err != nil {
			return err
		}
	}
	state := n.optimizer.State()
	for i, moment := range state.Moments[:2] {
		state.Moments[i] = n.groupWeights(n.groups.expandWeights(tensorutil.Floats(moment), n.heads))
	}
	n.regroup()
	return n.optimizer.Reset(n.parameters, state)
}

func (n *network) Values(queries []qlearning.Query) ([]float32, error) {
	if err := n.regroupIfStale(); err != nil {
		return nil, err
	}
	return n.weights.Values(queries)
}

// Notice invalidates the training batch in the same cases as [weights.Notice] invalidates the output.
func (n *network) Notice(o qlearning.IndexedObservation) {
	if n.weights.Notice(o); n.isStale() || n.training.containsObservation(o.ID) {
		n.training.activations = nil
	}
}
