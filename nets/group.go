package nets

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/qnet"
)

// NewGroup is an [lrm.GroupFactory] for [DQRM] and [DDQN] under the paper's double DQN. It
// stacks the networks of all runs, so that one graph on this backend takes a step of each.
// A run keeps its own environment, buffer, machine and random numbers, and saves the
// same state as it does alone. Its results differ from those only by rounding.
func (b Backend) NewGroup(newAgent lrm.AgentFactory, settings lrm.AgentSettings, size int) ([]lrm.GroupMember, error) {
	var template groupMember
	switch function := reflect.ValueOf(newAgent).Pointer(); {
	case settings.Counted:
		return nil, fmt.Errorf("%w: a group trains by double DQN, but Agent.Counted is set", errors.ErrUnsupported)
	case function == reflect.ValueOf(DQRM).Pointer():
		template = groupMember{sharing: qlearning.Shared, encoding: qnet.HeadPerState}
	case function == reflect.ValueOf(DDQN).Pointer():
		template = groupMember{sharing: qlearning.Own, encoding: qnet.OneHotState}
	default:
		return nil, fmt.Errorf("%w: a group trains only nets.DQRM or nets.DDQN", errors.ErrUnsupported)
	}
	members, err := qnet.NewGroup(b.Backend, size)
	var group []lrm.GroupMember
	for _, member := range members {
		group = append(group, groupMember{member, template.sharing, template.encoding})
	}
	return group, err
}

type groupMember struct {
	*qnet.Member
	sharing  qlearning.Sharing
	encoding qnet.StateEncoding
}

func (m groupMember) NewAgent(task lrm.Task) (lrm.Agent, error) {
	return newQAgent(task, m.sharing, m.NewFactory(m.encoding))
}
