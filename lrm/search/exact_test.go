package search

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/bruteforce"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// solveWithoutWarmStart runs branch and bound alone. An optimal warm start would mask an invalid lower bound.
func solveWithoutWarmStart(t *testing.T, problem lrm.Problem) *lrm.Result {
	space := testkit.Must(newSearchSpace(t.Context(), problem, nil))
	return space.branchAndBound(t.Context(), space.newIncumbent())
}

func TestBranchAndBound_MatchesBruteForce(t *testing.T) {
	for seed := range uint64(200) {
		problem := bruteforce.GenerateProblem(1000+seed, 40)
		result, expectedCost := solveWithoutWarmStart(t, problem), bruteforce.FindMinCost(problem)
		if math.Abs(result.Cost-expectedCost) > 1e-8 || result.Stop != lrm.Optimal {
			t.Errorf("seed %d: got %v, expected cost %v", seed, result, expectedCost)
		}
		for _, entry := range result.History {
			if entry.Bound > expectedCost+1e-8 {
				t.Errorf("seed %d: Bound = %v, above the optimum %v", seed, entry.Bound, expectedCost)
			}
		}
	}
}

// These state counts, on both sides of maxPowerSetStates, are too large for brute force.
func TestBranchAndBound_NoWorseThanLocalSearch(t *testing.T) {
	for seed := range uint64(24) {
		traces := bruteforce.GenerateTraces(rand.New(rand.NewPCG(seed, 0)), []string{"a", "b", "c"}, 2, 36)
		problem := lrm.Problem{Traces: traces, States: 4 + int(seed%3), Objective: lrm.PaperObjective{}}
		if exact, local := solveWithoutWarmStart(t, problem), runLearner(t, shortLocal, problem); exact.Cost > local.Cost+1e-8 {
			t.Errorf("seed %d: branch and bound found %v, but local search found %v", seed, exact, local)
		}
	}
}
