package lrm

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Result is a learner's solution to a [Problem].
type Result struct {
	Machine *Machine   // with δr estimated from the traces
	Cost    float64    // the paper's cost of Machine
	Score   float64    // the problem's objective for Machine
	Bound   float64    // a lower bound on the cost, proved by an exact method; 0 from the others
	Stop    StopReason // why the learner stopped
	History []Iteration

	// AtStateLimit reports that the machine has [Problem.States] states. Learn again
	// with a higher limit: either more are needed, or the objective is overfitting.
	AtStateLimit bool
	// HeldOut is nil unless [Problem.HeldOut] or [CrossValidate] supplied it.
	HeldOut *HeldOut
	// Diagnosis is set by local search under [CodeLengthObjective]. For other results, call [Diagnose].
	Diagnosis *Diagnosis
}

// An Iteration is one entry in the history of a search.
type Iteration struct {
	Step    int      // the work done so far: tabu's steps, local search's moves, or an exact method's nodes
	Score   float64  // of the search's current machine
	Best    float64  // the lowest score so far
	Bound   float64  // as in Result
	Machine *Machine // the current machine, without rewards; nil from the MILP
}

// A StopReason is the reason why a search ended.
type StopReason string

// The reasons to stop.
const (
	Finished  StopReason = "finished"   // it used its budget, with no proof of optimality
	Optimal   StopReason = "optimal"    // it proved that no machine has a lower cost
	TimeLimit StopReason = "time limit" // the problem's time limit or the context's deadline passed
	Cancelled StopReason = "cancelled"  // the context was cancelled
)

// StopReasonFromContext returns why ctx is done, or [Finished] if it is not.
func StopReasonFromContext(ctx context.Context) StopReason {
	switch err := ctx.Err(); {
	case err == nil:
		return Finished
	case errors.Is(err, context.DeadlineExceeded):
		return TimeLimit
	default:
		return Cancelled
	}
}

// Gap returns the relative optimality gap, 1 - Bound/Cost: 0 once
// the optimum is proved, and 1 where there is no bound.
func (r *Result) Gap() float64 {
	if r.Cost <= r.Bound {
		return 0
	}
	return 1 - r.Bound/r.Cost
}

// String summarises the machine, its cost and bound, its held-out evaluation and its diagnosis.
func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%v, cost %.2f (%s", r.Machine, r.Cost, r.Stop)
	if r.Bound > 0 && r.Stop != Optimal {
		fmt.Fprintf(&text, "; none costs less than %.2f", r.Bound)
	}
	text.WriteString(")")
	if r.HeldOut != nil {
		fmt.Fprintf(&text, "\n%v", r.HeldOut)
	}
	if r.Diagnosis != nil {
		fmt.Fprintf(&text, "\n%v", r.Diagnosis)
	} else if r.AtStateLimit {
		text.WriteString("\nit has as many states as the limit allows")
	}
	return text.String()
}
