// Package gym runs Gymnasium environments as an [lrm.Env], each in a Python process.
//
// [Load] checks an environment, and its method [Environment.New] is a factory for
// training, evaluation and sweeps. The Python needs Gymnasium and nothing of this
// module. It is reached over pipes, and never outlives the Go process.
//
// docs/gymnasium.md describes observations, labels, caching and errors.
package gym
