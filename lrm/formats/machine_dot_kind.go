package formats

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An automatonKind says where a table's outputs are. It is the value of the graph attribute "automaton".
type automatonKind string

const (
	mealyKind automatonKind = "mealy" // on the edges
	mooreKind automatonKind = "moore" // in the labels of the states
	dfaKind   automatonKind = "dfa"   // in the outlines of the states
)

const declareKindAdvice = "add automaton=mealy, automaton=moore or automaton=dfa to the graph"

var (
	// AALpy ends the labels of an MDP or a stochastic Mealy machine with ":probability".
	fractionSuffixPattern = compileLazily(`:\s*(0?\.\d+|1\.0+|\d(\.\d+)?e-\d+)$`)
	// The labels of a Markov chain are probabilities alone.
	probabilityPattern = compileLazily(`^([01]|0?\.\d+|1\.0+|\d(\.\d+)?e-\d+)$`)
	// AALpy's pushdown automata have labels such as "( / push(x)".
	stackOperationPattern = compileLazily(`/\s*(push|pop)\(.*\)$`)
	// An input such as "a & b", "a&!b" or "~a" is probably a formula.
	booleanOperatorPattern = compileLazily(`^[^/]*(\s(&&?|\|\|?)\s|[&|]!)|^~\w+$`)
)

// detectKind infers the kind of a graph that does not declare it.
func (a *dotAutomaton) detectKind() (automatonKind, error) {
	if t, found := a.findProbability(); found {
		return "", addLineNumber(t.line, fmt.Errorf("the model is stochastic, and a reward machine is deterministic: %.60q has a probability. "+
			"If that is part of a symbol, %s", t.text, declareKindAdvice))
	}
	if t, found := a.findTransition(hasBooleanOperator); found {
		return "", addLineNumber(t.line, fmt.Errorf(`%.60q may be a formula or a symbol. For formulas, add inputs=formulas to the graph `+
			`and label each edge "formula/reward". For symbols, %s`, t.text, declareKindAdvice))
	}
	withoutOutput, found := a.findTransition(func(text string) bool { return !strings.Contains(text, "/") })
	if !found && len(a.transitions) > 0 {
		return mealyKind, nil
	}
	if !slices.ContainsFunc(a.states, func(state dotNode) bool { _, hasName := state.parseOutput(); return !hasName }) {
		return mooreKind, nil
	}
	if t, found := a.findTransition(func(text string) bool {
		return strings.Contains(text, "/") && !stackOperationPattern().MatchString(text)
	}); found {
		return "", addLineNumber(withoutOutput.line, fmt.Errorf(`expected "input/output", as in line %d, not %.60q`, t.line, withoutOutput.text))
	}
	if slices.ContainsFunc(a.states, dotNode.hasDoubleOutline) {
		return dfaKind, nil
	}
	return a.detectKindFromStateLabels()
}

// detectKindFromStateLabels distinguishes a Moore machine whose states are labelled
// with their outputs alone from a DFA that accepts nothing.
func (a *dotAutomaton) detectKindFromStateLabels() (automatonKind, error) {
	labels, nameCount := map[string]bool{}, 0
	for _, state := range a.states {
		label, hasName := state.parseOutput()
		if hasName {
			return "", fmt.Errorf(`the label of state %.40q is "name|output", as in a Moore machine, but not every state's is`, state.name)
		}
		if label == "" || label == state.name {
			nameCount++
		}
		labels[label] = true
	}
	switch {
	case len(a.transitions) == 0:
		return mealyKind, nil
	case nameCount == len(a.states):
		return dfaKind, nil
	case nameCount == 0 && len(labels) < len(a.states): // names would be distinct
		return mooreKind, nil
	}
	return "", errors.New("the labels of the states may be the outputs of a Moore machine, or the names of a DFA " +
		"with no accepting state: add automaton=moore or automaton=dfa to the graph")
}

func (a *dotAutomaton) findTransition(matches func(text string) bool) (t dotTransition, found bool) {
	if i := slices.IndexFunc(a.transitions, func(t dotTransition) bool { return matches(t.text) }); i >= 0 {
		return a.transitions[i], true
	}
	return t, false
}

func (a *dotAutomaton) allTransitionsMatch(matches func(text string) bool) bool {
	_, found := a.findTransition(func(text string) bool { return !matches(text) })
	return !found
}

// findProbability returns a transition that shows the model to be stochastic.
func (a *dotAutomaton) findProbability() (dotTransition, bool) {
	if a.allTransitionsMatch(probabilityPattern().MatchString) {
		return a.findTransition(func(text string) bool { return text != "0" && text != "1" }) // a DFA may read bits
	}
	if a.allTransitionsMatch(func(text string) bool { return strings.HasSuffix(text, ":1") }) {
		return a.transitions[0], true
	}
	return a.findTransition(func(text string) bool {
		return strings.Contains(text, ":") && fractionSuffixPattern().MatchString(text)
	})
}

func hasBooleanOperator(text string) bool {
	return strings.ContainsAny(text, "&|~") && booleanOperatorPattern().MatchString(text)
}

// parseOutput returns the output of a Moore machine's state, which is labelled
// "name|output", "{ name | output }", "name / output" or "output".
func (n dotNode) parseOutput() (output string, hasName bool) {
	if n.label == `"\N"` { // the node's name
		return "", false
	}
	label := strings.Join(splitLabelLines(recordEscapes.Replace(n.label)), " ")
	if strings.HasPrefix(label, "{") && strings.HasSuffix(label, "}") {
		label = label[1 : len(label)-1]
	}
	for _, separator := range []string{"|", "/"} {
		if _, output, found := strings.Cut(label, separator); found {
			return decodeLabelField(output), true
		}
	}
	return decodeLabelField(label), false
}
