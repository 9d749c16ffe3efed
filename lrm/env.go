package lrm

import (
	"image"
	"io"
)

// An Observation is the agent's input. Its length is constant within an
// environment. It must not be modified after it has been returned.
type Observation = []float32

// Status says whether an episode continues, and if not, why. Its values are stored in users' files.
type Status uint8

const (
	// Running means that the episode continues.
	Running Status = iota
	// Terminal means that the task is over: no reward can follow.
	Terminal
	// CutOff means that a step limit truncated the episode. The task is not over, so values bootstrap through it.
	CutOff
)

// An Env is a partially observable environment with its labelling function.
type Env interface {
	// Actions returns the number of actions, which are numbered from 0.
	Actions() int
	// Reset starts an episode. The same seed and actions give the same episode.
	Reset(seed uint64) Observation
	// Step takes an action.
	Step(action int) (o Observation, reward float64, status Status)
	// Label returns L(o, a, o') for the latest step, or the first label after Reset.
	Label() Label
}

// An EnvFactory creates a new environment on each call.
type EnvFactory = func() Env

// The interfaces below are optional. No learner or agent uses them.

// Scripted is an environment with a hand-written optimal policy.
type Scripted interface {
	// OptimalAction returns the action of an optimal policy that depends only on the observations so far.
	OptimalAction() int
}

// Solved is an environment whose optimal policy and perfect machine are known.
type Solved interface {
	Scripted
	// PerfectMachine returns a perfect machine: its state holds all the history that the task needs.
	PerfectMachine() *Machine
}

// NamedActions is an environment whose actions have names.
type NamedActions interface{ ActionNames() []string }

// NamedEntries is an environment whose observations' entries have names. A [Detector] is named after its entry.
type NamedEntries interface {
	// EntryNames returns one name for each entry of an observation.
	EntryNames() []string
}

// PropositionLister is an environment that knows its set of propositions.
type PropositionLister interface {
	// Propositions returns every proposition that the labelling function can ever give.
	Propositions() []string
}

// The interfaces below, and [io.Closer], are for an environment that runs outside this
// process. Whoever calls a factory closes the result. Use [EnvAs] to find them.

// Fallible is an environment whose Reset and Step can fail.
type Fallible interface {
	// Err returns the first failure, or nil. After a failure, the results of Reset and Step are meaningless.
	Err() error
}

// CacheKeyer is an environment whose fields do not determine its behaviour.
type CacheKeyer interface {
	// CacheKey returns a text that changes whenever the behaviour may change. The store of runs hashes it in place of the fields.
	CacheKey() string
}

// SeedChecker is an environment that may ignore the seed of Reset.
type SeedChecker interface {
	// CheckSeed returns an error if the same seed and actions give different episodes. It ends the current episode.
	CheckSeed() error
}

// Renderer is an environment that draws its own state.
type Renderer interface {
	// Render returns a picture of the state after the latest Reset or Step.
	Render() (*image.RGBA, error)
}

// Wrapper is an environment that transforms another.
type Wrapper interface {
	// Unwrap returns the inner environment.
	Unwrap() Env
}

// EnvAs returns env, or the outermost environment that it wraps, as a T. It reports false if none is a T.
func EnvAs[T any](env Env) (T, bool) {
	for {
		found, isFound := env.(T)
		wrapper, isWrapper := env.(Wrapper)
		if isFound || !isWrapper {
			return found, isFound
		}
		env = wrapper.Unwrap()
	}
}

// EntryNamesOf returns the names of the entryCount entries of env's observations, or nil if env has none.
// It looks through wrappers, unless they change the number of entries.
func EntryNamesOf(env Env, entryCount int) []string {
	if named, ok := EnvAs[NamedEntries](env); ok {
		if names := named.EntryNames(); len(names) == entryCount {
			return names
		}
	}
	return nil
}

// EnvErr returns the failure of a [Fallible] environment, or nil.
func EnvErr(env Env) error {
	if fallible, ok := EnvAs[Fallible](env); ok {
		return fallible.Err()
	}
	return nil
}

// CloseEnv closes an environment that is an [io.Closer]. It ignores the error,
// which cannot affect the results of earlier steps.
func CloseEnv(env Env) {
	if closer, ok := EnvAs[io.Closer](env); ok {
		_ = closer.Close()
	}
}
