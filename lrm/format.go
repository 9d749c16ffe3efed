package lrm

import (
	"bytes"
	"encoding/gob"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// This file defines how traces and machines are stored inside users' files. Gob and
// JSON match fields by name, so a field may be added, but never renamed or retyped.

type storedTraces struct {
	Labels  []Label
	Actions []string
	List    []storedTrace

	Observations []Observation
	EntryNames   []string
}

// storedTrace holds a trace by columns, which gob writes in a few bytes a step.
type storedTrace struct {
	Name          string
	Terminal      bool
	Labels        []uint32
	Actions       []int32
	Rewards, X, Y []float64
	Class         string

	ObservationIDs []int32
}

// GobEncode stores traces compactly.
func (ts *Traces) GobEncode() ([]byte, error) {
	stored := storedTraces{Labels: ts.Labels(), Actions: ts.Actions, List: make([]storedTrace, len(ts.List)), Observations: ts.Observations, EntryNames: ts.EntryNames}
	index := map[Label]uint32{}
	for i, l := range stored.Labels {
		index[l] = uint32(i)
	}
	for i, trace := range ts.List {
		n, positionCount := len(trace.Steps), len(trace.Positions)
		s := storedTrace{
			trace.Name, trace.Terminal, make([]uint32, n), make([]int32, n),
			make([]float64, n), make([]float64, positionCount), make([]float64, positionCount), trace.Class, trace.ObservationIDs,
		}
		for t, step := range trace.Steps {
			s.Labels[t], s.Actions[t], s.Rewards[t] = index[step.Label], int32(step.Action), step.Reward
		}
		for t, position := range trace.Positions {
			s.X[t], s.Y[t] = position.X, position.Y
		}
		stored.List[i] = s
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(stored)
	return data.Bytes(), err
}

// GobDecode is the inverse of [Traces.GobEncode].
func (ts *Traces) GobDecode(data []byte) error {
	var stored storedTraces
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stored); err != nil {
		return err
	}
	*ts = Traces{Actions: stored.Actions, List: slices.Grow([]Trace(nil), len(stored.List)), Observations: stored.Observations, EntryNames: stored.EntryNames}
	for _, s := range stored.List {
		n := len(s.Labels)
		if len(s.Actions) != n || len(s.Rewards) != n || len(s.X) != len(s.Y) || len(s.ObservationIDs) > n ||
			n > 0 && int(slices.Max(s.Labels)) >= len(stored.Labels) {
			return errors.New("the stored traces are corrupt")
		}
		trace := Trace{s.Name, slices.Grow([]Step(nil), n), slices.Grow([]Position(nil), len(s.X)), s.Terminal, s.Class, s.ObservationIDs}
		for t, l := range s.Labels {
			trace.Steps = append(trace.Steps, Step{stored.Labels[l], int(s.Actions[t]), s.Rewards[t]})
		}
		for t, x := range s.X {
			trace.Positions = append(trace.Positions, Position{x, s.Y[t]})
		}
		ts.List = append(ts.List, trace)
	}
	return nil
}

type storedMachine struct {
	States       int
	Transitions  []storedTransition
	Inputs       []string `json:",omitempty"`
	StateOutputs []string `json:",omitempty"`
	Accepting    []bool   `json:",omitempty"`

	ReadsFirstLabel bool         `json:",omitzero"`
	Rules           []storedRule `json:",omitempty"`
	Filter          *LabelFilter `json:",omitzero"`
}

type storedLabelFilter struct {
	Voted   []string     `json:"voted,omitempty"`
	Ignored []string     `json:"ignored,omitempty"`
	Votes   []storedVote `json:"votes,omitempty"`

	Detectors []storedDetector `json:"detectors,omitempty"`
}

type storedDetector struct {
	Proposition string  `json:"proposition"`
	Entry       int     `json:"entry"`
	Min         float32 `json:"min"`
	Max         float32 `json:"max"`
}

type storedVote struct {
	Key   []byte `json:"observation"` // from AppendObservationKey
	Label Label  `json:"label"`
}

// MarshalJSON returns the filter as machines' files hold it.
func (f *LabelFilter) MarshalJSON() ([]byte, error) {
	stored := storedLabelFilter{Voted: f.voted, Ignored: f.ignored}
	for _, d := range f.detectors {
		stored.Detectors = append(stored.Detectors, storedDetector(d))
	}
	for _, key := range slices.Sorted(maps.Keys(f.votes)) {
		stored.Votes = append(stored.Votes, storedVote{[]byte(key), f.votes[key]})
	}
	return json.Marshal(stored)
}

// UnmarshalJSON is the inverse of [LabelFilter.MarshalJSON].
func (f *LabelFilter) UnmarshalJSON(data []byte) error {
	var stored storedLabelFilter
	if err := json.Unmarshal(data, &stored); err != nil {
		return fmt.Errorf("not a label filter: %v", err) //nolint:errorlint // its offset is not one in the enclosing file
	}
	propositions, detectors := slices.Concat(stored.Voted, stored.Ignored), []Detector(nil)
	for _, d := range stored.Detectors {
		propositions, detectors = append(propositions, d.Proposition), append(detectors, Detector(d))
	}
	for _, proposition := range propositions {
		if !NewLabel(proposition).Has(proposition) {
			return fmt.Errorf("%.80q is not one proposition", proposition)
		}
	}
	*f = LabelFilter{voted: stored.Voted, ignored: stored.Ignored, votes: map[string]Label{}, detectors: detectors}
	for _, vote := range stored.Votes {
		f.votes[string(vote.Key)] = vote.Label
	}
	return nil
}

func encodeRules(rules []Rule) (stored []storedRule) {
	for _, r := range rules {
		stored = append(stored, storedRule(r))
	}
	return stored
}

func decodeRules(stored []storedRule) (rules []Rule) {
	for _, r := range stored {
		rules = append(rules, Rule(r))
	}
	return rules
}

type storedTransition struct {
	From   int     `json:"from"`
	Label  Label   `json:"label"`
	To     int     `json:"to"`
	Reward float64 `json:"reward,omitzero"`
	Output string  `json:"output,omitzero"`

	Terminal bool `json:"terminal,omitzero"`
}

// GobEncode stores the machine as JSON.
func (m *Machine) GobEncode() ([]byte, error) {
	a := m.annotations
	stored := storedMachine{States: m.states, Inputs: a.Inputs, StateOutputs: a.StateOutputs, Accepting: a.Accepting}
	stored.ReadsFirstLabel, stored.Rules, stored.Filter = m.readsFirstLabel, encodeRules(m.Rules()), m.filter
	for _, t := range m.Transitions() {
		stored.Transitions = append(stored.Transitions, storedTransition(t))
	}
	return json.Marshal(stored)
}

// GobDecode is the inverse of [Machine.GobEncode].
func (m *Machine) GobDecode(data []byte) error {
	var stored storedMachine
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	var transitions []Transition
	for _, t := range stored.Transitions {
		transitions = append(transitions, Transition(t))
	}
	decoded, err := NewGuardedMachine(stored.States, nil, decodeRules(stored.Rules)...)
	if err == nil {
		decoded, err = decoded.WithTransitions(transitions...)
	}
	if err != nil {
		return err
	}
	decoded, err = decoded.WithAnnotations(Annotations{Inputs: stored.Inputs, StateOutputs: stored.StateOutputs, Accepting: stored.Accepting})
	if err == nil {
		*m = *decoded.WithFirstLabel(stored.ReadsFirstLabel).WithLabelFilter(stored.Filter)
	}
	return err
}

type storedRuleMachine struct {
	States        int
	Initial       int
	Terminal      []int
	Rules         []storedRule
	UnmatchedEnds bool

	ReadsFirstLabel bool `json:",omitzero"`
}

type storedRule struct {
	From    int     `json:"from"`
	Formula Formula `json:"formula"`
	To      int     `json:"to"`
	Reward  float64 `json:"reward,omitzero"`
}

// GobEncode stores the machine as JSON.
func (m *RuleMachine) GobEncode() ([]byte, error) {
	spec := m.Spec()
	stored := storedRuleMachine{States: spec.States, Initial: spec.Initial, Terminal: spec.Terminal, UnmatchedEnds: spec.TerminateOnNoMatch}
	stored.Rules, stored.ReadsFirstLabel = encodeRules(spec.Rules), spec.ReadsFirstLabel
	return json.Marshal(stored)
}

// GobDecode is the inverse of [RuleMachine.GobEncode].
func (m *RuleMachine) GobDecode(data []byte) error {
	var stored storedRuleMachine
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	spec := RuleMachineSpec{States: stored.States, Initial: stored.Initial, Terminal: stored.Terminal, TerminateOnNoMatch: stored.UnmatchedEnds}
	spec.Rules, spec.ReadsFirstLabel = decodeRules(stored.Rules), stored.ReadsFirstLabel
	decoded, err := NewRuleMachine(spec)
	if err == nil {
		*m = *decoded
	}
	return err
}
