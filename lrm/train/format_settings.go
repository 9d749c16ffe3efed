package train

import "github.com/lrm-go/rewardmachines/lrm"

// The stored form of settings. See format.go for the rules.

type storedSettings struct {
	Seed                              uint64
	Steps, States, WarmUp, RelearnGap int
	Exploration, TraceLimit, CutOff   int
	EvaluateEvery, EvaluationSteps    int
	MachinePays                       bool
	Agent                             storedAgentSettings
}

func encodeSettings(s Settings) storedSettings {
	return storedSettings{
		Seed: s.Seed, Steps: s.Steps, States: s.States, WarmUp: s.WarmUp, RelearnGap: s.RelearnGap,
		Exploration: s.Exploration, TraceLimit: s.TraceLimit, CutOff: s.CutOff, MachinePays: s.MachinePays,
		EvaluateEvery: s.EvaluateEvery, EvaluationSteps: s.EvaluationSteps, Agent: encodeAgentSettings(s.Agent),
	}
}

func (s storedSettings) decode() Settings {
	return Settings{
		Seed: s.Seed, Steps: s.Steps, States: s.States, WarmUp: s.WarmUp, RelearnGap: s.RelearnGap,
		Exploration: s.Exploration, TraceLimit: s.TraceLimit, CutOff: s.CutOff, MachinePays: s.MachinePays,
		EvaluateEvery: s.EvaluateEvery, EvaluationSteps: s.EvaluationSteps, Agent: s.Agent.decode(),
	}
}

type storedTask struct {
	Features, Actions int
	MachinePays       bool
	Seed              uint64
	Settings          storedAgentSettings
}

func encodeTask(t lrm.Task) storedTask {
	return storedTask{Features: t.Features, Actions: t.Actions, MachinePays: t.MachinePays, Seed: t.Seed, Settings: encodeAgentSettings(t.Settings)}
}

func (s storedTask) decode() lrm.Task {
	return lrm.Task{Features: s.Features, Actions: s.Actions, MachinePays: s.MachinePays, Seed: s.Seed, Settings: s.Settings.decode()}
}

type storedAgentSettings struct {
	Epsilon, Gamma, Rate, Tolerance, Advantage   float64
	RandomSteps, Layers, Width                   int
	Batch, Buffer, SyncEvery                     int
	Cells, Updates, Lookahead, Optimism, DeadEnd int
	Counted, Squash, Cautious                    bool
	Baseline                                     storedBaselineSettings
}

func encodeAgentSettings(s lrm.AgentSettings) storedAgentSettings {
	return storedAgentSettings{
		Epsilon: s.Epsilon, Gamma: s.Gamma, RandomSteps: s.RandomSteps,
		Layers: s.Layers, Width: s.Width, Rate: s.Rate,
		Batch: s.Batch, Buffer: s.Buffer, SyncEvery: s.SyncEvery, Counted: s.Counted,
		Cells: s.Cells, Updates: s.Updates, Tolerance: s.Tolerance, Lookahead: s.Lookahead, Squash: s.Squash,
		Advantage: s.Advantage, Cautious: s.Cautious, Optimism: s.Optimism, DeadEnd: s.DeadEnd,
		Baseline: encodeBaselineSettings(s.Baseline),
	}
}

func (s storedAgentSettings) decode() lrm.AgentSettings {
	return lrm.AgentSettings{
		Epsilon: s.Epsilon, Gamma: s.Gamma, RandomSteps: s.RandomSteps,
		Layers: s.Layers, Width: s.Width, Rate: s.Rate,
		Batch: s.Batch, Buffer: s.Buffer, SyncEvery: s.SyncEvery, Counted: s.Counted,
		Cells: s.Cells, Updates: s.Updates, Tolerance: s.Tolerance, Lookahead: s.Lookahead, Squash: s.Squash,
		Advantage: s.Advantage, Cautious: s.Cautious, Optimism: s.Optimism, DeadEnd: s.DeadEnd,
		Baseline: s.Baseline.decode(),
	}
}

