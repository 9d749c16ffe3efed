package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
)

func learnLog(t *testing.T, traces *lrm.Traces) *lrm.Result {
	return runLearner(t, Local{Moves: 4000}, lrm.Problem{Traces: traces, States: MaxStates})
}

// repeatTraces returns count copies of each trace. A trace is a list of labels, in which "+" marks a reward of 1.
func repeatTraces(count int, texts ...string) *lrm.Traces {
	traces := new(lrm.Traces)
	for _, text := range slices.Repeat(texts, count) {
		trace := lrm.NewTrace(strings.Fields(strings.ReplaceAll(text, "+", ""))...)
		for t, word := range strings.Fields(text) {
			trace.Steps[t].Reward = float64(strings.Count(word, "+"))
		}
		traces.List = append(traces.List, trace)
	}
	return traces
}

func TestLocal_RecoversRandomMachines(t *testing.T) {
	for seed := range uint64(8) {
		task := synthetic.NewRecoveryTask(seed)
		if result := learnLog(t, task.Training); !task.IsRecovered(result.Machine) {
			t.Errorf("seed %d: learned %v from %v", seed, result.Machine, task.Machine)
		}
	}
}

func TestLocal_RecoversMachineFromNoisyRewards(t *testing.T) {
	rng, labels := rand.New(rand.NewPCG(1, 0)), synthetic.NewLabels(4)
	machine := synthetic.SampleMachine(rng, 3, labels)
	traces := synthetic.SampleTraces(rng, machine, labels, 50, 100)
	for _, trace := range traces.List {
		for t := range trace.Steps {
			trace.Steps[t].Reward += rng.NormFloat64() / 2
		}
	}
	learned := learnLog(t, traces).Machine
	fresh := synthetic.SampleTraces(rng, machine, labels, 20, 100)
	if learned.States() > 3 || lrm.CountWrongRewards(learned.WithRewards(fresh), fresh) > 0 {
		t.Errorf("learned %v, expected %v", learned.Transitions(), machine.Transitions())
	}
}

func TestLocal_MemorylessLogsGiveOneState(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, traces := range []*lrm.Traces{
		synthetic.SampleTraces(rng, lrm.OneState(), synthetic.NewLabels(15), 1, 600),
		synthetic.SampleMarkovChain(rng, 5, 20, 50),
		synthetic.SampleMarkovChain(rng, 100, 50, 100),
		synthetic.SampleMarkovChain(rand.New(rand.NewPCG(25, 0)), 2, 256, 50), // persistent labels with random rewards
	} {
		if result := learnLog(t, traces); result.Machine.States() != 1 || !slices.Contains(result.Diagnosis.Verdicts, lrm.NoMemoryNeeded) {
			t.Errorf("%d labels: got %v, expected one state and the verdict %q", len(traces.Labels()), result, lrm.NoMemoryNeeded)
		}
	}
}

func TestLocal_SmallLogs(t *testing.T) {
	const wait = "hall hall hall hall hall hall hall hall "
	for name, testCase := range map[string]struct {
		traces          *lrm.Traces
		stateCount      int
		readsFirstLabel bool
	}{
		"cue in the first label":        {repeatTraces(6, "red hall stop+", "red hall go", "green hall stop", "green hall go+"), 2, true},
		"persistent first label":        {repeatTraces(10, "red red red "+wait+"exit+", "green green green "+wait+"exit"), 2, true},
		"first label that must be read": {repeatTraces(10, "key hall exit+", "hall key hall exit+", "hall exit", "map hall exit"), 2, true},
		"first label that must not":     {repeatTraces(10, "key hall exit", "hall key hall exit+", "hall exit"), 2, false},
		"reward on entry only":          {repeatTraces(10, wait+"mat+ mat mat "+wait+"mat+ mat"), 2, false},
		"persistent labels are counted": {repeatTraces(10, wait+"pump pump pump+ pump", wait+"pump pump hall pump pump pump+"), 4, false},
	} {
		machine := learnLog(t, testCase.traces).Machine
		if lrm.CountWrongRewards(machine, testCase.traces) > 0 || machine.States() > testCase.stateCount+1 || machine.ReadsFirstLabel() != testCase.readsFirstLabel {
			t.Errorf("%s: got %v: %v", name, machine, machine.Transitions())
		}
	}
}

