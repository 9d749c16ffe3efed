package rulesearch_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func newRule(from int, formula string, to int) lrm.Rule {
	return lrm.Rule{From: from, Formula: testkit.Must(lrm.ParseFormula(formula)), To: to}
}

func newProblem(traces *lrm.Traces, states int) lrm.Problem {
	return lrm.Problem{Traces: traces, States: states, Objective: lrm.LikelihoodObjective{}}
}

// listTwoStateMachines returns every machine on a and b with two states, each of which has at most two rules.
func listTwoStateMachines() (machines []*lrm.Machine) {
	formulas := []string{"a", "b", "!a", "!b", "a & b", "a & !b", "!a & b", "!a & !b"}
	var ruleSets [2][][]lrm.Rule
	for u := range ruleSets {
		ruleSets[u] = [][]lrm.Rule{nil}
		for i, first := range formulas {
			ruleSets[u] = append(ruleSets[u], []lrm.Rule{newRule(u, first, 1-u)})
			for _, second := range formulas[:i] {
				ruleSets[u] = append(ruleSets[u], []lrm.Rule{newRule(u, first, 1-u), newRule(u, second, 1-u)})
			}
		}
	}
	for _, forward := range ruleSets[0][1:] {
		for _, back := range ruleSets[1] {
			machines = append(machines, testkit.Must(lrm.NewGuardedMachine(2, nil, slices.Concat(forward, back)...)))
		}
	}
	return machines
}

// sampleLog returns random labels. The reward of a step is the state of hidden before it, or one time in ten the other state.
func sampleLog(rng *rand.Rand, hidden *lrm.Machine, traceCount int) *lrm.Traces {
	traces, labels := new(lrm.Traces), synthetic.ListSubsets("a", "b")
	for range traceCount {
		trace, u := lrm.NewTrace(""), 0
		for range 8 {
			step := lrm.Step{Label: labels[rng.IntN(len(labels))], Reward: float64(u)}
			if rng.IntN(10) == 0 {
				step.Reward = 1 - step.Reward
			}
			trace.Steps, u = append(trace.Steps, step), hidden.FollowRules(u, step.Label)
		}
		traces.List = append(traces.List, trace)
	}
	return traces
}

func TestLearn_MatchesBruteForce(t *testing.T) {
	machines, stateCounts, missCount := listTwoStateMachines(), map[int]int{}, 0
	// With four rules a machine can be the parity of the step. No part of that predicts anything, so the search may miss it.
	hidden := slices.DeleteFunc(slices.Clone(machines), func(m *lrm.Machine) bool { return len(m.Rules()) == 4 })
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 0))
		problem := newProblem(sampleLog(rng, hidden[rng.IntN(len(hidden))], 2+8*int(seed)), 2)
		minScore := problem.Objective.Score(lrm.OneState(), problem.Traces)
		for _, m := range machines {
			minScore = min(minScore, problem.Objective.Score(m, problem.Traces))
		}
		result := testkit.Must(search.Local{Moves: 10_000}.Learn(t.Context(), problem))
		stateCounts[result.Machine.States()]++
		excess := result.Score - minScore
		if excess > 1e-6 {
			missCount++
		}
		if excess < -1e-6 || excess > 5 || missCount > 2 { // annealing may miss a gain of a few nats
			t.Errorf("seed %d: the rules %v score %v, and the minimum is %v", seed, result.Machine.Rules(), result.Score, minScore)
		}
	}
	if stateCounts[1] == 0 || stateCounts[2] == 0 {
		t.Errorf("the test needs problems with and without memory, but the results by their states are %v", stateCounts)
	}
}

// newCorridorTraces returns walks through the observations 0 to 5. readLabel gives the label at each, from a random
// cue. The last step is rewarded if the cue is true.
func newCorridorTraces(cueProbability float64, readLabel func(rng *rand.Rand, id int32, cue bool) string) *lrm.Traces {
	rng := rand.New(rand.NewPCG(1, 1))
	traces := &lrm.Traces{Observations: []lrm.Observation{{0}, {1}, {2}, {3}, {4}, {5}, {6}}}
	for range 300 {
		trace, cue := lrm.Trace{ObservationIDs: []int32{0, 1, 2, 3, 4, 5}}, rng.Float64() < cueProbability
		for _, id := range trace.ObservationIDs {
			trace.Steps = append(trace.Steps, lrm.Step{Label: lrm.NewLabel(readLabel(rng, id, cue))})
		}
		if cue {
			trace.Steps[5].Reward = 1
		}
		traces.List = append(traces.List, trace)
	}
	return traces
}

func formatIf(holds bool, proposition string) string {
	return map[bool]string{true: proposition}[holds]
}

// assertRemembersCue checks that the machine has two states, and that its last one determines the last reward.
func assertRemembersCue(t *testing.T, m *lrm.Machine, traces *lrm.Traces) {
	t.Helper()
	rewards := map[int]float64{}
	for _, trace := range m.LabelFilter().ApplyToTraces(traces).List {
		for i, u := range lrm.Walk(m, trace) {
			if i != 4 {
				continue
			}
			if reward, found := rewards[u]; m.States() != 2 || found && reward != trace.Steps[5].Reward {
				t.Fatalf("%v does not remember the cue: its rules are %v, and it votes on %q", m, m.Rules(), m.LabelFilter().Voted())
			}
			rewards[u] = trace.Steps[5].Reward
		}
	}
}

