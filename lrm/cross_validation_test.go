package lrm_test

import (
	"context"
	"math"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

// spyLearner records the traces that it receives, and returns the one-state machine.
type spyLearner struct{ traces *lrm.Traces }

func (s *spyLearner) Learn(_ context.Context, problem lrm.Problem) (*lrm.Result, error) {
	s.traces = problem.Traces
	return problem.Result(lrm.OneState()), nil
}

func TestCrossValidate_ExcludesHeldOutTraces(t *testing.T) {
	var learner spyLearner
	actual, err := lrm.CrossValidate(t.Context(), &learner, lrm.Problem{Traces: parseTraces("a b", "a secret", "a b", "a b", "a b"), States: 2})
	if err != nil || len(learner.traces.List) != 4 || len(learner.traces.Labels()) != 2 || *actual != (lrm.HeldOut{Steps: 1, MispredictionCount: 1, Relearned: true}) {
		t.Errorf("got %+v, %v, having learned from %v", actual, err, learner.traces.List)
	}
	if actual, err := lrm.CrossValidate(t.Context(), &learner, lrm.Problem{Traces: parseTraces("a b"), States: 2}); actual != nil || err != nil {
		t.Errorf("with one trace: %v, %v", actual, err)
	}
}

func TestResult_HeldOutByHand(t *testing.T) {
	problem := lrm.Problem{Traces: parseTraces("a b a c"), States: 2, HeldOut: parseTraces("a a b a c", "a b a d")}
	result := problem.Result(parseMachine(2, "0b1"))
	// One state has N(a) = {b, c, d}. The machine has {b} before b, and {c, d} after it.
	actual, oneState := result.HeldOut, 4*math.Log(3)
	if actual.Steps != 6 || actual.MispredictionCount != 1 || math.Abs(actual.OneStateCost-oneState) > 1e-9 || math.Abs(actual.Saving-(oneState-2*math.Ln2)) > 1e-9 {
		t.Errorf("held out: %+v", *actual)
	}
	if !result.AtStateLimit || result.Cost != 0 {
		t.Errorf("the result is %v", result)
	}
}
