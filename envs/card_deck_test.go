package envs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

// assertOptimalCardPolicy checks that naming the suit of the label at selectStep(episode)
// has return 1, as the scripted policy does, and that a random policy has -0.5.
func assertOptimalCardPolicy(t *testing.T, name string, cardCount int, selectStep func(episode []lrm.Step) int) {
	t.Helper()
	env := newNamedEnv(name)
	suits := env.(lrm.NamedActions).ActionNames()
	traces := lrm.Record(env, 10*(cardCount-1), 1, 0, func(observation lrm.Observation, episode []lrm.Step) int {
		if suit := suits[slices.Index(observation, 1)]; suit != env.Label().Text() {
			t.Fatalf("%s: the observation shows %s, but the label is %v", name, suit, env.Label())
		}
		return slices.Index(suits, episode[selectStep(episode)].Label.Text())
	})
	for _, trace := range traces.List {
		assertNear(t, name+": return", sumRewards(trace), 1, 1e-9)
		counts := make([]int, len(suits))
		for _, step := range trace.Steps {
			counts[slices.Index(suits, step.Label.Text())]++
		}
		if !slices.Equal(counts, slices.Repeat([]int{cardCount / 4}, 4)) {
			t.Errorf("%s: the suits occur %v times in %d cards", name, counts, cardCount)
		}
	}
	assertNear(t, name+": episode length", float64(measureScriptedEpisode(t, env)), float64(cardCount-1), 0)
	assertNear(t, name+": random return", measureRandomReturn(env, 500, cardCount-1), -0.5, 0.02)
}

func TestRepeatFirst_Returns(t *testing.T) {
	for _, deckCount := range []int{1, 8, 16} {
		assertOptimalCardPolicy(t, fmt.Sprint("repeat-first-", deckCount), 52*deckCount, func([]lrm.Step) int { return 0 })
	}
}

func TestRepeatPrevious_Returns(t *testing.T) {
	for _, k := range []int{1, 2, 4} {
		assertOptimalCardPolicy(t, fmt.Sprint("repeat-previous-", k), 52, func(episode []lrm.Step) int { return max(0, len(episode)-k) })
	}
}
