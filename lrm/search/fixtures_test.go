package search

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var domains = []struct {
	name   string
	newEnv lrm.EnvFactory
}{{"cookie", envs.Cookie}, {"symbol", envs.Symbol}, {"keys", envs.Keys}}

// shortLocal is local search with a move budget that keeps the tests fast.
var shortLocal = Local{Moves: 20_000}

func runLearner(t *testing.T, learner lrm.Learner, problem lrm.Problem) *lrm.Result {
	return testkit.Must(learner.Learn(t.Context(), problem))
}

func newPerfectMachine(newEnv lrm.EnvFactory) *lrm.Machine {
	return newEnv().(lrm.Solved).PerfectMachine()
}

// newRepetitiveProblem returns a random problem whose traces are repetitive enough for the
// grammar to compress, and contain rare labels, actions and rewards. Its objective
// is the paper's if seed is a multiple of 3, and it is raw if seed is even.
func newRepetitiveProblem(seed uint64) lrm.Problem {
	rng := rand.New(rand.NewPCG(seed, 2))
	traces := new(lrm.Traces)
	for range 1 + rng.IntN(12) {
		labels, l := []string{}, 0
		for range rng.IntN(200) {
			labels = append(labels, strings.Repeat("x", l+1))
			if l = (l + rng.IntN(3)) % 5; rng.IntN(40) == 0 {
				l = rng.IntN(7)
			}
		}
		trace := lrm.NewTrace(labels...)
		for i := range trace.Steps {
			trace.Steps[i].Action, trace.Steps[i].Reward = rng.IntN(2), float64(rng.IntN(30)/29)
		}
		traces.List = append(traces.List, trace, lrm.NewTrace("x"))
	}
	objectives := []lrm.Objective{
		lrm.PaperObjective{}, lrm.DefaultObjective{}, lrm.DefaultObjective{EdgePrice: 1, StateLabelPenalty: 3, OutlierPenalty: 2},
	}
	return lrm.Problem{Traces: traces, States: 2 + rng.IntN(6), Raw: seed%2 == 0, Objective: objectives[seed%3], Seed: seed}
}
