// Package lrm defines the data types and interfaces of "Learning Reward Machines for
// Partially Observable Reinforcement Learning" (Toro Icarte et al., NeurIPS 2019).
//
// At each step an [Env] gives an observation and a [Label]. The labels of an
// episode form a [Trace]. A [Machine] reads a trace, and its state summarises
// the history. Its [Predictions] are the sets of labels that can come next, and
// its [Cost] is low when those sets are small. A [Learner] solves the [Problem] of
// finding a machine of low cost, and an [Agent] learns a policy over its states.
//
//	environment → traces → machine → agent → run → plots
//
// The other packages import this one, which has no third-party dependency.
package lrm
