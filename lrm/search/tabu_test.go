package search

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestTabu_DependsOnSeedButNotWorkers(t *testing.T) {
	problem := lrm.Problem{Traces: lrm.Collect(envs.Keys, 20_000, 1), States: 6, Seed: 7}
	sequential := runLearner(t, Tabu{Workers: 1}, problem)
	if !reflect.DeepEqual(sequential, runLearner(t, Tabu{Workers: 5}, problem)) {
		t.Error("the results with 1 and 5 workers differ")
	}
	problem.Seed++
	if reflect.DeepEqual(sequential.History, runLearner(t, Tabu{}, problem).History) {
		t.Error("two seeds give the same history")
	}
}

func TestTabu_HistoryHasEveryStep(t *testing.T) {
	var reported []lrm.Iteration
	traces := lrm.Collect(envs.Cookie, 20_000, 1)
	problem := lrm.Problem{Traces: traces, States: 4, Progress: func(entry lrm.Iteration) { reported = append(reported, entry) }}
	result := runLearner(t, Tabu{}, problem)
	if len(result.History) != 101 || !slices.Equal(reported, result.History) || result.Stop != lrm.Finished {
		t.Fatalf("got %d history entries, %d Progress calls and Stop = %v", len(result.History), len(reported), result.Stop)
	}
	for _, entry := range result.History {
		if cost := lrm.Cost(entry.Machine, traces.Compress()); math.Abs(cost-entry.Score) > 1e-8 || result.Cost > cost+1e-6 {
			t.Errorf("step %d has Score %v and cost %v; Result.Cost = %v", entry.Step, entry.Score, cost, result.Cost)
		}
	}
}

func TestFindBestNeighbor_MatchesBruteForce(t *testing.T) {
	for seed := uint64(0); seed < 45; seed += 3 {
		space := testkit.Must(newSearchSpace(t.Context(), newRepetitiveProblem(seed), nil))
		scorers, pruner := []*scorer{space.newScorer(), space.newScorer()}, space.newScorer()
		current := space.newRandomTable(rand.New(rand.NewPCG(seed, 0)))
		scorers[0].pruneAndScore(current, math.Inf(1))

		expectedCost := math.Inf(1)
		for l := range space.labels {
			for u := range current.maxStates {
				for v := range current.maxStates {
					neighbor := current.clone()
					neighbor.stateCount = neighbor.maxStates
					space.setTarget(neighbor, u, l, v)
					cost := lrm.Cost(neighbor.toMachine(space.labels), space.traces)
					if pruner.pruneAndScore(neighbor, math.Inf(1)); !neighbor.equal(current) {
						expectedCost = min(expectedCost, cost)
					}
				}
			}
		}
		best := findBestNeighbor(t.Context(), scorers, current, []*transitionTable{current})
		if cost := lrm.Cost(best.toMachine(space.labels), space.traces); math.Abs(cost-expectedCost) > 1e-8 {
			t.Errorf("seed %d: cost = %v, expected %v", seed, cost, expectedCost)
		}
	}
}
