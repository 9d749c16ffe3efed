package lrm

import (
	"math/rand/v2"
	"slices"
)

// Collect runs a uniformly random policy for a number of steps and returns its raw traces.
// It panics if a [Fallible] environment fails; [Record] does not.
func Collect(newEnv EnvFactory, steps int, seed uint64) *Traces {
	env := newEnv()
	defer CloseEnv(env)
	traces := Record(env, steps, seed, 1, nil)
	if err := EnvErr(env); err != nil {
		panic(err)
	}
	return traces
}

// A Policy selects an action. episode holds the steps so far, the last of which led to o.
type Policy func(o Observation, episode []Step) int

// Record runs a policy for a number of steps and returns its raw traces. With
// probability epsilon a random action replaces the policy's; a nil policy is
// always random. If a [Fallible] environment fails, it returns the episodes before that one: check [EnvErr].
func Record(env Env, steps int, seed uint64, epsilon float64, policy Policy) *Traces {
	return recordTraces(env, steps, seed, epsilon, policy, nil)
}

// RecordObservations is [Record], but the traces also hold the observations and the names of their entries.
func RecordObservations(env Env, steps int, seed uint64, epsilon float64, policy Policy) *Traces {
	var observations ObservationSet
	traces := recordTraces(env, steps, seed, epsilon, policy, &observations)
	traces.Observations = observations.List
	traces.EntryNames = EntryNamesOf(env, traces.EntryCount())
	return traces
}

// recordTraces adds each observation to observations, unless that is nil.
func recordTraces(env Env, steps int, seed uint64, epsilon float64, policy Policy, observations *ObservationSet) *Traces {
	rng := rand.New(rand.NewPCG(seed, 0))
	located, _ := env.(Located)
	traces := new(Traces)
	if named, ok := env.(NamedActions); ok {
		traces.Actions = named.ActionNames()
	}
	var episode []Step
	var positions []Position
	var observationIDs []int32
	appendStep := func(action int, o Observation, reward float64) {
		episode = append(episode, Step{env.Label(), action, reward})
		if located != nil {
			positions = append(positions, located.Position())
		}
		if observations != nil {
			observationIDs = append(observationIDs, observations.Intern(o))
		}
	}
	for steps > 0 {
		episode, positions, observationIDs = episode[:0], positions[:0], nil
		o, status := env.Reset(rng.Uint64()), Running
		appendStep(NoAction, o, 0)
		for ; steps > 0 && status == Running; steps-- {
			action := rng.IntN(env.Actions())
			if policy != nil {
				// The policy is called on every step, so that it can update its memory.
				if chosen := policy(o, episode); rng.Float64() >= epsilon {
					action = chosen
				}
			}
			var reward float64
			o, reward, status = env.Step(action)
			appendStep(action, o, reward)
		}
		if EnvErr(env) != nil {
			break
		}
		traces.List = append(traces.List, Trace{
			Steps:          slices.Clone(episode),
			Positions:      slices.Clone(positions),
			Terminal:       status == Terminal,
			ObservationIDs: observationIDs,
		})
	}
	return traces
}

// RewardWindow is the number of steps over which the paper sums rewards.
const RewardWindow = 10_000

// RewardRate returns the reward per [RewardWindow] actions of raw traces.
func (ts *Traces) RewardRate() float64 {
	reward, actionCount := 0.0, 0
	for _, trace := range ts.List {
		for _, step := range trace.Steps[min(1, len(trace.Steps)):] {
			reward += step.Reward
			actionCount++
		}
	}
	return reward * RewardWindow / float64(max(actionCount, 1))
}
