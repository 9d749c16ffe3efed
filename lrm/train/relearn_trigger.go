package train

import "github.com/lrm-go/rewardmachines/lrm"

// hasMisprediction reports whether a trace has a label outside the machine's prediction set, as in line 11 of Algorithm 1.
func hasMisprediction(predictions *lrm.Predictions, trace lrm.Trace) bool {
	for t, u := range lrm.Walk(predictions.Automaton, trace) {
		if t+1 < len(trace.Steps) && !predictions.Expects(u, trace.Steps[t].Label, trace.Steps[t+1].Label) {
			return true
		}
	}
	return false
}

// isScheduled reports whether searches follow a schedule instead of mispredictions.
func (s Settings) isScheduled() bool { return s.RelearnGap > 0 }

// updatePredictions computes the prediction sets that later episodes are tested against, if any are.
func (s *Session) updatePredictions() {
	if !s.config.isScheduled() {
		s.predictions = lrm.Predict(s.run.Machine, s.run.Traces.Compress())
	}
}

func (s *Session) isRelearningDue() bool {
	switch {
	case s.pendingCause == noCause:
		return false
	case s.isWarmingUp():
		return s.run.Steps >= s.config.WarmUp
	case !s.canScoreMachine():
		return false
	case !s.config.isScheduled():
		return true
	}
	return s.run.Steps >= s.nextSearchStep()
}

// canScoreMachine is false once the machine has detectors and the traces hold only clusters
// of observations. It would then read no label in them, and one state would replace it.
func (s *Session) canScoreMachine() bool {
	return s.run.Traces.Observations != nil || len(lrm.FilterOf(s.run.Machine).Detectors()) == 0
}

// nextSearchStep returns the step of the next scheduled search. The gaps grow geometrically, which bounds the total search time.
func (s *Session) nextSearchStep() int {
	last := s.run.Relearnings[len(s.run.Relearnings)-1]
	gap := last.Step
	if last.Adopted || s.pendingCause == Stall {
		gap = min(last.Step*2/5, 20_000+last.Step/10)
	}
	return last.Step + max(gap, s.config.RelearnGap)
}
