package diagram_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// readGraph returns the edge that a reader of the diagram takes: the one with the lowest number
// that holds, or else a self-loop. It fails if several hold and they are not numbered.
func readGraph(t *testing.T, g diagram.Graph, u int, label lrm.Label) diagram.Edge {
	t.Helper()
	taken, takenNumber := diagram.Edge{From: u, To: u}, -1
	for _, edge := range g.Edges {
		number, terms := 0, slices.Clone(edge.Terms)
		if _, err := fmt.Sscanf(terms[0], "%d.", &number); err == nil {
			_, terms[0], _ = strings.Cut(terms[0], " ")
		}
		switch {
		case edge.From != u || !slices.ContainsFunc(terms, func(term string) bool { return holds(term, label) }):
		case takenNumber >= 0 && (number == 0 || takenNumber == 0 || number == takenNumber):
			t.Fatalf("%v takes both %v and %v", label, taken, edge)
		case takenNumber < 0 || number < takenNumber:
			taken, takenNumber = edge, number
		}
	}
	return taken
}

// The graph must give the machine's next state on every label, and its reward and termination on every label seen.
func TestGraphOf_GuardedMachineOnEveryLabel(t *testing.T) {
	rng, propositions := rand.New(rand.NewPCG(1, 3)), []string{"a", "b", "c", "d", "e"}
	for range 300 {
		m, seen, err := synthetic.SampleGuardedMachine(rng, propositions)
		g, transitions := diagram.GraphOf(testkit.Must(m, err)), m.Transitions()
		for u := range m.States() {
			for _, label := range synthetic.ListSubsets(propositions...) {
				next, reward, _ := m.Step(u, label)
				isTerminal := slices.Contains(transitions, lrm.Transition{From: u, Label: label, To: next, Reward: reward, Terminal: true})
				edge := readGraph(t, g, u, label)
				if edge.To != next || slices.Contains(seen, label) && (edge.Reward != reward || edge.Terminal != isTerminal) {
					t.Fatalf("%v in %d takes %v, expected %d with reward %v and terminal = %v", label, u, edge, next, reward, isTerminal)
				}
			}
		}
	}
}

func TestGraphOf_IrrelevantPropositionsAreNotShown(t *testing.T) {
	var traces lrm.Traces
	for i, weather := range synthetic.ListSubsets("rain", "wind", "fog") {
		trace := lrm.NewTrace(weather.Text(), weather.Text()+" key", weather.Text()+" door")
		trace.Steps[1].Reward, trace.Steps[2].Reward, trace.Terminal = float64(1+i), 10, true
		traces.List = append(traces.List, trace)
	}
	m := testkit.Must(lrm.NewGuardedMachine(2, traces.Labels(), lrm.Rule{Formula: testkit.Must(lrm.ParseFormula("key")), To: 1}))
	g := diagram.GraphOf(m.WithRewards(&traces).WithIgnored("snow"))
	expected := "[{0 1 [key] 1 7 false} {1 1 [door] 10 0 true}] [Ignored: snow]"
	if actual := fmt.Sprint(g.Edges, g.Notes); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}
