package lrm

import (
	"math"
	"slices"
)

// An OutcomeIndex numbers the outcomes that [LikelihoodObjective] scores. It omits the
// contexts that have only one outcome, since no machine can predict them better.
type OutcomeIndex struct {
	// ByStep holds, for each trace and step t, the index of the outcome of step t + 1, or [NoOutcome].
	ByStep [][]int32
	// Outcomes are grouped by context.
	Outcomes []Outcome
	// Contexts are ranges of Outcomes.
	Contexts []struct{ Start, End int }
}

// NoOutcome marks a step that is the last of its trace, or whose context has only one outcome.
const NoOutcome = -1

// An Outcome is a distinct result of an action at an observation.
type Outcome struct {
	nextObservation int
	RewardClass     int
	Terminal        bool
}

// SplitPenalty returns the code length of the index of one context.
func (x *OutcomeIndex) SplitPenalty() float64 { return math.Log(float64(len(x.Contexts) + 1)) }

// IndexOutcomes returns the outcomes of raw traces, numbered in an order that depends only on the traces.
func IndexOutcomes(traces *Traces) *OutcomeIndex {
	type entry struct {
		action int
		Outcome
	}
	// entries lists the distinct actions and outcomes at each observation, and ByStep first holds indices into it.
	var entries [][]entry
	index, classify := new(OutcomeIndex), CodeLengthObjective{}.RewardClasses(traces)
	observations := numberObservations(traces)
	for i, trace := range traces.List {
		byStep := slices.Repeat([]int32{NoOutcome}, len(trace.Steps))
		for t := range max(0, len(trace.Steps)-1) {
			from, next := observations[i][t], trace.Steps[t+1]
			e := entry{next.Action, Outcome{observations[i][t+1], classify(next.Reward), trace.Terminal && t+2 == len(trace.Steps)}}
			for len(entries) <= from {
				entries = append(entries, nil)
			}
			k := slices.Index(entries[from], e)
			if k < 0 {
				k, entries[from] = len(entries[from]), append(entries[from], e)
			}
			byStep[t] = int32(k)
		}
		index.ByStep = append(index.ByStep, byStep)
	}

	outcomeIndices := make([][]int32, len(entries))
	for from, list := range entries {
		outcomeIndices[from] = slices.Repeat([]int32{NoOutcome}, len(list))
		byAction, actions := map[int][]int{}, []int(nil)
		for k, e := range list {
			if byAction[e.action] = append(byAction[e.action], k); len(byAction[e.action]) == 2 {
				actions = append(actions, e.action)
			}
		}
		for _, action := range actions {
			start := len(index.Outcomes)
			for _, k := range byAction[action] {
				outcomeIndices[from][k], index.Outcomes = int32(len(index.Outcomes)), append(index.Outcomes, list[k].Outcome)
			}
			index.Contexts = append(index.Contexts, struct{ Start, End int }{start, len(index.Outcomes)})
		}
	}
	for i, byStep := range index.ByStep {
		for t := range max(0, len(byStep)-1) {
			byStep[t] = outcomeIndices[observations[i][t]][byStep[t]]
		}
	}
	return index
}

// numberObservations returns a number for each step of each trace: even for an
// observation ID, and odd for the label that stands for a missing one.
func numberObservations(traces *Traces) (numbers [][]int) {
	labelNumbers := map[Label]int{}
	for _, trace := range traces.List {
		row := make([]int, len(trace.Steps))
		for t, step := range trace.Steps {
			if row[t] = 2 * int(trace.ObservationID(t)); row[t] < 0 {
				if labelNumbers[step.Label] == 0 {
					labelNumbers[step.Label] = 2*len(labelNumbers) + 1
				}
				row[t] = labelNumbers[step.Label]
			}
		}
		numbers = append(numbers, row)
	}
	return numbers
}
