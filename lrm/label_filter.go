package lrm

import (
	"encoding/binary"
	"math"
	"slices"
)

// A LabelFilter corrects labels before a machine reads them. The labelling function depends on
// the experience, so repeated readings at one observation can outvote a wrong one. The filter
// replaces each voted proposition by its majority value at the observation, and drops each
// ignored one. Where there is no labelling function, it adds the propositions of its detectors.
// It is immutable. A nil filter changes nothing.
type LabelFilter struct {
	voted, ignored []string
	votes          map[string]Label // the voted propositions that hold, by observation key
	detectors      []Detector
}

// FilterOf returns the filter of m, which is nil unless m is a [*Machine] that has one.
// Whoever steps m must apply it to each label, as training does.
func FilterOf(m Automaton) *LabelFilter {
	if table, ok := m.(*Machine); ok {
		return table.filter
	}
	return nil
}

// LabelFilter returns the machine's filter, or nil.
func (m *Machine) LabelFilter() *LabelFilter { return m.filter }

// WithLabelFilter returns a machine with the same transitions and the given filter, which may be nil.
func (m *Machine) WithLabelFilter(filter *LabelFilter) *Machine {
	filtered := *m
	filtered.filter = filter
	return &filtered
}

// Voted returns the propositions whose readings are replaced by a vote.
func (f *LabelFilter) Voted() []string {
	if f == nil {
		return nil
	}
	return slices.Clone(f.voted)
}

// Ignored returns the propositions that are dropped.
func (f *LabelFilter) Ignored() []string {
	if f == nil {
		return nil
	}
	return slices.Clone(f.ignored)
}

// Apply returns the corrected form of l, which was read at observation o.
// If o is nil or has no votes, only the ignored propositions are dropped.
func (f *LabelFilter) Apply(o Observation, l Label) Label {
	if f == nil {
		return l
	}
	vote, hasVote := Label{}, false
	if len(f.votes) > 0 && o != nil {
		var buffer [512]byte
		vote, hasVote = f.votes[string(AppendObservationKey(buffer[:0], o))]
	}
	kept := slices.DeleteFunc(l.Propositions(), func(p string) bool {
		return slices.Contains(f.ignored, p) || hasVote && slices.Contains(f.voted, p)
	})
	for _, d := range f.detectors {
		if d.Holds(o) {
			kept = append(kept, d.Proposition)
		}
	}
	if len(kept) == 0 {
		return vote
	}
	return NewLabel(append(kept, vote.Text())...)
}

// ApplyToTraces returns traces with corrected labels.
func (f *LabelFilter) ApplyToTraces(traces *Traces) *Traces {
	if f == nil {
		return traces
	}
	corrections := map[reading]Label{}
	filtered := *traces
	filtered.List = slices.Clone(traces.List)
	for i, trace := range traces.List {
		steps := slices.Clone(trace.Steps)
		for t := range steps {
			raw := reading{trace.ObservationID(t), steps[t].Label}
			corrected, found := corrections[raw]
			if !found {
				corrected = f.Apply(traces.observation(raw.observationID), raw.label)
				corrections[raw] = corrected
			}
			steps[t].Label = corrected
		}
		filtered.List[i].Steps = steps
	}
	return &filtered
}

// A reading is a label with the observation at which it was read.
type reading struct {
	observationID int32
	label         Label
}

// AppendObservationKey appends bytes that identify o among observations of its length. They are few if o is sparse.
func AppendObservationKey(key []byte, o Observation) []byte {
	for i, x := range o {
		if x != 0 {
			key = binary.LittleEndian.AppendUint32(binary.AppendUvarint(key, uint64(i)), math.Float32bits(x))
		}
	}
	return key
}
