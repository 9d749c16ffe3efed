package lrm

import (
	"errors"
	"fmt"
	"slices"
)

// Annotations are the parts of an imported automaton that a transition table
// lacks. They do not affect [Machine.Step]: they let the automaton be exported
// again with the same inputs and outputs. Each field may be nil.
type Annotations struct {
	// Inputs are the input symbols as the source spells them, including
	// those that are a self-loop with reward 0 in every state.
	Inputs []string
	// StateOutputs are the outputs of a Moore machine, indexed by state.
	StateOutputs []string
	// Accepting marks the accepting states of a DFA, indexed by state.
	Accepting []bool
}

// clone copies the slices, and replaces empty ones by nil.
func (a Annotations) clone() Annotations {
	return Annotations{
		Inputs:       append([]string(nil), a.Inputs...),
		StateOutputs: append([]string(nil), a.StateOutputs...),
		Accepting:    append([]bool(nil), a.Accepting...),
	}
}

// Annotations returns a copy of the machine's annotations. A learned machine has none, except that [NewGuardedMachine] sets Inputs.
func (m *Machine) Annotations() Annotations { return m.annotations.clone() }

// WithAnnotations returns a machine with the same transitions and the given annotations.
func (m *Machine) WithAnnotations(annotations Annotations) (*Machine, error) {
	outputCount, acceptingCount := len(annotations.StateOutputs), len(annotations.Accepting)
	switch {
	case outputCount > 0 && acceptingCount > 0:
		return nil, errors.New("a machine cannot have both state outputs and accepting states")
	case outputCount > 0 && outputCount != m.states:
		return nil, fmt.Errorf("the list of state outputs has length %d, but the machine has %s", outputCount, formatCount(m.states, "state"))
	case acceptingCount > 0 && acceptingCount != m.states:
		return nil, fmt.Errorf("the list of accepting flags has length %d, but the machine has %s", acceptingCount, formatCount(m.states, "state"))
	}
	annotated := *m
	annotated.annotations = annotations.clone()
	slices.Sort(annotated.annotations.Inputs)
	annotated.annotations.Inputs = slices.Compact(annotated.annotations.Inputs)
	return &annotated, nil
}
