package formats

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A traceBuilder groups the rows of a file into traces.
type traceBuilder struct {
	traces  []*partialTrace
	current *partialTrace
	// pending holds the last rows of the current trace. A trace's rows are mostly
	// consecutive, and moving them at once avoids the copies of a growing slice.
	pending        rowData
	stepCount      int64
	source         *countingReader   // the file before decompression
	actionNames    []string          // indexed by Step.Action, until renumberActions
	observations   []lrm.Observation // indexed by observation ID, until renumberObservations; nil if there are none
	entryNames     []string
	hasTraceColumn bool
	badRows        *BadRows
	orphanRowCount int // bad rows that belong to no known trace
}

// rowData holds steps, with their positions, observations and sort keys if the file has them.
type rowData struct {
	steps          []lrm.Step
	positions      []lrm.Position
	observationIDs []int32
	sortKeys       []sortKey
}

// A sortKey orders a row within its trace.
type sortKey struct {
	time timestamp
	step float64 // NaN without a step column
	line int
}

func (k sortKey) compare(other sortKey) int {
	if k.time != other.time {
		return k.time.compare(other.time)
	}
	return cmp.Or(cmp.Compare(k.step, other.step), k.line-other.line)
}

// A partialTrace is a trace that is still being read.
type partialTrace struct {
	rowData
	name, class string
	// Without a time column, sortKeys is nil as long as the steps increase by one from firstStep.
	firstStep   float64
	checkedLine int // the first line, or the last that was checked against a repeated header
	endIndex    int // of the first row that is done or truncated
	endLine     int // the line of that row, or 0 if there is none
	isTerminal  bool
	isInvalid   bool // it has a bad row
}

// addTrace adds a trace that starts at line. If name is empty, the trace's index is its name.
func (b *traceBuilder) addTrace(name string, line int) (*partialTrace, error) {
	if len(b.traces) == MaxTraces {
		return nil, errTooManyTraces
	}
	if name == "" {
		name = strconv.Itoa(len(b.traces))
	}
	trace := &partialTrace{name: name, checkedLine: line}
	b.traces = append(b.traces, trace)
	return trace, nil
}

// startTrace adds a trace without a name, and selects it.
func (b *traceBuilder) startTrace(line int) error {
	trace, err := b.addTrace("", line)
	b.selectTrace(trace)
	return err
}

// selectTrace sets the trace that gets the next rows.
func (b *traceBuilder) selectTrace(trace *partialTrace) {
	if trace != b.current {
		b.flushPending()
		b.current = trace
	}
}

// flushPending moves the pending rows to the current trace.
func (b *traceBuilder) flushPending() {
	if trace, pending := b.current, &b.pending; trace != nil {
		trace.steps = appendAllDoubling(trace.steps, pending.steps)
		trace.positions = appendAllDoubling(trace.positions, pending.positions)
		trace.observationIDs = appendAllDoubling(trace.observationIDs, pending.observationIDs)
		trace.sortKeys = appendAllDoubling(trace.sortKeys, pending.sortKeys)
		*pending = rowData{pending.steps[:0], pending.positions[:0], pending.observationIDs[:0], pending.sortKeys[:0]}
	}
}

func (b *traceBuilder) addStep(step lrm.Step) error {
	if b.stepCount++; b.stepCount > MaxSteps {
		return limitError{"steps", MaxSteps}
	}
	if b.stepCount > exemptSteps && b.stepCount > MaxStepsPerByte*b.source.byteCount {
		return limitError{"steps per compressed byte" + decompressHint, MaxStepsPerByte}
	}
	b.pending.steps = appendDoubling(b.pending.steps, step)
	return nil
}

// appendDoubling is append with a growth factor of 2 for large slices too.
func appendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}

func appendAllDoubling[T any](list, items []T) []T {
	if len(list) == 0 {
		return append(list, items...)
	}
	for _, item := range items {
		list = appendDoubling(list, item)
	}
	return list
}

// lastRowIndex returns the index of the last row in the current trace.
func (b *traceBuilder) lastRowIndex() int { return len(b.current.steps) + len(b.pending.steps) - 1 }

// addSortKey sets the key of the last row.
func (b *traceBuilder) addSortKey(key sortKey, hasTime bool) {
	if hasTime {
		b.pending.sortKeys = appendDoubling(b.pending.sortKeys, key)
		return
	}
	trace, index := b.current, b.lastRowIndex()
	if trace.sortKeys == nil {
		if index == 0 {
			trace.firstStep = key.step
		}
		if key.step == trace.firstStep+float64(index) {
			return
		}
		for i := range index {
			trace.sortKeys = append(trace.sortKeys, sortKey{step: trace.firstStep + float64(i)})
		}
	}
	trace.sortKeys = appendDoubling(trace.sortKeys, key)
}

