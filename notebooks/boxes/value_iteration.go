package boxes

import (
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Policy is greedy in action values over observations and the states of a machine.
type Policy struct {
	Promised     float64 // the return that value iteration predicts for it
	machine      lrm.Automaton
	actionValues [][actionCount]float64 // by view index
}

// ValueIteration solves the MDP whose states are O × U, with a model that it estimates from traces.
func ValueIteration(m lrm.Automaton, traces *lrm.Traces) *Policy {
	const iterationCount = 200 // Gamma to this power is below 1e-9
	viewCount := m.States() * len(observationNames)
	type outcomeStats struct {
		count, rewardSum float64
		nextCounts       []float64 // by view index
	}
	model := make([][actionCount]outcomeStats, viewCount)
	for _, t := range listTransitions(m, traces) {
		stats := &model[t.from][t.Action]
		if stats.count == 0 {
			stats.nextCounts = make([]float64, viewCount)
		}
		stats.count++
		stats.rewardSum += t.Reward
		stats.nextCounts[t.to]++
	}
	policy := &Policy{machine: m, actionValues: make([][actionCount]float64, viewCount)}
	for range iterationCount {
		for from := range model {
			for action, stats := range model[from] {
				sum := stats.rewardSum
				for to, count := range stats.nextCounts { // a terminal view has no transitions, so its value stays 0
					sum += count * Gamma * slices.Max(policy.actionValues[to][:])
				}
				policy.actionValues[from][action] = sum / max(1, stats.count)
			}
		}
	}
	policy.Promised = slices.Max(policy.actionValues[m.Initial()*len(observationNames)+start][:])
	return policy
}

// Play returns the mean discounted return of policy over episodeCount episodes.
func (g Game) Play(policy *Policy, episodeCount int) float64 {
	const maxSteps = 50
	env, total := g.Env(), 0.0
	for seed := range uint64(episodeCount) {
		env.Reset(seed)
		var reward float64
		u, status := policy.machine.Initial(), lrm.Running
		for t := 0; t < maxSteps && status == lrm.Running; t++ {
			values := policy.actionValues[viewIndex(u, env.Label())][:]
			_, reward, status = env.Step(slices.Index(values, slices.Max(values)))
			u, _, _ = policy.machine.Step(u, env.Label())
			total += math.Pow(Gamma, float64(t)) * reward
		}
	}
	return total / float64(episodeCount)
}
