package formats

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A dotWriter writes one statement a line, which is the only form that AALpy reads.
type dotWriter struct {
	document MachineJSON
	text     []byte
}

func encodeDOT(m lrm.Automaton, document MachineJSON, alphabet []lrm.Label) (text []byte, err error) {
	if err := parseOutputs(document.listOutputs()).err; err != nil {
		return nil, fmt.Errorf("DOT cannot express an output that looks like a reward: %w", err)
	}
	w := dotWriter{document: document, text: []byte("digraph machine {\n")}
	if document.ReadsFirstLabel {
		w.writeStatement("%s=read", dotFirstInputAttribute)
	}
	switch m := m.(type) {
	case *lrm.RuleMachine:
		w.writeRules(m.Spec())
	case *lrm.Machine:
		switch {
		case document.Rules != nil || document.Filter != nil:
			err = w.writeGuardedTable(m, alphabet)
		case document.StateOutputs != nil:
			err = w.writeMoore(m, document.StateOutputs)
		case document.Accepting != nil:
			err = w.writeDFA(m, document.Accepting)
		default:
			err = w.writeMealy(m, alphabet)
		}
	}
	w.writeStatement(`%s [label="", shape=none]`, dotStartNode)
	w.writeStatement(`%s -> s%d [label=""]`, dotStartNode, w.document.Initial)
	return append(w.text, "}\n"...), err
}

func (w *dotWriter) writeStatement(format string, arguments ...any) {
	w.text = append(fmt.Appendf(w.text, format, arguments...), ";\n"...)
}

// writeStates writes a circle for each state, or a double circle where hasDoubleOutline is true.
func (w *dotWriter) writeStates(hasDoubleOutline []bool) {
	for u, isDouble := range hasDoubleOutline {
		shape := "circle"
		if isDouble {
			shape = "doublecircle"
		}
		w.writeStatement(`s%d [label="s%d", shape=%s]`, u, u, shape)
	}
}

// writeGuardedTable writes a table as rules, since a Mealy machine would define only the labels that it lists.
func (w *dotWriter) writeGuardedTable(m *lrm.Machine, alphabet []lrm.Label) error {
	spec, err := convertTableToRules(m, w.document.listPropositions(alphabet))
	if err == nil && (len(w.document.listOutputs()) > 0 || w.document.Accepting != nil) {
		err = errors.New("it has outputs or accepting states, and also rules or a label filter; write it as JSON")
	}
	if err != nil {
		return fmt.Errorf("DOT cannot express this machine: %w", err)
	}
	w.document.Initial = spec.Initial
	w.writeRules(spec)
	return nil
}

// writeRules gives each edge a priority, because Graphviz reorders edges when it rewrites a file.
func (w *dotWriter) writeRules(spec lrm.RuleMachineSpec) {
	w.writeStatement("inputs=formulas")
	w.writeStatement("unmatched=%s", formatUnmatched(spec.TerminateOnNoMatch))
	w.writeStates(markTerminalStates(spec))
	for i, rule := range spec.Rules {
		formula := encodeLabelField(rule.Formula.String(), "/")
		w.writeStatement(`s%d -> s%d [label="%s/%s", priority=%d]`, rule.From, rule.To, formula, formatFloat(rule.Reward), i+1)
	}
}

func markTerminalStates(spec lrm.RuleMachineSpec) []bool {
	isTerminal := make([]bool, spec.States)
	for _, u := range spec.Terminal {
		isTerminal[u] = true
	}
	return isTerminal
}

// writeEdges writes an edge for each state and input. formatLabel gets the transition, which
// may be an implicit self-loop, and the encoded input. It returns "" to omit the edge.
func (w *dotWriter) writeEdges(m *lrm.Machine, inputs []string, separators string, formatLabel func(t lrm.Transition, input string) (string, error)) error {
	if m.States()*len(inputs) > maxDOTEdges {
		return errTooManyEdges
	}
	table := map[stateInput]lrm.Transition{}
	for _, t := range w.document.Transitions {
		table[stateInput{t.From, t.Label}] = t
	}
	labels, encodedInputs := make([]lrm.Label, len(inputs)), make([]string, len(inputs))
	for i, input := range inputs {
		labels[i], encodedInputs[i] = lrm.NewLabel(input), encodeLabelField(input, separators)
	}
	for u := range m.States() {
		for i, label := range labels {
			t, found := table[stateInput{u, label}]
			if !found {
				t = lrm.Transition{From: u, Label: label, To: u}
			}
			text, err := formatLabel(t, encodedInputs[i])
			if err != nil {
				return fmt.Errorf("DOT cannot express the transition from %d on %v: %w; write the machine as JSON", u, label, err)
			}
			if t.Terminal {
				w.writeStatement(`s%d -> s%d [terminal=true, label="%s"]`, u, t.To, text)
			} else if text != "" {
				w.writeStatement(`s%d -> s%d [label="%s"]`, u, t.To, text)
			}
			if len(w.text) > MaxMachineFile {
				return errMachineTooLarge
			}
		}
	}
	return nil
}

func (w *dotWriter) writeMealy(m *lrm.Machine, alphabet []lrm.Label) error {
	w.writeStatement("automaton=%s", mealyKind)
	w.writeStates(make([]bool, m.States()))
	return w.writeEdges(m, w.document.listInputs(alphabet), "/", func(t lrm.Transition, input string) (string, error) {
		if t.Output != "" && parseOutputs([]string{t.Output}).rewards[0] != t.Reward {
			return "", fmt.Errorf("it has both the output %.40q and the reward %v", t.Output, t.Reward)
		}
		return input + "/" + cmp.Or(encodeLabelField(t.Output, ""), formatFloat(t.Reward)), nil
	})
}

func (w *dotWriter) writeMoore(m *lrm.Machine, outputs []string) error {
	rewards := parseOutputs(outputs).rewards
	w.writeStatement("automaton=%s", mooreKind)
	for u, output := range outputs {
		w.writeStatement(`s%d [label="s%d|%s", shape=record, style=rounded]`, u, u, encodeLabelField(output, "|{}<>"))
	}
	return w.writeEdges(m, w.document.listInputs(nil), "", func(t lrm.Transition, input string) (string, error) {
		if t == (lrm.Transition{From: t.From, Label: t.Label, To: t.From}) && rewards[t.To] != 0 {
			return "", nil // the edge is missing from a partial machine, and a self-loop would give a reward
		}
		return input, checkInputOnlyEdge(t, input, rewards)
	})
}

func (w *dotWriter) writeDFA(m *lrm.Machine, accepting []bool) error {
	w.writeStatement("automaton=%s", dfaKind)
	w.writeStates(accepting)
	rewards := computeAcceptanceRewards(accepting)
	return w.writeEdges(m, w.document.listInputs(nil), "", func(t lrm.Transition, input string) (string, error) {
		return input, checkInputOnlyEdge(t, input, rewards)
	})
}

// checkInputOnlyEdge fails if an edge of a Moore machine or a DFA would not be read back as t.
func checkInputOnlyEdge(t lrm.Transition, input string, stateRewards []float64) error {
	switch {
	case input == "", input == "ε":
		return errors.New("an edge with an empty label or ε is nondeterministic")
	case t.Output != "":
		return fmt.Errorf("it has the output %.40q, but this machine's outputs are on its states", t.Output)
	case t.Reward != stateRewards[t.To]:
		return fmt.Errorf("it has the reward %v, but entering state %d gives %v", t.Reward, t.To, stateRewards[t.To])
	}
	return nil
}
