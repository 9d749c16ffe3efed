package counterfactual

import (
	"fmt"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// MaxMachineDiscount is the largest discount that [ComputeStateValues] accepts. It bounds the number of sweeps.
const MaxMachineDiscount = 0.999

// ComputeStateValues returns the value of each state of m, for an agent that can take any
// edge in one step. A terminal state has value 0.
func ComputeStateValues(m lrm.Automaton, discount float64) ([]float64, error) {
	if err := validate.InRange("the machine's discount", discount, 0, MaxMachineDiscount); err != nil {
		return nil, err
	}
	transitions, err := listTransitions(m)
	if err != nil {
		return nil, err
	}
	const relativeTolerance = 1e-9
	values := make([]float64, m.States())
	for converged := false; !converged; {
		previous := slices.Clone(values)
		for _, t := range transitions {
			values[t.From] = math.Inf(-1)
		}
		for _, t := range transitions {
			values[t.From] = max(values[t.From], t.Target(discount, previous[t.To]))
		}
		converged = true
		for u, value := range values {
			converged = converged && !(math.Abs(value-previous[u]) > relativeTolerance*max(1, math.Abs(value)))
		}
	}
	return values, nil
}

// Shaping is potential-based reward shaping, which does not change the optimal policy.
// The zero value leaves rewards unchanged.
type Shaping struct {
	stateValues []float64 // the negated potentials
	gamma       float64
}

// NewShaping returns the shaping for an agent whose discount is gamma. A state's
// potential is the negation of its value under machineDiscount: see [ComputeStateValues].
func NewShaping(m lrm.Automaton, gamma, machineDiscount float64) (Shaping, error) {
	values, err := ComputeStateValues(m, machineDiscount)
	if err != nil {
		return Shaping{}, fmt.Errorf("reward shaping: %w", err)
	}
	return Shaping{values, gamma}, nil
}

// ComputeBonus returns γΦ(t.To) − Φ(t.From), which is added to t's reward. The potential Φ after a terminal transition is 0.
func (s Shaping) ComputeBonus(t Transition) float64 {
	switch {
	case s.stateValues == nil:
		return 0
	case t.Terminal:
		return s.stateValues[t.From]
	}
	return s.stateValues[t.From] - s.gamma*s.stateValues[t.To]
}