// newValveTraces returns a log in which turning the valve has an effect only if the agent has
// been at the pump since it was last in the yard. The effect is a new label, or else a reward.
func newValveTraces(isEffectLabel bool, waitCount int) *lrm.Traces {
	const walk, turn = 0, 1
	rng, traces := rand.New(rand.NewPCG(1, 0)), new(lrm.Traces)
	for range 40 {
		steps, isPrimed := lrm.NewTrace("yard").Steps, false
		for range 20 {
			room := []string{"yard", "pump", "valve"}[rng.IntN(3)]
			isPrimed = room == "pump" || isPrimed && room != "yard"
			steps = append(steps, lrm.Step{Label: lrm.NewLabel(room), Action: walk})
			step := lrm.Step{Label: lrm.NewLabel(room), Action: turn}
			steps = append(steps, slices.Repeat([]lrm.Step{{Label: step.Label, Action: 2}}, waitCount)...)
			if room == "valve" && isPrimed && isEffectLabel {
				step.Label = lrm.NewLabel("water")
			} else if room == "valve" && isPrimed {
				step.Reward = 1
			}
			steps = append(steps, step)
		}
		traces.List = append(traces.List, lrm.Trace{Steps: steps})
	}
	return traces
}

func TestLocal_ScoresStepsThatKeepTheLabel(t *testing.T) {
	for _, isEffectLabel := range []bool{true, false} {
		for _, waitCount := range []int{0, 5} {
			machine := learnLog(t, newValveTraces(isEffectLabel, waitCount)).Machine
			primed, _, _ := machine.Step(0, lrm.NewLabel("pump"))
			if reset, _, _ := machine.Step(primed, lrm.NewLabel("yard")); machine.States() != 2 || primed != 1 || reset != 0 {
				t.Errorf("isEffectLabel = %v, waitCount = %d: got the edges %v", isEffectLabel, waitCount, machine.Edges())
			}
		}
	}
}

func TestLocal_GrowsBeyondInitialCapacity(t *testing.T) {
	var texts []string
	for cue := range 2 * initialStateCapacity {
		name := strings.Repeat("x", cue+1)
		texts = append(texts, "start cue-"+name+" ask answer-"+name)
	}
	traces := repeatTraces(20, texts...)
	result := learnLog(t, traces)
	if result.Machine.States() != len(texts) || result.AtStateLimit {
		t.Errorf("got %v, expected %d states", result, len(texts))
	}
	result = runLearner(t, Local{Moves: 4000}, lrm.Problem{Traces: traces, States: 20})
	if result.Machine.States() != 20 || result.Diagnosis.Verdicts[0] != lrm.StateLimitReached {
		t.Errorf("with States = 20: got %v", result)
	}
}

func TestLocal_ReportsLabelNoise(t *testing.T) {
	for probability, expected := range map[float64]bool{0: false, 0.002: true} {
		result := learnLog(t, lrm.Collect(envs.NoisyLabels(envs.Cookie, probability), 30_000, 1))
		if slices.Contains(result.Diagnosis.Verdicts, lrm.LabelsNoisy) != expected {
			t.Errorf("probability %v: got %v", probability, result)
		}
	}
}

func TestSampleTraces_EvenlySpaced(t *testing.T) {
	traces := lrm.NewTraces(slices.Concat(repeatTraces(50, "a a").List, repeatTraces(50, "b b").List)...)
	if sample := sampleTraces(traces, 8); sample.Len() != 8 || sample.List[1].String() != "{a} {a}" || sample.List[2].String() != "{b} {b}" {
		t.Errorf("got %v, expected two traces of each half", sample.List)
	}
	if sample := sampleTraces(repeatTraces(1, "a b c d"), 3); sample.List[0].String() != "{a} {b} {c}" {
		t.Errorf("got %v, expected a prefix", sample.List)
	}
}

