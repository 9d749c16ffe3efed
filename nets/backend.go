package nets

import (
	"github.com/gomlx/compute"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/qlearning/dqn"
	"github.com/lrm-go/rewardmachines/lrm/qlearning/qagent"
	"github.com/lrm-go/rewardmachines/nets/internal/actorcritic"
	"github.com/lrm-go/rewardmachines/nets/internal/qnet"
)

// A Backend makes agents on a GoMLX backend that the caller supplies: pass
// nets.Backend{b}.DQRM instead of nets.DQRM. The zero value is GoMLX's Go backend.
type Backend struct{ compute.Backend }

// DQRM is [DQRM] on this backend.
func (b Backend) DQRM(task lrm.Task) (lrm.Agent, error) {
	return newQAgent(task, qlearning.Shared, qnet.NewFactory(b.Backend, qnet.HeadPerState))
}

// DDQN is [DDQN] on this backend.
func (b Backend) DDQN(task lrm.Task) (lrm.Agent, error) {
	return newQAgent(task, qlearning.Own, qnet.NewFactory(b.Backend, qnet.OneHotState))
}

// StackedDDQN is [StackedDDQN] on this backend.
func (b Backend) StackedDDQN(task lrm.Task) (lrm.Agent, error) {
	if err := task.Settings.NetworkSettings.Validate(); err != nil {
		return nil, err
	}
	return dqn.NewFrameStack(task, qnet.NewFactory(b.Backend, qnet.HeadPerState))
}

// newQAgent validates the settings of the networks, which are only made after the warm-up.
func newQAgent(task lrm.Task, sharing qlearning.Sharing, newFunction qlearning.FunctionFactory) (lrm.Agent, error) {
	if err := task.Settings.NetworkSettings.Validate(); err != nil {
		return nil, err
	}
	return qagent.New(task, sharing, newFunction)
}

// A3C is [A3C] on this backend.
func (b Backend) A3C(task lrm.Task) (lrm.Agent, error) { return actorcritic.NewA3C(b.Backend, task) }

// ACER is [ACER] on this backend.
func (b Backend) ACER(task lrm.Task) (lrm.Agent, error) { return actorcritic.NewACER(b.Backend, task) }

// PPO is [PPO] on this backend.
func (b Backend) PPO(task lrm.Task) (lrm.Agent, error) { return actorcritic.NewPPO(b.Backend, task) }
