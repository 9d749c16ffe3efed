package lrm

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// BaselineSettings are the settings of the paper's four baselines. The baselines also read
// Gamma and Width of [AgentSettings], and stacked DDQN reads every setting of DDQN.
type BaselineSettings struct {
	Frames int // the number of observations that stacked DDQN stacks: 10

	// SampleHyperparameters has each run sample, from its seed, those of Hidden, Rate and PPO.Clip that are 0,
	// and ACER.Delta if it is [Sampled]: see [BaselineSettings.Resolve].
	SampleHyperparameters bool
	Hidden                int     // the number of LSTM units
	Rate                  float64 // the learning rate
	Entropy               float64 // the weight of the entropy bonus: 0.01

	A3C  A3CSettings
	ACER ACERSettings
	PPO  PPOSettings
}

// A3CSettings are those of Mnih et al. (2016).
type A3CSettings struct {
	Workers int
	Length  int // t_max, the number of steps in an update
}

// ACERSettings are those of Wang et al. (2017).
type ACERSettings struct {
	Length, Sequences int     // an update has Sequences sequences of Length steps
	Replays           int     // the replay ratio: off-policy updates for each on-policy update
	Buffer            int     // the replay buffer's capacity in steps; replay begins when it is a fifth full
	Truncation        float64 // c, the largest importance weight
	Delta             float64 // δ, the size of the trust region
	Averaging         float64 // α, the fraction of the average policy's weights that an update keeps
}

// PPOSettings are those of Schulman et al. (2017).
type PPOSettings struct {
	Length, Sequences int     // a minibatch has Sequences whole sequences of Length steps
	Minibatches       int     // in a rollout
	Epochs            int     // passes over a rollout
	Lambda            float64 // λ of generalised advantage estimation
	Clip              float64 // the probability ratio is clipped to 1 ± Clip
}

// Resolve returns the settings that an agent with that [Task] seed uses. If SampleHyperparameters
// is set, they follow §4.1 of the supplement: an LSTM of 64, 128, 256 or 512 units, a log-uniform
// rate from 1e-5 to 1e-3, δ of 0, 1 or 2, and a clip range from 0.1 to 0.3.
func (s BaselineSettings) Resolve(seed uint64) BaselineSettings {
	if s.SampleHyperparameters {
		rng := rand.New(rand.NewPCG(seed, samplingStream))
		s.SampleHyperparameters = false
		s.Hidden = cmp.Or(s.Hidden, 64<<rng.IntN(4))
		s.Rate = cmp.Or(s.Rate, math.Pow(10, -5+2*rng.Float64()))
		if delta := float64(rng.IntN(3)); s.ACER.Delta == Sampled {
			s.ACER.Delta = delta
		}
		s.PPO.Clip = cmp.Or(s.PPO.Clip, 0.1+0.2*rng.Float64())
	}
	return s
}

// Sampled is the value of [ACERSettings.Delta] that leaves it to be sampled, since 0 is a valid δ.
const Sampled = -1

// samplingStream selects a random stream that differs from the agent's own.
const samplingStream = 41

// Validate returns an error that names the first setting of the recurrent agents that is out of range.
func (s BaselineSettings) Validate() error {
	return cmp.Or(
		validate.InRange("Baseline.Hidden", s.Hidden, 1, 10_000),
		validate.Positive("Baseline.Rate", s.Rate),
		validate.AtLeast("Baseline.Entropy", s.Entropy, 0),
		validate.InRange("Baseline.A3C.Workers", s.A3C.Workers, 1, 1000),
		validate.InRange("Baseline.A3C.Length", s.A3C.Length, 1, 1000),
		validate.InRange("Baseline.ACER.Length", s.ACER.Length, 1, 1000),
		validate.InRange("Baseline.ACER.Sequences", s.ACER.Sequences, 1, 1000),
		validate.AtLeast("Baseline.ACER.Replays", s.ACER.Replays, 0),
		validate.AtLeast("Baseline.ACER.Buffer", s.ACER.Buffer, s.ACER.Length),
		validate.Positive("Baseline.ACER.Truncation", s.ACER.Truncation),
		validate.AtLeast("Baseline.ACER.Delta", s.ACER.Delta, 0),
		validate.InRange("Baseline.ACER.Averaging", s.ACER.Averaging, 0, 1),
		validate.InRange("Baseline.PPO.Length", s.PPO.Length, 1, 1000),
		validate.InRange("Baseline.PPO.Sequences", s.PPO.Sequences, 1, 1000),
		validate.InRange("Baseline.PPO.Minibatches", s.PPO.Minibatches, 1, 1000),
		validate.AtLeast("Baseline.PPO.Epochs", s.PPO.Epochs, 1),
		validate.InRange("Baseline.PPO.Lambda", s.PPO.Lambda, 0, 1),
		validate.Positive("Baseline.PPO.Clip", s.PPO.Clip))
}
