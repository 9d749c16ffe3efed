package lrm_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestCodeLengthObjective_LabelsByHand(t *testing.T) {
	traces := parseTraces(slices.Repeat([]string{"s k d open", "s d shut"}, 10)...)
	var objective lrm.CodeLengthObjective
	// After s and after d there are two equally frequent labels.
	if length := objective.Measure(lrm.OneState(), traces); math.Abs(length.Labels-40*math.Ln2) > 1e-9 || length.Rewards != 0 || length.Machine != 3 {
		t.Errorf("one state: got %+v, expected 40 ln 2 for the labels, and 3 for the pairs (u, l)", length)
	}
	// Each state saves 10 ln 2 after d, and pays ln 2 for the context's index and ln 2 for the excluded label.
	// The machine has one reset label, one further state, and the pairs (0, s), (0, d), (1, k) and (1, d).
	length := objective.Measure(parseMachine(2, "0k1"), traces)
	if math.Abs(length.Labels-24*math.Ln2) > 1e-9 || math.Abs(length.Machine-(math.Ln2+1+4)) > 1e-9 {
		t.Errorf("two states: got %+v, expected 24 ln 2 for the labels and ln 2 + 5 for the machine", length)
	}
}

func TestCodeLengthObjective_RewardsByHand(t *testing.T) {
	traces := parseTraces("s k d", "s d")
	traces.List[0].Steps[2].Reward = 7
	var objective lrm.CodeLengthObjective
	// Pooled, the first reward of d has probability 1/2 and the second 0.2 / 1.4. Apart, each has 1/2.
	for machine, expected := range map[*lrm.Machine]float64{lrm.OneState(): math.Log(14), parseMachine(2, "0k1"): math.Log(4)} {
		if length := objective.Measure(machine, traces); math.Abs(length.Rewards-expected) > 1e-9 {
			t.Errorf("%v: got %+v, expected %v for the rewards", machine, length, expected)
		}
	}
}

func TestCodeLengthObjective_IgnoresChangeInProbability(t *testing.T) {
	likely := []string{"s k d a", "s k d a", "s k d a", "s k d b", "s d b", "s d b", "s d b", "s d a"}
	traces, objective := parseTraces(slices.Repeat(likely, 100)...), lrm.CodeLengthObjective{}
	if with, without := objective.Measure(parseMachine(2, "0k1"), traces), objective.Measure(lrm.OneState(), traces); with.Labels != without.Labels {
		t.Errorf("remembering k gives %+v, expected the labels' length of %+v", with, without)
	}
}

func TestPrepareTraces_PersistentLabels(t *testing.T) {
	traces := parseTraces("a a a a a b b b")
	for t, action := range []int{lrm.NoAction, 1, 0, 1, 1, 0, 0, 0} {
		traces.List[0].Steps[t].Action = action
	}
	traces.List[0].Steps[4].Reward = 1
	a, b := lrm.NewLabel("a"), lrm.NewLabel("b")
	expected := []lrm.Step{{Label: a, Action: lrm.NoAction}, {Label: a}, {Label: a, Action: 1}, {Label: a, Action: 1, Reward: 1}, {Label: b}, {Label: b}}
	problem := lrm.Problem{Traces: traces, Objective: lrm.NewCodeLengthObjective(traces)}
	if actual := problem.PrepareTraces(traces).List[0].Steps; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
	if problem.Raw = true; problem.PrepareTraces(traces) != traces {
		t.Error("a raw problem changed its traces")
	}
}

func TestHasLabelNoise_ExcludesStepsBack(t *testing.T) {
	const hall, room = "hall hall hall hall ", "room room room room "
	usual := slices.Repeat([]string{hall + room + "key", "yard yard yard " + hall + room + "key"}, 50)
	for excursion, expected := range map[string]bool{room + "hall " + room: false, hall + "key " + hall: true} {
		if traces := parseTraces(append(usual, slices.Repeat([]string{strings.TrimSpace(excursion)}, 5)...)...); traces.HasLabelNoise() != expected {
			t.Errorf("with %q: got %v, expected %v", excursion, !expected, expected)
		}
	}
}
