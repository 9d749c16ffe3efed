package rulesearch

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// sampleTraces returns traces whose rewards and observations depend on the state of hidden. Their labels
// repeat, often in contexts that have one outcome, and they share prefixes. Some traces are empty or lack observation IDs.
func sampleTraces(rng *rand.Rand, hidden *lrm.Machine, labels []lrm.Label) *lrm.Traces {
	traces, firstLabelCount := new(lrm.Traces), 1+rng.IntN(3)
	for range 30 {
		trace, label := lrm.Trace{Terminal: rng.IntN(2) == 0}, labels[rng.IntN(firstLabelCount)]
		u, id := hidden.FollowRules(0, label), int32(0)
		for t := range rng.IntN(25) {
			step := lrm.Step{Action: lrm.NoAction}
			if t > 0 && id > 1 {
				id--
			} else if t > 0 {
				step.Action, step.Reward, id, label = rng.IntN(2), float64(u%2), rng.Int32N(2)*int32(1+u), labels[rng.IntN(len(labels))]
			}
			if step.Label = label; t > 0 {
				u = hidden.FollowRules(u, label)
			}
			trace.Steps, trace.ObservationIDs = append(trace.Steps, step), append(trace.ObservationIDs, id)
		}
		if rng.IntN(10) == 0 {
			trace.ObservationIDs = nil
		}
		traces.List = append(traces.List, trace)
	}
	return traces
}

func TestPruneAndScore_MatchesObjective(t *testing.T) {
	propositions, objective := []string{"a", "b", "c"}, lrm.LikelihoodObjective{}
	savingCount, prunedCount, repeatCount := 0, 0, 0
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		stateCount := 2 + rng.IntN(4)
		hidden := testkit.Must(lrm.NewGuardedMachine(stateCount, nil, synthetic.SampleRules(rng, stateCount, propositions)...))
		traces := sampleTraces(rng, hidden, synthetic.ListSubsets(propositions...))
		c := newCorpus(traces, lrm.IndexOutcomes(traces))
		d := c.buildDataset(slices.Repeat([]bool{true}, len(c.Contexts)))
		if slices.ContainsFunc(d.nodes, func(n node) bool { return n.repeatCount > 1 }) {
			repeatCount++
		}
		a := &annealer{scorer: newScorer(d, c.pool, len(propositions)), rng: rng}
		scoreSlowly := func(m machine) float64 {
			m.rules = slices.DeleteFunc(slices.Clone(m.rules), func(r rule) bool { return r.from == r.to })
			return objective.Score(testkit.Must(c.exportMachine(m, nil)), traces)
		}
		for range 30 {
			// Each candidate is a few moves from the hidden machine, so candidates often predict something.
			a.setCurrent(importMachine(hidden, c.pool))
			var candidate machine
			for range 1 + rng.IntN(4) {
				candidate = a.current.clone()
				moves[rng.IntN(len(moves))](a, &candidate)
				a.setCurrent(candidate)
			}
			pruned, score := a.current.machine, a.current.score
			if actual, expected := c.measurePooled()+score, scoreSlowly(pruned); math.Abs(actual-expected) > 1e-6 {
				t.Fatalf("seed %d: the scorer gives %v for %v, and the objective %v", seed, actual, pruned, expected)
			}
			if before, after := scoreSlowly(candidate), scoreSlowly(pruned); after > before+1e-6 {
				t.Fatalf("seed %d: pruning %v raised its score from %v to %v", seed, candidate, before, after)
			}
			if bounded := a.pruneAndScore(new(candidate.clone()), score); bounded != score {
				t.Fatalf("seed %d: the score is %v, but %v with that as maxScore", seed, score, bounded)
			}
			if score < 0 {
				savingCount++
			}
			if pruned.stateCount < candidate.stateCount {
				prunedCount++
			}
		}
	}
	if min(savingCount, prunedCount, repeatCount) < 20 {
		t.Errorf("too few cases: %d machines beat one state, %d lost a state, and %d datasets have repeats", savingCount, prunedCount, repeatCount)
	}
}
