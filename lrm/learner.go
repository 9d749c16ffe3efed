package lrm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Learner finds a machine. When ctx is done or the time limit passes, it returns
// the best machine so far and no error, and sets [Result.Stop] accordingly.
type Learner interface {
	Learn(ctx context.Context, problem Problem) (*Result, error)
}

// A StateLimiter is a [Learner] that accepts fewer than [MaxStates] states. The
// limit lets a caller reject a configuration before it collects any traces.
type StateLimiter interface {
	// MaxStates returns the largest value of [Problem.States] that Learn accepts.
	MaxStates() int
}

// PaperStates is the paper's u_max.
const PaperStates = 10

// A Problem asks for the machine that scores lowest on some traces.
type Problem struct {
	Traces    *Traces       // raw; a learner applies [Problem.PrepareTraces]
	States    int           // u_max, the maximum number of states
	Raw       bool          // keep repeated labels, and drop the constraints that compression needs
	Objective Objective     // nil means the learner's own default
	Start     *Machine      // a warm start, or nil; edges that violate the constraints are dropped
	Seed      uint64        // the same seed gives the same machine
	TimeLimit time.Duration // 0 means none

	HeldOut  *Traces         // raw traces on which to evaluate the result, or nil
	Progress func(Iteration) // called with each new entry of [Result.History], or nil
}

// Validate returns an error that names the first invalid field.
func (p Problem) Validate() error {
	switch {
	case p.Traces == nil || !slices.ContainsFunc(p.Traces.List, func(t Trace) bool { return len(t.Steps) > 0 }):
		return errors.New("there are no traces to learn from")
	case p.States < 1 || p.States > MaxStates:
		return fmt.Errorf("states is %d: it must be from 1 to %d", p.States, MaxStates)
	case p.Start != nil && p.Start.States() > p.States:
		return fmt.Errorf("the start machine has %d states, more than the limit of %d", p.Start.States(), p.States)
	case p.TimeLimit < 0:
		return fmt.Errorf("the time limit is %v: it cannot be negative", p.TimeLimit)
	}
	return nil
}

// RequirePaperObjective returns an error if the problem names an objective that a
// method specific to the paper's cost cannot minimise.
func (p Problem) RequirePaperObjective(method string) error {
	if !p.hasOtherObjective() {
		return nil
	}
	return fmt.Errorf("%s minimises only the paper's objective, not %T: use local search for that", method, p.Objective)
}

// hasOtherObjective reports whether Objective is set to something other than the paper's.
func (p Problem) hasOtherObjective() bool {
	_, isPaper := p.Objective.(PaperObjective)
	return !isPaper && p.Objective != nil
}

// hasCodeLengthObjective reports whether Objective is a [CodeLengthObjective] or a [LikelihoodObjective].
func (p Problem) hasCodeLengthObjective() bool {
	_, ok := p.Objective.(CodeLengthObjective)
	return ok || p.Objective == LikelihoodObjective{}
}

// UsesRawTraces reports whether the objective scores every step, so that machines are unconstrained.
// It does if Raw is set, or if it is a [LikelihoodObjective], or a [CodeLengthObjective] without PersistentLabels.
func (p Problem) UsesRawTraces() bool {
	objective, isCodeLength := p.Objective.(CodeLengthObjective)
	return p.Raw || p.Objective == LikelihoodObjective{} || isCodeLength && !objective.PersistentLabels
}

// PrepareTraces returns traces as the problem's objective scores them: unchanged if it
// [Problem.UsesRawTraces], and otherwise compressed, or as the fields of [CodeLengthObjective] describe.
func (p Problem) PrepareTraces(traces *Traces) *Traces {
	objective, isCodeLength := p.Objective.(CodeLengthObjective)
	switch {
	case p.UsesRawTraces():
		return traces
	case !isCodeLength:
		return traces.Compress()
	case objective.NoisyLabels:
		traces = traces.RemoveLabelNoise()
	}
	return traces.deduplicateRepeats()
}

// CostProblem returns the problem whose objective is the paper's cost, as [Result.Cost] reports it
// for m. It is raw if p is or, under [CodeLengthObjective], if [RepeatsMatter].
func (p Problem) CostProblem(m *Machine) Problem {
	p.Raw = p.Raw || p.hasCodeLengthObjective() && RepeatsMatter(m, p.Traces)
	p.Objective = PaperObjective{}
	return p
}

// Context returns a context that is also cancelled after the problem's TimeLimit.
func (p Problem) Context(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.TimeLimit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, p.TimeLimit)
}

// Result scores a machine that a learner found, and estimates its rewards. The
// learner then sets Stop, Bound and History.
func (p Problem) Result(m *Machine) *Result {
	costProblem := p.CostProblem(m)
	traces := costProblem.PrepareTraces(m.filter.ApplyToTraces(p.Traces)) // votes need the raw steps
	r := &Result{Machine: m.WithRewards(p.Traces), Cost: Cost(m, traces), AtStateLimit: m.States() == p.States}
	r.Score = r.Cost
	if p.hasCodeLengthObjective() {
		r.Score = p.Objective.Score(r.Machine, p.PrepareTraces(p.Traces))
	} else if p.hasOtherObjective() {
		r.Score = p.Objective.Score(r.Machine, traces)
	}
	if p.HeldOut != nil {
		r.HeldOut = evaluateHeldOut(m, traces, costProblem.PrepareTraces(p.HeldOut))
	}
	return r
}
