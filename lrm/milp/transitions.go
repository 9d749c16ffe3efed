package milp

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Both models encode the machine in the same variables, d. This file constrains and decodes them.

// addTransitions adds the variables d and their constraints. Their start values encode warmStart.
func (m *Model) addTransitions(problem lrm.Problem, warmStart *lrm.Machine) {
	m.beginSection("(14) A label leads from each state to exactly one state.")
	for l, label := range m.labels {
		for u := range m.stateCount {
			target, _, _ := warmStart.Step(u, label)
			for v := range m.stateCount {
				m.addVariable(variable{name: transitionVariable(u, v, l), isBinary: true, startValue: indicator(v == target)})
			}
			m.addConstraint(sumVariables(m.stateCount, func(v int) string { return transitionVariable(u, v, l) }), "=", 1)
		}
	}
	if problem.Raw {
		return
	}
	m.beginSection("Compression: reading a label twice is like reading it once.")
	for l := range m.labels {
		for u := range m.stateCount {
			for v := range m.stateCount {
				if u != v {
					m.addConstraint([]term{{1, transitionVariable(u, v, l)}, {-1, transitionVariable(v, v, l)}}, "<=", 0)
				}
			}
		}
	}
	m.beginSection("Compression: u0 does not move on a label that starts a trace.")
	isConstrained := map[lrm.Label]bool{}
	for _, trace := range problem.Traces.List {
		if len(trace.Steps) > 0 && !isConstrained[trace.Steps[0].Label] {
			isConstrained[trace.Steps[0].Label] = true
			m.addConstraint([]term{{1, transitionVariable(0, 0, m.labelIndex(trace.Steps[0].Label))}}, "=", 1)
		}
	}
}

// addStepConstraints adds (17) for a step that reads l: if the state before it is u
// and δu(u, l) = v, the state after it is v. The two functions name the steps' state variables.
func (m *Model) addStepConstraints(stateBefore, stateAfter func(u int) string, l int) {
	for u := range m.stateCount {
		for v := range m.stateCount {
			m.addConstraint([]term{{1, stateAfter(v)}, {-1, stateBefore(u)}, {-1, transitionVariable(u, v, l)}}, ">=", -1)
		}
	}
}

// decodeMachine returns the machine that the values of d encode. A missing variable is 0.
func (m *Model) decodeMachine(solution map[string]float64) (*lrm.Machine, error) {
	var transitions []lrm.Transition
	for l, label := range m.labels {
		for u := range m.stateCount {
			for v := range m.stateCount {
				if solution[transitionVariable(u, v, l)] > 0.5 {
					transitions = append(transitions, lrm.Transition{From: u, Label: label, To: v})
				}
			}
		}
	}
	return lrm.NewMachine(m.stateCount, transitions...)
}

// canonicalizeMachine removes the edges that no prediction depends on, and
// numbers the states in the order in which traces first reach them.
func canonicalizeMachine(machine *lrm.Machine, traces *lrm.Traces) (*lrm.Machine, error) {
	order := []int{0}
	isAdded := map[lrm.Transition]bool{}
	var edges []lrm.Transition
	for _, trace := range traces.List {
		previous := 0
		for t, u := range lrm.Walk(machine, trace) {
			if u == previous || t+1 == len(trace.Steps) {
				continue
			}
			if !slices.Contains(order, u) {
				order = append(order, u)
			}
			edge := lrm.Transition{From: slices.Index(order, previous), Label: trace.Steps[t].Label, To: slices.Index(order, u)}
			if !isAdded[edge] {
				isAdded[edge], edges = true, append(edges, edge)
			}
			previous = u
		}
	}
	return lrm.NewMachine(len(order), edges...)
}
