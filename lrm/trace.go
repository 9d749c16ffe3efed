package lrm

import (
	"maps"
	"slices"
	"strings"
)

// NoAction is the action of a trace's first step, and of every step of a log
// that records no actions.
const NoAction = -1

// A Step is a label, with the action that led to it and the reward that it earned.
type Step struct {
	Label  Label
	Action int
	Reward float64
}

// A Trace is one episode. Its first step holds the first label, which a machine
// reads only if it [ReadsFirstLabel].
type Trace struct {
	Name      string // from its file, if any
	Steps     []Step
	Positions []Position // one for each step, or nil
	Terminal  bool       // it ended in a terminal state, and was not cut off
	Class     string     // the class that an Abbadingo file gave it, if any

	// ObservationIDs has one element for each step, or is nil. Steps have the same ID if their observations are the same.
	ObservationIDs []int32
}

// NoObservation is the observation ID of a step whose observation was not recorded.
const NoObservation = -1

// ObservationID returns the ID of the observation of step index, or [NoObservation].
func (t Trace) ObservationID(index int) int32 {
	if index >= len(t.ObservationIDs) {
		return NoObservation
	}
	return t.ObservationIDs[index]
}

// NewTrace returns a trace of labels alone: NewTrace("hall", "door open").
func NewTrace(labels ...string) Trace {
	steps := make([]Step, len(labels))
	for t, label := range labels {
		steps[t] = Step{Label: NewLabel(label), Action: NoAction}
	}
	return Trace{Steps: steps}
}

// Compress drops the repeats of a label: a a b b a becomes a b a. It keeps the
// steps that changed the label, so estimate rewards from the raw trace.
func (t Trace) Compress() Trace {
	compressed := Trace{Name: t.Name, Terminal: t.Terminal, Class: t.Class}
	for i, step := range t.Steps {
		if i == 0 || step.Label != t.Steps[i-1].Label {
			compressed.Steps = append(compressed.Steps, step)
			if t.Positions != nil {
				compressed.Positions = append(compressed.Positions, t.Positions[i])
			}
		}
	}
	return compressed
}

// String lists the trace's labels.
func (t Trace) String() string {
	labels := make([]string, len(t.Steps))
	for i, step := range t.Steps {
		labels[i] = step.Label.String()
	}
	return strings.Join(labels, " ")
}

// Traces are the data that a machine is learned from.
type Traces struct {
	List    []Trace
	Actions []string // the name of each action, or nil if they have only numbers

	// Observations are indexed by [Trace.ObservationIDs]. They are nil if an ID stands for a cluster of similar observations.
	Observations []Observation
	// EntryNames has the name of each entry of an observation, or is nil.
	EntryNames []string
}

// observation returns the observation with an ID, or nil if it is unknown.
func (ts *Traces) observation(id int32) Observation {
	if id < 0 || int(id) >= len(ts.Observations) {
		return nil
	}
	return ts.Observations[id]
}

// NewTraces returns a set of the given traces.
func NewTraces(traces ...Trace) *Traces { return &Traces{List: traces} }

// Compress compresses every trace.
func (ts *Traces) Compress() *Traces {
	compressed := &Traces{List: make([]Trace, len(ts.List)), Actions: ts.Actions}
	for i, trace := range ts.List {
		compressed.List[i] = trace.Compress()
	}
	return compressed
}

// Len returns the number of steps in all traces, including their first labels.
func (ts *Traces) Len() int {
	n := 0
	for _, trace := range ts.List {
		n += len(trace.Steps)
	}
	return n
}

// Labels returns the distinct labels, sorted.
func (ts *Traces) Labels() []Label {
	seen := map[Label]bool{}
	for _, trace := range ts.List {
		for t, step := range trace.Steps {
			if t == 0 || step.Label != trace.Steps[t-1].Label {
				seen[step.Label] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(seen), Label.Compare)
}

// Propositions returns the propositions that hold at any step, sorted.
func (ts *Traces) Propositions() []string {
	var texts []string
	for _, l := range ts.Labels() {
		texts = append(texts, l.Text())
	}
	return NewLabel(texts...).Propositions()
}
