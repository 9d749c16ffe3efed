// Package qlearning holds what the two Q-learning algorithms share: the
// [Function] that represents the values, the [ObservationIndex], and the
// ε-greedy [Policy].
//
// Package dqn is the paper's algorithm: experience replay with double-Q targets.
// Package fittedq is the Default preset's: value iteration on a counted model.
// Package qagent chooses between them, and packages nets and tabular supply the functions.
//
// With [Shared] experience either algorithm is QRM: a step taken in one machine
// state also trains every other state in which it could have happened.
package qlearning
