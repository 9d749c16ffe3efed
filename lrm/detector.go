package lrm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Detector defines a proposition by one entry of the observation. It holds if Min ≤ o[Entry] ≤ Max.
type Detector struct {
	Proposition string
	Entry       int
	Min         float32
	Max         float32
}

// Holds reports whether the proposition holds at o. It does not if o lacks the entry.
func (d Detector) Holds(o Observation) bool {
	return d.Entry >= 0 && d.Entry < len(o) && d.Min <= o[d.Entry] && o[d.Entry] <= d.Max
}

// String returns the proposition and its definition.
func (d Detector) String() string {
	condition := fmt.Sprintf("from %v to %v", d.Min, d.Max)
	switch d.Max {
	case d.Min:
		condition = fmt.Sprint(d.Min)
	case math.MaxFloat32:
		condition = fmt.Sprint("at least ", d.Min)
	}
	return fmt.Sprintf("%s: entry %d of the observation is %s", d.Proposition, d.Entry, condition)
}

// maxDiscreteValues is the most distinct values that an entry can have and be treated as discrete.
const maxDiscreteValues = 12

// ListDetectors returns candidate propositions for traces that have observations: that a binary
// entry is 1, that a discrete one has each value, and that any other is at least each quartile of its distinct values.
// Of candidates that hold at the same observations, it keeps the first. An entry is called by its element
// of [Traces.EntryNames], or else x0, x1 and so on. A name that an earlier candidate has gets the suffix #ENTRY.
func ListDetectors(traces *Traces) (detectors []Detector) {
	observations := slices.DeleteFunc(slices.Clone(traces.Observations), func(o Observation) bool { return o == nil })
	if len(observations) == 0 {
		return nil
	}
	isListed, isNameUsed := map[string]bool{}, map[string]bool{}
	for entry := range observations[0] {
		values := map[float32]bool{}
		for _, o := range observations {
			values[o[entry]] = true
		}
		for _, d := range listEntryDetectors(entry, traces.EntryName(entry), slices.Sorted(maps.Keys(values))) {
			holds := make([]byte, len(observations))
			for i, o := range observations {
				if d.Holds(o) {
					holds[i] = 1
				}
			}
			if isListed[string(holds)] {
				continue
			}
			for isNameUsed[d.Proposition] {
				d.Proposition += fmt.Sprint("#", entry)
			}
			isListed[string(holds)], isNameUsed[d.Proposition], detectors = true, true, append(detectors, d)
		}
	}
	return detectors
}

// listEntryDetectors returns the candidates for an entry with the given distinct values, which are ascending.
func listEntryDetectors(entry int, name string, values []float32) (detectors []Detector) {
	switch {
	case len(values) < 2:
	case slices.Equal(values, []float32{0, 1}):
		detectors = append(detectors, Detector{name, entry, 1, 1})
	case len(values) <= maxDiscreteValues:
		for _, value := range values {
			detectors = append(detectors, Detector{fmt.Sprintf("%s=%v", name, value), entry, value, value})
		}
	default:
		for quartile := 1; quartile < 4; quartile++ {
			value := values[quartile*len(values)/4]
			detectors = append(detectors, Detector{fmt.Sprintf("%s>=%v", name, value), entry, value, math.MaxFloat32})
		}
	}
	return detectors
}

// EntryName returns one word that names an entry of the observations.
func (ts *Traces) EntryName(entry int) string {
	if entry < len(ts.EntryNames) && strings.TrimSpace(ts.EntryNames[entry]) != "" {
		return strings.Join(strings.Fields(ts.EntryNames[entry]), "_")
	}
	return fmt.Sprint("x", entry)
}

// WithDetectors returns a filter that is f, which may be nil, with the given detectors in place of its own.
func (f *LabelFilter) WithDetectors(detectors ...Detector) *LabelFilter {
	changed := LabelFilter{}
	if f != nil {
		changed = *f
	}
	if changed.detectors = append([]Detector(nil), detectors...); len(changed.detectors)+len(changed.voted)+len(changed.ignored) == 0 {
		return nil
	}
	return &changed
}

// Detectors returns the definitions of the propositions that the filter adds.
func (f *LabelFilter) Detectors() []Detector {
	if f == nil {
		return nil
	}
	return slices.Clone(f.detectors)
}

// Detects reports whether one of the filter's detectors defines the proposition.
func (f *LabelFilter) Detects(proposition string) bool {
	return f != nil && slices.ContainsFunc(f.detectors, func(d Detector) bool { return d.Proposition == proposition })
}

// CheckDetectors returns an error if the filter's detectors cannot read observations
// of entryCount entries. An entryCount of 0 means that there are no observations.
func (f *LabelFilter) CheckDetectors(entryCount int) error {
	for _, d := range f.Detectors() {
		switch {
		case entryCount == 0:
			return fmt.Errorf("the machine detects %s in observations, and there are none", d.Proposition)
		case d.Entry < 0 || d.Entry >= entryCount:
			return fmt.Errorf("the machine detects %s in entry %d of the observation, but the entries are 0 to %d", d.Proposition, d.Entry, entryCount-1)
		}
	}
	return nil
}

// NeedsLabels reports whether the state of m may depend on a labelling function. It does
// not if m is a table that has one state, or whose edges name only detected propositions.
func NeedsLabels(m Automaton) bool {
	table, isTable := m.(*Machine)
	if !isTable || len(table.filter.Detectors()) == 0 {
		return !isTable || m.States() > 1
	}
	var propositions []string
	for _, rule := range table.Rules() {
		for _, literal := range slices.Concat(rule.Formula...) {
			propositions = append(propositions, literal.Proposition)
		}
	}
	for _, t := range table.Transitions() {
		if t.To != table.FollowRules(t.From, t.Label) {
			propositions = append(propositions, t.Label.Propositions()...)
		}
	}
	return slices.ContainsFunc(propositions, func(p string) bool { return !table.filter.Detects(p) })
}

// NeedsDetectors reports whether the problem's traces have observations and no
// proposition, so that a machine can read only what it detects.
func (p Problem) NeedsDetectors() bool {
	return p.Traces.Observations != nil && len(p.Traces.Propositions()) == 0
}
