package formats

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// dotStartNode is the invisible node whose edge points to the initial state.
const dotStartNode = "__start0"

// dotFirstInputAttribute has the value "read" if a machine reads the first label. Its name
// avoids the word "label", since AALpy parses a line that contains it as a state.
const dotFirstInputAttribute = "first_input"

// A dotAutomaton is a graph as states and transitions, whose labels are not yet interpreted.
type dotAutomaton struct {
	states      []dotNode
	initial     int
	transitions []dotTransition
}

type dotTransition struct {
	from, to int    // states
	text     string // one line of the edge's label, with its entities
	priority string
	line     int

	isTerminal bool // the edge has terminal=true
}

func readDOT(text string) (lrm.Automaton, error) {
	graph, err := buildDOTGraph(text)
	if err != nil {
		return nil, err
	}
	automaton, err := newDOTAutomaton(graph)
	if err != nil {
		return nil, err
	}
	terminateOnNoMatch, err := parseUnmatched(graph.attributes["unmatched"])
	firstInput, hasFormulas := graph.attributes[dotFirstInputAttribute], graph.attributes["inputs"] == "formulas"
	switch {
	case err != nil:
		return nil, err
	case firstInput != "" && firstInput != "read":
		return nil, fmt.Errorf("the graph attribute %s must be read or be absent, not %.40q", dotFirstInputAttribute, firstInput)
	case hasFormulas:
		return automaton.buildRuleMachine(lrm.RuleMachineSpec{TerminateOnNoMatch: terminateOnNoMatch, ReadsFirstLabel: firstInput != ""}, graph.isGraphvizOutput)
	case terminateOnNoMatch:
		return nil, errors.New("unmatched=end needs inputs=formulas: a table cannot end the task")
	}
	return automaton.buildTable(automatonKind(graph.attributes["automaton"]), firstInput != "")
}

func newDOTAutomaton(graph *dotGraph) (*dotAutomaton, error) {
	isStart := findStartNodes(graph)
	automaton := &dotAutomaton{initial: -1}
	stateOf := automaton.addStates(graph.nodes, isStart)
	for _, edge := range graph.edges {
		var err error
		switch {
		case isStart[edge.to]:
			err = fmt.Errorf("%.40s marks the initial state, so no edge may lead to it", graph.nodes[edge.to].name)
		case !isStart[edge.from]:
			err = automaton.addTransitions(stateOf[edge.from], stateOf[edge.to], edge)
		case automaton.initial >= 0 && automaton.initial != stateOf[edge.to]:
			err = errors.New("the machine is nondeterministic: it has more than one initial state")
		default:
			automaton.initial = stateOf[edge.to]
		}
		if err != nil {
			return nil, addLineNumber(edge.line, err)
		}
	}
	if automaton.initial < 0 {
		return nil, errors.New("no edge from " + dotStartNode + " marks the initial state")
	}
	return automaton, nil
}

// findStartNodes marks the nodes that are not states, but point to the initial state: those
// named __start0, __start1 and so on, and any point or invisible node whose edges have no label.
func findStartNodes(graph *dotGraph) []bool {
	hasEdge, isState := make([]bool, len(graph.nodes)), make([]bool, len(graph.nodes))
	for _, edge := range graph.edges {
		hasEdge[edge.from], isState[edge.to] = true, true
		isState[edge.from] = isState[edge.from] || len(splitLabelLines(edge.label)) > 0
	}
	isStart := make([]bool, len(graph.nodes))
	for i, node := range graph.nodes {
		isHidden := node.isInvisible() || slices.Contains([]string{"point", "none", "plain", "plaintext"}, unquoteDOT(node.shape))
		isStart[i] = strings.TrimRight(node.name, "0123456789") == "__start" || isHidden && hasEdge[i] && !isState[i]
	}
	return isStart
}

func (a dotAttributes) isInvisible() bool { return strings.Contains(a.style, "invis") }

// hasDoubleOutline reports whether a node is drawn as an accepting or terminal state.
func (a dotAttributes) hasDoubleOutline() bool {
	shape := unquoteDOT(a.shape)
	return shape == "doublecircle" || shape == "doubleoctagon" || unquoteDOT(a.peripheries) == "2"
}

// addStates returns the state of each node. If the states are named s0, s1 and so on,
// they keep those numbers. Otherwise they are numbered in order of first mention.
func (a *dotAutomaton) addStates(nodes []dotNode, isStart []bool) (stateOf []int) {
	byMention, byName := make([]int, len(nodes)), make([]int, len(nodes))
	stateCount, highest, allNumbered := 0, -1, true
	for i, node := range nodes {
		if isStart[i] {
			continue
		}
		number, err := strconv.Atoi(strings.TrimPrefix(node.name, "s"))
		allNumbered = allNumbered && err == nil && number >= 0 && node.name == "s"+strconv.Itoa(number)
		byMention[i], byName[i], highest = stateCount, number, max(highest, number)
		stateCount++
	}
	if stateOf = byMention; allNumbered && highest < stateCount {
		stateOf = byName
	}
	a.states = make([]dotNode, stateCount)
	for i, node := range nodes {
		if !isStart[i] {
			a.states[stateOf[i]] = node
		}
	}
	return stateOf
}

