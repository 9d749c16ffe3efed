package envs_test

import (
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

// Against the force, moving up is a symmetric random walk over four cells: 4 × 5 = 20 steps.
// The path through the button takes 4 steps to it, 2 back and 4 up.
func TestGravity_EpisodeLength(t *testing.T) {
	alwaysUp := func(lrm.Observation, []lrm.Step) int { return envs.Up }
	assertNear(t, "always up", lrm.RewardWindow/lrm.Record(envs.Gravity(), 200_000, 1, 0, alwaysUp).RewardRate(), 20, 20.0/30)
	assertNear(t, "scripted", lrm.RewardWindow/recordScripted(envs.Gravity(), 200_000, 0).RewardRate(), 10, 10.0/30)
}

func TestGravity_PerfectMachineSavesNoCost(t *testing.T) {
	traces := lrm.Collect(envs.Gravity, 100_000, 1).Compress()
	assertNear(t, "saving", lrm.Saving(envs.Gravity().(lrm.Solved).PerfectMachine(), traces), 0, 1e-6)
}
