package diagram_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func ExampleGraphOf() {
	labels := lrm.NewTrace("hall", "hall key", "kitchen", "kitchen key").Steps
	m, _ := lrm.NewMachine(2,
		lrm.Transition{From: 0, Label: labels[1].Label, To: 1},
		lrm.Transition{From: 0, Label: labels[3].Label, To: 1})
	fmt.Println(diagram.GraphOf(m).Edges[0].Terms)
	fmt.Println(diagram.GraphOf(m, labels[0].Label, labels[2].Label).Edges[0].Terms)
	// Output:
	// [{hall, key} {key, kitchen}]
	// [key]
}

// holds evaluates the text of a term.
func holds(term string, l lrm.Label) bool {
	return term == "true" || term == l.String() || !slices.ContainsFunc(strings.Split(term, " & "), func(word string) bool {
		proposition, negated := strings.CutPrefix(word, "!")
		return l.Has(proposition) == negated
	})
}

// The terms, evaluated as text, must select exactly the transitions of the machine.
func TestGraphOf_FormulasMatchTransitions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var labels []lrm.Label
		var transitions []lrm.Transition
		for _, bits := range rng.Perm(32)[:1+rng.IntN(18)] {
			var propositions []string
			for i, p := range []string{"a", "b", "c", "d", "e"} {
				if bits>>i&1 == 1 {
					propositions = append(propositions, p)
				}
			}
			labels = append(labels, lrm.NewLabel(propositions...))
			for u := range 3 {
				transitions = append(transitions, lrm.Transition{
					From: u, Label: labels[len(labels)-1], To: rng.IntN(3), Reward: float64(rng.IntN(4) / 3)})
			}
		}
		m, err := lrm.NewMachine(3, transitions...)
		if err != nil {
			t.Fatal(err)
		}
		edges := diagram.GraphOf(m, labels...).Edges
		for _, expected := range transitions {
			for _, edge := range edges {
				taken := slices.ContainsFunc(edge.Terms, func(term string) bool { return holds(term, expected.Label) })
				if edge.From == expected.From && taken != (edge.To == expected.To && edge.Reward == expected.Reward) {
					t.Fatalf("edge %v disagrees with transition %v", edge, expected)
				}
			}
			drawn := slices.ContainsFunc(edges, func(edge diagram.Edge) bool {
				return edge.From == expected.From && edge.To == expected.To && edge.Reward == expected.Reward
			})
			if drawn == (expected.From == expected.To && expected.Reward == 0) {
				t.Fatalf("drawn = %v for %v", drawn, expected)
			}
		}
	}
}

func TestGraphOf_RuleMachine(t *testing.T) {
	rule := func(from int, formula string, to int, reward float64) lrm.Rule {
		return lrm.Rule{From: from, Formula: testkit.Must(lrm.ParseFormula(formula)), To: to, Reward: reward}
	}
	spec := lrm.RuleMachineSpec{States: 3, Terminal: []int{2}, Rules: []lrm.Rule{
		rule(0, "!a", 0, 0), rule(0, "a&b|a&c", 1, 0), // disjoint
		rule(1, "a", 1, 0), rule(1, "True", 2, 3), // overlapping
		rule(2, "a", 0, 0), // from a terminal state
	}}
	for terminateOnNoMatch, expected := range map[bool]string{
		false: "[{0 1 [a & b a & c] 0 0 false} {1 1 [1. a] 0 0 false} {1 2 [2. true] 3 0 false}]",
		true:  "[{0 0 [!a] 0 0 false} {0 1 [a & b a & c] 0 0 false} {1 1 [1. a] 0 0 false} {1 2 [2. true] 3 0 false}]",
	} {
		spec.TerminateOnNoMatch = terminateOnNoMatch
		g := diagram.GraphOf(testkit.Must(lrm.NewRuleMachine(spec)))
		if actual := fmt.Sprint(g.Edges); actual != expected || !g.Nodes[2].Terminal {
			t.Errorf("TerminateOnNoMatch = %v: nodes %v and edges %s, expected edges %s", terminateOnNoMatch, g.Nodes, actual, expected)
		}
	}
}

type graphedMachine struct{ lrm.Automaton }

func (graphedMachine) Graph() diagram.Graph {
	return diagram.Graph{Nodes: []diagram.Node{{Name: "idle"}}}
}

func TestGraphOf_Graphed(t *testing.T) {
	if name := diagram.GraphOf(graphedMachine{lrm.OneState()}).Nodes[0].Name; name != "idle" {
		t.Errorf("the node is named %q, expected idle", name)
	}
}
