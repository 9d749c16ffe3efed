package envs_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// findShortestTour returns the length of the shortest path in an open grid from position
// that visits one object for each letter of order, by brute force.
func findShortestTour(position lrm.Object, objects []lrm.Object, order string) float64 {
	if order == "" {
		return 0
	}
	shortest := math.Inf(1)
	for _, object := range objects {
		if object.Name == order[:1] {
			distance := math.Abs(float64(object.Row-position.Row)) + math.Abs(float64(object.Column-position.Column))
			shortest = min(shortest, distance+findShortestTour(object, objects, order[1:]))
		}
	}
	return shortest
}

func TestCraft_Solutions(t *testing.T) {
	for i, expected := range []struct {
		orders     []string // all that the task allows
		stateCount float64
	}{
		{[]string{"ab"}, 2}, {[]string{"ac"}, 2}, {[]string{"de"}, 2}, {[]string{"db"}, 2},
		{[]string{"afe", "fae"}, 4},
		{[]string{"abdc", "adbc", "dabc"}, 6},
		{[]string{"acfb", "afcb", "facb"}, 6},
		{[]string{"afc", "fac"}, 4},
		{[]string{"afeg", "faeg"}, 5},
		{[]string{"acfbh", "afcbh", "facbh"}, 7},
	} {
		for mapSeed := range uint64(3) {
			env := testkit.Must(envs.Craft(i+1, mapSeed))()
			shortest := math.Inf(1)
			for _, order := range expected.orders {
				shortest = min(shortest, findShortestTour(lrm.Object{Row: 20, Column: 20}, env.(lrm.Mapped).Map().Objects, order))
			}
			assertNear(t, "episode length of "+expected.orders[0], float64(measureScriptedEpisode(t, env)), shortest, 0)
			machine := env.(lrm.Solved).PerfectMachine()
			assertNear(t, "state count of "+expected.orders[0], float64(machine.States()), expected.stateCount, 0)
			assertMachinePredictsRewards(t, machine, recordScripted(env, 2000, 0.5))
		}
	}
}

func TestCraft_Map(t *testing.T) {
	grid := newNamedEnv("craft").(lrm.Mapped).Map()
	counts := map[string]int{}
	for _, object := range grid.Objects {
		counts[object.Name]++
	}
	if expected := map[string]int{"a": 5, "b": 2, "c": 2, "d": 5, "e": 2, "f": 5, "g": 2, "h": 2}; !maps.Equal(counts, expected) {
		t.Errorf("got the objects %v, expected %v", counts, expected)
	}
	floor := slices.DeleteFunc(slices.Concat(grid.Rooms...), func(room int) bool { return room == lrm.Wall })
	assertNear(t, "floor cells", float64(len(floor)), 39*39, 0)
	if slices.Equal(grid.Objects, testkit.Must(envs.Craft(10, 1))().(lrm.Mapped).Map().Objects) {
		t.Error("mapSeed 0 and 1 give the same map")
	}
}