func TestMergePrefixTree_ExactOrNil(t *testing.T) {
	rng, labels := rand.New(rand.NewPCG(2, 0)), synthetic.NewLabels(3)
	for _, readsFirstLabel := range []bool{false, true} {
		machine := synthetic.SampleMachine(rng, 20, labels).WithFirstLabel(readsFirstLabel)
		traces, fresh := synthetic.SampleTraces(rng, machine, labels, 500, 40), synthetic.SampleTraces(rng, machine, labels, 50, 40)
		merged := mergePrefixTree(t.Context(), traces, readsFirstLabel, 30)
		if merged == nil || lrm.CountWrongRewards(merged.WithRewards(traces), fresh) > 0 {
			t.Errorf("readsFirstLabel = %v: got %v from %v", readsFirstLabel, merged, machine)
		}
		if merged := mergePrefixTree(t.Context(), traces, readsFirstLabel, 5); merged != nil {
			t.Errorf("with maxStates = 5: got %v, expected nil", merged)
		}
	}
	if merged := mergePrefixTree(t.Context(), repeatTraces(1, "a b+", "a b"), false, 30); merged != nil {
		t.Errorf("contradictory rewards gave %v, expected nil", merged)
	}
}

func TestLocal_RecoversMachineFromOneTrace(t *testing.T) {
	rng, labels := rand.New(rand.NewPCG(3, 0)), synthetic.NewLabels(4)
	traces := synthetic.SampleTraces(rng, synthetic.SampleMachine(rng, 6, labels), labels, 1, 2*rawSampleSteps)
	if machine := learnLog(t, traces).Machine; machine.States() > 6 || lrm.CountWrongRewards(machine, traces) > 0 {
		t.Errorf("got %v, with %d wrong rewards", machine, lrm.CountWrongRewards(machine, traces))
	}
}

func TestLocal_SolvesPaperDomains(t *testing.T) {
	for _, domain := range domains {
		perfect, heldOut := newPerfectMachine(domain.newEnv), lrm.Collect(domain.newEnv, 500_000, 0).Compress()
		result := runLearner(t, Local{}, lrm.Problem{Traces: lrm.Collect(domain.newEnv, 200_000, 1), States: MaxStates})
		if result.Machine.States() != perfect.States() || lrm.Saving(result.Machine, heldOut) < 0.95*lrm.Saving(perfect, heldOut) {
			t.Errorf("%s: got %v, expected the equal of %v", domain.name, result, perfect)
		}
		result = runLearner(t, shortLocal, lrm.Problem{Traces: lrm.Collect(envs.NoisyLabels(domain.newEnv, 0.001), 200_000, 1), States: MaxStates})
		if lrm.Saving(result.Machine, heldOut) < 0.9*lrm.Saving(perfect, heldOut) {
			t.Errorf("%s with label noise: got %v", domain.name, result)
		}
	}
}

func TestRefine_GreedyWithSmallBudget(t *testing.T) {
	traces := repeatTraces(rawSampleSteps, "hall exit", "hall key hall exit+")
	traces.List = slices.Insert(traces.List, 1, repeatTraces(2, "hall map hall exit++").List...)
	if sample := sampleTraces(traces, rawSampleSteps); len(sample.Labels()) != 3 {
		t.Fatalf("the sample has the labels %v, expected no map", sample.Labels())
	}
	machine := runLearner(t, Local{Moves: minAnnealingMoves - 1}, lrm.Problem{Traces: traces, States: MaxStates}).Machine
	if machine.States() != 3 || lrm.CountWrongRewards(machine, traces) > 0 {
		t.Errorf("got %v", machine.Transitions())
	}
}
