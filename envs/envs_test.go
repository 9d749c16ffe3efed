package envs_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func assertNear(t *testing.T, name string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Errorf("%s: got %.4g, expected %.4g ± %.2g", name, actual, expected, tolerance)
	}
}

func newNamedEnv(name string) lrm.Env { return testkit.Must(envs.Named(name))() }

func newMapEnv(text string) lrm.Env { return testkit.Must(envs.ParseMap(text))() }

// recordScripted runs env's scripted policy, with random actions at the rate epsilon.
func recordScripted(env lrm.Env, steps int, epsilon float64) *lrm.Traces {
	return lrm.Record(env, steps, 1, epsilon, func(lrm.Observation, []lrm.Step) int { return env.(lrm.Scripted).OptimalAction() })
}

// runMoves takes one action for each of the letters u, r, d and l in moves. It returns
// the first label, each change of label, each nonzero reward and the episode's end.
func runMoves(env lrm.Env, moves string) string {
	events, previousLabel := []string{env.Label().String()}, env.Label()
	for _, move := range moves {
		_, reward, status := env.Step(strings.IndexRune("urdl", move))
		if env.Label() != previousLabel {
			events, previousLabel = append(events, env.Label().String()), env.Label()
		}
		if reward != 0 {
			events = append(events, fmt.Sprintf("%+g", reward))
		}
		if status != lrm.Running {
			events = append(events, map[lrm.Status]string{lrm.Terminal: "terminal", lrm.CutOff: "cut-off"}[status])
		}
	}
	return strings.Join(events, " ")
}

// assertMachinePredictsRewards checks that machine outputs the reward of every step of traces.
func assertMachinePredictsRewards(t *testing.T, machine *lrm.Machine, traces *lrm.Traces) {
	t.Helper()
	for i, trace := range traces.List {
		state := machine.Initial()
		for index, step := range trace.Steps[1:] {
			var reward float64
			if state, reward, _ = machine.Step(state, step.Label); reward != step.Reward {
				t.Fatalf("trace %d, step %d: the machine outputs %v, but the reward is %v", i, index+1, reward, step.Reward)
			}
		}
	}
}

// measureScriptedEpisode returns the length of the scripted policy's first episode, which must terminate with return 1.
func measureScriptedEpisode(t *testing.T, env lrm.Env) int {
	t.Helper()
	trace := recordScripted(env, 1001, 0).List[0]
	assertNear(t, "the scripted policy's return", sumRewards(trace), 1, 1e-9)
	if !trace.Terminal {
		t.Error("the scripted policy's episode does not terminate")
	}
	return len(trace.Steps) - 1
}

func sumRewards(trace lrm.Trace) (sum float64) {
	for _, step := range trace.Steps {
		sum += step.Reward
	}
	return sum
}

// measureRandomReturn returns the mean return of a random policy over episodeCount episodes of episodeLength steps.
func measureRandomReturn(env lrm.Env, episodeCount, episodeLength int) float64 {
	return lrm.Record(env, episodeCount*episodeLength, 1, 1, nil).RewardRate() / lrm.RewardWindow * float64(episodeLength)
}
