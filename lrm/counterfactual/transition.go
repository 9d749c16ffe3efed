package counterfactual

import (
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Transition is the effect of one step in one machine state.
type Transition struct {
	From, To int
	Reward   float64
	Terminal bool // no reward can follow
}

// ActualTransition returns the transition that happened in e.
func ActualTransition(e lrm.Experience) Transition {
	return Transition{From: e.State, To: e.NextState, Reward: e.Reward, Terminal: e.Status == lrm.Terminal}
}

// Target returns t's reward plus, unless t is terminal, the discounted value of what follows it.
func (t Transition) Target(discount, nextValue float64) float64 {
	if t.Terminal {
		return t.Reward
	}
	return t.Reward + discount*nextValue
}

// completesTable reports whether t, a transition of m, probably ends the task. A table has
// no terminal states, and by convention its last transition is a self-loop with a positive reward.
func completesTable(m lrm.Automaton, t Transition) bool {
	_, isTable := m.(*lrm.Machine)
	return isTable && t.From == t.To && t.Reward > 0
}

// listTransitions returns the transitions that m can take on some label. It may repeat one.
func listTransitions(m lrm.Automaton) (transitions []Transition, err error) {
	var spec lrm.RuleMachineSpec
	switch m := m.(type) {
	case *lrm.RuleMachine:
		spec = m.Spec()
	case *lrm.Machine:
		spec = lrm.RuleMachineSpec{States: m.States(), Rules: m.Rules()}
		for _, entry := range m.Transitions() {
			t := Transition{From: entry.From, To: entry.To, Reward: entry.Reward}
			t.Terminal = completesTable(m, t)
			transitions = append(transitions, t)
		}
	default:
		return nil, fmt.Errorf("the edges of a machine of type %T cannot be listed: use a *lrm.Machine or a *lrm.RuleMachine", m)
	}
	isTerminal := make([]bool, spec.States)
	for _, u := range spec.Terminal {
		isTerminal[u] = true
	}
	for _, rule := range spec.Rules {
		if !isTerminal[rule.From] && len(rule.Formula) > 0 {
			transitions = append(transitions, Transition{From: rule.From, To: rule.To, Reward: rule.Reward, Terminal: isTerminal[rule.To]})
		}
	}
	for u := range spec.States {
		if !isTerminal[u] && !spec.TerminateOnNoMatch {
			transitions = append(transitions, Transition{From: u, To: u})
		}
	}
	return transitions, nil
}
