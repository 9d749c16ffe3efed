package train

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A FinalPolicy describes the policy that [Run.Policy] returns.
//
// Adopting a machine resets the agent, so the session retains a copy of the policy from before.
// That copy is returned until the new policy's greedy reward is within a tenth of the copy's or,
// once it has trained for as many steps as the copy had, within a half. Without evaluations,
// only the steps count. Training never reads the copy.
type FinalPolicy struct {
	// Step is the run's Steps or, for a retained policy, the step at which it was replaced.
	Step int
	// Evaluation is nil if evaluations are disabled or fail, and may be nil in an interrupted run.
	Evaluation *GreedyEvaluation
}

// A retainedPolicy is the state of the agent just before an adoption.
type retainedPolicy struct {
	FinalPolicy
	trainedSteps int    // since its machine was adopted
	agent        []byte // written by the agent's Save
}

// countTrainedSteps returns the number of steps since the latest adoption.
func (r *Run) countTrainedSteps() int {
	for _, relearning := range slices.Backward(r.Relearnings) {
		if relearning.Adopted {
			return r.Steps - relearning.Step
		}
	}
	return r.Steps
}

// isRecentlyReset reports whether the agent has trained for fewer steps than the retained policy had.
func (s *Session) isRecentlyReset() bool {
	return s.retained != nil && s.run.countTrainedSteps() < s.retained.trainedSteps
}

// releaseRetainedPolicy drops the retained policy once the latest has replaced it, so that checkpoints
// do not hold it. evaluation is a periodic one, since those do not depend on where a run is interrupted.
func (s *Session) releaseRetainedPolicy(evaluation *GreedyEvaluation) {
	if !s.isRecentlyReset() && !s.prefersRetained(evaluation) {
		s.retained = nil
	}
}

// describeLatestPolicy evaluates the agent, unless a periodic evaluation has just done so.
func (s *Session) describeLatestPolicy(ctx context.Context) FinalPolicy {
	latest := FinalPolicy{Step: s.run.Steps}
	if last := s.run.lastEvaluation(); last != nil && last.Step == latest.Step {
		latest.Evaluation = new(*last)
	} else if s.canEvaluate() {
		// An interruption must not change which policy is returned. After an error, policies are compared by their steps.
		latest.Evaluation, _ = s.evaluateGreedyPolicy(context.WithoutCancel(ctx))
	}
	return latest
}

// prefersRetained reports whether the retained policy should be returned instead of the latest, whose evaluation may be nil.
func (s *Session) prefersRetained(latest *GreedyEvaluation) bool {
	if s.retained == nil || s.retained.Evaluation == nil || latest == nil {
		return s.isRecentlyReset()
	}
	latestScore, retainedScore := latest.Reward, s.retained.Evaluation.Reward
	if max(latestScore, retainedScore) < 0 { // if every step has a penalty, only the return shows how soon episodes end
		latestScore, retainedScore = latest.Return, s.retained.Evaluation.Return
	}
	if s.isRecentlyReset() {
		return retainedScore-latestScore >= math.Abs(retainedScore)/10
	}
	return retainedScore-latestScore > math.Abs(retainedScore)/2
}

// retainPolicy keeps the policy that the run would return, before an adoption resets the agent.
func (s *Session) retainPolicy(ctx context.Context) {
	latest := s.describeLatestPolicy(ctx)
	if s.prefersRetained(latest.Evaluation) {
		return
	}
	s.retained = nil
	if _, err := s.run.latestPolicy(); err != nil {
		return
	}
	if agent, err := saveAgent(s.run.Agent); err == nil { // an agent that cannot be saved can still be trained
		s.retained = &retainedPolicy{latest, s.run.countTrainedSteps(), agent}
	}
}

// computeResult sets the fields of the run that describe its result. stopErr is why the loop stopped, or nil.
func (s *Session) computeResult(ctx context.Context, stopErr error) {
	if s.isWarmingUp() || stopErr != nil && !errors.Is(stopErr, ctx.Err()) && !errors.Is(stopErr, ErrEnv) {
		return // after a failed step the session is inconsistent
	}
	if s.config.Machine == nil {
		s.run.Machine = s.estimateRewards()
	}
	if stopErr == nil && s.isEvaluationDue() {
		s.addEvaluation(context.WithoutCancel(ctx))
	}
	final := FinalPolicy{Step: s.run.Steps}
	if stopErr == nil || s.retained != nil {
		final = s.describeLatestPolicy(ctx)
	}
	if s.prefersRetained(final.Evaluation) {
		final = s.retained.FinalPolicy
	}
	s.run.Final = &final
	s.publishRetainedPolicy()
}

// clearResult undoes computeResult, so that a run which continues equals one that never stopped.
func (s *Session) clearResult() {
	s.run.Machine, s.run.Final, s.run.loadRetained = s.run.MachineAt(s.run.Steps), nil, nil
}

// publishRetainedPolicy makes [Run.Policy] return the retained policy, if that is the final one.
// The agent is created only on demand, since that would disturb an [lrm.GroupMember] that is still training.
func (s *Session) publishRetainedPolicy() {
	run, retained, newAgent := s.run, s.retained, s.newAgent
	if retained == nil || run.Final == nil || run.Final.Step == run.Steps {
		return
	}
	run.loadRetained = func() (*Policy, error) {
		machine := run.withRunRewards(run.MachineAt(retained.Step - 1).(*lrm.Machine))
		return restorePolicy(Run{Settings: run.Settings, Task: run.Task, Machine: machine}, newAgent, retained.agent)
	}
}
