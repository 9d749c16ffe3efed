// Package train implements the paper's Algorithm 1. It learns a reward machine
// from an agent's own traces, trains a policy over observations and machine
// states, and relearns the machine when experience contradicts it.
//
//	run, err := train.Train(ctx, envs.Cookie, nets.DQRM, train.Default())
//
// [Paper] is the published method with its published settings, and [Default]
// is the recommended configuration. A [Session] is a run that reports its
// progress, and can be stopped, saved and resumed.
package train
