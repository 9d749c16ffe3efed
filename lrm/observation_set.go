package lrm

import (
	"errors"
	"slices"
)

// An ObservationSet numbers distinct observations of one length, as [Trace.ObservationIDs] needs. Its zero value is empty.
type ObservationSet struct {
	List []Observation // indexed by ID

	ids map[string]int32 // by observation key
	key []byte
}

// Intern returns the ID of o. If o is new, it adds a copy.
func (s *ObservationSet) Intern(o Observation) int32 {
	s.key = AppendObservationKey(s.key[:0], o)
	id, found := s.ids[string(s.key)]
	if !found {
		if s.ids == nil {
			s.ids = map[string]int32{}
		}
		id, s.List = int32(len(s.List)), append(s.List, slices.Clone(o))
		s.ids[string(s.key)] = id
	}
	return id
}

// EntryCount returns the length of the traces' observations, or 0 if they have none.
func (ts *Traces) EntryCount() (count int) {
	for _, o := range ts.Observations {
		count = max(count, len(o))
	}
	return count
}

// HasRepeatedObservations reports whether the traces hold exact observations, and most steps have one that an earlier step had.
func (ts *Traces) HasRepeatedObservations() bool {
	recordedCount := 0
	for _, trace := range ts.List {
		for _, id := range trace.ObservationIDs {
			if id != NoObservation {
				recordedCount++
			}
		}
	}
	return ts.Observations != nil && 2*(recordedCount-len(ts.Observations)) > ts.Len()
}

// SelectObjective returns the default objective for a log: [LikelihoodObjective] if it [Traces.HasRepeatedObservations],
// and otherwise [NewCodeLengthObjective]. It fails if the log has neither such observations nor labels in their place.
func SelectObjective(traces *Traces) (Objective, error) {
	switch {
	case traces.HasRepeatedObservations():
		return LikelihoodObjective{}, nil
	case traces.Observations != nil && len(traces.Propositions()) == 0:
		return nil, errors.New("the traces have no labels, and at least half of their steps have an observation that is new or missing: " +
			"add labels, round the observations, or record more steps")
	}
	return NewCodeLengthObjective(traces), nil
}
