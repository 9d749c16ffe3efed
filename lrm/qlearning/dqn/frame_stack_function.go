package dqn

import (
	"encoding/gob"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// frameStackValues adapts values over frames to observations that are stacks of frame IDs.
type frameStackValues struct {
	values qlearning.Values
	agent  *frameStackAgent

	// Reused between calls.
	frames       qlearning.FrameStack
	concatenated lrm.Observation
	queries      []qlearning.Query
}

// resolveFrames replaces frame IDs by frames, which are valid until f.frames is truncated.
func (f *frameStackValues) resolveFrames(o qlearning.IndexedObservation) qlearning.IndexedObservation {
	start := len(f.frames)
	f.frames = f.agent.appendFrames(f.frames, o.Observation)
	return qlearning.IndexedObservation{ID: o.ID, Frames: f.frames[start:]}
}

func (f *frameStackValues) resolveQueries(queries []qlearning.Query) []qlearning.Query {
	f.queries = f.queries[:0]
	for _, q := range queries {
		q.IndexedObservation = f.resolveFrames(q.IndexedObservation)
		f.queries = append(f.queries, q)
	}
	return f.queries
}

func (f *frameStackValues) Notice(o qlearning.IndexedObservation) {
	f.frames, f.concatenated = f.frames[:0], qlearning.Extend(f.concatenated[:0], f.agent.depth*f.agent.features)
	f.resolveFrames(o).Frames.Fill(f.concatenated)
	f.values.Notice(qlearning.IndexedObservation{ID: o.ID, Observation: f.concatenated})
}

func (f *frameStackValues) Values(queries []qlearning.Query) ([]float32, error) {
	f.frames = f.frames[:0]
	return f.values.Values(f.resolveQueries(queries))
}

func (f *frameStackValues) Save(to *gob.Encoder) error { return f.values.Save(to) }

func (f *frameStackValues) Load(from *gob.Decoder) error { return f.values.Load(from) }

// A frameStackFunction is the same adapter for a trainable function.
type frameStackFunction struct {
	frameStackValues
	function qlearning.Function
	targets  []qlearning.Target // reused between calls
}

func (f *frameStackFunction) resolveTargets(targets []qlearning.Target) []qlearning.Target {
	f.targets = f.targets[:0]
	for _, t := range targets {
		t.IndexedObservation = f.resolveFrames(t.IndexedObservation)
		f.targets = append(f.targets, t)
	}
	return f.targets
}

func (f *frameStackFunction) Prefetch(targets []qlearning.Target, queries []qlearning.Query) error {
	inner, prefetches := f.function.(qlearning.Prefetcher)
	if !prefetches {
		return nil
	}
	f.frames = f.frames[:0]
	return inner.Prefetch(f.resolveTargets(targets), f.resolveQueries(queries))
}

func (f *frameStackFunction) Fit(targets []qlearning.Target) error {
	f.frames = f.frames[:0]
	return f.function.Fit(f.resolveTargets(targets))
}

func (f *frameStackFunction) Freeze() (qlearning.Values, error) {
	frozen, err := f.function.Freeze()
	return &frameStackValues{values: frozen, agent: f.agent}, err
}
