// Package milp formulates the learning of a reward machine as a mixed integer
// linear program, and solves it with the highs executable.
//
// [Literal] is the model of the paper's supplement, constraints (10)-(22).
// [Tight] has the same optimum, and is smaller and faster to solve. Either
// can be written as a commented LP file for any solver.
// [HiGHS] is the [lrm.Learner] that builds a model, solves it and decodes the machine.
//
// A MILP proves optimality for traces of some tens of steps. For longer traces,
// use [search.Exact] or [search.Local].
//
// The source uses the paper's notation: u and v are states, u0 is the initial
// state, l is the index of a label, and N(u, l) is a prediction set.
package milp
