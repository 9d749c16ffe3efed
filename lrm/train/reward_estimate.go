package train

import "github.com/lrm-go/rewardmachines/lrm"

// A machine is learned from a sample of the run, which lacks most of the rewards
// that a trained policy earns. So the rewards of the result are estimated from every episode.

// predictEpisodes returns the predictions of m on episodes, which are the first of the run's.
func (r *Run) predictEpisodes(m lrm.Automaton, episodes []Episode) *lrm.Predictions {
	predictions := lrm.NewPredictions(m)
	if len(episodes) == 0 {
		return predictions
	}
	last := episodes[len(episodes)-1]
	var trace lrm.Trace
	for record := range r.Moments(0, last.Start+last.Steps) {
		if record.Action == lrm.NoAction {
			predictions.AddTrace(trace)
			trace.Steps = trace.Steps[:0]
		}
		trace.Steps, trace.Terminal = append(trace.Steps, record.Step), record.Status == lrm.Terminal
	}
	predictions.AddTrace(trace)
	return predictions
}

// withRunRewards returns m with the rewards of the whole run. A machine that has a filter needs
// observations, which only the traces have. They hold every episode, up to TraceLimit.
func (r *Run) withRunRewards(m *lrm.Machine) *lrm.Machine {
	if m.LabelFilter() != nil {
		return m.WithRewards(r.Traces)
	}
	return m.WithPredictedRewards(r.predictEpisodes(m, r.Episodes))
}

// countRewards adds the episode that has just ended to runPredictions. To start them it replays the history,
// but only for a machine that has lasted a quarter of the run, so that all replays together take linear time.
func (s *Session) countRewards() {
	if s.runPredictions != nil {
		s.runPredictions.AddTrace(lrm.Trace{Steps: s.episode.steps, Terminal: s.episode.status == lrm.Terminal})
	} else if !s.isWarmingUp() && lrm.FilterOf(s.run.Machine) == nil && 4*s.run.countTrainedSteps() >= s.run.Steps {
		s.runPredictions = s.run.predictEpisodes(s.run.Machine, s.run.Episodes)
	}
}

// estimateRewards returns the learned machine with the mean rewards of the whole run.
func (s *Session) estimateRewards() *lrm.Machine {
	machine, finished := s.run.Machine.(*lrm.Machine), s.run.Episodes
	if machine.LabelFilter() != nil {
		return s.run.withRunRewards(machine)
	}
	if !s.episode.isDone() {
		finished = finished[:len(finished)-1]
	}
	if s.runPredictions == nil {
		s.runPredictions = s.run.predictEpisodes(machine, finished)
	}
	predictions := lrm.NewPredictions(machine, s.runPredictions.Stats()...)
	if !s.episode.isDone() {
		predictions.AddTrace(lrm.Trace{Steps: s.episode.steps})
	}
	return machine.WithPredictedRewards(predictions)
}
