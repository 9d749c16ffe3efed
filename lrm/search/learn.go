package search

import (
	"context"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Learn finds a machine with as many states as the traces support, by [Local] search
// with [lrm.SelectObjective]. If the traces have labels, it sets Result.HeldOut with [lrm.CrossValidate].
func Learn(ctx context.Context, traces *lrm.Traces) (_ *lrm.Result, err error) {
	problem := lrm.Problem{Traces: traces, States: MaxStates}
	if err := problem.Validate(); err != nil {
		return nil, err
	}
	if problem.Objective, err = lrm.SelectObjective(traces); err != nil {
		return nil, err
	}
	problem.States = StateLimit(problem.Objective)
	result, err := Local{}.Learn(ctx, problem)
	if err != nil {
		return nil, err
	}
	if result.Diagnosis == nil {
		result.Diagnosis = lrm.Diagnose(result, result.Machine.LabelFilter().ApplyToTraces(traces))
	}
	if !problem.NeedsDetectors() {
		result.HeldOut, err = lrm.CrossValidate(ctx, Local{}, problem)
	}
	return result, err
}

// StateLimit returns the value of [lrm.Problem.States] that [Learn] uses for an objective.
func StateLimit(objective lrm.Objective) int {
	const likelihoodStateLimit = 1024
	if _, isLikelihood := objective.(lrm.LikelihoodObjective); isLikelihood {
		return likelihoodStateLimit
	}
	return MaxStates
}
