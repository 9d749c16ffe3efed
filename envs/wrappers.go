package envs

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/lrm-go/rewardmachines/lrm"
)

// NoisyObservations adds Gaussian noise with standard deviation sigma to every
// entry of every observation, so that no observation repeats. Labels are unchanged,
// and [lrm.Layered] shows the observation without its noise.
func NoisyObservations(newEnv lrm.EnvFactory, sigma float64) lrm.EnvFactory {
	return wrapEnv(newEnv, wrapperConfig{observationSigma: sigma, rewardScale: 1})
}

// NoisyLabels replaces each label, with the given probability, by one drawn uniformly
// from the labels that a random policy produces in 200,000 steps. Observations are unchanged.
// The perfect machine and the scripted policy are those for the true labels, so the
// optimal line is the one without noise.
func NoisyLabels(newEnv lrm.EnvFactory, probability float64) lrm.EnvFactory {
	labels := lrm.Collect(newEnv, 200_000, 0).Labels()
	return wrapEnv(newEnv, wrapperConfig{labelNoise: probability, labels: labels, rewardScale: 1})
}

// MisreadPropositions inverts each proposition of each label independently, with the given probability.
// The propositions are those that the environment lists or, if it is not an [lrm.PropositionLister],
// those that a random policy produces in 200,000 steps. The rest is as for [NoisyLabels].
func MisreadPropositions(newEnv lrm.EnvFactory, probability float64) lrm.EnvFactory {
	env := newEnv()
	defer lrm.CloseEnv(env)
	var propositions []string
	if lister, ok := env.(lrm.PropositionLister); ok {
		propositions = lister.Propositions()
	} else {
		for _, l := range lrm.Collect(newEnv, 200_000, 0).Labels() {
			propositions = append(propositions, l.Text())
		}
	}
	return wrapEnv(newEnv, wrapperConfig{inversionProbability: probability, invertible: sortedSet(propositions), rewardScale: 1})
}

// IrrelevantPropositions adds count propositions, irrelevant-1 and so on, that affect nothing and that
// no observation shows. Each is false before an episode, and flips at each label, the first included, with the
// given probability. The perfect machine has a label filter that ignores them.
func IrrelevantPropositions(newEnv lrm.EnvFactory, count int, probability float64) lrm.EnvFactory {
	var propositions []string
	for i := range count {
		propositions = append(propositions, "irrelevant-"+strconv.Itoa(i+1))
	}
	return wrapEnv(newEnv, wrapperConfig{inversionProbability: probability, invertible: propositions, inversionsPersist: true, rewardScale: 1})
}

// ScaledRewards multiplies every reward by factor, including those of the perfect machine.
// With a negative factor the scripted policy is not optimal, so the result is not an [lrm.Scripted].
func ScaledRewards(newEnv lrm.EnvFactory, factor float64) lrm.EnvFactory {
	return wrapEnv(newEnv, wrapperConfig{rewardScale: factor})
}

// Endless removes an environment's time limit: [lrm.CutOff] becomes [lrm.Running].
func Endless(newEnv lrm.EnvFactory) lrm.EnvFactory {
	return wrapEnv(newEnv, wrapperConfig{ignoreCutOff: true, rewardScale: 1})
}

// WithoutLabels makes every label empty, so that training must find propositions in the observations.
// It also removes the entries of a grid world's observation that repeat its label. Other
// observations are unchanged. The result has no perfect machine, but keeps its scripted policy.
func WithoutLabels(newEnv lrm.EnvFactory) lrm.EnvFactory {
	return wrapEnv(newEnv, wrapperConfig{withholdsLabels: true, rewardScale: 1})
}

// A wrapperConfig holds data and no functions, so that the store of runs can hash it into a cache key.
type wrapperConfig struct {
	observationSigma float64
	labelNoise       float64     // the probability that a label is replaced
	labels           []lrm.Label // the replacements
	rewardScale      float64
	ignoreCutOff     bool
	withholdsLabels  bool

	invertible           []string // the propositions that noise may invert
	inversionProbability float64
	inversionsPersist    bool // an inversion lasts until the next, and not for one step
}

