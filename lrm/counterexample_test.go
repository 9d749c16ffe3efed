package lrm_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func ExampleFindConfusion() {
	traces := lrm.NewTraces(slices.Repeat([]lrm.Trace{
		lrm.NewTrace("hall", "key", "hall", "door", "open"),
		lrm.NewTrace("hall", "door", "locked"),
	}, 200)...)
	fmt.Println(lrm.FindConfusion(lrm.OneState(), traces))

	remembersKey, _ := lrm.NewMachine(2, lrm.Transition{From: 0, Label: lrm.NewLabel("key"), To: 1})
	fmt.Println(lrm.FindConfusion(remembersKey, traces))
	// Output:
	// The machine is not perfect. In u0, after {door}, it cannot tell whether {open} can come next.
	// If {key} has come in this episode, it came next 200 times in 200. One such history:
	//     {hall} {key} {hall} {door}
	// If {key} has not come in this episode, it came next 0 times in 200. One such history:
	//     {hall} {door}
	// The traces show no two histories that the machine confuses.
}

func TestFindConfusion_PerfectAndOneStateMachines(t *testing.T) {
	for name, newEnv := range map[string]lrm.EnvFactory{"cookie": envs.Cookie, "symbol": envs.Symbol, "keys": envs.Keys} {
		perfect := newEnv().(lrm.Solved).PerfectMachine()
		for seed, steps := range []int{0, 1, 5_000, 50_000, 200_000, 2_000_000} {
			traces := lrm.Collect(newEnv, steps, uint64(seed))
			if c := lrm.FindConfusion(perfect, traces); c != nil {
				t.Errorf("%s, %d steps: %v", name, steps, c)
			}
			if steps < 2_000_000 {
				continue
			}
			c := lrm.FindConfusion(lrm.OneState(), traces)
			if c == nil {
				t.Fatalf("%s, %d steps: one state passes as perfect", name, steps)
			}
			// The perfect machine must distinguish the two examples.
			var finalStates [2]int
			for i, example := range []lrm.Trace{c.Possible.Example, c.Impossible.Example} {
				for _, u := range lrm.Walk(perfect, example) {
					finalStates[i] = u
				}
				if last := example.Steps[len(example.Steps)-1].Label; last != c.Label {
					t.Errorf("%s: an example ends on %v, not on %v", name, last, c.Label)
				}
			}
			if finalStates[0] == finalStates[1] {
				t.Errorf("%s: the perfect machine is in u%d after both examples of: %v", name, finalStates[0], c)
			}
		}
	}
}

// Without an edge into or out of u0, the machine loses track of whether there is a cookie.
func TestFindConfusion_MissingEdge(t *testing.T) {
	traces := lrm.Collect(envs.Cookie, 1_000_000, 1)
	edges := envs.Cookie().(lrm.Solved).PerfectMachine().Edges()
	for i, edge := range edges {
		if edge.From != 0 && edge.To != 0 {
			continue
		}
		m := testkit.Must(lrm.NewMachine(4, slices.Delete(slices.Clone(edges), i, i+1)...))
		if lrm.FindConfusion(m, traces) == nil {
			t.Errorf("the cookie machine passes as perfect without %v", edge)
		}
	}
}
