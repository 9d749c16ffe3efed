package plots

import (
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// stubValuer gives action u the value 1 + u in state u, and the other actions 0.
type stubValuer struct{}

func (stubValuer) Values(_ lrm.Observation, u int) ([]float64, error) {
	values := make([]float64, 4)
	values[u] = float64(1 + u)
	return values, nil
}

func TestSampleGreedyActions_PerState(t *testing.T) {
	env := envs.Gravity()
	actions := findMostFrequent(testkit.Must(sampleGreedyActions(env.(locatedEnv), env.(lrm.Solved).PerfectMachine(), stubValuer{}, mapSampleSteps)))
	for key, greedy := range actions {
		if greedy.action != key.state || greedy.value != float64(1+key.state) {
			t.Errorf("at %+v the greedy action is %+v", key, greedy)
		}
	}
	if button := (cellIndex{column: 3, row: 5}); actions[stateCell{0, button}] != nil || actions[stateCell{1, button}] == nil {
		t.Error("expected the button's cell to be visited only in u1")
	}
}
