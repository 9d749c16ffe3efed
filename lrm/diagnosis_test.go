package lrm_test

import (
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestDiagnose_Verdicts(t *testing.T) {
	short, long := parseTraces("a b a c"), parseTraces(slices.Repeat([]string{"a b a c"}, 10)...)
	rewarded := parseTraces(slices.Repeat([]string{"a b a c"}, 10)...)
	rewarded.List[0].Steps[3].Reward = 1
	for _, testCase := range []struct {
		result   lrm.Result
		traces   *lrm.Traces
		expected []lrm.Verdict
	}{
		{lrm.Result{Machine: lrm.OneState(), Stop: lrm.Finished}, short, []lrm.Verdict{lrm.TooLittleData, lrm.NoRewardSeen}},
		{lrm.Result{Machine: lrm.OneState(), Stop: lrm.Finished}, long, []lrm.Verdict{lrm.NoMemoryNeeded, lrm.NoRewardSeen}},
		{lrm.Result{Machine: lrm.OneState(), Stop: lrm.Finished, AtStateLimit: true}, rewarded, []lrm.Verdict{lrm.StateLimitReached}},
		{lrm.Result{Machine: lrm.OneState(), Stop: lrm.TimeLimit}, rewarded, []lrm.Verdict{lrm.StoppedEarly}},
		{lrm.Result{Machine: parseMachine(2, "0b1"), Stop: lrm.Finished}, rewarded, nil},
	} {
		if actual := lrm.Diagnose(&testCase.result, testCase.traces); !slices.Equal(actual.Verdicts, testCase.expected) {
			t.Errorf("%+v on %d steps: got %v, expected %v", testCase.result, testCase.traces.Len(), actual, testCase.expected)
		}
	}
}

func TestDiagnose_NamesAvoidedPair(t *testing.T) {
	const walk, open = 0, 1
	// With the key, the policy opens the door, which leads to a or b. Without it, the policy only walks.
	traces := parseTraces(slices.Repeat([]string{"s k d a", "s k d b", "s d s"}, 100)...)
	traces.Actions = []string{"walk", "open"}
	for _, trace := range traces.List {
		for t := 1; t < len(trace.Steps); t++ {
			trace.Steps[t].Action = walk
			if t == 3 {
				trace.Steps[t].Action = open
			}
		}
	}
	pairs := lrm.Diagnose(&lrm.Result{Machine: parseMachine(2, "0k1")}, traces).SparsePairs
	if len(pairs) != 2 || pairs[0].String() != "{d} open in u0 (0 label changes)" || pairs[1].String() != "{s} open (0 steps)" {
		t.Errorf("got %v", pairs)
	}
}
