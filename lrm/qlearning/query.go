package qlearning

import (
	"errors"
	"fmt"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// CheckQuery validates the arguments o and u of [lrm.ActionValuer]. m is the agent's machine, or nil during the warm-up.
func CheckQuery(task lrm.Task, m lrm.Automaton, o lrm.Observation, u int) error {
	if len(o) != task.Features {
		return fmt.Errorf("the observation has length %d, but the agent's have %d", len(o), task.Features)
	}
	if m == nil {
		return errors.New("the agent has no values until it has a machine")
	}
	return validate.InRange("the machine state", u, 0, m.States()-1)
}
