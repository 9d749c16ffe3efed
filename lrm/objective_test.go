package lrm_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestDefaultObjective_ByHand(t *testing.T) {
	withActions := parseTraces("a b a c")
	withActions.List[0].Steps[1].Action, withActions.List[0].Steps[3].Action = 0, 1
	withReward := parseTraces("a b a b")
	withReward.List[0].Steps[3].Reward = 1

	for name, c := range map[string]struct {
		machine  *lrm.Machine
		traces   *lrm.Traces
		expected float64
	}{
		"two outcomes, in two pairs (u, l)":      {lrm.OneState(), parseTraces("a b a c"), 2*math.Ln2 + 2},
		"repeats cost nothing":                   {lrm.OneState(), parseTraces("a a b b a c c"), 2*math.Ln2 + 2},
		"the action separates outcomes":          {lrm.OneState(), withActions, 2},
		"a reward is part of an outcome":         {lrm.OneState(), withReward, 2*math.Ln2 + 2},
		"a rare outcome is an outlier":           {lrm.OneState(), parseTraces(strings.Repeat("a b ", 99) + "a c"), 10 + 2},
		"b always leads to 1, so has no penalty": {parseMachine(2, "0b1"), parseTraces("a b a c"), 3},
		"an unused edge has a penalty":           {parseMachine(2, "0z1"), parseTraces("a b"), 1 + 2},
		"b leads to 1 or to 2, so has a penalty": {parseMachine(3, "0b1", "1c2"), parseTraces("a b c b"), 3 + 2},
	} {
		if actual := (lrm.DefaultObjective{}).Score(c.machine, c.traces); math.Abs(actual-c.expected) > 1e-9 {
			t.Errorf("%s: the score is %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestRewardClasses_NoisyRewardsAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1, 100, 0.01} {
		rng := rand.New(rand.NewPCG(1, 2))
		traces := parseTraces(strings.Repeat("a b ", 500))
		steps := traces.List[0].Steps
		for i := range steps {
			steps[i].Reward = scale * (float64(i%3-1) + 0.05*rng.NormFloat64())
		}
		class := traces.RewardClasses()
		for i := 1; i < len(steps); i++ {
			if actual := class(steps[i].Reward); actual != i%3 {
				t.Fatalf("at scale %v, the reward %v is in class %d, expected %d", scale, steps[i].Reward, actual, i%3)
			}
		}
	}
}

func TestRewardClasses_FewDistinctRewards(t *testing.T) {
	traces := parseTraces("a b a b")
	traces.List[0].Steps[2].Reward, traces.List[0].Steps[3].Reward = 1, 1000
	if class := traces.RewardClasses(); class(0) != 0 || class(1) != 1 || class(1000) != 2 {
		t.Errorf("0, 1 and 1000 are in classes %d, %d and %d", class(0), class(1), class(1000))
	}
}

func TestRemoveLabelNoise_KeepsUsualWayIntoRareLabel(t *testing.T) {
	regular := strings.Repeat("hall room desk room ", 20)
	traces := parseTraces(regular, "hall desk hall room", "hall attic hall")
	expected := parseTraces(regular, "hall room", "hall attic hall")
	for i, trace := range traces.RemoveLabelNoise().List {
		if trace.String() != expected.List[i].String() {
			t.Errorf("trace %d became %v, expected %v", i, trace, expected.List[i])
		}
	}
	if len(traces.List[1].Steps) != 4 || !traces.List[1].Steps[1].Label.Has("desk") {
		t.Errorf("the original was changed to %v", traces.List[1])
	}
}

func TestPrepare_NoiseScalesPenalties(t *testing.T) {
	regular := strings.Repeat("hall room desk room ", 1000)
	for noiseCount, noiseFactor := range map[int]float64{0: 1, 50: 1.5, 100: 2} {
		penalties, _ := lrm.DefaultObjective{}.Prepare(parseTraces(regular, strings.Repeat("hall desk hall room ", noiseCount)))
		if expected := (lrm.DefaultObjective{EdgePrice: 2 * noiseFactor, StateLabelPenalty: noiseFactor, OutlierPenalty: 10 / noiseFactor}); penalties != expected {
			t.Errorf("with %d noisy labels the penalties are %+v, expected %+v", noiseCount, penalties, expected)
		}
	}
}
