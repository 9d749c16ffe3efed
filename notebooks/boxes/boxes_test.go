package boxes_test

import (
	"math"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/notebooks/boxes"
)

// The first peek finds the prize one time in three, and otherwise the second determines its box.
const optimalReturn = boxes.Gamma/3 + 2*boxes.Gamma*boxes.Gamma/3

func TestBeliefMachine_PerfectAndOptimal(t *testing.T) {
	var game boxes.Game
	if actual := game.Optimum(5); math.Abs(actual-optimalReturn) > 1e-12 {
		t.Errorf("the optimum is %v, expected %v", actual, optimalReturn)
	}
	beliefMachine, _, err := game.BeliefMachine(100)
	if err != nil || beliefMachine.States() != 7 { // one for each nonempty set of boxes
		t.Fatalf("BeliefMachine returned %v, %v; expected 7 states", beliefMachine, err)
	}
	traces := lrm.Collect(game.Env, 100_000, 1)
	for m, perfect := range map[*lrm.Machine]bool{beliefMachine: true, lrm.OneState(): false} {
		maxError := 0.0
		for _, f := range boxes.Forecasts(m, traces) {
			maxError = max(maxError, math.Abs(f.FromView-f.FromHistory))
		}
		value := game.Play(boxes.ValueIteration(m, traces), 5000)
		if maxError < 0.12 != perfect || math.Abs(value-optimalReturn) < 0.005 != perfect {
			t.Errorf("%v has a forecast error of %.2f and a return of %.3f", m, maxError, value)
		}
	}
}

func TestBeliefMachine_NoisyObservations(t *testing.T) {
	if _, _, err := (boxes.Game{Mistake: 0.1}).BeliefMachine(1000); err == nil {
		t.Error("expected an error, since infinitely many beliefs are reachable")
	}
}
