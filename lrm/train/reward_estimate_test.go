package train_test

import (
	"math"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestTrain_MachineRewardsAreMeansOfWholeRun(t *testing.T) {
	// The warm-up has no reward. The run stops within its last episode, and reads g 6 times, with a total reward of 6.
	rewardCount := 0
	newEnv := newScriptedEnv(func(label byte) float64 {
		if label != 'g' {
			return 0
		}
		rewardCount++
		return []float64{0, 0, 1, 1, 1, 3}[rewardCount-1]
	}, "hgh")
	config := train.Default()
	config.Steps, config.WarmUp, config.EvaluateEvery = 11, 4, 0
	config.Learner = &stubLearner{lrm.OneState()}
	run := testkit.Must(train.Train(t.Context(), newEnv, tabular.QRM, config))
	if _, reward, _ := run.Machine.Step(0, lrm.NewLabel("g")); math.Abs(reward-1) > 1e-12 {
		t.Errorf("the reward of g is %v, expected 1", reward)
	}
}

func TestTrain_SymbolMachineShowsEveryEarnedReward(t *testing.T) {
	config := train.Default()
	config.Steps = 100_000
	run := testkit.Must(train.Train(t.Context(), envs.Symbol, tabular.QRM, config))
	type stateLabel struct {
		state int
		label lrm.Label
	}
	state, sums, counts := 0, map[stateLabel]float64{}, map[stateLabel]float64{}
	for record := range run.Moments(0, run.Steps) {
		if record.Action == lrm.NoAction {
			state = 0
			continue
		}
		sums[stateLabel{state, record.Label}] += record.Reward
		counts[stateLabel{state, record.Label}]++
		state, _, _ = run.Machine.Step(state, record.Label)
	}
	rewardingStates := map[int]bool{}
	for key, count := range counts {
		_, reward, _ := run.Machine.Step(key.state, key.label)
		if math.Abs(reward-sums[key]/count) > 1e-9 {
			t.Errorf("reading %v in %d gives %v, but the agent earned %v on average", key.label, key.state, reward, sums[key]/count)
		}
		if reward == 1 {
			rewardingStates[key.state] = true
		}
	}
	if len(rewardingStates) != 9 {
		t.Errorf("the states %v have a reward of 1, expected one for each of the 9 instructions", rewardingStates)
	}
}
