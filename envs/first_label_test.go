package envs_test

import (
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// A machine is perfect for these tasks if its state and the label determine the reward of each action.
func TestPerfectMachine_DeterminesRewardsOnlyWithFirstLabel(t *testing.T) {
	type context struct {
		state, action int
		label         lrm.Label
	}
	determinesRewards := func(machine *lrm.Machine, traces *lrm.Traces) bool {
		rewards := map[context]float64{}
		for _, trace := range traces.List {
			for i, u := range lrm.Walk(machine, trace) {
				if i+1 < len(trace.Steps) {
					next := trace.Steps[i+1]
					key := context{u, next.Action, trace.Steps[i].Label}
					if reward, found := rewards[key]; found && reward != next.Reward {
						return false
					}
					rewards[key] = next.Reward
				}
			}
		}
		return true
	}
	for name, stateCount := range map[string]int{
		"memory-length-1": 2, "memory-length-10": 2, "repeat-first-1": 5,
		"repeat-previous-1": 5, "repeat-previous-2": 21, "repeat-previous-4": 341, "repeat-previous-6": 5461,
	} {
		newEnv := envs.ScaledRewards(testkit.Must(envs.Named(name)), 2) // a wrapper must keep the machine's first label
		machine, traces := newEnv().(lrm.Solved).PerfectMachine(), lrm.Collect(newEnv, 30_000, 1)
		if machine.States() != stateCount || !determinesRewards(machine, traces) {
			t.Errorf("%s: %v is not perfect, or does not have %d states", name, machine, stateCount)
		}
		if name != "repeat-previous-1" && determinesRewards(machine.WithFirstLabel(false), traces) {
			t.Errorf("%s: the machine is perfect without the first label", name)
		}
	}
}

func TestRepeatPrevious_LargeKIsOnlyScripted(t *testing.T) {
	env := newNamedEnv("repeat-previous-7")
	if _, isSolved := env.(lrm.Solved); isSolved {
		t.Error("k = 7 has a perfect machine, which would need 21,845 states")
	}
	measureScriptedEpisode(t, env)
}
