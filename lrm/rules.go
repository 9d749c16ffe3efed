package lrm

import (
	"fmt"
	"math"
	"slices"
)

// A Rule says that a label which satisfies Formula leads from From to To and gives Reward.
type Rule struct {
	From    int     `json:"from"`
	Formula Formula `json:"formula"`
	To      int     `json:"to"`
	Reward  float64 `json:"reward,omitzero"`
}

// A RuleMachineSpec describes a [RuleMachine].
type RuleMachineSpec struct {
	States   int
	Initial  int
	Terminal []int  // reaching one of these ends the task
	Rules    []Rule // in each state, the first rule that matches is taken
	// TerminateOnNoMatch says that a label which matches no rule ends the task with
	// reward 0. Otherwise such a label is a self-loop.
	TerminateOnNoMatch bool
	// ReadsFirstLabel says that the initial state reads the first label of a trace: see [StartState].
	ReadsFirstLabel bool
}

// A RuleMachine is a reward machine with formulas on its edges, and with terminal
// states. It is immutable.
type RuleMachine struct {
	spec         RuleMachineSpec
	rulesByState [][]Rule
	isTerminal   []bool // indexed by state
}

// NewRuleMachine returns the machine that spec describes.
func NewRuleMachine(spec RuleMachineSpec) (*RuleMachine, error) {
	if err := checkStateCount(spec.States); err != nil {
		return nil, err
	}
	referencedStates := append([]int{spec.Initial}, spec.Terminal...)
	for _, rule := range spec.Rules {
		referencedStates = append(referencedStates, rule.From, rule.To)
		if math.IsNaN(rule.Reward) || math.IsInf(rule.Reward, 0) {
			return nil, fmt.Errorf("the rule from %d to %d on %v has the reward %v, which is not finite", rule.From, rule.To, rule.Formula, rule.Reward)
		}
	}
	for _, u := range referencedStates {
		if u < 0 || u >= spec.States {
			return nil, fmt.Errorf("state %d is out of range: the states are 0 to %d", u, spec.States-1)
		}
	}
	m := &RuleMachine{spec: spec, rulesByState: make([][]Rule, spec.States), isTerminal: make([]bool, spec.States)}
	m.spec.Terminal, m.spec.Rules = slices.Compact(slices.Sorted(slices.Values(spec.Terminal))), slices.Clone(spec.Rules)
	for _, u := range spec.Terminal {
		m.isTerminal[u] = true
	}
	if m.isTerminal[spec.Initial] {
		return nil, fmt.Errorf("the initial state, %d, is terminal", spec.Initial)
	}
	for _, rule := range spec.Rules {
		m.rulesByState[rule.From] = append(m.rulesByState[rule.From], rule)
	}
	return m, nil
}

// States returns the number of states, the terminal ones included.
func (m *RuleMachine) States() int { return m.spec.States }

// Initial returns u0.
func (m *RuleMachine) Initial() int { return m.spec.Initial }

// ReadsFirstLabel reports whether the machine reads the first label of a trace: see [StartState].
func (m *RuleMachine) ReadsFirstLabel() bool { return m.spec.ReadsFirstLabel }

// Step follows the first rule of u that l satisfies.
func (m *RuleMachine) Step(u int, l Label) (next int, reward float64, ended bool) {
	if m.isTerminal[u] {
		return u, 0, true
	}
	for _, rule := range m.rulesByState[u] {
		if rule.Formula.Holds(l) {
			return rule.To, rule.Reward, m.isTerminal[rule.To]
		}
	}
	return u, 0, m.spec.TerminateOnNoMatch
}

// Spec returns the machine's description. The caller must not modify its formulas.
func (m *RuleMachine) Spec() RuleMachineSpec {
	spec := m.spec
	spec.Terminal, spec.Rules = slices.Clone(spec.Terminal), slices.Clone(spec.Rules)
	return spec
}

// String returns the numbers of states and rules, and says if the machine reads the first label.
func (m *RuleMachine) String() string {
	return describeMachine(m.spec.States, formatCount(len(m.spec.Rules), "rule"), m.spec.ReadsFirstLabel)
}