// A wrapper transforms the results of its inner environment's Reset and Step.
type wrapper struct {
	wrapperConfig
	inner             lrm.Env
	source            *rand.PCG
	rng               *rand.Rand
	noisyLabel        *lrm.Label // replaces the inner label, unless it is nil
	removedEntryCount int        // the number of entries that are removed from the end of each observation
	inverted          []string   // the propositions whose values in the inner label are inverted
}

func wrapEnv(newEnv lrm.EnvFactory, config wrapperConfig) lrm.EnvFactory {
	return func() lrm.Env {
		source := rand.NewPCG(0, 0)
		w := &wrapper{wrapperConfig: config, inner: newEnv(), source: source, rng: rand.New(source)}
		if config.withholdsLabels {
			w.removedEntryCount = countLabelEntriesOf(w.inner)
		}
		return forwardInterfaces(w)
	}
}

func (w *wrapper) Actions() int { return w.inner.Actions() }

func (w *wrapper) Reset(seed uint64) lrm.Observation {
	w.source.Seed(seed, 0)
	w.inverted = nil
	// The inner seed is drawn from w.rng, so that nested wrappers have independent noise.
	observation, _, _ := w.transformStep(w.inner.Reset(w.rng.Uint64()), 0, lrm.Running)
	return observation
}

func (w *wrapper) Step(action int) (lrm.Observation, float64, lrm.Status) {
	return w.transformStep(w.inner.Step(action))
}

func (w *wrapper) transformStep(observation lrm.Observation, reward float64, status lrm.Status) (lrm.Observation, float64, lrm.Status) {
	observation = observation[:len(observation)-w.removedEntryCount]
	if w.observationSigma != 0 {
		observation = slices.Clone(observation)
		for i := range observation {
			observation[i] += float32(w.observationSigma * w.rng.NormFloat64())
		}
	}
	w.noisyLabel = nil
	if len(w.labels) > 0 && w.rng.Float64() < w.labelNoise {
		w.noisyLabel = &w.labels[w.rng.IntN(len(w.labels))]
	}
	if !w.inversionsPersist {
		w.inverted = nil
	}
	for _, proposition := range w.invertible {
		if w.rng.Float64() < w.inversionProbability {
			w.inverted = toggleMember(w.inverted, proposition)
		}
	}
	if w.ignoreCutOff && status == lrm.CutOff {
		status = lrm.Running
	}
	return observation, w.rewardScale * reward, status
}

func (w *wrapper) Label() lrm.Label {
	if w.withholdsLabels {
		return lrm.Label{}
	}
	if w.noisyLabel != nil {
		return *w.noisyLabel
	}
	if len(w.inverted) == 0 {
		return w.inner.Label()
	}
	propositions := w.inner.Label().Propositions()
	for _, proposition := range w.inverted {
		propositions = toggleMember(propositions, proposition)
	}
	return lrm.NewLabel(propositions...)
}

// irrelevantPropositions returns the propositions that the wrapper adds to its inner environment's.
func (c wrapperConfig) irrelevantPropositions() []string {
	if c.inversionsPersist {
		return c.invertible
	}
	return nil
}

// toggleMember removes member from set if it is there, and otherwise appends it.
func toggleMember(set []string, member string) []string {
	if i := slices.Index(set, member); i >= 0 {
		return slices.Delete(set, i, i+1)
	}
	return append(set, member)
}

// scaleRewards returns a copy of machine whose rewards are multiplied by factor.
func scaleRewards(machine *lrm.Machine, factor float64) *lrm.Machine {
	transitions := machine.Transitions()
	for i := range transitions {
		transitions[i].Reward *= factor
	}
	return must(machine.WithTransitions(transitions...))
}
