package search

import "slices"

// A contingencyTable counts outcomes by context and state. It knows an event only by the
// indices of its context and its outcome, so a context may hold anything that the events distinguish.
type contingencyTable struct {
	contexts     []outcomeRange // those with several outcomes; the others have no cost
	pooledCounts []int32        // by outcome, over all states
	cells        []eventCell
	counts       []int32 // a row for each outcome and a column for each state
	stateTotals  []int32 // a buffer for sumByState
}

// An outcomeRange is the half-open range of the outcomes of one context, and the sum of their counts.
type outcomeRange struct {
	start, end int
	total      int32
}

// An eventCell maps an event to its outcome.
type eventCell struct{ event, outcome int }

// noOutcome is the outcome of an event that a table omits.
const noOutcome = -1

// newContingencyTable indexes the scored events by the context and outcome from classify.
// counter must hold the counts of the one-state machine.
func newContingencyTable[Context comparable](events []event, counter *eventCounter, classify func(event) (Context, int)) *contingencyTable {
	var contexts []Context // in order of appearance
	eventsByContext := map[Context][]eventCell{}
	for i, e := range events {
		if context, outcome := classify(e); e.label != unscoredLabel && outcome != noOutcome {
			if eventsByContext[context] == nil {
				contexts = append(contexts, context)
			}
			eventsByContext[context] = append(eventsByContext[context], eventCell{i, outcome})
		}
	}
	t := new(contingencyTable)
	for _, context := range contexts {
		cells := eventsByContext[context]
		slices.SortFunc(cells, func(a, b eventCell) int { return a.outcome - b.outcome })
		if cells[0].outcome == cells[len(cells)-1].outcome {
			continue
		}
		outcomes := outcomeRange{start: len(t.pooledCounts)}
		for i, cell := range cells {
			if i == 0 || cell.outcome != cells[i-1].outcome {
				t.pooledCounts = append(t.pooledCounts, 0)
			}
			outcomes.end = len(t.pooledCounts)
			count := counter.counts[cell.event*counter.stride]
			t.pooledCounts[outcomes.end-1] += count
			outcomes.total += count
			t.cells = append(t.cells, eventCell{cell.event, outcomes.end - 1})
		}
		t.contexts = append(t.contexts, outcomes)
	}
	t.counts, t.stateTotals = make([]int32, len(t.pooledCounts)*counter.stride), make([]int32, counter.stride)
	return t
}

// update copies the counts of a machine with stateCount states from counter.
func (t *contingencyTable) update(counter *eventCounter, stateCount int) {
	t.counts = t.counts[:len(t.pooledCounts)*stateCount]
	clear(t.counts)
	for _, cell := range t.cells {
		row := t.counts[cell.outcome*stateCount:][:stateCount]
		for u, count := range counter.counts[cell.event*counter.stride:][:stateCount] {
			row[u] += count
		}
	}
}

// sumByState returns the rows of a context, and their sum, which is valid until the next call.
func (t *contingencyTable) sumByState(context outcomeRange, stateCount int) (rows, totals []int32) {
	rows, totals = t.counts[context.start*stateCount:context.end*stateCount], t.stateTotals[:stateCount]
	clear(totals)
	for start := 0; start < len(rows); start += stateCount {
		for u, count := range rows[start:][:stateCount] {
			totals[u] += count
		}
	}
	return rows, totals
}
