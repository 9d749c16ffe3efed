// Package deepcrm is deep Q-learning with counterfactual experience (CRM), for a given
// machine and observations that need not repeat.
//
// One network has the action values of every machine state, and each stored step trains
// all of them. Its inputs are standardised. Its targets are those of off-policy Q(λ) with
// advantage learning, on the task's rewards plus rewards for progress through the machine.
//
// Of [lrm.AgentSettings] it reads only Epsilon and Gamma. [Settings] holds the rest.
package deepcrm

import (
	"cmp"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// New is [Settings.New] with [DefaultSettings].
func New(task lrm.Task) (lrm.Agent, error) { return DefaultSettings().New(task) }

// Settings are the agent's hyperparameters. Its method New is an agent factory.
type Settings struct {
	lrm.NetworkSettings

	RandomSteps int // the number of initial steps whose actions are random
	Buffer      int // the number of observations kept for replay
	RecentSteps int // half of the replayed steps are among the latest RecentSteps

	FitEvery int // the number of steps between two fits
	Updates  int // the number of gradient steps in a fit
	Batch    int // the number of replayed steps in a gradient step
	// Averaging is the fraction by which a fit moves the averaged parameters toward the trained ones.
	// Evaluations and saved policies follow the averaged parameters. Training does not read them.
	Averaging float64

	Lambda float64 // λ, the weight of the next step's error in a target
	// GapWeight lowers an action's target by this fraction of its gap to the best action's
	// value. That widens the gaps, so that the network's errors change fewer actions.
	GapWeight float64

	// ProgressReward is added to the reward for each edge by which a step takes the machine nearer
	// to a positive reward, and FailurePenalty is subtracted if a step makes every such reward unreachable.
	// Their unit is the largest reward. They speed learning up, but may change the optimal policy.
	ProgressReward, FailurePenalty float64
}

// DefaultSettings returns settings that were tuned on the Water world, with γ = 0.9.
func DefaultSettings() Settings {
	return Settings{
		Layers: 2, Width: 128, Rate: 1e-3,
		RandomSteps: 2000, Buffer: 100_000, RecentSteps: 3000,
		FitEvery: 256, Updates: 32, Batch: 128, Averaging: 0.2,
		Lambda: 0.5, GapWeight: 0.5, ProgressReward: 1, FailurePenalty: 0.2,
	}
}

// Validate returns an error that names the first setting out of range.
func (s Settings) Validate() error {
	return cmp.Or(
		s.NetworkSettings.Validate(),
		validate.AtLeast("RandomSteps", s.RandomSteps, 0),
		validate.AtLeast("Buffer", s.Buffer, sequenceLength+1),
		validate.AtLeast("RecentSteps", s.RecentSteps, 1),
		validate.AtLeast("FitEvery", s.FitEvery, 1),
		validate.InRange("Updates", s.Updates, 1, 256),
		validate.InRange("Batch", s.Batch, 1, 1024),
		validate.Positive("Averaging", s.Averaging),
		validate.InRange("Averaging", s.Averaging, 0, 1),
		validate.InRange("Lambda", s.Lambda, 0, 1),
		validate.InRange("GapWeight", s.GapWeight, 0, 0.99),
		validate.AtLeast("ProgressReward", s.ProgressReward, 0),
		validate.AtLeast("FailurePenalty", s.FailurePenalty, 0))
}

// New makes an untrained agent.
func (s Settings) New(task lrm.Task) (lrm.Agent, error) {
	if err := cmp.Or(task.Settings.Validate(), s.Validate()); err != nil {
		return nil, err
	}
	source := rand.NewPCG(task.Seed, 0)
	return &agent{task: task, settings: s, source: source, rng: rand.New(source)}, nil
}
