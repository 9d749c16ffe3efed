// Package qagent makes a Q-learning agent from a [qlearning.Function].
package qagent

import (
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/qlearning/dqn"
	"github.com/lrm-go/rewardmachines/lrm/qlearning/fittedq"
)

// New returns an agent that trains the functions that newFunction makes: by
// fitted Q-iteration if the task's settings say Counted, and otherwise by double DQN.
func New(task lrm.Task, sharing qlearning.Sharing, newFunction qlearning.FunctionFactory) (lrm.Agent, error) {
	if task.Settings.Counted {
		return fittedq.New(task, sharing, newFunction)
	}
	return dqn.New(task, sharing, newFunction)
}
