package search

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

func TestLocal_DefaultObjectiveGeneralizes(t *testing.T) {
	for _, domain := range domains {
		perfect, heldOut := newPerfectMachine(domain.newEnv), lrm.Collect(domain.newEnv, 500_000, 0).Compress()
		relativeSaving := func(machine *lrm.Machine) float64 { return lrm.Saving(machine, heldOut) / lrm.Saving(perfect, heldOut) }
		machine := runLearner(t, shortLocal, lrm.Problem{Traces: lrm.Collect(domain.newEnv, 200_000, 1), States: 12, Objective: lrm.DefaultObjective{}}).Machine
		if machine.States() != perfect.States() || relativeSaving(machine) < 0.95 {
			t.Errorf("%s: %v has %.2f of the perfect machine's saving", domain.name, machine, relativeSaving(machine))
		}
		noisyTraces := lrm.Collect(envs.NoisyLabels(domain.newEnv, 0.001), 200_000, 1)
		machine = runLearner(t, shortLocal, lrm.Problem{Traces: noisyTraces, States: 10, Objective: lrm.DefaultObjective{}}).Machine
		if relativeSaving(machine) < 0.9 {
			t.Errorf("%s with label noise: %v has %.2f of the perfect machine's saving", domain.name, machine, relativeSaving(machine))
		}
	}
}

func TestLocal_PaperCostAtMostPerfectMachine(t *testing.T) {
	for _, domain := range domains {
		traces := lrm.Collect(domain.newEnv, 100_000, 2)
		result := runLearner(t, shortLocal, lrm.Problem{Traces: traces, States: 10, Objective: lrm.PaperObjective{}})
		perfectCost := lrm.Cost(newPerfectMachine(domain.newEnv), traces.Compress())
		if result.Cost > perfectCost || !lrm.Compressible(result.Machine, traces) {
			t.Errorf("%s: got %v, expected a compressible machine with cost at most %v", domain.name, result, perfectCost)
		}
	}
}

func TestLocal_HistoryAtStateLimit(t *testing.T) {
	traces := lrm.Collect(envs.Symbol, 50_000, 1)
	for maxStates := 2; maxStates <= 4; maxStates++ {
		result := runLearner(t, shortLocal, lrm.Problem{Traces: traces, States: maxStates, Objective: lrm.PaperObjective{}})
		if result.Machine.States() != maxStates || !result.AtStateLimit || len(result.History) != stageCount+2 {
			t.Errorf("States = %d: got %v, with %d history entries", maxStates, result, len(result.History))
		}
		for _, entry := range result.History {
			if cost := lrm.Cost(entry.Machine, traces.Compress()); math.Abs(cost-entry.Score) > 1e-6 || entry.Best > cost+1e-6 {
				t.Errorf("States = %d: the history has %+v, whose cost is %v", maxStates, entry, cost)
			}
		}
	}
}

func TestLocal_InvariantToRewardScale(t *testing.T) {
	learnScaled := func(factor float64) *lrm.Result {
		traces := lrm.Collect(envs.ScaledRewards(envs.Symbol, factor), 30_000, 1)
		return runLearner(t, Local{Moves: 3000}, lrm.Problem{Traces: traces, States: 10})
	}
	expected := learnScaled(1)
	for _, factor := range []float64{100, 0.01} {
		if result := learnScaled(factor); result.Score != expected.Score || !reflect.DeepEqual(result.History, expected.History) {
			t.Errorf("rewards × %v: Score = %v, expected %v and the same history", factor, result.Score, expected.Score)
		}
	}
}

func TestLocal_NoisyFirstLabelAddsNoState(t *testing.T) {
	traces := lrm.NewTraces(lrm.NewTrace("left", "hall"))
	for range 100 {
		traces.List = append(traces.List, lrm.NewTrace("hall", "left", "hall", "won"), lrm.NewTrace("hall", "right", "hall", "lost"))
	}
	machine := runLearner(t, shortLocal, lrm.Problem{Traces: traces, States: 5}).Machine
	if machine.States() != 3 || len(lrm.Predict(machine, traces).Set(0, lrm.NewLabel("hall"))) != 2 {
		t.Errorf("got edges %v, expected 3 states and |N(u0, hall)| = 2", machine.Edges())
	}
}

func TestLocal_Deterministic(t *testing.T) {
	problem := lrm.Problem{Traces: lrm.Collect(envs.Keys, 20_000, 1), States: 6, Seed: 7}
	if !reflect.DeepEqual(runLearner(t, shortLocal, problem), runLearner(t, shortLocal, problem)) {
		t.Error("two runs with the same seed differ")
	}
}

func TestLocal_ManyLabelsAndStates(t *testing.T) {
	traces := new(lrm.Traces)
	for i := range 49 * 40 {
		traces.List = append(traces.List, lrm.NewTrace(fmt.Sprint("room", i%401), "hall", fmt.Sprint("cue", i%49), "ask", fmt.Sprint("answer", i%49)))
	}
	result := runLearner(t, Local{Moves: 5000}, lrm.Problem{Traces: traces, States: 50})
	expectedCost := 49 * 40 * math.Log(49) // only the cue is unpredictable
	if len(traces.Labels()) < 500 || result.Cost > expectedCost+1e-6 {
		t.Errorf("with %d labels: got %v, expected cost %v", len(traces.Labels()), result, expectedCost)
	}
}
