package envs_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestMemoryLength_Episodes(t *testing.T) {
	env, episodes := newNamedEnv("memory-length-2"), map[string]bool{}
	for seed := range uint64(20) {
		episode := fmt.Sprint(env.Reset(seed), env.Label())
		for _, action := range []int{0, int(seed % 2), 1} {
			observation, reward, status := env.Step(action)
			episode += fmt.Sprint(", ", observation, env.Label(), reward, status == lrm.Terminal)
		}
		episodes[episode] = true
	}
	expected := map[string]bool{
		"[1 -1] {bit-0}, [0.5 0] {} 0 false, [0 0] {query} 0 false, [0 0] {} -1 true": true,
		"[1 1] {bit-1}, [0.5 0] {} 0 false, [0 0] {query} 0 false, [0 0] {} 1 true":   true,
	}
	if !maps.Equal(episodes, expected) {
		t.Errorf("got %v, expected %v", episodes, expected)
	}
}

func TestMemoryLength_Returns(t *testing.T) {
	for _, length := range []int{1, 10, 100} {
		env := newNamedEnv(fmt.Sprint("memory-length-", length))
		assertNear(t, "scripted reward", recordScripted(env, 100*(length+1), 0).RewardRate(), 10_000/float64(length+1), 1e-9)
		alwaysZero := func(lrm.Observation, []lrm.Step) int { return 0 }
		meanReturn := lrm.Record(env, 2500*(length+1), 1, 0, alwaysZero).RewardRate() * float64(length+1) / 10_000
		assertNear(t, "return without memory", meanReturn, 0, 0.06) // three standard errors
	}
}
