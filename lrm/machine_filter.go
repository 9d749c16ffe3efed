package lrm

import "slices"

// WithIgnored returns a machine with the same transitions, whose [LabelFilter] also drops the given propositions.
func (m *Machine) WithIgnored(propositions ...string) *Machine {
	if len(propositions) == 0 {
		return m
	}
	var filter LabelFilter
	if m.filter != nil {
		filter = *m.filter
	}
	filter.ignored = NewLabel(slices.Concat(filter.ignored, propositions)...).Propositions()
	return m.WithLabelFilter(&filter)
}
