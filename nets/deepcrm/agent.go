package deepcrm

import (
	"cmp"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/counterfactual"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/validate"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// maxOutputs limits the number of machine states times the number of actions.
const maxOutputs = 4096

type agent struct {
	task     lrm.Task
	settings Settings
	source   *rand.PCG
	rng      *rand.Rand // reads source

	machine lrm.Automaton // nil during a warm-up, as is learner
	*learner
}

// A learner is the part of an agent that a new machine resets.
type learner struct {
	model    *counterfactual.Model
	progress counterfactual.Progress

	network              *network // its outputs are by state and action, in units of rewardUnit
	normalizer           normalizer
	buffer               replayBuffer
	stepCount            int
	minReward, maxReward float64 // so far; minReward ≤ 0 ≤ maxReward

	input   *tensors.Tensor // one row
	outputs []float32       // reused between actions
	batch   *replayBatch
}

func (a *agent) Adopt(m lrm.Automaton, _ *lrm.Traces) (err error) {
	outputCount := m.States() * a.task.Actions
	if err := validate.InRange("deep CRM's number of machine states times actions", outputCount, 1, maxOutputs); err != nil {
		return err
	}
	l := &learner{
		model: counterfactual.NewModel(m), normalizer: newNormalizer(a.task.Features),
		input: tensorutil.Zeros(1, a.task.Features), batch: newReplayBatch(a.settings, a.task, m.States()),
	}
	if a.settings.ProgressReward != 0 || a.settings.FailurePenalty != 0 {
		if l.progress, err = counterfactual.NewProgress(m); err != nil {
			return err
		}
	}
	if a.task.MachinePays {
		l.maxReward = l.progress.MaxReward
	}
	if l.network, err = newNetwork(a.settings, a.task.Features, outputCount, a.rng); err != nil {
		return err
	}
	a.machine, a.learner = m, l
	return nil
}

// rewardUnit returns the largest reward so far or, until one is positive, the best available estimate of the rewards' size.
func (l *learner) rewardUnit() float64 {
	return cmp.Or(l.maxReward, l.progress.MaxReward, -l.minReward, 1)
}

// computeValues returns the network's action values, which are valid until the next call.
func (a *agent) computeValues(o lrm.Observation, u int, parameters []*tensors.Tensor) (_ []float32, err error) {
	tensorutil.Overwrite(a.input, func(inputs []float32) { a.normalizer.normalize(inputs, o) })
	if a.outputs, err = a.network.predict(a.outputs, a.input, parameters); err != nil {
		return nil, err
	}
	return a.outputs[u*a.task.Actions:][:a.task.Actions], nil
}

// Values returns the action values of the averaged parameters. They include the rewards for progress, and their gaps are widened.
func (a *agent) Values(o lrm.Observation, u int) ([]float64, error) {
	if err := qlearning.CheckQuery(a.task, a.machine, o, u); err != nil {
		return nil, err
	}
	values, err := a.computeValues(o, u, a.network.averaged)
	return qlearning.Scale(values, float32(a.rewardUnit())), err
}

func (a *agent) Act(o lrm.Observation, u int) (int, error) {
	if a.stepCount < a.settings.RandomSteps || a.rng.Float64() < a.task.Settings.Epsilon {
		return a.rng.IntN(a.task.Actions), nil
	}
	values, err := a.computeValues(o, u, a.network.parameters)
	return qlearning.Argmax(values), err
}

func (a *agent) Learn(e lrm.Experience) error {
	if a.learner == nil {
		return nil
	}
	a.model.AddExperience(e)
	a.buffer.addExperience(e, a.settings.Buffer)
	a.normalizer.addObservation(e.Observation)
	a.minReward, a.maxReward = min(a.minReward, e.Reward), max(a.maxReward, e.Reward)
	a.stepCount++
	// Fits start halfway through the random steps, so that the first greedy action comes from a trained network.
	if a.stepCount%a.settings.FitEvery != 0 || a.stepCount < max(a.settings.RandomSteps/2, sequenceLength) {
		return nil
	}
	return a.fit()
}
