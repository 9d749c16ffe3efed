package lrm

import (
	"cmp"
	"slices"
)

// HasPersistentLabels reports whether over 60% of the steps repeat the previous label. Labels
// are then conditions that last, such as the agent's room, and the number of repeats measures
// time. Otherwise they are events, and each occurrence counts.
func (ts *Traces) HasPersistentLabels() bool {
	stepCount, repeatCount := 0, 0
	for _, trace := range ts.List {
		for t := 1; t < len(trace.Steps); t++ {
			stepCount++
			if trace.Steps[t].Label == trace.Steps[t-1].Label {
				repeatCount++
			}
		}
	}
	return 10*repeatCount > 6*stepCount
}

// deduplicateRepeats keeps, of the consecutive repeats of a label, one step for each action
// and reward class, in sorted order. Unlike compression, that preserves which actions
// left the label unchanged, and the rewards that they gave.
func (ts *Traces) deduplicateRepeats() *Traces {
	classify := CodeLengthObjective{}.RewardClasses(ts)
	compare := func(a, b Step) int {
		if a.Action != b.Action || a.Reward == b.Reward {
			return cmp.Compare(a.Action, b.Action)
		}
		return cmp.Compare(classify(a.Reward), classify(b.Reward))
	}
	deduplicated := &Traces{Actions: ts.Actions}
	for _, trace := range ts.List {
		var steps []Step
		firstRepeat := 0 // the index in steps at which the repeats of the current label start
		for t, step := range trace.Steps {
			if t == 0 || step.Label != trace.Steps[t-1].Label {
				steps = append(steps, step)
				firstRepeat = len(steps)
			} else if i, found := slices.BinarySearchFunc(steps[firstRepeat:], step, compare); !found {
				steps = slices.Insert(steps, firstRepeat+i, step)
			}
		}
		deduplicated.List = append(deduplicated.List, Trace{Steps: steps})
	}
	return deduplicated
}

// RepeatsMatter reports whether the cost of m must be computed on raw traces. It must if m
// changes state or ends the task on a repeat of a label, or if there are exactly two
// labels, which would merely alternate in compressed traces.
//
// It is weaker than the negation of [Compressible], which also considers repeats that never occur.
func RepeatsMatter(m Automaton, traces *Traces) bool {
	traces = FilterOf(m).ApplyToTraces(traces)
	for _, trace := range traces.List {
		for t, u := range Walk(m, trace) {
			// If the first repeat is a self-loop, so are the others.
			if l := trace.Steps[t].Label; t+1 < len(trace.Steps) && trace.Steps[t+1].Label == l && (t == 0 || trace.Steps[t-1].Label != l) {
				if next, _, ended := m.Step(u, l); next != u || ended {
					return true
				}
			}
		}
	}
	return len(traces.Labels()) == 2
}
