package formats

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// The writer follows what the reward_machines tool does with a file:
//
//   - It keeps one edge for each pair of states. So edges with the same target and
//     reward are joined with |, and those with another reward lead to a copy of the target.
//   - It treats all terminal states as one, and enters that state, with the reward of
//     the edge to it, when no edge matches. So a state can end the task with only one reward.
//   - It fails on a state that has no edge, so such a state gets an edge on False.

// An rmEdge is taken on a label that satisfies one of its cubes, unless an earlier edge is.
type rmEdge struct {
	to        int
	reward    float64
	condition []cube
}

// An rmWriter holds a machine while it is converted for reward_machines.
type rmWriter struct {
	alphabet           rmAlphabet
	initial            int
	isTerminal         []bool
	terminateOnNoMatch bool
	edges              [][]rmEdge // by state
	subtractor         cubeSubtractor
}

func encodeRM(m lrm.Automaton, document MachineJSON, alphabet []lrm.Label) (text []byte, err error) {
	var w rmWriter
	switch m := m.(type) {
	case *lrm.Machine:
		err = w.addTable(m, document, alphabet)
	case *lrm.RuleMachine:
		if w.alphabet, err = newRMAlphabet(listRulePropositions(document.Rules)); err == nil {
			err = w.addRules(m.Spec())
		}
	}
	for u := 0; u < len(w.edges) && err == nil; u++ {
		w.edges[u], err = w.convertEdges(u)
	}
	if err == nil {
		text, err = w.formatFile()
	}
	if err != nil {
		return nil, fmt.Errorf("the reward_machines format cannot express this machine: %w", err)
	}
	return text, nil
}

func (w *rmWriter) addTable(m *lrm.Machine, document MachineJSON, alphabet []lrm.Label) (err error) {
	if parsed := parseOutputs(document.listOutputs()); parsed.hasWords || parsed.err != nil {
		return errors.New("it has outputs that are not numbers")
	}
	if w.alphabet, err = newRMAlphabet(document.listPropositions(alphabet)); err != nil {
		return err
	}
	spec, err := convertTableToRules(m, w.alphabet.propositions)
	if err != nil {
		return err
	}
	return w.addRules(delayLowerFinalRewards(spec))
}

// delayLowerFinalRewards leaves each state one reward with which it ends the task, its highest. Its other edges to
// a terminal state lead instead to an added state, which ends the task on the next label with reward 0.
func delayLowerFinalRewards(spec lrm.RuleMachineSpec) lrm.RuleMachineSpec {
	isTerminal, highest := markTerminalStates(spec), map[int]float64{}
	for _, rule := range spec.Rules {
		if reward, found := highest[rule.From]; isTerminal[rule.To] && (!found || rule.Reward > reward) {
			highest[rule.From] = rule.Reward
		}
	}
	delayState, isUsed := spec.States, false
	for i, rule := range spec.Rules {
		if isTerminal[rule.To] && rule.Reward < highest[rule.From] {
			spec.Rules[i].To, isUsed = delayState, true
		}
	}
	if isUsed {
		spec.States, spec.Rules = spec.States+1, append(spec.Rules, lrm.Rule{From: delayState, Formula: trueFormula, To: spec.Terminal[0]})
	}
	return spec
}

func (w *rmWriter) addRules(spec lrm.RuleMachineSpec) error {
	if spec.ReadsFirstLabel {
		return errors.New("it reads the first label of an episode, and that tool reads a label only after an action; write the machine as JSON or DOT")
	}
	w.initial, w.edges = spec.Initial, make([][]rmEdge, spec.States)
	w.isTerminal, w.terminateOnNoMatch = markTerminalStates(spec), spec.TerminateOnNoMatch
	for _, rule := range spec.Rules {
		if condition := w.alphabet.convertFormula(rule.Formula); len(condition) > 0 {
			w.edges[rule.From] = append(w.edges[rule.From], rmEdge{rule.To, rule.Reward, condition})
		}
	}
	return nil
}

// convertEdges returns equivalent edges for state u, with at most one for each
// pair of target and reward, and at most one to a terminal state.
func (w *rmWriter) convertEdges(u int) ([]rmEdge, error) {
	edges := w.edges[u]
	switch {
	case w.isTerminal[u]:
		return nil, nil
	case !w.terminateOnNoMatch:
		edges = append(edges, rmEdge{to: u, condition: []cube{{}}})
	case len(edges) == 0:
		return []rmEdge{{to: u}}, nil
	}
	edges, err := w.joinParallelEdges(edges)
	if err != nil {
		return nil, err
	}
	return w.keepOneTerminalEdge(u, edges)
}

