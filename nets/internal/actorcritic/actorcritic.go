// Package actorcritic implements the recurrent baselines A3C, ACER and PPO. They
// share one network (lstm.go) and one way to collect rollouts (rollout.go).
package actorcritic

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// An algorithm is what distinguishes A3C, ACER and PPO, apart from their update schedules.
type algorithm struct {
	criticOutputs     int // 1 for V, or a Q for each action
	sequences, length int // of a rollout
	optimizerConfig   optim.Config
	maxGradientNorm   float64
	loss              func(p prediction, lossInputs []*graph.Node) *graph.Node
}

// A prediction is the network's output for a batch, with a row for each step.
type prediction struct {
	logPolicy, policy, critic *graph.Node
	actionMask                *graph.Node // 1 at the action taken, if one was
	sequences                 int
}

// at returns each row's entry for the action taken, or 0, as a column.
func (p prediction) at(x *graph.Node) *graph.Node { return rowSums(graph.Mul(p.actionMask, x)) }

// stepMask is the column that is 1 where an action was taken, and so a loss applies.
func (p prediction) stepMask() *graph.Node { return rowSums(p.actionMask) }

// mean averages a column over the rows where an action was taken.
func (p prediction) mean(x *graph.Node) *graph.Node {
	return graph.Div(graph.ReduceAllSum(graph.Mul(p.stepMask(), x)), graph.MaxScalar(graph.ReduceAllSum(p.actionMask), 1))
}

func (p prediction) entropy() *graph.Node {
	return graph.Neg(rowSums(graph.Mul(p.policy, p.logPolicy)))
}

func rowSums(x *graph.Node) *graph.Node { return graph.ReduceAndKeep(x, graph.ReduceSum, 1) }

// An actorCritic is the recurrent network and its optimizer, with the one actor that Act and Learn drive.
type actorCritic struct {
	actor
	algorithm
	task      lrm.Task
	settings  lrm.BaselineSettings // as sampled
	optimizer optim.Optimizer

	step, policies, gradients *graph.Exec
}

// newActorCritic makes everything but the actor's update function, which the caller sets.
func newActorCritic(backend compute.Backend, task lrm.Task, newAlgorithm func(lrm.BaselineSettings) algorithm) (*actorCritic, error) {
	backend, err := tensorutil.ResolveBackend(backend)
	n := &actorCritic{task: task, settings: task.Settings.Baseline.Resolve(task.Seed)}
	if err := cmp.Or(err, task.Settings.Validate(), validate.InRange("Width", task.Settings.Width, 1, 10_000), n.settings.Validate()); err != nil {
		return nil, err
	}
	n.algorithm, n.actor = newAlgorithm(n.settings), n.newActor(task.Seed)
	n.parameters = initParameters(n.rng, task.Features, task.Settings.Width, n.settings.Hidden, task.Actions+n.criticOutputs)
	n.optimizer = optim.Optimizer{Config: n.optimizerConfig, Backend: backend, Gradients: func(gradients, _ []*graph.Node) []*graph.Node { return gradients }}

	newExec := func(build func(inputs, parameters []*graph.Node) []*graph.Node) *graph.Exec {
		e, execErr := graph.NewExec(backend, func(arguments []*graph.Node) []*graph.Node {
			split := len(arguments) - parameterCount
			return build(arguments[:split], arguments[split:])
		})
		err = cmp.Or(err, execErr)
		return e
	}
	n.step = newExec(func(in, parameters []*graph.Node) []*graph.Node {
		state := graph.Split(in[1], 1, 2)
		u := unroll(in[0], nil, state[0], state[1], parameters)
		return []*graph.Node{graph.Concatenate([]*graph.Node{u.hidden, u.cell, u.head.out}, 1)}
	})
	n.policies = newExec(func(in, parameters []*graph.Node) []*graph.Node {
		_, p := n.predict(in, parameters)
		return []*graph.Node{p.policy}
	})
	n.gradients = newExec(func(in, parameters []*graph.Node) []*graph.Node {
		u, p := n.predict(in, parameters)
		return clipByGlobalNorm(u.gradients(n.loss(p, in[batchInputs:])), n.maxGradientNorm)
	})
	return n, cmp.Or(err, n.optimizer.Reset(n.parameters, optim.State{}))
}

// batchInputs is the number of tensors that [actorCritic.inputs] returns.
const batchInputs = 4

// inputs returns the tensors that predict takes for a batch.
func (n *actorCritic) inputs(batch []sequence) []*tensors.Tensor {
	units := 2 * n.settings.Hidden
	return []*tensors.Tensor{
		stackSteps(batch, n.task.Features, func(s *rolloutStep, row []float32) { s.observation.Fill(row) }),
		stackSteps(batch, 1, func(s *rolloutStep, row []float32) { row[0] = indicator(!s.episodeStart) }),
		tensorutil.Build(func(states []float32) {
			for i, sequence := range batch {
				copy(states[i*units:], sequence[0].lstmState)
			}
		}, len(batch), units),
		stackSteps(batch, n.task.Actions, func(s *rolloutStep, row []float32) {
			if s.action != lrm.NoAction {
				row[s.action] = 1
			}
		}),
	}
}

func (n *actorCritic) predict(in, parameters []*graph.Node) (*unrolled, prediction) {
	state := graph.Split(in[2], 1, 2)
	u := unroll(in[0], in[1], state[0], state[1], parameters)
	logPolicy := graph.LogSoftmax(graph.SliceAxis(u.head.out, 1, graph.AxisRangeFromStart(n.task.Actions)))
	return u, prediction{
		logPolicy: logPolicy, policy: graph.Exp(logPolicy), critic: graph.SliceAxis(u.head.out, 1, graph.AxisRangeToEnd(n.task.Actions)),
		actionMask: in[3], sequences: in[2].Shape().Dim(0),
	}
}

// gradientsAt returns the loss's gradients for some parameters. The inputs are a batch's, and then the loss's own.
func (n *actorCritic) gradientsAt(parameters, inputs []*tensors.Tensor, lossInputs ...*tensors.Tensor) ([]*tensors.Tensor, error) {
	return n.gradients.Call(tensorutil.Arguments(slices.Concat(inputs, lossInputs), parameters)...)
}

// applyGradients takes one step of the optimizer, which frees the gradients.
func (n *actorCritic) applyGradients(gradients []*tensors.Tensor) error {
	return n.optimizer.Step(n.parameters, nil, gradients)
}

// applyGradientStep takes one step on a batch, at the current parameters.
func (n *actorCritic) applyGradientStep(inputs []*tensors.Tensor, lossInputs ...*tensors.Tensor) error {
	gradients, err := n.gradientsAt(n.parameters, inputs, lossInputs...)
	if err != nil {
		return err
	}
	return n.applyGradients(gradients)
}

func (n *actorCritic) Adopt(lrm.Automaton, *lrm.Traces) error { return nil }

func (n *actorCritic) NewEpisodePolicy() (lrm.RecurrentPolicy, error) {
	episodeActor := n.newActor(0)
	return func(o lrm.Observation) (policy []float64, err error) {
		episodeActor.parameters = n.parameters
		s, err := episodeActor.forwardStep(o)
		for _, probability := range s.policy {
			policy = append(policy, float64(probability))
		}
		return policy, err
	}, nil
}

// String names the settings that a run may have sampled and that all three agents use.
func (n *actorCritic) String() string {
	return fmt.Sprintf("an LSTM of %d units, learning rate %.2g", n.settings.Hidden, n.settings.Rate)
}
