package nets

import "github.com/lrm-go/rewardmachines/lrm"

// DQRM makes an agent with one network q_u for each machine state. An
// experience trains every q_u in which it could have happened.
func DQRM(task lrm.Task) (lrm.Agent, error) { return Backend{}.DQRM(task) }

// DDQN makes an agent with one double DQN on the observation and a one-hot
// machine state, trained on the environment's reward.
func DDQN(task lrm.Task) (lrm.Agent, error) { return Backend{}.DDQN(task) }

// StackedDDQN makes a baseline that is [DDQN] with no machine, on its last 10 observations.
func StackedDDQN(task lrm.Task) (lrm.Agent, error) { return Backend{}.StackedDDQN(task) }

// A3C makes an asynchronous advantage actor-critic with an LSTM (Mnih et al.,
// 2016). Each worker has an environment and a copy of the weights, and applies
// its gradients to the shared weights by shared RMSProp.
//
// Go's scheduler determines the order of those updates, so A3C is the only
// agent whose runs differ for the same seed.
func A3C(task lrm.Task) (lrm.Agent, error) { return Backend{}.A3C(task) }

// ACER makes an actor-critic with experience replay and an LSTM (Wang et al.,
// 2017): Retrace for the critic, truncated importance weights with bias
// correction for the policy, and a trust region around an average of past policies.
func ACER(task lrm.Task) (lrm.Agent, error) { return Backend{}.ACER(task) }

// PPO makes an agent that learns by proximal policy optimisation with an LSTM
// (Schulman et al., 2017): the clipped objective, with generalised advantage
// estimates, over minibatches of whole sequences. Advantages are not
// standardised: before any reward is seen, that would amplify the critic's errors.
func PPO(task lrm.Task) (lrm.Agent, error) { return Backend{}.PPO(task) }
