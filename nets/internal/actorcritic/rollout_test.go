package actorcritic

import (
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// Every episode has the same observations, and there is no update.
func TestActor_ResetsStateBetweenEpisodes(t *testing.T) {
	settings := train.Default().Agent
	settings.Baseline.PPO = lrm.PPOSettings{Length: 5, Sequences: 3, Minibatches: 1, Epochs: 1, Clip: 0.2}
	agent, err := NewPPO(nil, lrm.Task{Features: 3, Actions: 2, Settings: settings})
	testkit.Must(0, err)
	n := agent.(ppo).actorCritic
	observations := []lrm.Observation{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, -2, 1}}
	var got sequence
	n.update = func(rollout sequence) error {
		got = slices.Clone(rollout)
		return nil
	}
	for _, end := range []lrm.Status{lrm.Terminal, lrm.CutOff, lrm.CutOff, lrm.Terminal, lrm.Terminal} {
		for step, status := range []lrm.Status{lrm.Running, lrm.Running, end} {
			testkit.Must(0, n.Learn(lrm.Experience{Observation: observations[step], NextObservation: observations[step+1], Action: 1, Status: status}))
		}
	}

	stepOf := []int{0, 1, 2, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 0, 1} // a cut-off adds a fourth step
	if len(got) != len(stepOf) {
		t.Fatalf("the rollout has %d steps, expected %d", len(got), len(stepOf))
	}
	for i, s := range got {
		if s.episodeStart != (stepOf[i] == 0) || i < 15 && (s.action == lrm.NoAction) != (stepOf[i] == 3) || s.terminal != (i == 2 || i == 13) {
			t.Errorf("step %d is %+v", i, s)
		}
		assertNear(t, "the policy while acting", s.policy, got[slices.Index(stepOf, stepOf[i])].policy...)
	}

	// Sequences start within episodes and cross their ends. Unrolled, they must give the actor's policies.
	batch := slices.Collect(slices.Chunk(got[:15], 5))
	policies, err := n.policies.Call1(tensorutil.Arguments(n.inputs(batch), n.parameters)...)
	testkit.Must(0, err)
	assertNear(t, "the policy while learning", tensorutil.Floats(policies), tensorutil.Floats(stackBehaviour(batch))...)

	// That comparison can fail: with no reset, the policies differ.
	for i := range got {
		got[i].episodeStart = false
	}
	carried, err := n.policies.Call1(tensorutil.Arguments(n.inputs(batch), n.parameters)...)
	testkit.Must(0, err)
	if slices.EqualFunc(tensorutil.Floats(carried), tensorutil.Floats(policies), func(a, b float32) bool { return max(a-b, b-a) < 1e-4 }) {
		t.Error("the LSTM state makes no difference")
	}
}
