package lrm

import (
	"errors"
	"maps"
	"slices"
)

// NewGuardedMachine returns the machine whose δu is defined by rules. In each state the first rule
// that matches is taken, and a label that matches none is a self-loop. So a proposition that no
// formula names has no effect. The rules must have no rewards: [Machine.WithRewards] estimates
// those for each label.
//
// labels are those known to occur. The table lists the transitions on them, and
// they are the machine's [Annotations.Inputs], which diagrams and files use as its alphabet.
func NewGuardedMachine(states int, labels []Label, rules ...Rule) (*Machine, error) {
	m, err := NewMachine(states)
	if err == nil {
		m, err = m.WithRules(rules...)
	}
	if err != nil || len(rules) == 0 {
		return m, err
	}
	inputs := make([]string, len(labels))
	for i, l := range labels {
		inputs[i] = l.Text()
		for u := range states {
			if to := m.FollowRules(u, l); to != u {
				m.table[stateLabel{u, l}] = Transition{From: u, Label: l, To: to}
			}
		}
	}
	return m.WithAnnotations(Annotations{Inputs: inputs})
}

// WithRules returns a machine with the same table, which follows rules on any label that the table
// lacks. With no rules it returns the table alone.
//
// The table lacks the self-loops that [Machine.Transitions] omits, so the rules take those labels.
// To override a rule with a self-loop, call [Machine.WithTransitions] afterwards.
func (m *Machine) WithRules(rules ...Rule) (_ *Machine, err error) {
	if slices.ContainsFunc(rules, func(r Rule) bool { return r.Reward != 0 }) {
		return nil, errors.New("a rule of a table machine cannot have a reward: rewards belong to its transitions")
	}
	guarded := *m
	guarded.table, guarded.rules = maps.Clone(m.table), nil
	if len(rules) > 0 {
		if guarded.rules, err = NewRuleMachine(RuleMachineSpec{States: m.states, Rules: rules}); err != nil {
			return nil, err
		}
	}
	guarded.deleteImplicitSelfLoops()
	return &guarded, nil
}

// Rules returns the guarded edges that apply to labels outside the table, or nil. The caller must not modify their formulas.
func (m *Machine) Rules() []Rule {
	if m.rules == nil {
		return nil
	}
	return m.rules.Spec().Rules
}

// FollowRules returns the target of the first rule of u that l satisfies, or u if there is none. It ignores the table.
func (m *Machine) FollowRules(u int, l Label) int {
	if m.rules != nil {
		u, _, _ = m.rules.Step(u, l)
	}
	return u
}

// Overrides returns the transitions of the table that the rules do not imply: those
// that have a reward, are terminal, or lead to another state than [Machine.FollowRules].
func (m *Machine) Overrides() []Transition {
	return slices.DeleteFunc(m.Transitions(), func(t Transition) bool {
		return t.Reward == 0 && !t.Terminal && t.To == m.FollowRules(t.From, t.Label)
	})
}
