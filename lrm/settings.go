package lrm

import (
	"cmp"

	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// AgentSettings are the hyperparameters of the built-in agents. The presets of
// package train fill them in; the comments give the paper's values.
//
// Each algorithm has an embedded group, so that a setting is reached as
// config.Agent.Lookahead. An agent validates only the groups that it reads.
type AgentSettings struct {
	Epsilon float64 // ε, the probability of a random action: 0.1
	Gamma   float64 // γ, the discount factor: 0.9
	// DeadEnd is the number of consecutive steps, each at an observation and machine state already visited since
	// the last reward, after which directed exploration takes a turn, if the run has any. 0 disables it.
	DeadEnd int

	NetworkSettings
	QLearningSettings
	FittedQSettings
	Baseline BaselineSettings
}

// Validate checks the settings outside the groups.
func (s AgentSettings) Validate() error {
	return cmp.Or(
		validate.InRange("Epsilon", s.Epsilon, 0, 1),
		validate.InRange("Gamma", s.Gamma, 0, 1),
		validate.AtLeast("DeadEnd", s.DeadEnd, 0))
}

// NetworkSettings describe a Q-network and its optimiser.
type NetworkSettings struct {
	Layers int     // hidden layers: 4
	Width  int     // units in each hidden layer: 64
	Rate   float64 // Adam's learning rate: 5e-5
}

// Validate returns an error that names the first setting out of range.
func (s NetworkSettings) Validate() error {
	return cmp.Or(
		validate.InRange("Layers", s.Layers, 0, 100),
		validate.InRange("Width", s.Width, 1, 10_000),
		validate.Positive("Rate", s.Rate))
}

// QLearningSettings are read by both Q-learning algorithms: double DQN and fitted Q-iteration.
type QLearningSettings struct {
	// Counted selects value iteration on a model counted from experience, and fits the function to the result.
	// Otherwise the algorithm is the paper's double DQN.
	Counted bool

	RandomSteps int // steps for which a new policy acts at random and does not learn: 50,000
	Batch       int // transitions in an update, or observations if Counted: 32
	Buffer      int // steps of experience kept: 100,000
	SyncEvery   int // steps between two updates of the targets or, if Counted, the fewest between two plans: 100
}

// Validate returns an error that names the first setting out of range.
func (s QLearningSettings) Validate() error {
	return cmp.Or(
		validate.AtLeast("RandomSteps", s.RandomSteps, 0),
		validate.InRange("Batch", s.Batch, 1, 100_000),
		validate.AtLeast("Buffer", s.Buffer, 1),
		validate.AtLeast("SyncEvery", s.SyncEvery, 1))
}

// FittedQSettings are read by fitted Q-iteration alone, which [QLearningSettings.Counted] selects.
type FittedQSettings struct {
	// Cells is the maximum number of distinct observations. Beyond it, similar observations are clustered.
	Cells int
	// Updates is the maximum number of gradient steps in one fit.
	Updates int
	// Tolerance is the largest value error that is accepted. A fit takes two
	// gradient steps for each observation whose error is larger, up to Updates.
	Tolerance float64
	// Lookahead is the maximum number of value-iteration sweeps over the counted model in one plan.
	Lookahead int
	// Squash trains the function on asinh of the values, so that small values are as precise as large ones.
	Squash bool
	// Advantage multiplies the gap between the best action's target and the others'. 1 leaves it unchanged.
	Advantage float64
	// Cautious computes targets for the ε-greedy policy, as expected Sarsa does.
	Cautious bool
	// Optimism is the number of visits before which an action has the optimistic value. 0 disables it.
	Optimism int
}

// Validate returns an error that names the first setting out of range.
func (s FittedQSettings) Validate() error {
	return cmp.Or(
		validate.AtLeast("Cells", s.Cells, 8),
		validate.AtLeast("Updates", s.Updates, 1),
		validate.AtLeast("Tolerance", s.Tolerance, 0),
		validate.AtLeast("Lookahead", s.Lookahead, 1),
		validate.AtLeast("Advantage", s.Advantage, 1),
		validate.AtLeast("Optimism", s.Optimism, 0))
}
