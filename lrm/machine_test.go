package lrm_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// parseMachine returns a machine with edges such as "0a1": from state 0 on label a to state 1.
func parseMachine(states int, edges ...string) *lrm.Machine {
	var transitions []lrm.Transition
	for _, edge := range edges {
		transitions = append(transitions, lrm.Transition{From: int(edge[0] - '0'), Label: lrm.NewLabel(edge[1:2]), To: int(edge[2] - '0')})
	}
	return testkit.Must(lrm.NewMachine(states, transitions...))
}

func TestWithRewards_CountsRepeatedLabels(t *testing.T) {
	traces := parseTraces("a b b b a b")
	traces.List[0].Steps[2].Reward, traces.List[0].Steps[5].Reward = 3, 6
	m := parseMachine(2, "0b1", "1a0").WithRewards(traces)
	for u, expected := range []float64{6.0 / 2, 3.0 / 2} {
		if next, reward, _ := m.Step(u, lrm.NewLabel("b")); reward != expected || next != 1 {
			t.Errorf("reading b in %d leads to %d with reward %v, expected 1 and %v", u, next, reward, expected)
		}
	}
}

func TestNewMachine_Invalid(t *testing.T) {
	for expected, c := range map[string]struct {
		states      int
		transitions []lrm.Transition
	}{
		"not 0":                     {0, nil},
		"from 0 to 2":               {2, []lrm.Transition{{To: 2}}},
		"two different transitions": {2, []lrm.Transition{{To: 1}, {To: 0}}},
	} {
		if _, err := lrm.NewMachine(c.states, c.transitions...); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestWalk_FirstLabel(t *testing.T) {
	counter := parseMachine(3, "0a1", "1a2")
	for isRead, expected := range map[bool][]int{false: {0, 1, 1, 2}, true: {1, 2, 2, 2}} {
		var states []int
		for _, u := range lrm.Walk(counter.WithFirstLabel(isRead), lrm.NewTrace("a", "a", "b", "a")) {
			states = append(states, u)
		}
		if !slices.Equal(states, expected) {
			t.Errorf("with isRead = %v the states are %v, expected %v", isRead, states, expected)
		}
	}
}

func TestWithFirstLabel_CostAndRewards(t *testing.T) {
	traces := parseTraces("a x y", "b x z")
	traces.List[0].Steps[1].Reward = 4
	skipping := parseMachine(2, "0a1")
	reading := skipping.WithFirstLabel(true)
	if cost := lrm.Cost(skipping, traces); cost != 2*math.Ln2 || lrm.Compressible(skipping, traces) {
		t.Errorf("a machine that skips the cue costs %v, expected 2 ln 2, or is compressible", cost)
	}
	if cost := lrm.Cost(reading, traces); cost != 0 || !lrm.Compressible(reading, traces) {
		t.Errorf("a machine that reads the cue costs %v, expected 0, or is not compressible", cost)
	}
	var decoded lrm.Machine
	if err := decoded.GobDecode(testkit.Must(reading.WithRewards(traces).GobEncode())); err != nil || !decoded.ReadsFirstLabel() {
		t.Fatalf("decoded %v with error %v, expected a machine that reads the first label", &decoded, err)
	}
	for u, expected := range []float64{0, 4} {
		if _, reward, _ := decoded.Step(u, lrm.NewLabel("x")); reward != expected {
			t.Errorf("reading x in %d gives %v, expected %v", u, reward, expected)
		}
	}
}
