package lrm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// measureSequence returns the code length of outcomes, by predicting each from the counts of those before it.
func measureSequence(outcomeCount int, outcomes ...int) (length float64) {
	counts := make([]float64, outcomeCount)
	for i, outcome := range outcomes {
		length -= math.Log((counts[outcome] + lrm.RewardPseudocount) / (float64(i) + float64(outcomeCount)*lrm.RewardPseudocount))
		counts[outcome]++
	}
	return length
}

func TestMeasureCounts_MatchesSequentialPrediction(t *testing.T) {
	for _, c := range []struct{ counts, outcomes []int }{
		{[]int{0, 0}, nil},
		{[]int{5}, []int{0, 0, 0, 0, 0}},
		{[]int{1, 0}, []int{0}},
		{[]int{3, 0, 2}, []int{2, 0, 0, 2, 0}},
	} {
		if actual, expected := lrm.MeasureCounts(c.counts...), measureSequence(len(c.counts), c.outcomes...); math.Abs(actual-expected) > 1e-9 {
			t.Errorf("the counts %v have the length %v, expected %v", c.counts, actual, expected)
		}
	}
}

// newCueTraces returns 20 episodes. Each shows a or b, and ends two steps later, with a reward if it showed a.
// The observations are 0, 1, 2 and 3, so they do not show the cue.
func newCueTraces() *lrm.Traces {
	traces := new(lrm.Traces)
	for i := range 20 {
		trace := lrm.NewTrace("", []string{"b", "a"}[i%2], "", "")
		trace.Steps[3].Reward, trace.ObservationIDs = float64(i%2), []int32{0, 1, 2, 3}
		traces.List = append(traces.List, trace)
	}
	return traces
}

func TestLikelihoodObjective_ByHand(t *testing.T) {
	newMachine := func(rules ...lrm.Rule) *lrm.Machine { return testkit.Must(lrm.NewGuardedMachine(2, nil, rules...)) }
	latch := newMachine(newRule(0, "a", 1))
	pooled, split := measureSequence(2, slices.Repeat([]int{0, 1}, 10)...), 2*measureSequence(2, make([]int, 10)...)
	// There are 2 states and 2 propositions. Only the last step's context has two outcomes.
	stateCost, ruleCost, literalCost, splitCost := 3.0, 1+math.Log(2), math.Log(4), math.Log(2)
	latchCost := stateCost + ruleCost + literalCost

	keep := func(*lrm.Trace) {}
	for name, c := range map[string]struct {
		machine   *lrm.Machine
		editTrace func(*lrm.Trace)
		expected  float64
	}{
		"one state":      {lrm.OneState(), keep, pooled},
		"latch":          {latch, keep, latchCost + splitCost + split},
		"table":          {testkit.Must(lrm.NewMachine(2, lrm.Transition{Label: lrm.NewLabel("a"), To: 1})), keep, latchCost + splitCost + split},
		"two literals":   {newMachine(newRule(0, "a & !b", 1)), keep, latchCost + literalCost + splitCost + split},
		"shared formula": {newMachine(newRule(0, "a", 1), newRule(1, "a", 0)), keep, latchCost + ruleCost + splitCost + split},
		"ignored cue":    {latch.WithIgnored("a"), keep, latchCost + pooled},
		"termination in place of reward": {latch, func(trace *lrm.Trace) {
			trace.Terminal, trace.Steps[3].Reward = trace.Steps[3].Reward > 0, 0
		}, latchCost + splitCost + split},
		"observation in place of reward": {latch, func(trace *lrm.Trace) {
			trace.ObservationIDs[3], trace.Steps[3].Reward = 3+int32(trace.Steps[3].Reward), 0
		}, latchCost + splitCost + split},
		"action explains reward": {latch, func(trace *lrm.Trace) { trace.Steps[3].Action = int(trace.Steps[3].Reward) }, latchCost},
		// Now two contexts have two outcomes: the first step, which nothing predicts, and the last.
		"labels in place of observations": {lrm.OneState(), func(trace *lrm.Trace) {
			trace.ObservationIDs, trace.Steps[3].Action = nil, 1
		}, 2 * pooled},
		"cue as first label, unread": {latch, dropFirstStep, latchCost + pooled},
		"cue as first label, read":   {latch.WithFirstLabel(true), dropFirstStep, latchCost + splitCost + split},
	} {
		traces := newCueTraces()
		for i := range traces.List {
			c.editTrace(&traces.List[i])
		}
		if score := (lrm.LikelihoodObjective{}).Score(c.machine, traces); math.Abs(score-c.expected) > 1e-9 {
			t.Errorf("%s: the score is %v, expected %v", name, score, c.expected)
		}
	}
}

func dropFirstStep(trace *lrm.Trace) {
	trace.Steps, trace.ObservationIDs = trace.Steps[1:], trace.ObservationIDs[1:]
}
