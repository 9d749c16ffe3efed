package formats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A dotTable is a table that is being read from a Mealy machine, a Moore machine or a DFA.
type dotTable struct {
	*dotAutomaton
	inputs   []string // inputs[i] and rows[i] belong to dotAutomaton.transitions[i]
	rows     []lrm.Transition
	document MachineJSON // the number of states, and the annotations
}

// buildTable interprets the labels as those of the declared kind or, if it is empty, of the detected one.
func (a *dotAutomaton) buildTable(declared automatonKind, readsFirstLabel bool) (_ lrm.Automaton, err error) {
	kind := declared
	if declared == "" {
		if kind, err = a.detectKind(); err != nil {
			return nil, err
		}
	}
	table := &dotTable{dotAutomaton: a, document: MachineJSON{States: len(a.states)}}
	switch kind {
	case mealyKind:
		err = table.readMealy(a.chooseSplitter(declared))
	case mooreKind:
		err = table.readMoore()
	case dfaKind:
		err = table.readDFA()
	default:
		err = fmt.Errorf("the graph attribute automaton must be mealy, moore or dfa, not %.40q", declared)
	}
	if err != nil {
		return nil, err
	}
	if err := table.checkDeterministic(); err != nil {
		return nil, err
	}
	table.annotateInputs()
	table.document.Initial, table.document.Transitions, table.document.ReadsFirstLabel = a.initial, table.rows, readsFirstLabel
	return table.document.buildTable()
}

// A labelSplitter divides the label of a Mealy machine's edge.
type labelSplitter func(text string) (input, output string, found bool)

// chooseSplitter decides which slash ends the input, since inputs and outputs may contain others.
func (a *dotAutomaton) chooseSplitter(declared automatonKind) labelSplitter {
	atFirstSlash := func(text string) (string, string, bool) { return strings.Cut(text, "/") } // as in AALpy
	atSpacedSlash := func(text string) (string, string, bool) { return strings.Cut(text, " / ") }
	atLastSlash := func(text string) (string, string, bool) { return strings.CutLast(text, "/") }
	endsInReward := func(text string) bool {
		_, output, _ := atLastSlash(text)
		_, err := parseNumber([]byte(output), false)
		return err == nil
	}
	switch {
	case declared != "":
		return atFirstSlash
	case a.allTransitionsMatch(endsInReward):
		return atLastSlash
	case a.allTransitionsMatch(func(text string) bool { return strings.Contains(text, " / ") }):
		return atSpacedSlash
	}
	return atFirstSlash
}

func (table *dotTable) addRow(t dotTransition, input string, reward float64) {
	input = decodeLabelField(input)
	table.inputs = append(table.inputs, input)
	table.rows = append(table.rows, lrm.Transition{From: t.from, Label: lrm.NewLabel(input), To: t.to, Reward: reward, Terminal: t.isTerminal})
}

func (table *dotTable) readMealy(split labelSplitter) error {
	outputs := make([]string, len(table.transitions))
	for i, t := range table.transitions {
		input, output, found := split(t.text)
		if !found {
			return addLineNumber(t.line, fmt.Errorf(`the label of a Mealy machine's edge must be "input/output", not %.60q`, t.text))
		}
		outputs[i] = decodeLabelField(output)
		table.addRow(t, input, 0)
	}
	parsed := parseOutputs(outputs)
	if parsed.err != nil {
		return addLineNumber(table.transitions[parsed.errIndex].line, parsed.err)
	}
	for i, reward := range parsed.rewards {
		table.rows[i].Reward = reward
		if parsed.hasWords && outputs[i] != formatFloat(reward) { // among words, 007 is not 7
			table.rows[i].Output = outputs[i]
		}
	}
	return nil
}

// readMoore gives each transition the output of its target as the reward.
func (table *dotTable) readMoore() error {
	outputs := make([]string, len(table.states))
	for u, state := range table.states {
		outputs[u], _ = state.parseOutput()
	}
	parsed := parseOutputs(outputs)
	if parsed.err != nil {
		return fmt.Errorf("state %.40q: %w", table.states[parsed.errIndex].name, parsed.err)
	}
	table.document.StateOutputs = outputs
	for _, t := range table.transitions {
		table.addRow(t, t.text, parsed.rewards[t.to])
	}
	return nil
}

