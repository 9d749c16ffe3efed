package rulesearch

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// A scoredMachine is a machine with its score.
type scoredMachine struct {
	machine
	score float64
}

// An annealer is a Metropolis chain over machines.
type annealer struct {
	*scorer
	rng       *rand.Rand
	maxStates int32
	moveCount int

	current, best scoredMachine
	candidate     machine
	taken         []transition // by the current machine
}

// setCurrent continues the chain from m.
func (a *annealer) setCurrent(m machine) {
	a.candidate.copyFrom(m)
	a.acceptCandidate(a.pruneAndScore(&a.candidate, math.Inf(1)))
}

// acceptCandidate continues the chain from the candidate, which must be the machine last scored.
func (a *annealer) acceptCandidate(score float64) {
	a.current, a.candidate, a.taken = scoredMachine{a.candidate, score}, a.current.machine, a.appendTaken(a.taken[:0])
	if score < a.best.score-tolerance {
		a.best = scoredMachine{a.current.clone(), score}
	}
}

const (
	tolerance = 1e-6
	// moveOverhead is added to the work of each move. It limits the number of moves on short traces.
	moveOverhead = 1000
)

// The cooling schedule is geometric. Temperatures are in nats.
const (
	stageCount                           = 10
	initialTemperature, finalTemperature = 6.0, 1.0
)

// anneal cools two chains: one from the best machine so far, and one from one state. In the
// second half of the stages the better replaces the other. It calls report after each stage.
func (a *annealer) anneal(ctx context.Context, workBudget int, report func()) {
	chains := [2]scoredMachine{{stateCount: 1}, a.best}
	stageBudget := workBudget / (len(chains) * (stageCount + 1))
	for stage := 0; stage < stageCount && ctx.Err() == nil; stage++ {
		temperature := initialTemperature * math.Pow(finalTemperature/initialTemperature, float64(stage)/(stageCount-1))
		for i, chain := range chains {
			a.setCurrent(chain.machine)
			a.runMetropolis(ctx, stageBudget, temperature)
			chains[i] = scoredMachine{a.current.clone(), a.current.score}
		}
		if report(); 2*stage >= stageCount {
			better := slices.MinFunc(chains[:], func(a, b scoredMachine) int { return cmp.Compare(a.score, b.score) })
			chains = [2]scoredMachine{better, better}
		}
	}
	a.setCurrent(a.best.machine)
	a.runMetropolis(ctx, len(chains)*stageBudget, 0)
	report()
}

// runMetropolis samples moves at one temperature, until the scorer has done workBudget more work.
func (a *annealer) runMetropolis(ctx context.Context, workBudget int, temperature float64) {
	for limit := a.work + workBudget; a.work < limit && ctx.Err() == nil; a.moveCount++ {
		a.work += moveOverhead
		a.candidate.copyFrom(a.current.machine)
		moves[a.rng.IntN(len(moves))](a, &a.candidate)
		if a.candidate.stateCount > a.maxStates || slices.Equal(a.candidate.rules, a.current.rules) {
			continue
		}
		maxScore := a.current.score + temperature*a.rng.ExpFloat64()
		if score := a.pruneAndScore(&a.candidate, maxScore); score <= maxScore {
			a.acceptCandidate(score)
		}
	}
}

func (a *annealer) sampleState(m *machine) int32 { return a.rng.Int32N(m.stateCount) }

// sampleTransition returns a state of the current machine, and a guard that holds on a label which it reads.
func (a *annealer) sampleTransition() (u, g int32) {
	taken := a.taken[a.rng.IntN(len(a.taken))]
	u, label := taken.state, taken.label
	for range min(3, len(a.current.rules)) { // a guard that is in use costs less
		if g := a.current.rules[a.rng.IntN(len(a.current.rules))].guard; len(a.pool.guards[g].literals) > 1 && a.pool.guards[g].holds(label) {
			return u, g
		}
	}
	return u, a.pool.sampleGuard(label, a.rng)
}

func (a *annealer) sampleGuard() int32 {
	_, g := a.sampleTransition()
	return g
}
