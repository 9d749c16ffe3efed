package train

import (
	"bytes"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
)

// saveWithoutDurations trains a session to its end, and returns its checkpoint with every duration set to 0.
func saveWithoutDurations(t *testing.T, s *Session) *bytes.Buffer {
	must(0, s.Continue(t.Context(), nil))
	for i := range s.run.Relearnings {
		s.run.Relearnings[i].Duration = 0
	}
	file := new(bytes.Buffer)
	return must(file, s.Save(file))
}

// An unlabelledEnv has no propositions.
type unlabelledEnv struct{ lrm.Env }

func newUnlabelledEnv() lrm.Env { return unlabelledEnv{must(envs.MemoryLength(10))()} }

func (unlabelledEnv) Label() lrm.Label { return lrm.Label{} }

func TestResume_GivesSameCheckpointInEveryPhase(t *testing.T) {
	const steps, interval = 12_000, 797
	hasVotes := func(s *Session) bool { return len(lrm.FilterOf(s.run.Machine).Voted()) > 0 }
	hasDetectors := func(s *Session) bool { return len(lrm.FilterOf(s.run.Machine).Detectors()) > 0 }
	for name, c := range map[string]struct {
		newEnv    lrm.EnvFactory
		cellLimit int
		isInPhase func(*Session) bool // must hold at one interruption at least
	}{
		"warm-up":                 {envs.Symbol, 4096, (*Session).isWarmingUp},
		"explorer's turn":         {must(envs.Office(3)), 4096, func(s *Session) bool { return !s.isWarmingUp() && s.isExploring() }},
		"first label":             {must(envs.MemoryLength(10)), 4096, func(s *Session) bool { return lrm.ReadsFirstLabel(s.run.Machine) }},
		"votes":                   {envs.NoisyLabels(envs.Cookie, 0.05), 4096, hasVotes},
		"votes and few cells":     {envs.NoisyLabels(envs.Cookie, 0.05), 32, hasVotes},
		"ignored":                 {envs.IrrelevantPropositions(envs.Cookie, 2, 0.1), 4096, func(s *Session) bool { return len(lrm.FilterOf(s.run.Machine).Ignored()) > 0 }},
		"detectors":               {newUnlabelledEnv, 4096, hasDetectors},
		"detectors and few cells": {newUnlabelledEnv, 8, hasDetectors},
		"clusters":                {envs.NoisyObservations(must(envs.TMaze(3)), 0.05), 4096, func(s *Session) bool { return !s.exploration.cells.IsExact() }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := Default()
			config.Steps, config.CutOff, config.Learner, config.Agent.Cells = steps, 1000, search.Local{Moves: 1000}, c.cellLimit
			expected := saveWithoutDurations(t, must(Start(c.newEnv, tabular.QRM, config)))

			config.Steps = 1
			file, wasInPhase := saveWithoutDurations(t, must(Start(c.newEnv, tabular.QRM, config))), false
			for config.Steps < steps {
				config.Steps = min(config.Steps+interval, steps)
				s := must(Resume(file, c.newEnv, tabular.QRM, config))
				wasInPhase = wasInPhase || c.isInPhase(s)
				file = saveWithoutDurations(t, s)
			}
			if !wasInPhase {
				t.Error("no interruption was in the phase")
			}
			if !bytes.Equal(file.Bytes(), expected.Bytes()) {
				t.Errorf("the checkpoints differ. Resumed:\n%s\nUninterrupted:\n%s", must(ReadRun(file)).Diagnosis(), must(ReadRun(expected)).Diagnosis())
			}
		})
	}
}

// A jitteringEnv adds an entry to the observation, which in one episode of four is small and never repeats, and otherwise is 0.
type jitteringEnv struct {
	lrm.Env
	jitter float32
}

func (e *jitteringEnv) Reset(seed uint64) lrm.Observation {
	if e.jitter = 0; seed%4 == 0 {
		e.jitter = float32(seed%100_003) / 1e7
	}
	return append(slices.Clone(e.Env.Reset(seed)), e.jitter)
}

func (e *jitteringEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	o, reward, status := e.Env.Step(action)
	e.jitter *= 1.001
	return append(slices.Clone(o), e.jitter), reward, status
}

func TestTrain_KeepsDetectorsOnceObservationsAreClustered(t *testing.T) {
	config := Default()
	config.Steps, config.Learner = 50_000, search.Local{Moves: 1000}
	newEnv := func() lrm.Env { return &jitteringEnv{Env: unlabelledEnv{must(envs.RepeatFirst(1))()}} }
	run := must(Train(t.Context(), newEnv, tabular.QRM, config))
	if run.Traces.Observations != nil || run.Machine.States() < 4 {
		t.Errorf("expected clustered observations, and a machine that remembers the first of four suits:\n%s", run.Diagnosis())
	}
}