type storedBaselineSettings struct {
	Frames  int
	Draw    bool
	Hidden  int
	Rate    float64
	Entropy float64
	A3C     storedA3CSettings
	ACER    storedACERSettings
	PPO     storedPPOSettings
	// ZeroDelta says that an ACER.Delta of 0 was set. Without it, that 0 means [lrm.Sampled] under Draw.
	ZeroDelta bool
}

type storedA3CSettings struct{ Workers, Length int }

type storedACERSettings struct {
	Length, Sequences, Replays, Buffer int
	Truncation, Delta, Averaging       float64
}

type storedPPOSettings struct {
	Length, Sequences, Minibatches, Epochs int
	Lambda, Clip                           float64
}

func encodeBaselineSettings(s lrm.BaselineSettings) storedBaselineSettings {
	return storedBaselineSettings{
		Frames: s.Frames, Draw: s.SampleHyperparameters, Hidden: s.Hidden, Rate: s.Rate, Entropy: s.Entropy,
		A3C: storedA3CSettings(s.A3C), ACER: storedACERSettings(s.ACER), PPO: storedPPOSettings(s.PPO),
		ZeroDelta: s.ACER.Delta == 0,
	}
}

func (s storedBaselineSettings) decode() lrm.BaselineSettings {
	if s.Draw && s.ACER.Delta == 0 && !s.ZeroDelta {
		s.ACER.Delta = lrm.Sampled
	}
	return lrm.BaselineSettings{
		Frames: s.Frames, SampleHyperparameters: s.Draw, Hidden: s.Hidden, Rate: s.Rate, Entropy: s.Entropy,
		A3C: lrm.A3CSettings(s.A3C), ACER: lrm.ACERSettings(s.ACER), PPO: lrm.PPOSettings(s.PPO),
	}
}

// firstReleasePresets returns the settings of Paper and Default in the first
// release, which did not store them in its checkpoints. They never change.
func firstReleasePresets() []storedSettings {
	paper := storedSettings{
		Steps: 3_000_000, States: 10, WarmUp: 200_000, TraceLimit: 1_000_000, CutOff: 10_000,
		Agent: storedAgentSettings{
			Epsilon: 0.1, Gamma: 0.9, RandomSteps: 50_000, Layers: 4, Width: 64, Rate: 5e-5, Batch: 32, Buffer: 100_000, SyncEvery: 100,
			Baseline: storedBaselineSettings{
				Frames: 10, Draw: true, Entropy: 0.01, A3C: storedA3CSettings{8, 20},
				ACER: storedACERSettings{20, 16, 4, 50_000, 10, 0, 0.99}, PPO: storedPPOSettings{32, 8, 4, 4, 0.95, 0},
			},
		},
	}
	defaults := storedSettings{
		Steps: 500_000, States: 10, WarmUp: 50_000, RelearnGap: 10_000, TraceLimit: 300_000, CutOff: 10_000,
		Agent: storedAgentSettings{
			Epsilon: 0.1, Gamma: 0.97, Layers: 2, Width: 64, Rate: 1e-3, Batch: 32, Buffer: 1_000_000, SyncEvery: 250,
			Counted: true, Cells: 4096, Updates: 20, Tolerance: 0.04, Lookahead: 100, Squash: true, Advantage: 20, Cautious: true, Optimism: 3, DeadEnd: 300,
			Baseline: storedBaselineSettings{
				Frames: 10, Hidden: 64, Rate: 1e-3, Entropy: 0.01, A3C: storedA3CSettings{8, 20},
				ACER: storedACERSettings{20, 16, 4, 50_000, 10, 1, 0.99}, PPO: storedPPOSettings{32, 8, 4, 4, 0.95, 0.2},
			},
		},
	}
	return []storedSettings{paper, defaults}
}

type storedComponent struct {
	Properties []storedProperty
	IsDefault  bool
}

type storedProperty struct{ Path, Value string }

func encodeComponent(c component) storedComponent {
	properties := mapSlice(c.properties, func(p property) storedProperty { return storedProperty{Path: p.path, Value: p.value} })
	return storedComponent{Properties: properties, IsDefault: c.isDefault}
}

func (s storedComponent) decode() component {
	properties := mapSlice(s.Properties, func(p storedProperty) property { return property{path: p.Path, value: p.Value} })
	return component{properties: properties, isDefault: s.IsDefault}
}
