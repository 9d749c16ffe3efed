package diagram

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A guardedEdge is an edge that is taken if its guard holds, and that of no earlier edge of its state.
type guardedEdge struct {
	Edge
	guard lrm.Formula
}

func newGuardedEdge(edge Edge, guard lrm.Formula) guardedEdge {
	for _, conjunction := range guard {
		edge.Terms = append(edge.Terms, formatConjunction(conjunction))
	}
	return guardedEdge{edge, guard}
}

// buildRuleGraph makes an edge of each rule.
func buildRuleGraph(spec lrm.RuleMachineSpec) Graph {
	g := newGraph(spec.States, spec.Initial)
	for _, u := range spec.Terminal {
		g.Nodes[u].Terminal = true
	}
	edgesByState := make([][]guardedEdge, spec.States)
	for _, rule := range spec.Rules {
		if !g.Nodes[rule.From].Terminal {
			edge := newGuardedEdge(Edge{From: rule.From, To: rule.To, Reward: rule.Reward}, rule.Formula)
			edgesByState[rule.From] = append(edgesByState[rule.From], edge)
		}
	}
	for _, edges := range edgesByState {
		g.addGuardedEdges(edges, spec.TerminateOnNoMatch)
	}
	return g
}

// buildGuardedGraph makes an edge of each rule of a table. Before it come the rule's special
// cases, which are the labels on which the table has a reward or is terminal. So the graph
// has the table's δu on every label, and its rewards on the labels that are known to occur.
func buildGuardedGraph(m *lrm.Machine, labels []lrm.Label) Graph {
	for _, input := range m.Annotations().Inputs {
		labels = append(labels, lrm.NewLabel(input))
	}
	rulesByState, overridesByState := make([][]lrm.Rule, m.States()), make([][]lrm.Transition, m.States())
	for _, rule := range m.Rules() {
		rulesByState[rule.From] = append(rulesByState[rule.From], rule)
	}
	for _, t := range m.Overrides() {
		overridesByState[t.From] = append(overridesByState[t.From], t)
	}
	g, alphabet, hasPriorities := newGraph(m.States(), 0), buildAlphabet(labels, m.Transitions()), false
	for u, rules := range rulesByState {
		var edges []guardedEdge
		unmatched, specialCases := slices.Clone(alphabet), map[lrm.Label]lrm.Transition{}
		for _, t := range overridesByState[u] {
			if t.To == m.FollowRules(u, t.Label) {
				specialCases[t.Label] = t
				continue
			}
			edges = append(edges, newWholeLabelEdge(t))
			unmatched = slices.DeleteFunc(unmatched, func(l lrm.Label) bool { return l == t.Label })
		}
		for _, rule := range rules {
			matched := slices.DeleteFunc(slices.Clone(unmatched), func(l lrm.Label) bool { return !rule.Formula.Holds(l) })
			edges, unmatched = append(edges, splitRule(rule, matched, specialCases)...), slices.DeleteFunc(unmatched, rule.Formula.Holds)
		}
		// The remaining labels are self-loops, of which only the special cases need an edge.
		selfLoops := splitRule(lrm.Rule{From: u, Formula: lrm.Formula{{}}, To: u}, unmatched, specialCases)
		edges = append(edges, slices.DeleteFunc(selfLoops, guardedEdge.hasNoEffect)...)
		hasPriorities = g.addGuardedEdges(edges, false) || hasPriorities
	}
	if hasPriorities {
		g.Notes = append(g.Notes, "Where a state's edges are numbered, it takes the first that holds.")
	}
	return g
}

func newWholeLabelEdge(t lrm.Transition) guardedEdge {
	var conjunction []lrm.Literal // weaker than the label, which is enough to detect an overlap
	for _, proposition := range t.Label.Propositions() {
		conjunction = append(conjunction, lrm.Literal{Proposition: proposition})
	}
	return guardedEdge{Edge{From: t.From, To: t.To, Terms: []string{t.Label.String()}, Reward: t.Reward, Terminal: t.Terminal}, lrm.Formula{conjunction}}
}

