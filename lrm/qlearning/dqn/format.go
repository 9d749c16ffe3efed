package dqn

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"io"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A saved agent is what [qlearning.Policy.Encode] writes around a storedState, and then the
// target network. Gob matches fields by name, so a field may be added, but never renamed or retyped.

type storedState struct {
	Rows   storedObservations
	Uses   []int
	Labels struct{ List []lrm.Label }
	Steps  []storedTransition
	Cached []float32
	Known  []bool
	Table  []float32
}

type storedObservations struct {
	Observations []lrm.Observation
	Free         []int
}

func encodeObservations(x qlearning.ObservationIndex) storedObservations {
	return storedObservations{Observations: x.Observations, Free: x.FreeIDs}
}

func (s storedObservations) decode() qlearning.ObservationIndex {
	return qlearning.ObservationIndex{Observations: s.Observations, FreeIDs: s.Free}
}

type storedTransition struct {
	Row, Next, Label, NextLabel, State, Action int32
	Reward                                     float32
	Terminal                                   bool
}

func (a *agent) Save(w io.Writer) error {
	stored := storedState{
		Rows: encodeObservations(a.buffer.observations), Uses: a.buffer.refCounts,
		Steps:  make([]storedTransition, len(a.buffer.transitions)),
		Cached: a.target.cache, Known: a.target.isCached, Table: a.target.precomputed,
	}
	stored.Labels.List = a.buffer.labels.Labels
	for i, t := range a.buffer.transitions {
		stored.Steps[i] = storedTransition{
			Row: t.observation, Next: t.nextObservation, Label: t.label, NextLabel: t.nextLabel,
			State: t.state, Action: t.action, Reward: t.reward, Terminal: t.terminal,
		}
	}
	to := gob.NewEncoder(w)
	if err := a.Encode(to, &stored); err != nil || a.Machine == nil {
		return err
	}
	return a.target.q.Save(to)
}

func (a *agent) Load(r io.Reader, m lrm.Automaton) error {
	var stored storedState
	from := gob.NewDecoder(r)
	if err := a.Decode(from, &stored, m); err != nil || m == nil {
		return err
	}
	a.buffer = replayBuffer{
		transitions:  make([]transition, len(stored.Steps)),
		observations: stored.Rows.decode(), refCounts: stored.Uses, labels: qlearning.LabelIndex{Labels: stored.Labels.List},
	}
	for i, t := range stored.Steps {
		a.buffer.transitions[i] = transition{
			observation: t.Row, nextObservation: t.Next, label: t.Label, nextLabel: t.NextLabel,
			state: t.State, action: t.Action, reward: t.Reward, terminal: t.Terminal,
		}
	}
	target, _, err := a.copyFunction()
	if err != nil {
		return err
	}
	a.target = targetNetwork{
		q: target, states: m.States(), actions: a.Task.Actions,
		cache: stored.Cached, isCached: stored.Known, precomputed: stored.Table,
	}
	return target.Load(from)
}

type storedFrameStackAgent struct {
	Frames struct {
		Frames   storedObservations
		LastSeen []int
		Stack    lrm.Observation
	}
	Learner []byte
}

func (s *frameStackAgent) Save(w io.Writer) error {
	var inner bytes.Buffer
	err := s.inner.Save(&inner)
	stored := storedFrameStackAgent{Learner: inner.Bytes()}
	stored.Frames.Frames, stored.Frames.LastSeen, stored.Frames.Stack = encodeObservations(s.frames), s.lastSeen, s.stack
	return cmp.Or(err, gob.NewEncoder(w).Encode(stored))
}

func (s *frameStackAgent) Load(r io.Reader, _ lrm.Automaton) error {
	var stored storedFrameStackAgent
	if err := gob.NewDecoder(r).Decode(&stored); err != nil {
		return err
	}
	s.frames, s.lastSeen, s.stack, s.sparseFrames = stored.Frames.Frames.decode(), stored.Frames.LastSeen, stored.Frames.Stack, nil
	return s.inner.Load(bytes.NewReader(stored.Learner), lrm.OneState())
}
