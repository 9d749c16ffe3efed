package search

import (
	"math"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestRunMetropolis_PreservesConstraintsAndMatchesObjective(t *testing.T) {
	productionCount, noisyStepCount := 0, 0
	for seed := range uint64(150) {
		problem := newRepetitiveProblem(seed)
		if seed >= 90 {
			problem.Traces.List = append(problem.Traces.List, lrm.NewTrace("x", "xx", lrm.TraceEnd))
			problem.Objective, problem.Start = lrm.CodeLengthObjective{PersistentLabels: seed%4 == 1, NoisyLabels: seed%5 == 1}, lrm.OneState().WithFirstLabel(seed%3 == 0)
		}
		space := testkit.Must(newSearchSpace(t.Context(), problem, nil))
		productionCount += len(space.grammar.productions)
		noisyStepCount += space.traces.Len() - space.traces.RemoveLabelNoise().Len()
		a := space.newAnnealer()
		a.setCurrent(space.newRandomTable(a.rng))
		for range 40 {
			a.runMetropolis(t.Context(), 1, math.MaxFloat32)
			machine := space.toMachine(a.current)
			if expected := space.problem.Objective.Score(machine, space.traces); math.Abs(expected-a.score) > 1e-8 {
				t.Fatalf("seed %d: score = %v, expected %v for %v", seed, a.score, expected, machine.Edges())
			}
			if machine.States() != a.current.stateCount || !space.isRaw && !lrm.Compressible(machine, space.traces) {
				t.Fatalf("seed %d: invalid table with stateCount %d and edges %v", seed, a.current.stateCount, machine.Edges())
			}
		}
	}
	if productionCount < 100 || noisyStepCount == 0 {
		t.Errorf("the problems have %d productions and %d noisy steps, expected at least 100 and 1", productionCount, noisyStepCount)
	}
}
