package train_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// getKeysRun returns a run whose episodes cross the boundaries of the history's blocks.
var getKeysRun = sync.OnceValue(func() *train.Run {
	config := testkit.Must(train.Default().WithPerfectMachine(envs.Keys))
	config.Steps, config.CutOff = 54_321, 700
	return testkit.Must(train.Train(context.Background(), envs.Keys, tabular.QRM, config))
})

// trainOnScripts returns a run of the given episodes, in which the label r gives 1 and p gives -1.
func trainOnScripts(t *testing.T, stepCount int, episodes ...string) *train.Run {
	config := train.Default()
	config.Steps, config.Machine, config.EvaluateEvery = stepCount, newLatchMachine("b"), 0
	reward := func(label byte) float64 { return map[byte]float64{'r': 1, 'p': -1}[label] }
	return testkit.Must(train.Train(t.Context(), newScriptedEnv(reward, episodes...), tabular.QRM, config))
}

type indexedStep struct {
	episodeIndex int
	train.StepRecord
}

func collectSteps(s train.Selection) (steps []indexedStep) {
	for index, record := range s.Steps() {
		steps = append(steps, indexedStep{index, record})
	}
	return steps
}

func TestSelection_MatchesBruteForce(t *testing.T) {
	run, rng := getKeysRun(), rand.New(rand.NewPCG(1, 2))
	var all []indexedStep
	episodeIndex := -1
	for record := range run.Moments(0, run.Steps) {
		if record.Action == lrm.NoAction {
			episodeIndex++
		} else {
			all = append(all, indexedStep{episodeIndex, record})
		}
	}
	nonemptyCount := 0
	for range 100 {
		selection, expected := run.Select(), slices.Clone(all)
		apply := func(next train.Selection, isKept func(indexedStep) bool) {
			selection, expected = next, slices.DeleteFunc(expected, func(s indexedStep) bool { return !isKept(s) })
		}
		for range 3 {
			switch from, u := rng.IntN(run.Steps)/1000*1000, rng.IntN(3); rng.IntN(7) {
			case 0:
				to := from + 1 + rng.IntN(30_000)
				apply(selection.Window(from, to), func(s indexedStep) bool { return from < s.Time && s.Time <= to })
			case 1:
				apply(selection.WithLabel("east | hallway"), func(s indexedStep) bool { return s.Label.Has("east") || s.Label.Has("hallway") })
			case 2:
				apply(selection.InState(u), func(s indexedStep) bool { return s.State == u })
			case 3:
				apply(selection.WithReward(0.5, 2), func(s indexedStep) bool { return s.Reward == 1 })
			case 4:
				apply(selection.WithReturn(0, 0), func(s indexedStep) bool {
					return run.Episodes[s.episodeIndex].Reward == 0 && s.episodeIndex < len(run.Episodes)-1
				})
			case 5:
				apply(selection.EpisodeWindow(u, 40), func(s indexedStep) bool {
					time := s.Time - run.Episodes[s.episodeIndex].Start
					return u < time && time <= 40
				})
			case 6:
				hasStep := make([]bool, len(run.Episodes))
				for _, s := range expected {
					hasStep[s.episodeIndex] = true
				}
				expected = slices.Clone(all)
				apply(selection.WholeEpisodes(), func(s indexedStep) bool { return hasStep[s.episodeIndex] })
			}
		}
		if actual := collectSteps(selection); selection.Err() != nil || !slices.Equal(actual, expected) {
			t.Fatalf("%v has %d steps and the error %v, expected %d steps", selection, len(actual), selection.Err(), len(expected))
		}
		nonemptyCount += min(1, len(expected))
	}
	if nonemptyCount < 50 {
		t.Errorf("only %d selections have steps", nonemptyCount)
	}
}

func TestSelection_PicksEpisodes(t *testing.T) {
	// The last episode has the highest return, but the run stops within it.
	all := trainOnScripts(t, 16, "aaar", "xap", "abr", "aaa", "xaaaa", "arrrrr").Select()
	for _, c := range []struct {
		selection train.Selection
		expected  []int
	}{
		{all.BestEpisode(), []int{2}},
		{all.WorstEpisode(), []int{1}},
		{all.MedianEpisode(), []int{3}},
		{all.LastEpisode(), []int{4}},
		{all.Episode(-1), []int{5}},
		{all.Window(0, 4).BestEpisode(), []int{0}},
		{all.WithLabel("r").Episode(1), []int{2}},
		{all.WithReturn(1, 5), []int{0, 2}},
		{all.WithFirstLabel("x"), []int{1, 4}},
		{all.LastSteps(2).WithFirstLabel("a"), []int{5}},
	} {
		if actual := c.selection.EpisodeIndexes(); !slices.Equal(actual, c.expected) {
			t.Errorf("%v has the episodes %v and the error %v, expected %v", c.selection, actual, c.selection.Err(), c.expected)
		}
	}
	if episode, from, to, err := all.Episode(4).EpisodeWindow(1, 3).EpisodeRange(); episode.Start != 9 || from != 1 || to != 3 || err != nil {
		t.Errorf("the range is (%d, %d] of %+v, with the error %v", from, to, episode, err)
	}
}