// joinParallelEdges joins each edge to the first that has the same target and reward.
func (w *rmWriter) joinParallelEdges(edges []rmEdge) (joined []rmEdge, err error) {
	type outcome struct {
		to     int
		reward float64
	}
	indexOf := map[outcome]int{}
	for _, edge := range edges {
		key := outcome{edge.to, edge.reward}
		if w.isTerminal[edge.to] {
			key.to = rmTerminalState
		}
		index, exists := indexOf[key]
		if !exists {
			indexOf[key], joined = len(joined), append(joined, edge)
			continue
		}
		// The edge moves ahead of joined[index+1:], and must not take their labels.
		condition, err := w.subtractor.subtract(edge.condition, joined[index+1:])
		if err != nil {
			return nil, err
		}
		joined[index].condition = append(joined[index].condition, condition...)
	}
	return joined, nil
}

// keepOneTerminalEdge removes the edges to terminal states that no label takes.
// It fails if state u can still end the task with two different rewards.
func (w *rmWriter) keepOneTerminalEdge(u int, edges []rmEdge) (kept []rmEdge, err error) {
	var finalRewards []float64
	for i, edge := range edges {
		if w.isTerminal[edge.to] {
			taken, err := w.subtractor.subtract(edge.condition, edges[:i])
			if err != nil {
				return nil, err
			}
			if len(taken) == 0 {
				continue
			}
			finalRewards = append(finalRewards, edge.reward)
		}
		kept = append(kept, edge)
	}
	if len(finalRewards) == 1 && finalRewards[0] != 0 && w.terminateOnNoMatch {
		unmatched, err := w.subtractor.subtract([]cube{{}}, edges)
		if err != nil {
			return nil, err
		}
		if len(unmatched) > 0 {
			return nil, fmt.Errorf("state %d ends the task with reward %v, or with 0 if no edge matches, and that tool would give %[2]v in both cases. "+
				"To end one step later instead, add a last edge on True to a new state that has no edges", u, finalRewards[0])
		}
	}
	if len(finalRewards) > 1 {
		return nil, fmt.Errorf("state %d ends the task with reward %v or %v, and that tool keeps one final reward for each state. "+
			"To end one step later instead, lead one edge to a new state that ends the task on every label", u, finalRewards[0], finalRewards[1])
	}
	return kept, nil
}

// redirectToCopies gives the edges of each state distinct targets. It returns the original of
// each copy; the copies are numbered after the states. The last edge to a state keeps that
// state as its target, so that a label which matches nothing else leads to no copy.
func (w *rmWriter) redirectToCopies() (originals []int) {
	copiesOf := make([][]int, len(w.edges))
	for _, edges := range w.edges {
		useCount := map[int]int{}
		for i, edge := range slices.Backward(edges) {
			copyIndex := useCount[edge.to] - 1
			if useCount[edge.to]++; copyIndex < 0 {
				continue
			}
			if copyIndex == len(copiesOf[edge.to]) {
				copiesOf[edge.to] = append(copiesOf[edge.to], len(w.edges)+len(originals))
				originals = append(originals, edge.to)
			}
			edges[i].to = copiesOf[edge.to][copyIndex]
		}
	}
	return originals
}

func (w *rmWriter) formatFile() ([]byte, error) {
	originals := w.redirectToCopies()
	var terminal, copies []string
	for u, isTerminal := range w.isTerminal {
		if isTerminal {
			terminal = append(terminal, fmt.Sprint(u))
		}
	}
	for i, original := range originals {
		copies = append(copies, fmt.Sprintf("%d=%d", len(w.edges)+i, original))
	}
	text := fmt.Appendf(nil, "%d # initial state%s\n", w.initial, w.alphabet.formatLegend())
	text = fmt.Appendf(text, "[%s] # terminal states%s\n", strings.Join(terminal, ", "), formatRMComment(rmCopiesMarker, copies))

	var restoredSize formulaSize // of the formulas as the reader restores them
	for u, edges := range w.edges {
		for _, edge := range edges {
			if err := restoredSize.add(buildFormula(edge.condition, w.alphabet.propositions)); err != nil {
				return nil, err
			}
		}
		text = w.appendEdges(text, u, edges)
	}
	for i, original := range originals {
		if text = w.appendEdges(text, len(w.edges)+i, w.edges[original]); len(text) > MaxMachineFile {
			return nil, errMachineTooLarge
		}
	}
	return text, nil
}

func (w *rmWriter) appendEdges(text []byte, from int, edges []rmEdge) []byte {
	for _, edge := range edges {
		formula := buildFormula(edge.condition, w.alphabet.letters).String()
		text = fmt.Appendf(text, "(%d,%d,'%s',ConstantRewardFunction(%s))\n", from, edge.to, formula, formatFloat(edge.reward))
	}
	return text
}
