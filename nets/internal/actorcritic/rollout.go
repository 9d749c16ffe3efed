package actorcritic

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A rolloutStep is one observation of a rollout, with its action and reward. The observation
// at which an episode is cut off has a step with no action, to bootstrap from.
type rolloutStep struct {
	observation  qlearning.Sparse
	episodeStart bool
	lstmState    []float32 // the LSTM's state before it, if a sequence starts here; nil stands for 0
	policy       []float32 // μ, from which the action was sampled
	value        float32   // the critic's first output at the time

	action   int
	reward   float32
	terminal bool // the action ended the task

	advantage float32 // see estimateAdvantages
}

// A sequence is consecutive steps, which may span episodes.
type sequence []rolloutStep

// stackSteps returns a matrix with a row for each step, in the order that [unroll] takes.
func stackSteps(batch []sequence, width int, write func(s *rolloutStep, row []float32)) *tensors.Tensor {
	return tensorutil.Build(func(data []float32) {
		for i, sequence := range batch {
			for t := range sequence {
				write(&sequence[t], data[(t*len(batch)+i)*width:][:width])
			}
		}
	}, len(batch[0])*len(batch), width)
}

func indicator(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

// An actor samples actions from the network, and passes each complete rollout to update.
type actor struct {
	source    *rand.PCG
	steps     sequence  // within an episode, the last one has no action yet
	lstmState []float32 // the hidden state and the cell; nil between episodes

	net        *actorCritic
	parameters []*tensors.Tensor
	rng        *rand.Rand
	// update learns from a rollout. It has one extra step, the first of the next, to bootstrap from.
	update func(rollout sequence) error

	inputs []*tensors.Tensor // the observation and lstmState
	output []float32
}

func (n *actorCritic) newActor(seed uint64) actor {
	source := rand.NewPCG(seed, 0)
	inputs := []*tensors.Tensor{tensorutil.Zeros(1, n.task.Features), tensorutil.Zeros(1, 2*n.settings.Hidden)}
	return actor{source: source, net: n, rng: rand.New(source), inputs: inputs}
}

// forwardStep advances the LSTM by one observation.
func (a *actor) forwardStep(o lrm.Observation) (rolloutStep, error) {
	units, actions := 2*a.net.settings.Hidden, a.net.task.Actions
	s := rolloutStep{observation: qlearning.NewSparse(o), episodeStart: a.lstmState == nil, action: lrm.NoAction}
	if len(a.steps)%a.net.length == 0 {
		s.lstmState = slices.Clone(a.lstmState)
	}
	tensorutil.Overwrite(a.inputs[0], s.observation.Fill)
	tensorutil.Overwrite(a.inputs[1], func(state []float32) { copy(state, a.lstmState) })
	output, err := a.net.step.Call1(tensorutil.Arguments(a.inputs, a.parameters)...)
	if err != nil {
		return s, err
	}
	a.output = tensorutil.TakeFloats(a.output, output)
	a.lstmState, s.policy, s.value = a.output[:units], softmax(a.output[units:][:actions]), a.output[units+actions]
	if sum := float64(s.value + s.policy[0]); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return s, errors.New("the policy or its value is NaN or infinite: learning has diverged, so lower Baseline.Rate, or scale the observations or rewards down")
	}
	return s, nil
}

func softmax(logits []float32) []float32 {
	policy, maxLogit, sum := make([]float32, len(logits)), slices.Max(logits), float32(0)
	for a, logit := range logits {
		policy[a] = float32(math.Exp(float64(logit - maxLogit)))
		sum += policy[a]
	}
	for a := range policy {
		policy[a] /= sum
	}
	return policy
}

func (a *actor) appendStep(o lrm.Observation) error {
	s, err := a.forwardStep(o)
	a.steps = append(a.steps, s)
	return err
}

// currentStep returns the step that has no action yet. At the start of an episode it appends that step.
func (a *actor) currentStep(o lrm.Observation) (s *rolloutStep, err error) {
	if a.lstmState == nil {
		err = a.appendStep(o)
	}
	return &a.steps[len(a.steps)-1], err
}

func (a *actor) Act(o lrm.Observation, _ int) (int, error) {
	s, err := a.currentStep(o)
	remaining := a.rng.Float32()
	for action, probability := range s.policy {
		if remaining -= probability; remaining < 0 {
			return action, err
		}
	}
	return slices.Index(s.policy, slices.Max(s.policy)), err // rounding left the sum under 1
}

func (a *actor) Learn(e lrm.Experience) error {
	s, err := a.currentStep(e.Observation)
	s.action, s.reward, s.terminal = e.Action, float32(e.Reward), e.Status == lrm.Terminal
	if err == nil && !s.terminal {
		err = a.appendStep(e.NextObservation)
	}
	if e.Status != lrm.Running {
		a.lstmState = nil
	}
	for size := a.net.sequences * a.net.length; err == nil && len(a.steps) > size; {
		err = a.update(a.steps[:size+1])
		a.steps = slices.Clone(a.steps[size:])
	}
	return err
}

// stackBehaviour returns μ for each step of a batch.
func stackBehaviour(batch []sequence) *tensors.Tensor {
	return stackSteps(batch, len(batch[0][0].policy), func(s *rolloutStep, row []float32) { copy(row, s.policy) })
}

// epsilon prevents division by 0.
const epsilon = 1e-8
