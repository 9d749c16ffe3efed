package search

import (
	"cmp"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An event is the part of a step that an objective depends on: a context
// (label, action) and an outcome (nextLabel, rewardClass). Under the paper's
// cost, action and rewardClass are 0.
type event struct {
	label, action          int
	nextLabel, rewardClass int
}

// unscoredLabel is event.label for an event that has no cost. The machine still reads its nextLabel.
const unscoredLabel = -1

func (e event) compare(other event) int {
	return cmp.Or(cmp.Compare(e.label, other.label), cmp.Compare(e.action, other.action),
		cmp.Compare(e.nextLabel, other.nextLabel), cmp.Compare(e.rewardClass, other.rewardClass))
}

// An eventRange is a half-open range of indices into alphabet.events.
type eventRange struct{ start, end int }

// An alphabet indexes the distinct labels and events of a set of traces.
type alphabet struct {
	labels        []lrm.Label
	hasSuccessor  []bool       // by label: it occurs before the last step of a trace
	events        []event      // sorted
	labelRanges   []eventRange // the events of each label
	contextRanges []eventRange // the events of each context with several outcomes; other contexts have no cost
}

// encodeTraces converts each non-empty trace to a sequence of event indices,
// preceded by len(events) as a start marker. The events are those that objective
// distinguishes. If readsFirstLabel is set, each first label is an unscored event.
func encodeTraces(traces *lrm.Traces, objective lrm.Objective, readsFirstLabel bool) (*alphabet, [][]int32) {
	a := &alphabet{labels: traces.Labels()}
	var classifyReward func(float64) int // nil if actions and rewards are ignored
	scoresRepeats := true
	switch objective := objective.(type) {
	case lrm.DefaultObjective:
		classifyReward, scoresRepeats = traces.RewardClasses(), false
	case lrm.CodeLengthObjective:
		classifyReward = objective.RewardClasses(traces)
		sortByFrequency(a.labels, traces)
	}
	a.hasSuccessor = make([]bool, len(a.labels))
	indexByLabel := make(map[lrm.Label]int, len(a.labels))
	for l, label := range a.labels {
		indexByLabel[label] = l
	}

	indexByEvent := map[event]int32{}
	internEvent := func(e event) int32 {
		index, ok := indexByEvent[e]
		if !ok {
			index = int32(len(a.events))
			indexByEvent[e] = index
			a.events = append(a.events, e)
		}
		return index
	}
	var sequences [][]int32
	for _, trace := range traces.List {
		if len(trace.Steps) == 0 {
			continue
		}
		sequence := make([]int32, 1, len(trace.Steps)+1)
		l := indexByLabel[trace.Steps[0].Label]
		if readsFirstLabel {
			sequence = append(sequence, internEvent(event{label: unscoredLabel, nextLabel: l}))
		}
		for _, step := range trace.Steps[1:] {
			e := event{label: l, nextLabel: indexByLabel[step.Label]}
			if !scoresRepeats && e.nextLabel == l {
				e.label = unscoredLabel
			} else if classifyReward != nil {
				e.action, e.rewardClass = step.Action, classifyReward(step.Reward)
			}
			sequence, a.hasSuccessor[l] = append(sequence, internEvent(e)), true
			l = e.nextLabel
		}
		sequences = append(sequences, sequence)
	}
	a.sortEvents(indexByEvent, sequences)
	return a, sequences
}

// sortByFrequency puts the most frequent labels first, so that a greedy pass that exhausts its budget has tried them.
func sortByFrequency(labels []lrm.Label, traces *lrm.Traces) {
	counts := make(map[lrm.Label]int, len(labels))
	for _, trace := range traces.List {
		for _, step := range trace.Steps {
			counts[step.Label]++
		}
	}
	slices.SortStableFunc(labels, func(a, b lrm.Label) int { return cmp.Compare(counts[b], counts[a]) })
}

// sortEvents makes the events of each context contiguous, and updates the indices in sequences.
func (a *alphabet) sortEvents(unsortedIndex map[event]int32, sequences [][]int32) {
	slices.SortFunc(a.events, event.compare)
	sortedIndex := make([]int32, len(a.events))
	for i, e := range a.events {
		sortedIndex[unsortedIndex[e]] = int32(i)
	}
	for _, sequence := range sequences {
		for t := 1; t < len(sequence); t++ {
			sequence[t] = sortedIndex[sequence[t]]
		}
		sequence[0] = int32(len(a.events))
	}
	a.labelRanges = a.groupEvents(func(e, f event) bool { return e.label == f.label })
	a.contextRanges = slices.DeleteFunc(
		a.groupEvents(func(e, f event) bool { return e.label == f.label && e.action == f.action }),
		func(r eventRange) bool { return r.end-r.start == 1 })
}

// groupEvents returns the maximal runs of scored events for which inSameGroup holds.
func (a *alphabet) groupEvents(inSameGroup func(e, f event) bool) (ranges []eventRange) {
	for i, e := range a.events {
		if e.label == unscoredLabel {
			continue
		}
		if i == 0 || !inSameGroup(a.events[i-1], e) {
			ranges = append(ranges, eventRange{start: i})
		}
		ranges[len(ranges)-1].end = i + 1
	}
	return ranges
}
