package envs_test

import (
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

// The shortest solution, counted on the map: 5 moves to the west key, 9 to open
// the outer door, 9 to the north key, 10 to open the middle door, 10 to the
// south key, 11 to open the inner door, and 2 to the coffee. That is 56 moves,
// each of which succeeds with probability 0.95.
func TestThreeKeys_OptimalReward(t *testing.T) {
	env := envs.ThreeKeys()
	policy := func(lrm.Observation, []lrm.Step) int { return selectThreeKeysAction(env) }
	assertNear(t, "reward at ε = 0", lrm.Record(env, 30_000, 1, 0, policy).RewardRate(), 0.95*10_000/56, 1)
	assertNear(t, "reward at ε = 0.1", lrm.Record(env, 100_000, 1, 0.1, policy).RewardRate(), 152, 1.5)
}

// selectThreeKeysAction moves to the nearest key or, if one is carried or none is left,
// to the coffee. It reads the whole map, which is no advantage over an agent with
// memory: the two possible cells of a room's key are equally far from its doorway.
func selectThreeKeysAction(env lrm.Env) int {
	grid, position := env.(lrm.Mapped).Map(), env.(lrm.Located).Position()
	var queue [][2]int
	for _, name := range []string{"key", "coffee"} {
		for _, object := range grid.Objects {
			if object.Name == name && (name == "coffee" || !env.Label().Has("has-key")) {
				queue = append(queue, [2]int{object.Row, object.Column})
			}
		}
		if queue != nil {
			break
		}
	}
	for ; ; queue = queue[1:] { // breadth-first search from the targets; visited cells become walls
		for action, offset := range [][2]int{{-1, 0}, {0, 1}, {1, 0}, {0, -1}} {
			from := [2]int{queue[0][0] - offset[0], queue[0][1] - offset[1]}
			if from == [2]int{int(position.Y), int(position.X)} {
				return action
			}
			if grid.Rooms[from[0]][from[1]] != lrm.Wall {
				grid.Rooms[from[0]][from[1]], queue = lrm.Wall, append(queue, from)
			}
		}
	}
}
