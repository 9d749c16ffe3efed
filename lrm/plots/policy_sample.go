package plots

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// The number of steps in the sample of a policy plot. With no map few
// observations repeat, so nearly every step needs the agent's values.
const (
	mapSampleSteps   = 40_000
	planeSampleSteps = 10_000
)

// A locatedEnv is an environment that reports its agent's position.
type locatedEnv interface {
	lrm.Env
	lrm.Located
}

// An observationKey identifies an observation at a position, in a machine state.
type observationKey struct {
	state    int
	position lrm.Position
	hash     uint64
}

// A policySample is the action of highest value for one observationKey.
type policySample struct {
	observationKey
	action     int
	value      float64
	visitCount int
}

// sampleGreedyActions runs an ε-greedy policy in world for stepCount steps, and
// returns a sample for each observationKey that it visits, in order of appearance.
func sampleGreedyActions(world locatedEnv, machine lrm.Automaton, valuer lrm.ActionValuer, stepCount int) (samples []*policySample, err error) {
	const epsilon = 0.7
	cache, hashSeed, u := map[observationKey]*policySample{}, maphash.MakeSeed(), 0
	lrm.Record(world, stepCount, 0, epsilon, func(observation lrm.Observation, episode []lrm.Step) int {
		label := lrm.FilterOf(machine).Apply(observation, world.Label())
		if u, _, _ = machine.Step(u, label); len(episode) == 1 {
			u = lrm.StartState(machine, label)
		}
		key := observationKey{u, world.Position(), hashObservation(hashSeed, observation)}
		sample := cache[key]
		if sample == nil {
			var values []float64
			if err == nil {
				values, err = valuer.Values(observation, u)
			}
			if err != nil {
				return 0 // Record cannot be stopped, so the error is returned when it ends
			}
			value := slices.Max(values)
			sample = &policySample{observationKey: key, action: max(0, slices.Index(values, value)), value: value}
			cache[key], samples = sample, append(samples, sample)
		}
		sample.visitCount++
		return sample.action
	})
	return samples, cmp.Or(lrm.EnvErr(world), err)
}

// hashObservation hashes only the nonzero features, since most are zero.
func hashObservation(seed maphash.Seed, observation lrm.Observation) (hash uint64) {
	for i, x := range observation {
		if x != 0 {
			hash += maphash.Comparable(seed, [2]uint32{uint32(i), math.Float32bits(x)})
		}
	}
	return hash
}
