package envs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// The lengths are those of the shortest episodes in the authors' Office world.
func TestOffice_Solutions(t *testing.T) {
	for i, expected := range []struct{ episodeLength, stateCount int }{{15, 2}, {29, 2}, {29, 4}, {30, 4}} {
		env := newNamedEnv(fmt.Sprint("office-", i+1))
		machine := env.(lrm.Solved).PerfectMachine()
		if length := measureScriptedEpisode(t, env); length != expected.episodeLength || machine.States() != expected.stateCount {
			t.Errorf("task %d: got %d steps and %d states, expected %+v", i+1, length, machine.States(), expected)
		}
		assertMachinePredictsRewards(t, machine, recordScripted(env, 20_000, 0.5))
	}
}

// moveInOffice is the reference for a move, in the authors' coordinates: x from 0 to 11, and y from 0 to 8 upward.
func moveInOffice(from [2]int, action int) [2]int {
	offset := [][2]int{envs.Up: {0, 1}, envs.Right: {1, 0}, envs.Down: {0, -1}, envs.Left: {-1, 0}}[action]
	to := [2]int{from[0] + offset[0], from[1] + offset[1]}
	x, y, lowerY := to[0], to[1], min(from[1], to[1])
	switch {
	case x < 0 || x > 11 || y < 0 || y > 8,
		x/3 != from[0]/3 && y != 1 && y != 7,
		y/3 != from[1]/3 && lowerY == 5 && x%3 != 1,
		y/3 != from[1]/3 && lowerY == 2 && x != 1 && x != 10:
		return from
	}
	return to
}

func TestOffice_MatchesReferenceDynamics(t *testing.T) {
	objects := map[[2]int]string{
		{1, 1}: "A", {1, 7}: "B", {10, 7}: "C", {10, 1}: "D", {7, 4}: "mail", {8, 2}: "coffee", {3, 6}: "coffee", {4, 4}: "office",
		{4, 1}: "plant", {7, 1}: "plant", {4, 7}: "plant", {7, 7}: "plant", {1, 4}: "plant", {10, 4}: "plant",
	}
	env := testkit.Must(envs.Office(4))()
	start := [2]int{2, 1}
	paths := map[[2]int][]int{start: nil}
	for queue := [][2]int{start}; len(queue) > 0; queue = queue[1:] {
		for action := range env.Actions() {
			env.Reset(0)
			for _, previousAction := range paths[queue[0]] {
				env.Step(previousAction)
			}
			observation, reward, status := env.Step(action)
			to := moveInOffice(queue[0], action)
			expected := make(lrm.Observation, 13+17)
			expected[11-to[1]-to[1]/3], expected[13+1+to[0]+to[0]/3] = 1, 1
			if !slices.Equal(observation, expected) || env.Label().Text() != objects[to] || reward != 0 || (status == lrm.Terminal) != (objects[to] == "plant") {
				t.Fatalf("action %d at %v: got %v, label %v, reward %v and status %d, expected the cell %v", action, queue[0], observation, env.Label(), reward, status, to)
			}
			if _, visited := paths[to]; !visited {
				if paths[to] = append(slices.Clip(paths[queue[0]]), action); status == lrm.Running {
					queue = append(queue, to)
				}
			}
		}
	}
	assertNear(t, "reachable cells", float64(len(paths)), 12*9, 0)
}