// markEnd records that the last row is done or truncated.
func (b *traceBuilder) markEnd(line int, isTerminal bool) {
	if trace := b.current; trace.endLine == 0 {
		trace.endIndex, trace.endLine, trace.isTerminal = b.lastRowIndex(), line, isTerminal
	}
}

// markInvalid records a bad row. The trace is nil if the row belongs to no known trace.
func (b *traceBuilder) markInvalid(trace *partialTrace, line int, column, problem string, value []byte) {
	b.badRows.addRow(line, column, problem, value)
	if trace == nil {
		b.orphanRowCount++
	} else {
		trace.isInvalid = true
	}
}

func (b *traceBuilder) discardPositions() {
	b.pending.positions = nil
	for _, trace := range b.traces {
		trace.positions = nil
	}
}

// replaceLabels maps the label of every step so far through replacements.
func (b *traceBuilder) replaceLabels(replacements map[lrm.Label]lrm.Label) {
	replaceIn := func(steps []lrm.Step) {
		for t := range steps {
			steps[t].Label = replacements[steps[t].Label]
		}
	}
	replaceIn(b.pending.steps)
	for _, trace := range b.traces {
		replaceIn(trace.steps)
	}
}

// sortTraces sorts the rows of each valid trace, after the last row of the file.
func (b *traceBuilder) sortTraces() {
	b.flushPending()
	problem := "an earlier row of the trace has the same step"
	if !b.hasTraceColumn {
		problem += ", and no column names the trace (give -trace-column)"
	}
	for _, trace := range b.traces {
		if trace.isInvalid {
			continue
		}
		trace.sortRows()
		for i := 1; i < len(trace.sortKeys); i++ {
			if previous, key := trace.sortKeys[i-1], trace.sortKeys[i]; previous.time == key.time && previous.step == key.step {
				b.markInvalid(trace, key.line, "", problem, strconv.AppendFloat(nil, key.step, 'f', -1, 64))
			}
		}
	}
}

func (t *partialTrace) sortRows() {
	if slices.IsSortedFunc(t.sortKeys, sortKey.compare) {
		return
	}
	order := make([]int, len(t.sortKeys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return t.sortKeys[i].compare(t.sortKeys[j]) })
	if len(t.observationIDs) != len(order) { // the observation columns are ignored
		t.observationIDs = nil
	}
	t.rowData = rowData{permute(t.steps, order), permute(t.positions, order), permute(t.observationIDs, order), permute(t.sortKeys, order)}
	t.endIndex = slices.Index(order, t.endIndex)
}

// permute returns a slice whose element i is list[order[i]], or nil if list is nil.
func permute[T any](list []T, order []int) []T {
	if list == nil {
		return nil
	}
	permuted := make([]T, len(list))
	for to, from := range order {
		permuted[to] = list[from]
	}
	return permuted
}

// checkTraceEnds reports each row that is done or truncated but is not the last of its
// sorted trace. If actionsFollow is true, a final observation may come after that row.
func (b *traceBuilder) checkTraceEnds(actionsFollow bool) {
	for _, trace := range b.traces {
		extraRows := len(trace.steps) - 1 - trace.endIndex
		if trace.isInvalid || trace.endLine == 0 || extraRows == 0 || actionsFollow && extraRows == 1 && b.hasFinalObservation(trace) {
			continue
		}
		b.markInvalid(trace, trace.endLine, "", "the row is done or truncated, but its trace continues", []byte(trace.name))
	}
}

// buildTraces returns the traces that have no bad row, and lists the others in badRows.
func (b *traceBuilder) buildTraces() *lrm.Traces {
	traces := &lrm.Traces{List: make([]lrm.Trace, 0, len(b.traces))}
	for _, t := range b.traces {
		if t.isInvalid {
			b.badRows.Traces, b.badRows.StepCount = append(b.badRows.Traces, t.name), b.badRows.StepCount+len(t.steps)
			continue
		}
		traces.List = append(traces.List, lrm.Trace{Name: t.name, Steps: t.steps, Positions: t.positions, Terminal: t.isTerminal, Class: t.class, ObservationIDs: t.observationIDs})
	}
	b.badRows.Droppable = b.orphanRowCount == 0 && len(traces.List) > 0
	renumberActions(traces, b.actionNames)
	if renumberObservations(traces, b.observations); traces.Observations != nil {
		traces.EntryNames = b.entryNames
	}
	return traces
}
