package qlearning

import (
	"cmp"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Sharing says whether an experience trains machine states other than its own.
type Sharing bool

const (
	// Own trains only the state in which the step was taken, on the environment's reward, as DDQN does.
	Own Sharing = false
	// Shared also trains every state u for which l' ∈ N(u, l), as DQRM does.
	Shared Sharing = true
)

// A Policy is an ε-greedy policy over a Q-function. An algorithm embeds one and trains it.
type Policy struct {
	Task    lrm.Task
	Sharing Sharing

	Source *rand.PCG
	RNG    *rand.Rand // reads Source

	Machine   *MachineCache // nil during the warm-up, as is Q
	Q         Function
	StepCount int // since the machine was adopted

	newFunction FunctionFactory
	snapshot    Values // a copy of Q for ActionValues, or nil if Q has changed since
}

// NewPolicy validates the settings that both algorithms read, and returns a policy with no machine yet.
func NewPolicy(task lrm.Task, sharing Sharing, newFunction FunctionFactory) (*Policy, error) {
	if err := cmp.Or(task.Settings.Validate(), task.Settings.QLearningSettings.Validate()); err != nil {
		return nil, err
	}
	source := rand.NewPCG(task.Seed, 0)
	return &Policy{Task: task, Sharing: sharing, Source: source, RNG: rand.New(source), newFunction: newFunction}, nil
}

// Reset is initialize_policy() of Algorithm 1: it starts an untrained function for a new machine.
func (p *Policy) Reset(m lrm.Automaton, traces *lrm.Traces) (err error) {
	p.Machine, p.StepCount, p.snapshot = newMachineCache(lrm.Predict(m, lrm.FilterOf(m).ApplyToTraces(traces)), p.Task.MachinePays), 0, nil
	p.Q, err = p.newFunction(p.Task, m.States(), p.RNG.Uint64())
	return err
}

// ShouldExplore samples whether the next action is random.
func (p *Policy) ShouldExplore() bool {
	return p.StepCount < p.Task.Settings.RandomSteps || p.RNG.Float64() < p.Task.Settings.Epsilon
}

// SampleAction returns a uniformly random action.
func (p *Policy) SampleAction() int { return p.RNG.IntN(p.Task.Actions) }

// Notice passes a new observation to the function.
func (p *Policy) Notice(o IndexedObservation) {
	p.snapshot = nil
	p.Q.Notice(o)
}

// Fit takes one gradient step.
func (p *Policy) Fit(targets []Target) error {
	p.snapshot = nil
	return p.Q.Fit(targets)
}

// CheckQuery returns an error unless the policy has values for observation o in state u.
func (p *Policy) CheckQuery(o lrm.Observation, u int) error {
	if p.Machine == nil {
		return CheckQuery(p.Task, nil, o, u)
	}
	return CheckQuery(p.Task, p.Machine.predictions.Automaton, o, u)
}

// ActionValues returns q_u(o, ·) for [lrm.ActionValuer]; find is the algorithm's
// lookup of observations. It queries a copy of the function, since noticing a new observation changes one.
func (p *Policy) ActionValues(o lrm.Observation, u int, find func(lrm.Observation) (IndexedObservation, bool)) ([]float32, error) {
	err := p.CheckQuery(o, u)
	if err == nil && p.snapshot == nil {
		p.snapshot, err = p.Q.Freeze()
	}
	if err != nil {
		return nil, err
	}
	indexed, found := find(o)
	if !found {
		p.snapshot.Notice(indexed)
	}
	return Evaluate(p.snapshot, []Query{{u, indexed}})
}
