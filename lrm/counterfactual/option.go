package counterfactual

import (
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An Option is the subtask of moving a machine from one state to another.
// If the states are equal, it is the subtask of earning a positive reward in that state.
type Option struct{ From, To int }

// ListOptions returns the options of each state of m, in ascending order of To: one for each other
// state that an edge leads to, and one for a self-loop with a positive reward. A state with
// neither has the self-loop's option, so that an agent can act in every state.
func ListOptions(m lrm.Automaton) ([][]Option, error) {
	transitions, err := listTransitions(m)
	if err != nil {
		return nil, fmt.Errorf("listing options: %w", err)
	}
	options := make([][]Option, m.States())
	for _, t := range transitions {
		if option := (Option{t.From, t.To}); option.isAchievedBy(t) && !slices.Contains(options[t.From], option) {
			options[t.From] = append(options[t.From], option)
		}
	}
	for u := range options {
		if options[u] == nil {
			options[u] = []Option{{u, u}}
		}
		slices.SortFunc(options[u], func(a, b Option) int { return a.To - b.To })
	}
	return options, nil
}

func (o Option) isAchievedBy(t Transition) bool {
	return t.To == o.To && (o.To != o.From || t.Reward > 0)
}

// Relabel returns t, a transition from o.From, as the option's policy learns from it. The
// reward includes bonus if t achieves the option, and the result is terminal if t ends the option.
func (o Option) Relabel(t Transition, bonus float64) Transition {
	isAchieved := o.isAchievedBy(t)
	if isAchieved {
		t.Reward += bonus
	}
	t.Terminal = t.Terminal || isAchieved || t.To != t.From
	return t
}
