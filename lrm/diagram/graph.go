package diagram

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Graph is a machine as it is drawn: parallel transitions are one edge with a formula.
type Graph struct {
	Nodes   []Node // indexed by state
	Initial int
	Edges   []Edge
	// ReadsFirstLabel says that the initial state reads the first label of a trace: see [lrm.StartState].
	ReadsFirstLabel bool
	Notes           []string // lines of text below the diagram
}

// A Node is a state of a [Graph].
type Node struct {
	Name     string
	Terminal bool
}

// An Edge is taken when any of its terms holds, and gives Reward.
type Edge struct {
	From, To int
	Terms    []string // conjunctions, as in "north & !cookie", or whole labels, as in "{north}"
	Reward   float64
	// RewardSpread is 0 unless the edge's labels have different rewards, from Reward to Reward + RewardSpread.
	RewardSpread float64
	// Terminal says that the episode ends on this edge. It is drawn to a terminal node, and not to state To.
	Terminal bool
}

// Graphed is a machine that supplies its own graph.
type Graphed interface{ Graph() Graph }

// GraphOf returns the graph of m, without the self-loops that have no reward.
// An [lrm.RuleMachine] keeps the formulas that it was written with, and so does
// a table that has [lrm.Machine.Rules].
//
// labels are those that can occur, as [lrm.Traces.Labels] returns them. A table's
// transitions then get short formulas that separate their labels from the others.
// If labels is empty, no label is known to be impossible, so each edge of a table
// without rules lists its labels in full. A table with rules knows its own labels.
func GraphOf(m lrm.Automaton, labels ...lrm.Label) (g Graph) {
	filter := lrm.FilterOf(m)
	if len(filter.Detectors()) > 0 {
		labels = nil // they may lack the detected propositions
	}
	filtered := make([]lrm.Label, len(labels))
	for i, label := range labels {
		filtered[i] = filter.Apply(nil, label)
	}
	switch m := m.(type) {
	case Graphed:
		return m.Graph()
	case interface{ Spec() lrm.RuleMachineSpec }:
		g = buildRuleGraph(m.Spec())
	default:
		if table, ok := m.(*lrm.Machine); ok && table.Rules() != nil {
			g = buildGuardedGraph(table, filtered)
		} else {
			g = buildTransitionGraph(m, filtered)
		}
	}
	g.ReadsFirstLabel = lrm.ReadsFirstLabel(m)
	if ignored := filter.Ignored(); len(ignored) > 0 {
		g.Notes = append(g.Notes, "Ignored: "+strings.Join(ignored, ", "))
	}
	if voted := filter.Voted(); len(voted) > 0 {
		g.Notes = append(g.Notes, "Corrected by a vote at each observation: "+strings.Join(voted, ", "))
	}
	g.Notes = append(g.Notes, describeDetectors(filter.Detectors())...)
	return g
}

// maxDetectorNotes is the number of detectors whose definitions a diagram shows.
const maxDetectorNotes = 16

// describeDetectors returns a note for each of the first detectors, and one that counts the others.
func describeDetectors(detectors []lrm.Detector) (notes []string) {
	for i, d := range detectors {
		if i == maxDetectorNotes {
			return append(notes, "The machine's JSON defines "+strconv.Itoa(len(detectors)-i)+" more.")
		}
		notes = append(notes, d.String())
	}
	return notes
}

// newGraph returns a graph with no edges, whose nodes are named u0, u1 and so on.
func newGraph(stateCount, initial int) Graph {
	g := Graph{Nodes: make([]Node, stateCount), Initial: initial}
	for u := range g.Nodes {
		g.Nodes[u].Name = "u" + strconv.Itoa(u)
	}
	return g
}

// buildTransitionGraph makes one edge of the transitions that have the same states and outcome.
func buildTransitionGraph(m lrm.Automaton, labels []lrm.Label) Graph {
	transitions, groups := listTransitions(m, labels), map[lrm.Transition][]lrm.Transition{}
	var keys []lrm.Transition // without labels
	for _, t := range transitions {
		key := lrm.Transition{From: t.From, To: t.To, Reward: t.Reward, Terminal: t.Terminal}
		if groups[key] = append(groups[key], t); len(groups[key]) == 1 {
			keys = append(keys, key)
		}
	}
	slices.SortStableFunc(keys, func(a, b lrm.Transition) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Reward, b.Reward))
	})
	g, alphabet := newGraph(m.States(), m.Initial()), buildAlphabet(labels, transitions)
	for _, key := range keys {
		edge := Edge{From: key.From, To: key.To, Reward: key.Reward, Terminal: key.Terminal}
		if len(labels) > 0 {
			edge.Terms = coverLabels(listLabels(groups[key]), alphabet)
		} else {
			for _, t := range groups[key] {
				edge.Terms = append(edge.Terms, t.Label.String())
			}
		}
		g.Edges = append(g.Edges, edge)
	}
	return g
}

// buildAlphabet returns labels and those of the transitions, sorted and without duplicates.
func buildAlphabet(labels []lrm.Label, transitions []lrm.Transition) []lrm.Label {
	alphabet := append(listLabels(transitions), labels...)
	slices.SortFunc(alphabet, lrm.Label.Compare)
	return slices.Compact(alphabet)
}

func listLabels(transitions []lrm.Transition) (labels []lrm.Label) {
	for _, t := range transitions {
		labels = append(labels, t.Label)
	}
	return labels
}

// listTransitions returns the transitions that change the state, have a reward or are terminal:
// all those of an [lrm.Machine], or those that another machine takes on labels.
func listTransitions(m lrm.Automaton, labels []lrm.Label) []lrm.Transition {
	if table, ok := m.(*lrm.Machine); ok {
		return table.Transitions()
	}
	var transitions []lrm.Transition
	for u := range m.States() {
		for _, label := range labels {
			if to, reward, _ := m.Step(u, label); to != u || reward != 0 {
				transitions = append(transitions, lrm.Transition{From: u, Label: label, To: to, Reward: reward})
			}
		}
	}
	return transitions
}
