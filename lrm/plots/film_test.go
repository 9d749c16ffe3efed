package plots

import (
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestReplay_MatchesHistory(t *testing.T) {
	run := trainKeys(t, 30_000)
	episode := run.Episodes[len(run.Episodes)-2]
	film := testkit.Must(Replay(envs.Keys, run, episode))
	trace, states := run.Trace(episode)
	if !slices.Equal(film.Trace().Steps, trace.Steps) || !slices.EqualFunc(film.Frames, states, func(f Frame, u int) bool { return f.State == u }) {
		t.Error("the film differs from the run's history")
	}
	if _, err := Replay(envs.Gravity, run, episode); err == nil {
		t.Error("expected an error for another environment")
	}
}

func TestReplay_MachineRewards(t *testing.T) {
	// The environment gives 2 at the button and never terminates. The machine gives 7 there, and terminates.
	newEnv := parseMap("####\n#@b#\n####\n\nb = place button reward=2\n")
	config := train.Default()
	config.Steps = 200
	config.Machine = testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: 2, Terminal: []int{1}, Rules: []lrm.Rule{
		{From: 0, Formula: testkit.Must(lrm.ParseFormula("button")), To: 1, Reward: 7},
	}}))
	run := testkit.Must(train.Train(t.Context(), newEnv, tabular.QRM, config))
	frames := testkit.Must(Replay(newEnv, run, run.Episodes[0])).Frames
	if last := frames[len(frames)-1]; last.Reward != 7 || last.Status != lrm.Terminal {
		t.Errorf("the last frame has reward %v and status %v, expected 7 and lrm.Terminal", last.Reward, last.Status)
	}
}
