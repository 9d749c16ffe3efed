package lrm

import "math"

// Cost is the LRM objective on the traces as they are given: the sum, over
// every step that has a successor, of ln |N(x(t), l(t))|. The paper compresses
// the traces first.
func Cost(m Automaton, traces *Traces) float64 { return Predict(m, traces).Cost() }

// Saving is the cost of the one-state machine minus the cost of m. Both read the labels after m's [LabelFilter].
func Saving(m Automaton, traces *Traces) float64 {
	return Cost(OneState().WithLabelFilter(FilterOf(m)), traces) - Cost(m, traces)
}

// Compressible reports whether m behaves identically on the traces and on their
// compressed form: reading a label twice is the same as reading it once, and
// a repeat of each trace's first label is a self-loop in the [StartState].
func Compressible(m Automaton, traces *Traces) bool {
	traces = FilterOf(m).ApplyToTraces(traces)
	isSelfLoop := func(u int, l Label) bool {
		next, _, ended := m.Step(u, l)
		return next == u && !ended
	}
	for _, trace := range traces.List {
		if len(trace.Steps) > 0 && !isSelfLoop(StartState(m, trace.Steps[0].Label), trace.Steps[0].Label) {
			return false
		}
	}
	for _, l := range traces.Labels() {
		for u := range m.States() {
			if next, _, ended := m.Step(u, l); !ended && !isSelfLoop(next, l) {
				return false
			}
		}
	}
	return true
}

// CountWrongRewards returns the number of steps that m reads on which its reward differs from the recorded one.
func CountWrongRewards(m Automaton, traces *Traces) (wrongCount int) {
	for _, trace := range FilterOf(m).ApplyToTraces(traces).List {
		previous, lastRead, reward := 0, stateLabel{state: -1}, 0.0
		for t, u := range Walk(m, trace) {
			step := trace.Steps[t]
			if read := (stateLabel{previous, step.Label}); read != lastRead {
				_, reward, _ = m.Step(previous, step.Label)
				lastRead = read
			}
			if t > 0 && math.Abs(reward-step.Reward) > 1e-9*math.Abs(reward) {
				wrongCount++
			}
			previous = u
		}
	}
	return wrongCount
}
