package train

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Train runs Algorithm 1 for config.Steps steps. If it is cancelled or fails,
// it returns the partial run with the error.
func Train(ctx context.Context, newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config Config) (*Run, error) {
	s, err := Start(newEnv, newAgent, config)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	err = s.Continue(ctx, nil)
	return s.Run(), err
}

// Continue trains until the run has all its steps or ctx is done. After each
// point of the curve it calls progress, which may be nil and may call
// [Session.Save]. A cancelled session can be continued, with the same result as
// an uninterrupted one, unless the agent is [lrm.Asynchronous].
func (s *Session) Continue(ctx context.Context, progress func(*Run)) error {
	s.clearResult()
	err := s.runLoop(ctx, progress)
	s.computeResult(ctx, err)
	if err != nil {
		return fmt.Errorf("training stopped after %d steps: %w", s.run.Steps, err)
	}
	return nil
}

func (s *Session) runLoop(ctx context.Context, progress func(*Run)) error {
	advance := s.step
	if s.workers != nil {
		advance = s.runWorkers
	}
	for s.run.Steps < s.config.Steps { // line 6
		if s.isEvaluationDue() {
			s.addEvaluation(ctx)
		}
		pointCount := len(s.run.Curve)
		if err := advance(ctx); err != nil {
			return err
		}
		if progress != nil && len(s.run.Curve) > pointCount {
			progress(s.run)
		}
	}
	return nil
}

// step is the body of Algorithm 1's loop, with the supplement's line numbers.
// Like the authors' code, it relearns between episodes.
func (s *Session) step(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.episode.isDone() {
		if s.isRelearningDue() {
			if err := s.relearn(ctx); err != nil { // lines 3 and 13-17
				return err
			}
		}
		seed := s.rng.Uint64()
		if err := s.episode.reset(seed, s.currentMachine()); err != nil { // lines 4 and 19-21
			return err
		}
		s.run.recordReset(seed, s.episode.lastRecord())
	}

	action, err := s.selectAction() // line 7
	if err != nil {
		return err
	}
	experience, err := s.episode.step(action, s.isCutOffDue()) // lines 8, 9 and 22
	if err != nil {
		return err
	}
	s.run.recordStep(s.episode.lastRecord())
	if s.exploration != nil {
		s.observeStep(experience)
	}
	if s.episode.isDone() && s.config.Machine == nil {
		s.countRewards()
		s.processEpisode() // lines 2, 11 and 12
	}
	return s.run.Agent.Learn(experience) // line 10
}

func (s *Session) selectAction() (int, error) {
	if s.exploration != nil {
		if cell := s.currentCell(); s.isExploring() {
			return s.exploration.explorer.Act(cell, s.episode.state, s.rng), nil
		}
	}
	if s.isWarmingUp() {
		return s.rng.IntN(s.episode.env.Actions()), nil
	}
	return s.run.Agent.Act(s.episode.observation, s.episode.state)
}

// isCutOffDue reports whether the next step must end the episode. Searches run
// between episodes, so the warm-up's and the explorer's end when one is due.
func (s *Session) isCutOffDue() bool {
	switch {
	case s.episode.stepCount()+1 == s.config.CutOff:
		return true
	case s.isWarmingUp():
		return s.run.Steps+1 == s.config.WarmUp
	}
	return s.config.isScheduled() && s.isExploring() && s.canScoreMachine() && s.run.Steps+1 >= s.nextSearchStep()
}

// processEpisode adds the finished episode to the traces. In the paper's
// method it does so, after the warm-up, only if the episode has a misprediction.
func (s *Session) processEpisode() {
	trace := s.episode.trace()
	if s.exploration != nil {
		trace.ObservationIDs, s.exploration.observationIDs = s.exploration.observationIDs, nil
		s.publishObservations()
	}
	switch {
	case s.isWarmingUp():
		s.pendingCause = WarmUp
	case s.config.isScheduled():
		s.pendingCause = cmp.Or(s.pendingCause, Schedule)
	default:
		compressed := trace.Compress()
		if !hasMisprediction(s.predictions, compressed) {
			return
		}
		s.pendingCause = Misprediction
		s.predictions.AddTrace(compressed)
	}
	s.appendTrace(trace)
}

// relearn searches for a machine, and adopts it if its score is lower than the current one's.
func (s *Session) relearn(ctx context.Context) error {
	current, _ := s.run.Machine.(*lrm.Machine)
	found, err := s.searchMachine(ctx, current)
	if err != nil {
		return err
	}
	found.Adopted = current == nil || found.After < found.Before-s.config.adoptionMargin(found)
	if found.Adopted && current != nil {
		s.retainPolicy(ctx)
	}
	s.run.Relearnings, s.pendingCause = append(s.run.Relearnings, found), noCause
	if !found.Adopted {
		return nil
	}
	err = s.adoptMachine(found.Machine)
	s.updatePredictions()
	if s.runPredictions = nil; s.exploration != nil {
		s.exploration.explorer.ForgetStates()
	}
	return err
}

// adoptionMargin returns the amount by which a machine must lower the score. It allows for rounding
// or, if searches are scheduled, for spurious patterns, whose gain grows slowly with the traces.
func (s Settings) adoptionMargin(found Relearning) float64 {
	if s.isScheduled() {
		return 5 + float64(found.TraceSteps)/4000
	}
	return 1e-9 * max(1, math.Abs(found.Before))
}