// addTransitions adds one transition for each line of an edge's label.
func (a *dotAutomaton) addTransitions(from, to int, edge dotEdge) error {
	lines := splitLabelLines(edge.label)
	if len(lines) == 0 && !edge.isInvisible() { // an invisible edge only guides the layout
		return fmt.Errorf("the edge from %.40q to %.40q has no label", a.states[from].name, a.states[to].name)
	}
	for _, text := range lines {
		if len(lines) > 1 && !strings.Contains(text, "/") {
			return fmt.Errorf(`each line of a label with several lines must be "input/output", not %.60q`, text)
		}
		if len(a.transitions) == maxDOTEdges {
			return errTooManyEdges
		}
		a.transitions = append(a.transitions, dotTransition{from, to, text, unquoteDOT(edge.priority), edge.line, unquoteDOT(edge.terminal) == "true"})
	}
	return nil
}

// buildRuleMachine adds the states and rules to spec. It interprets each label as "formula/reward". Rules are ordered
// by their priority attribute, then as in the file. An edge without one has that of the edge before it.
func (a *dotAutomaton) buildRuleMachine(spec lrm.RuleMachineSpec, isGraphvizOutput bool) (lrm.Automaton, error) {
	type prioritizedRule struct {
		lrm.Rule
		priority int
	}
	rules, priority, allPrioritized := make([]prioritizedRule, len(a.transitions)), 0, true
	for i, t := range a.transitions {
		rule, err := t.parseRule()
		if err != nil {
			return nil, addLineNumber(t.line, err)
		}
		if t.priority == "" {
			allPrioritized = false
		} else if priority, err = strconv.Atoi(t.priority); err != nil {
			return nil, addLineNumber(t.line, fmt.Errorf("priority must be an integer, not %.40q", t.priority))
		}
		rules[i] = prioritizedRule{rule, priority}
	}
	slices.SortStableFunc(rules, func(a, b prioritizedRule) int { return cmp.Compare(a.priority, b.priority) })

	spec.States, spec.Initial = len(a.states), a.initial
	for _, rule := range rules {
		spec.Rules = append(spec.Rules, rule.Rule)
	}
	if isGraphvizOutput && !allPrioritized {
		if u, found := findOrderDependentState(spec.Rules); found {
			return nil, fmt.Errorf("a label may match two edges of state %.40q, and Graphviz has reordered the edges: "+
				"give each edge a priority attribute, the lowest first", a.states[u].name)
		}
	}
	for u, state := range a.states {
		if state.hasDoubleOutline() {
			spec.Terminal = append(spec.Terminal, u)
		}
	}
	return lrm.NewRuleMachine(spec)
}

func (t dotTransition) parseRule() (rule lrm.Rule, err error) {
	if t.isTerminal {
		return rule, errors.New("with inputs=formulas, an edge cannot have terminal=true: lead it to a state with shape=doublecircle")
	}
	formula, reward, found := strings.CutLast(t.text, "/")
	rule = lrm.Rule{From: t.from, To: t.to}
	if rule.Reward, err = parseNumber([]byte(decodeLabelField(reward)), false); err != nil || !found {
		return rule, fmt.Errorf(`with inputs=formulas, a label must be "formula/reward" with a number as the reward, not %.60q`, t.text)
	}
	rule.Formula, err = lrm.ParseFormula(decodeLabelField(formula))
	return rule, err
}

// findOrderDependentState returns a state in which rules with different targets overlap.
// Graphviz sorts a state's edges by target, and keeps the order of those with the same one.
func findOrderDependentState(rules []lrm.Rule) (state int, found bool) {
	const maxComparisons = 1 << 26 // of literals; beyond it, assume an overlap
	comparisons, rulesByState := 0, map[int][]lrm.Rule{}
	for _, rule := range rules {
		literalCount := countLiterals(rule.Formula)
		for _, earlier := range rulesByState[rule.From] {
			comparisons += literalCount * countLiterals(earlier.Formula)
			if comparisons > maxComparisons || earlier.To != rule.To && earlier.Formula.MayOverlap(rule.Formula) {
				return rule.From, true
			}
		}
		rulesByState[rule.From] = append(rulesByState[rule.From], rule)
	}
	return 0, false
}
