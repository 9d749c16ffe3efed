package envs_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

func TestTMaze_RewardDependsOnSignOnly(t *testing.T) {
	env := newNamedEnv("tmaze-3")
	episodes := map[string]bool{}
	var junctionObservations []lrm.Observation
	for seed := range uint64(20) {
		env.Reset(seed)
		episodes[runMoves(env, "rurrrru")] = true
		env.Reset(seed)
		runMoves(env, "rrrr")
		observation, _, _ := env.Step(envs.Right)
		junctionObservations = append(junctionObservations, observation)
	}
	expected := map[string]bool{
		"{entrance} {go-north, sign} {corridor} {junction} {junction, north} +1 terminal": true,
		"{entrance} {go-south, sign} {corridor} {junction} {junction, north} -1 terminal": true,
	}
	if !maps.Equal(episodes, expected) {
		t.Errorf("turning north: got %v, expected %v", episodes, expected)
	}
	if len(slices.CompactFunc(junctionObservations, slices.Equal)) != 1 {
		t.Error("the observation at the junction depends on the sign")
	}
}

func TestTMaze_ScriptedPolicy(t *testing.T) {
	env := newNamedEnv("tmaze-17")
	traces := recordScripted(env, 10_000, 0)
	assertNear(t, "reward", traces.RewardRate(), 10_000/(17+3), 0)
	if !lrm.Compressible(env.(lrm.Solved).PerfectMachine(), traces) {
		t.Error("the perfect machine violates the constraints of compression")
	}
}