func TestSelection_Errors(t *testing.T) {
	all := trainOnScripts(t, 5, "abr").Select()
	for expected, selection := range map[string]train.Selection{
		"from (4) must be less than to (2)":                 all.Window(4, 2).InState(9).BestEpisode(),
		"steps 6 to 9 are outside the run":                  all.Window(6, 9),
		"stepCount is 0":                                    all.LastSteps(0),
		"index 3 is out of range":                           all.Episode(3),
		"index -4 is out of range":                          all.Episode(-4),
		`"rr" never holds in the run, which has: a, b, r`:   all.WithLabel("b & !rr"),
		"there is no state u2":                              all.InState(2),
		"low (2) must be at most high (1)":                  all.WithReward(2, 1),
		"the selection (steps 4–5) has no complete episode": all.LastSteps(1).WorstEpisode(),
	} {
		count, err := selection.CountSteps()
		if assertErrorContains(t, err, expected); count != 0 {
			t.Errorf("a selection with the error %q has %d steps", err, count)
		}
		assertErrorContains(t, selection.StepTable().Err(), expected)
		assertErrorContains(t, selection.EpisodeTable().Err(), expected)
	}
	_, _, _, err := all.EpisodeRange()
	assertErrorContains(t, err, "has 3 episodes: choose one")
}

func assertTableEquals(t *testing.T, table fmt.Stringer, expected string) {
	t.Helper()
	if !slices.Equal(strings.Fields(table.String()), strings.Fields(expected)) {
		t.Errorf("the table is\n%v\nexpected%s", table, expected)
	}
}

func TestSelection_Tables(t *testing.T) {
	all := trainOnScripts(t, 5, "abr", "aap", "aaaa").Select()
	assertTableEquals(t, all.EpisodeTable(), `
		episode start step end step length return status
		0       0          2        2      1      terminal
		1       2          4        2      -1     terminal`)
	assertTableEquals(t, all.Window(1, 4).StepTable(), `
		step episode time action   label state reward
		2    0       2    action 0 {r}   u1    1
		3    1       1    action 0 {a}   u0    0
		4    1       2    action 0 {p}   u0    -1`)
}

func TestSelection_SeparatesMachines(t *testing.T) {
	// The run is given a history of two machines, each of which reaches its own u1.
	run := trainOnScripts(t, 8, "abr")
	run.Relearnings = []train.Relearning{
		{Step: 0, Adopted: true, Machine: newLatchMachine("b")}, {Step: 2}, {Step: 4, Adopted: true, Machine: newLatchMachine("b")},
	}
	assertTableEquals(t, run.Select().StepTable().GroupBy("state").Count(), `
		state           count
		u1 of machine 1 4
		u1              4`)
	for selection, expectedFirst := range map[*train.Selection]int{new(run.Select().InState(1)): 5, new(run.Select().Window(0, 4).InState(1)): 1} {
		if steps := collectSteps(*selection); len(steps) != 4 || steps[0].Time != expectedFirst {
			t.Errorf("%v has the steps %v, expected four from step %d", selection, steps, expectedFirst)
		}
	}
	run.Relearnings = run.Relearnings[2:]
	assertErrorContains(t, run.Select().Window(0, 4).InState(0).Err(), "in the warm-up")
}

func TestReadStep_ExplainsGreedyEvaluation(t *testing.T) {
	greedy := testkit.Must(train.Evaluate(t.Context(), envs.Keys, getKeysRun(), train.Evaluation{Steps: 300}))
	policy, env := testkit.Must(greedy.InspectedPolicy()), envs.Keys()
	trace, states := greedy.Trace(greedy.Episodes[0])
	observation := env.Reset(greedy.Episodes[0].Seed)
	for i, next := range trace.Steps[1:] {
		values := testkit.Must(policy.ReadStep(trace.Steps[i], observation))
		if values[next.Action] != slices.Max(values) || policy.State() != states[i] {
			t.Fatalf("after step %d, the state is %d and the values are %v: expected state %d and action %d", i, policy.State(), values, states[i], next.Action)
		}
		observation, _, _ = env.Step(next.Action)
	}
}