// readDFA gives reward 1 to each transition into an accepting state.
func (table *dotTable) readDFA() error {
	for _, state := range table.states {
		table.document.Accepting = append(table.document.Accepting, state.hasDoubleOutline())
	}
	rewards := computeAcceptanceRewards(table.document.Accepting)
	for _, t := range table.transitions {
		table.addRow(t, t.text, rewards[t.to])
	}
	return table.addRejectingState()
}

func computeAcceptanceRewards(accepting []bool) []float64 {
	rewards := make([]float64, len(accepting))
	for u, isAccepting := range accepting {
		if isAccepting {
			rewards[u] = 1
		}
	}
	return rewards
}

// A stateInput is the key of a transition.
type stateInput struct {
	state int
	label lrm.Label
}

// addRejectingState completes a partial DFA. A missing transition rejects the word,
// but in a table it would be a self-loop, so it leads to a new state that is never left.
func (table *dotTable) addRejectingState() error {
	labels, isDefined := map[lrm.Label]bool{}, map[stateInput]bool{}
	for _, row := range table.rows {
		labels[row.Label], isDefined[stateInput{row.From, row.Label}] = true, true
	}
	switch completeCount := table.document.States * len(labels); {
	case completeCount == len(isDefined):
		return nil
	case completeCount > maxDOTEdges:
		return fmt.Errorf("completing the partial DFA: %w", errTooManyEdges)
	}
	rejecting := table.document.States
	for u := range rejecting {
		for label := range labels {
			if !isDefined[stateInput{u, label}] {
				table.rows = append(table.rows, lrm.Transition{From: u, Label: label, To: rejecting})
			}
		}
	}
	table.document.States, table.document.Accepting = rejecting+1, append(table.document.Accepting, false)
	return nil
}

// checkDeterministic finds what [lrm.NewMachine] would, but names the lines and the file's own states.
func (table *dotTable) checkDeterministic() error {
	firstIndex := make(map[stateInput]int, len(table.transitions))
	for i, t := range table.transitions {
		if t.text == "ε" || t.text == "&epsilon;" {
			return addLineNumber(t.line, fmt.Errorf("the machine is nondeterministic: state %.40q has an ε-transition", table.states[t.from].name))
		}
		key := stateInput{t.from, table.rows[i].Label}
		j, exists := firstIndex[key]
		switch {
		case !exists:
			firstIndex[key] = i
		case table.rows[i] == table.rows[j]:
		case table.inputs[i] != table.inputs[j]:
			return addLineNumber(t.line, fmt.Errorf("the inputs %.60q and %.60q (line %d) are one label, since a label is a set of words: join the words with _",
				table.inputs[i], table.inputs[j], table.transitions[j].line))
		default:
			return addLineNumber(t.line, fmt.Errorf("the machine is nondeterministic: state %.40q has another transition on %.60q in line %d",
				table.states[t.from].name, table.inputs[i], table.transitions[j].line))
		}
	}
	return nil
}

// annotateInputs keeps the inputs if the machine's transitions would not show them
// all as they are spelled: a table drops its self-loops with reward 0, and sorts a label's words.
func (table *dotTable) annotateInputs() {
	inputs, shown := map[string]bool{}, map[string]bool{}
	for _, input := range table.inputs {
		inputs[input] = true
	}
	for _, row := range table.rows {
		if row != (lrm.Transition{From: row.From, Label: row.Label, To: row.From}) {
			shown[row.Label.Text()] = true
		}
	}
	if !maps.Equal(inputs, shown) {
		table.document.Inputs = slices.Collect(maps.Keys(inputs))
	}
}

// parsedOutputs are the outputs of an automaton as rewards. An output that is not a number has reward 0.
type parsedOutputs struct {
	rewards  []float64
	hasWords bool
	// err reports an output such as "1,000" that is a malformed number, unless other outputs are words.
	err      error
	errIndex int
}

var numberLikePattern = compileLazily(`^[-+−–]?\s*[.,]?\d[\d.,'%\s\p{Zs}]*$`)

func parseOutputs(outputs []string) parsedOutputs {
	parsed := parsedOutputs{rewards: make([]float64, len(outputs))}
	for i, output := range outputs {
		reward, err := parseNumber([]byte(output), false)
		switch {
		case err == nil:
			parsed.rewards[i] = reward
		case output == "", parsed.hasWords:
		case !numberLikePattern().MatchString(output):
			parsed.hasWords, parsed.err = true, nil
		case parsed.err == nil:
			parsed.errIndex, parsed.err = i, fmt.Errorf("the reward %.40q is not a plain number such as -1234.5", output)
		}
	}
	return parsed
}
