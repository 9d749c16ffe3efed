package envs_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

// renderCorridorView returns the rows of an observation, with * for a tile of any colour.
func renderCorridorView(o lrm.Observation) []string {
	cells := []byte(strings.Repeat(".", 25))
	for i, entry := range o {
		if entry == 1 {
			cells[i%25] = "#kb***"[i/25]
		}
	}
	var rows []string
	for row := range slices.Chunk(cells, 5) {
		rows = append(rows, string(row))
	}
	return rows
}

func TestMemoryCorridor_FirstViews(t *testing.T) {
	env, views := newNamedEnv("memory-corridor-0"), map[string]bool{}
	for seed := range uint64(100) {
		view := strings.Join(renderCorridorView(env.Reset(seed)), " ")
		cue := map[string]string{"cue-key": "k", "cue-ball": "b"}[env.Label().Text()]
		views[strings.Replace(view, cue, "?", 1)] = true
	}
	expected := []string{"##### ##### ##... #?... ##...", "##### ##... #?... ##... #####", "##... #?... ##... ##### #####"}
	if len(views) != len(expected) || slices.ContainsFunc(expected, func(view string) bool { return !views[view] }) {
		t.Errorf("got the views %v, expected %q", views, expected)
	}
}

// A policy that sees only the observations and the cue must match the scripted one.
func TestMemoryCorridor_ScriptedPolicyUsesOnlyObservations(t *testing.T) {
	env := newNamedEnv("memory-corridor")
	const episodeCount = 3000
	stepCount := 0.0
	for seed := range uint64(episodeCount) {
		o, reward, status := env.Reset(seed), 0.0, lrm.Running
		cue := env.Label().Text()[len("cue-"):][:1]
		for ; status == lrm.Running; stepCount++ {
			rows, action := renderCorridorView(o), envs.Right
			if row := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row[2:], cue) }); row >= 0 {
				action = []int{envs.Up, envs.Up, envs.Right, envs.Down, envs.Down}[row]
				if env.Label() != (lrm.Label{}) {
					t.Fatalf("seed %d: both ends are visible in %q", seed, rows)
				}
			}
			if actual := env.(lrm.Scripted).OptimalAction(); actual != action {
				t.Fatalf("seed %d: got action %d in %q, expected %d", seed, actual, rows, action)
			}
			o, reward, status = env.Step(action)
		}
		assertNear(t, "the last reward", reward, 1, 0)
	}
	// The mean length is 8.5 cells, so 7.5 moves are east. The mean distance to the goal's row is 1.
	assertNear(t, "the mean episode length", stepCount/episodeCount, 8.5, 0.15)
}

func TestMemoryCorridor_NeedsMemory(t *testing.T) {
	env := newNamedEnv("memory-corridor")
	traces := lrm.Record(env, 50_000, 1, 1, nil)
	assertMachinePredictsRewards(t, env.(lrm.Solved).PerfectMachine(), traces)
	counts := map[string]float64{}
	for _, trace := range traces.List[:len(traces.List)-1] {
		if last := trace.Steps[len(trace.Steps)-1]; trace.Terminal {
			counts[fmt.Sprint(last.Label, last.Reward, trace.Positions[len(trace.Steps)-1].Y)]++
			counts["all"]++
		} else {
			assertNear(t, "the step limit", float64(len(trace.Steps)-1), 100, 0)
		}
	}
	assertNear(t, "the number of combinations of object, reward and corner", float64(len(counts)-1), 8, 0)
	for name, count := range counts {
		if name != "all" {
			assertNear(t, "the count of "+name, count, counts["all"]/8, 4*math.Sqrt(counts["all"]/8))
		}
	}
}

func TestMemoryCorridor_TilePercent(t *testing.T) {
	for _, percent := range []float64{0, 10, 100} {
		env, tileCount := newNamedEnv(fmt.Sprint("memory-corridor-", percent)), 0
		for seed := range uint64(1000) {
			tileCount += strings.Count(strings.Join(renderCorridorView(env.Reset(seed)), ""), "*")
		}
		assertNear(t, "the percentage of tiles on the 9 visible floor cells", float64(tileCount)/90, percent, 1)
	}
	if _, err := envs.MemoryCorridor(101); !strings.Contains(fmt.Sprint(err), "from 0 to 100, not 101") {
		t.Errorf("101 percent: got %v", err)
	}
}
