package train_test

import (
	"cmp"
	"reflect"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestTrace_MatchesReplayedEnvironment(t *testing.T) {
	config := shortenConfig(train.Default())
	config.Steps = 25_000
	run := testkit.Must(train.Train(t.Context(), envs.Symbol, tabular.QRM, config))
	rewards, stepCount := make([]float64, 3), 0
	for _, episode := range run.Episodes {
		env := envs.Symbol()
		env.Reset(episode.Seed)
		trace, states := run.Trace(episode)
		for i, u := range lrm.Walk(cmp.Or[lrm.Automaton](run.MachineAt(episode.Start), lrm.OneState()), trace) {
			step := trace.Steps[i]
			if i > 0 {
				_, reward, _ := env.Step(step.Action)
				rewards[stepCount/lrm.RewardWindow] += reward
				stepCount++
			}
			if step.Label != env.Label() || trace.Positions[i] != env.(lrm.Located).Position() || states[i] != u {
				t.Fatalf("step %d of the episode that starts at %d is recorded incorrectly", i, episode.Start)
			}
		}
	}
	if expected := []train.Point{{Step: 10_000, Reward: rewards[0]}, {Step: 20_000, Reward: rewards[1]}}; stepCount != 25_000 || !slices.Equal(run.Curve, expected) {
		t.Errorf("got %d steps and the curve %v, expected %v", stepCount, run.Curve, expected)
	}
	if addedSteps := run.Traces.Len() - run.Relearnings[0].TraceSteps; addedSteps > config.TraceLimit {
		t.Errorf("the traces hold %d steps beyond the warm-up", addedSteps)
	}
}

func TestTrajectories_MatchEpisodes(t *testing.T) {
	run := trainErrand(t)
	traces, states := run.Trajectories()
	if len(traces.List) != len(run.Episodes) || traces.Len() != run.Steps+len(run.Episodes) {
		t.Fatalf("got %d traces with %d steps", len(traces.List), traces.Len())
	}
	for i, episode := range run.Episodes {
		if spansBlocks := episode.Start < lrm.RewardWindow && lrm.RewardWindow <= episode.Start+episode.Steps; spansBlocks || i%500 == 0 {
			expected, expectedStates := run.Trace(episode)
			if actual := traces.List[i]; !reflect.DeepEqual(actual, expected) || actual.Terminal != (episode.Status == lrm.Terminal) || !slices.Equal(states[i], expectedStates) {
				t.Errorf("episode %d: got %v, expected %v", i, actual, expected)
			}
		}
	}
}
