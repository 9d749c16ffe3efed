package envs_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

// computeTigerReward returns the reward per step of listening until one side leads
// by threshold, from the closed form of the gambler's ruin problem.
func computeTigerReward(threshold float64) float64 {
	const p, q = 0.85, 0.15
	success := 1 / (1 + math.Pow(q/p, threshold))
	listenCount := threshold * (2*success - 1) / (p - q)
	return (10*success - 100*(1-success) - listenCount) / (listenCount + 1)
}

func TestTiger_ScriptedPolicyIsOptimal(t *testing.T) {
	optimal := 0.0
	for threshold := range 10 {
		optimal = max(optimal, computeTigerReward(float64(threshold)))
	}
	assertNear(t, "the best threshold's reward", optimal, 1.08, 0.005)
	assertNear(t, "scripted reward", recordScripted(envs.Tiger(), 2_000_000, 0).RewardRate()/lrm.RewardWindow, optimal, 0.025)
}

func TestTiger_MachineCountsLeadsUpToThree(t *testing.T) {
	env := envs.Tiger()
	machine := env.(lrm.Solved).PerfectMachine()
	const openLeft, openRight = 1, 2
	actionsByState := map[int]int{}
	for label, action := range map[string]int{"hear-left": openRight, "hear-right": openLeft} {
		state := machine.Initial()
		for range 3 {
			state, _, _ = machine.Step(state, lrm.NewLabel(label))
		}
		actionsByState[state] = action
	}
	traces := lrm.Record(env, 500_000, 1, 0, func(_ lrm.Observation, episode []lrm.Step) (action int) {
		for _, state := range lrm.Walk(machine, lrm.Trace{Steps: episode}) {
			action = actionsByState[state] // 0 is listen
		}
		return action
	})
	assertNear(t, "reward at a lead of 3", traces.RewardRate()/lrm.RewardWindow, computeTigerReward(3), 0.025)
}

// By Bayes' rule, the tiger is behind the safer door with probability 1/2 at a lead of 0, 0.15 at
// 1, 0.15² / (0.15² + 0.85²) at 2, and so on. The machine's count saturates at 3.
func TestTiger_MachineRewards(t *testing.T) {
	machine := envs.Tiger().(lrm.Solved).PerfectMachine()
	state := machine.Initial()
	for lead, expected := range []float64{-45, -6.5, 6.678, 9.399, 9.399} {
		_, reward, _ := machine.Step(state, lrm.Label{})
		assertNear(t, fmt.Sprint("opening a door at a lead of ", lead), reward, expected, 0.001)
		state, reward, _ = machine.Step(state, lrm.NewLabel("hear-right"))
		assertNear(t, fmt.Sprint("listening at a lead of ", lead), reward, -1, 0)
	}
}
