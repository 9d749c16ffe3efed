// Package nets offers the paper's two agents and its four baselines, with their networks on GoMLX.
//
// [DDQN] trains one network on the observation and the machine state.
// [DQRM] trains one network for each state, and shares experience among them.
// The algorithms are in package qlearning, and the networks in internal/qnet.
//
// The baselines have no machine. [StackedDDQN] reads its last 10 observations.
// [A3C], [ACER] and [PPO] have an LSTM, and are in internal/actorcritic.
//
// Build with GOEXPERIMENT=simd, or the networks are several times slower: see [SIMD].
package nets
