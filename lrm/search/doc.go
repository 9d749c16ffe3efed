// Package search learns reward machines from traces, without an external solver.
//
// [Learn] covers the common case in one call. For more control, pass an
// [lrm.Problem] to one of the learners:
//
//   - [Local] is simulated annealing. It accepts any objective, and is the recommended learner.
//   - [Tabu] is the paper's tabu search.
//   - [Exact] is branch and bound. It proves optimality if it finishes within the time limit.
//
// All three compress the traces once into a grammar of repeated subsequences,
// and run each candidate machine over the grammar, which is several times
// shorter than the traces.
//
// The source uses the paper's notation: u and v are states, u0 is the initial
// state, l is the index of a label, δu is the transition function, and N(u, l)
// is a prediction set. An edge is a transition that is not a self-loop.
package search