// splitRule returns an edge for each outcome of the special cases among the labels that take
// rule, and then the rule's own edge, unless one outcome covers all those labels.
func splitRule(rule lrm.Rule, labels []lrm.Label, specialCases map[lrm.Label]lrm.Transition) (edges []guardedEdge) {
	var transitions []lrm.Transition
	for _, label := range labels {
		if t, found := specialCases[label]; found {
			transitions = append(transitions, t)
		}
	}
	for _, group := range groupByOutcome(transitions) {
		edge, positives := Edge{From: rule.From, To: rule.To, Reward: group[0].Reward, Terminal: group[0].Terminal}, listLabels(group)
		edge.RewardSpread = group[len(group)-1].Reward - edge.Reward
		if len(positives) == len(labels) {
			return []guardedEdge{newGuardedEdge(edge, rule.Formula)}
		}
		var guard lrm.Formula
		for _, special := range findCover(positives, labels) {
			for _, general := range rule.Formula {
				guard = append(guard, slices.Concat(general, special))
			}
		}
		edges = append(edges, newGuardedEdge(edge, guard))
	}
	return append(edges, newGuardedEdge(Edge{From: rule.From, To: rule.To}, rule.Formula))
}

// maxDistinctRewards is the number of rewards of one rule above which they are shown as ranges.
const maxDistinctRewards = 4

// groupByOutcome groups the transitions that are equally terminal and have the same reward or, if there are
// more than maxDistinctRewards, a reward of the same sign. Each group is sorted by reward.
func groupByOutcome(transitions []lrm.Transition) (groups [][]lrm.Transition) {
	type outcome struct {
		reward     float64
		isTerminal bool
	}
	slices.SortStableFunc(transitions, func(a, b lrm.Transition) int { return cmp.Compare(a.Reward, b.Reward) })
	rewardCount := len(slices.CompactFunc(slices.Clone(transitions), func(a, b lrm.Transition) bool { return a.Reward == b.Reward }))
	indexOf := map[outcome]int{}
	for _, t := range transitions {
		key := outcome{t.Reward, t.Terminal}
		if rewardCount > maxDistinctRewards {
			key.reward = float64(cmp.Compare(t.Reward, 0))
		}
		if _, exists := indexOf[key]; !exists {
			indexOf[key], groups = len(groups), append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], t)
	}
	return groups
}

func (e guardedEdge) hasNoEffect() bool { return e.To == e.From && e.Reward == 0 && !e.Terminal }

// addGuardedEdges adds the edges of one state. If two of them can both match, it numbers them all
// in order of priority, and returns true. A self-loop with no reward is kept only
// if it prevents termination or may take labels from a later edge.
func (g *Graph) addGuardedEdges(edges []guardedEdge, terminateOnNoMatch bool) (isNumbered bool) {
	isNumbered = mayOverlap(edges)
	for i, edge := range edges {
		if len(edge.guard) == 0 || edge.hasNoEffect() && !isNumbered && !terminateOnNoMatch {
			continue
		}
		if isNumbered {
			edge.Terms[0] = fmt.Sprintf("%d. %s", i+1, edge.Terms[0])
		}
		g.Edges = append(g.Edges, edge.Edge)
	}
	return isNumbered
}

// mayOverlap reports whether some label may satisfy the guards of two edges.
// The test is quadratic, so beyond maxConjunctions it returns true.
func mayOverlap(edges []guardedEdge) bool {
	const maxConjunctions = 1000
	var earlier lrm.Formula
	for _, edge := range edges {
		if len(earlier) > maxConjunctions && len(edge.guard) > 0 || edge.guard.MayOverlap(earlier) {
			return true
		}
		earlier = append(earlier, edge.guard...)
	}
	return false
}
