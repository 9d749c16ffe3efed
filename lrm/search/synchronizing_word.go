package search

import (
	"context"
	"maps"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// listMergedMachines returns candidates for a machine that gives exactly the rewards of the traces, or none.
//
// A few long traces overlap too little in their prefix tree. So if that fails, it looks for a synchronising
// word, which leads to the same state wherever it occurs, and treats the continuations of the word as
// traces. That leaves the initial state unknown, so each state yields a candidate.
func listMergedMachines(ctx context.Context, traces *lrm.Traces, readsFirstLabel bool, maxStates int) (candidates []*lrm.Machine) {
	if machine := mergePrefixTree(ctx, traces, readsFirstLabel, maxStates); machine != nil {
		candidates = append(candidates, machine)
	}
	if len(traces.List) >= maxContinuations/2 {
		return candidates
	}
	// A word may pass the test by chance, and then gives a large machine or none.
	var smallest *lrm.Machine
	maxStates = min(maxStates, maxSynchronizedStates)
	for _, continuations := range findSynchronizedTraces(traces) {
		if machine := mergePrefixTree(ctx, continuations, false, maxStates); machine != nil {
			smallest, maxStates = machine, machine.States()-1
		}
	}
	for u := 0; smallest != nil && u < smallest.States(); u++ {
		candidates = append(candidates, swapInitialState(smallest, u).WithFirstLabel(readsFirstLabel))
	}
	return candidates
}

// These limit the work spent on synchronising words.
const (
	maxWordCount, maxWordLength        = 8, 12
	minContinuations, maxContinuations = 20, 200
	maxContinuationLength              = 100
	maxSynchronizedStates              = 32
)

// findSynchronizedTraces returns the continuations of each of the shortest words after which the
// rewards are a function of the labels. Each continuation starts with the word's last step.
func findSynchronizedTraces(traces *lrm.Traces) (byWord []*lrm.Traces) {
	type occurrence struct {
		steps      []lrm.Step
		start, end int // the word is steps[start:end]
	}
	var emptyWord []occurrence
	for _, trace := range traces.List {
		for end := maxWordLength + 1; end < len(trace.Steps); end++ {
			emptyWord = append(emptyWord, occurrence{trace.Steps, end, end})
		}
	}
	for queue := [][]occurrence{emptyWord}; len(queue) > 0 && len(byWord) < maxWordCount; queue = queue[1:] {
		continuations, byPreviousLabel := new(lrm.Traces), map[lrm.Label][]occurrence{}
		for i, o := range queue[0] {
			if i < maxContinuations {
				continuations.List = append(continuations.List, lrm.Trace{Steps: o.steps[o.end-1 : min(o.end+maxContinuationLength, len(o.steps))]})
			}
			if o.start--; o.end-o.start <= maxWordLength {
				byPreviousLabel[o.steps[o.start].Label] = append(byPreviousLabel[o.steps[o.start].Label], o)
			}
		}
		if buildPrefixTree(continuations, false) != nil {
			byWord = append(byWord, continuations)
			continue
		}
		for _, label := range slices.SortedFunc(maps.Keys(byPreviousLabel), lrm.Label.Compare) {
			if len(byPreviousLabel[label]) >= minContinuations {
				queue = append(queue, byPreviousLabel[label])
			}
		}
	}
	return byWord
}

// swapInitialState returns the edges of machine, with the states 0 and initial exchanged.
func swapInitialState(machine *lrm.Machine, initial int) *lrm.Machine {
	swap := func(u int) int {
		if u == 0 || u == initial {
			return initial - u
		}
		return u
	}
	edges := machine.Edges()
	for i, edge := range edges {
		edges[i].From, edges[i].To = swap(edge.From), swap(edge.To)
	}
	return mustNewMachine(machine.States(), edges)
}
