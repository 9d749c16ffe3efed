package search

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

// These tests cover the behaviour that the learners have in common.

func TestLearn_NoWorseThanStart(t *testing.T) {
	for _, domain := range domains {
		problem := lrm.Problem{Traces: lrm.Collect(domain.newEnv, 50_000, 3), States: 10, Start: newPerfectMachine(domain.newEnv)}
		for _, problem.Objective = range []lrm.Objective{lrm.PaperObjective{}, lrm.DefaultObjective{}} {
			startScore := problem.Objective.Score(problem.Start, problem.Traces.Compress())
			for _, learner := range []lrm.Learner{Local{Moves: 1}, Tabu{Steps: 1}} {
				if score := runLearner(t, learner, problem).Score; score > startScore+1e-6 {
					t.Errorf("%s, %T, %T: Score = %v, expected at most %v", domain.name, learner, problem.Objective, score, startScore)
				}
			}
		}
	}
}

func TestLearn_ReturnsIncumbentOnCancelOrTimeout(t *testing.T) {
	problem := lrm.Problem{Traces: lrm.Collect(envs.Keys, 50_000, 1), States: 10, Objective: lrm.PaperObjective{}}
	oneStateCost := lrm.Cost(lrm.OneState(), problem.Traces.Compress())
	for _, learner := range []lrm.Learner{Local{Moves: 50_000}, Tabu{Steps: 1 << 30}, Exact{}} {
		ctx, cancel := context.WithCancel(t.Context())
		withCancel := problem
		withCancel.Progress = func(entry lrm.Iteration) {
			if entry.Best < oneStateCost-1 {
				cancel()
			}
		}
		result, err := learner.Learn(ctx, withCancel)
		cancel()
		if err != nil || result.Stop != lrm.Cancelled || result.Cost >= oneStateCost || result.Bound > result.Cost {
			t.Errorf("%T, cancelled: got %v, error %v", learner, result, err)
		}
		withTimeout := problem
		withTimeout.TimeLimit = time.Nanosecond
		if result := runLearner(t, learner, withTimeout); result.Stop != lrm.TimeLimit || result.Cost > oneStateCost {
			t.Errorf("%T, timed out: got %v", learner, result)
		}
	}
}

func TestLearn_TrivialProblems(t *testing.T) {
	for name, testCase := range map[string]struct {
		traces       *lrm.Traces
		maxStates    int
		expectedCost float64
	}{
		"one label":           {lrm.NewTraces(lrm.NewTrace("a", "a", "a")), 3, 0},
		"one-step traces":     {lrm.NewTraces(lrm.NewTrace("a"), lrm.NewTrace("b"), lrm.NewTrace()), 3, 0},
		"one state":           {lrm.NewTraces(lrm.NewTrace("a", "b", "a", "c")), 1, 2 * math.Ln2},
		"identical histories": {lrm.NewTraces(lrm.NewTrace("a", "b"), lrm.NewTrace("a", "c")), 3, 2 * math.Ln2},
	} {
		for _, learner := range []lrm.Learner{Local{Moves: 2000}, Tabu{Steps: 20}, Exact{}} {
			for _, isRaw := range []bool{false, true} {
				result := runLearner(t, learner, lrm.Problem{Traces: testCase.traces, States: testCase.maxStates, Raw: isRaw})
				if math.Abs(result.Cost-testCase.expectedCost) > 1e-9 || result.Machine.States() != 1 {
					t.Errorf("%s, %T, Raw = %v: got %v, expected one state and cost %v", name, learner, isRaw, result, testCase.expectedCost)
				}
			}
		}
	}
}

func TestLearn_ErrorNamesInvalidSetting(t *testing.T) {
	traces := lrm.NewTraces(lrm.NewTrace("a", "b"))
	for _, testCase := range []struct {
		learner      lrm.Learner
		problem      lrm.Problem
		expectedText string
	}{
		{Local{}, lrm.Problem{States: 2}, "no traces"},
		{Tabu{}, lrm.Problem{Traces: lrm.NewTraces(lrm.NewTrace()), States: 2}, "no traces"},
		{Local{}, lrm.Problem{Traces: traces}, "states"},
		{Local{}, lrm.Problem{Traces: traces, States: 256}, "Problem.States must be from 1 to 255"},
		{Exact{}, lrm.Problem{Traces: traces, States: 65}, "states for exact search"},
		{Local{Moves: -1}, lrm.Problem{Traces: traces, States: 2}, "Local.Moves"},
		{Tabu{Memory: -1}, lrm.Problem{Traces: traces, States: 2}, "Tabu.Memory"},
		{Local{}, lrm.Problem{Traces: traces, States: 2, TimeLimit: -1}, "time limit"},
		{Local{}, lrm.Problem{Traces: traces, States: 2, Start: newPerfectMachine(envs.Cookie)}, "start machine"},
		{Local{}, lrm.Problem{Traces: traces, States: 2, Objective: lrm.DefaultObjective{EdgePrice: -1}}, "EdgePrice"},
		{Local{}, lrm.Problem{Traces: traces, States: 2, Objective: constantObjective(math.NaN())}, "finite"},
		{Exact{}, lrm.Problem{Traces: traces, States: 2, Objective: lrm.DefaultObjective{}}, "paper's objective"},
	} {
		_, err := testCase.learner.Learn(t.Context(), testCase.problem)
		if err == nil || !strings.Contains(err.Error(), testCase.expectedText) {
			t.Errorf("got error %v, expected one that contains %q", err, testCase.expectedText)
		}
	}
}

type constantObjective float64

func (c constantObjective) Score(*lrm.Machine, *lrm.Traces) float64 { return float64(c) }

// terminalConflictObjective counts the pairs of a terminal and a non-terminal trace that end in the same state.
type terminalConflictObjective struct{}

func (terminalConflictObjective) Score(machine *lrm.Machine, traces *lrm.Traces) (conflictCount float64) {
	traceCounts := map[bool][]float64{true: make([]float64, machine.States()), false: make([]float64, machine.States())}
	for _, trace := range traces.List {
		finalState := 0
		for _, u := range lrm.Walk(machine, trace) {
			finalState = u
		}
		conflictCount += traceCounts[!trace.Terminal][finalState]
		traceCounts[trace.Terminal][finalState]++
	}
	return conflictCount
}

func TestLearn_CustomObjective(t *testing.T) {
	terminalTrace := lrm.NewTrace("hall", "key", "door")
	terminalTrace.Terminal = true
	traces := lrm.NewTraces(terminalTrace, lrm.NewTrace("hall", "door"), lrm.NewTrace("hall", "key"))
	problem := lrm.Problem{Traces: traces, States: 3, Objective: terminalConflictObjective{}}
	for _, learner := range []lrm.Learner{Local{Moves: 2000}, Tabu{Steps: 20}} {
		if result := runLearner(t, learner, problem); result.Score != 0 || result.Machine.States() != 3 {
			t.Errorf("%T: got edges %v with Score %v, expected 3 states and Score 0", learner, result.Machine.Edges(), result.Score)
		}
	}
}