func TestLearn_FiltersOnlyNoise(t *testing.T) {
	for name, c := range map[string]struct {
		cueProbability float64
		isCueObserved  bool
		readLabel      func(rng *rand.Rand, id int32, cue bool) string
		voted, ignored []string
	}{
		"noise is outvoted": {0.5, true, func(rng *rand.Rand, id int32, cue bool) string {
			return formatIf((id == 1 && cue) != (rng.IntN(20) == 0), "cue")
		}, []string{"cue"}, nil},
		"irrelevant proposition is ignored": {0.5, true, func(rng *rand.Rand, id int32, cue bool) string {
			return formatIf(id == 1 && cue, "cue ") + formatIf(rng.IntN(2) == 0, "coin")
		}, nil, []string{"coin"}},
		"cue that looks noisy is kept":      {0.9, false, func(_ *rand.Rand, id int32, cue bool) string { return formatIf(id == 1 && cue, "cue") }, nil, nil},
		"cue that looks irrelevant is kept": {0.5, false, func(_ *rand.Rand, id int32, cue bool) string { return formatIf(id == 1 && cue, "cue") }, nil, nil},
		"cue in the first label is read":    {0.5, false, func(_ *rand.Rand, id int32, cue bool) string { return formatIf(id == 0 && cue, "cue") }, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			traces := newCorridorTraces(c.cueProbability, c.readLabel)
			for _, trace := range traces.List {
				if c.isCueObserved && trace.Steps[5].Reward > 0 {
					trace.ObservationIDs[1] = 6
				}
			}
			m := testkit.Must(search.Local{Moves: 1000}.Learn(t.Context(), newProblem(traces, 8))).Machine
			assertRemembersCue(t, m, traces)
			if filter := m.LabelFilter(); !slices.Equal(filter.Voted(), c.voted) || !slices.Equal(filter.Ignored(), c.ignored) {
				t.Errorf("the filter votes on %q and ignores %q, expected %q and %q", filter.Voted(), filter.Ignored(), c.voted, c.ignored)
			}
		})
	}
}

func TestLearn_DetectsCueWithoutLabels(t *testing.T) {
	for name, c := range map[string]struct{ entryCount, cueEntry int }{"few candidates": {3, 1}, "many candidates": {60, 47}} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 1))
			traces := newCorridorTraces(0.5, func(*rand.Rand, int32, bool) string { return "" })
			for id := range traces.Observations {
				traces.Observations[id] = make(lrm.Observation, c.entryCount)
				for entry := range c.entryCount {
					traces.Observations[id][entry] = float32(rng.IntN(2))
				}
				traces.Observations[id][c.cueEntry] = map[int]float32{6: -0.5}[id]
			}
			for _, trace := range traces.List {
				if trace.Steps[5].Reward > 0 {
					trace.ObservationIDs[1] = 6
				}
			}
			m := testkit.Must(search.Local{Moves: 1000}.Learn(t.Context(), newProblem(traces, 8))).Machine
			assertRemembersCue(t, m, traces)
			if detectors := m.LabelFilter().Detectors(); len(detectors) != 1 {
				t.Errorf("the filter has the detectors %v, expected only the one that the rule names", detectors)
			}
		})
	}
}

func TestLearn_StopsWithBestMachineSoFar(t *testing.T) {
	start := testkit.Must(lrm.NewGuardedMachine(2, nil, newRule(0, "a", 1), newRule(1, "!a & b", 0)))
	problem := newProblem(sampleLog(rand.New(rand.NewPCG(1, 1)), start, 100), 8)
	problem.Start = start
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled, limited := problem, problem
	cancelled.Progress, limited.TimeLimit = func(lrm.Iteration) { cancel() }, time.Millisecond
	for expected, result := range map[lrm.StopReason]*lrm.Result{
		lrm.Cancelled: testkit.Must(search.Local{Moves: 10_000}.Learn(ctx, cancelled)),
		lrm.TimeLimit: testkit.Must(search.Local{Moves: 1e12}.Learn(t.Context(), limited)), // it would not finish
	} {
		if startScore := problem.Objective.Score(start, problem.Traces); result.Stop != expected || result.Score > startScore+1e-6 || len(result.History) > 2 && expected == lrm.Cancelled {
			t.Errorf("%v after %d stages with the score %v, expected %v with at most %v", result.Stop, len(result.History), result.Score, expected, startScore)
		}
	}
}

func TestLearn_DegenerateProblems(t *testing.T) {
	alternating := lrm.NewTrace(make([]string, 200)...)
	for i := range alternating.Steps {
		alternating.Steps[i].Reward = float64(i % 2)
	}
	for name, c := range map[string]struct {
		traces         *lrm.Traces
		expectedStates int
	}{
		"one step":        {lrm.NewTraces(lrm.NewTrace("a")), 1},
		"an empty trace":  {lrm.NewTraces(lrm.Trace{}, lrm.NewTrace("a", "b", "a", "a")), 1},
		"no propositions": {lrm.NewTraces(alternating), 2},
	} {
		if m := testkit.Must(search.Local{Moves: 500}.Learn(t.Context(), newProblem(c.traces, 4))).Machine; m.States() != c.expectedStates {
			t.Errorf("%s: got %v, expected %d states", name, m, c.expectedStates)
		}
	}
}
