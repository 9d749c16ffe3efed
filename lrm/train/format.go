package train

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/explorer"
	"github.com/lrm-go/rewardmachines/lrm/internal/quantizer"
)

// This file and format_settings.go define format 1 of saved runs and policies.
// Gob matches fields by name and decodes a missing one as zero, so a field may
// be added, but never renamed or retyped. Machines, traces and labels define
// their stored form in package lrm. The values of [lrm.Status] and [Cause] are stored as they are.

type storedCheckpoint struct {
	Run     storedRun
	History storedHistory
	Machine *lrm.Machine     // nil during the warm-up, or if the given machine is not a table
	Rules   *lrm.RuleMachine // the given machine, if it is written with formulas
	Loop    storedLoop
	Agent   []byte
	Open    []storedPendingEpisode

	// These are absent from the checkpoints of the first release.
	Presets            []storedSettings
	Objective, Learner storedComponent
}

type storedPolicy struct {
	Note     string
	Task     storedTask
	Settings storedSettings
	Table    *lrm.Machine
	Rules    *lrm.RuleMachine
	Agent    []byte

	NeedsFirstLabel bool
}

type storedHistory struct {
	Packed [][]byte // each is a storedBlock, as a gob inside flate
	Open   storedBlock
}

type storedLoop struct {
	Random  *rand.PCG
	Added   int
	Pending Cause

	Retained    *storedRetainedPolicy
	Exploration *storedExploration
}

type storedExploration struct {
	Cells                                        quantizer.Stored
	ObservationIDs                               []int32
	Explorer                                     explorer.Stored
	Visited                                      [][2]int32
	TurnSteps, StartStep, StepCount, RepeatCount int
	HasGain, HasLoss                             bool
}

func encodeExploration(x *exploration) *storedExploration {
	if x == nil {
		return nil
	}
	stored := &storedExploration{
		Cells: x.cells.Encode(), ObservationIDs: x.observationIDs, Explorer: x.explorer.Encode(),
		StartStep: x.startStep, StepCount: x.stepCount, RepeatCount: x.repeatCount, TurnSteps: x.turnSteps, HasGain: x.hasGain, HasLoss: x.hasLoss,
	}
	for visit := range x.visited {
		stored.Visited = append(stored.Visited, [2]int32{visit.cell, visit.state})
	}
	slices.SortFunc(stored.Visited, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
	return stored
}

func (s *storedExploration) decode() *exploration {
	if s == nil {
		return nil
	}
	x := &exploration{
		cells: s.Cells.Decode(), observationIDs: s.ObservationIDs, explorer: s.Explorer.Decode(), visited: map[cellState]bool{},
		startStep: s.StartStep, stepCount: s.StepCount, repeatCount: s.RepeatCount, turnSteps: s.TurnSteps, hasGain: s.HasGain, hasLoss: s.HasLoss,
	}
	for _, visit := range s.Visited {
		x.visited[cellState{visit[0], visit[1]}] = true
	}
	return x
}

type storedRetainedPolicy struct {
	Policy       *storedFinalPolicy
	TrainedSteps int
	Agent        []byte
}

func encodeRetainedPolicy(p *retainedPolicy) *storedRetainedPolicy {
	if p == nil {
		return nil
	}
	return &storedRetainedPolicy{Policy: encodeFinalPolicy(&p.FinalPolicy), TrainedSteps: p.trainedSteps, Agent: p.agent}
}

func (s *storedRetainedPolicy) decode() *retainedPolicy {
	if s == nil || s.Policy == nil {
		return nil
	}
	return &retainedPolicy{FinalPolicy: *s.Policy.decode(), trainedSteps: s.TrainedSteps, agent: s.Agent}
}

func encodeCheckpoint(c checkpoint) *storedCheckpoint {
	stored := &storedCheckpoint{
		Run:     encodeRun(c.run),
		History: storedHistory{Packed: c.run.history.compressed, Open: encodeBlock(c.run.history.current)},
		Loop:    storedLoop{Random: c.loop.rngSource, Added: c.loop.addedTraceSteps, Pending: c.loop.pendingCause, Retained: encodeRetainedPolicy(c.loop.retained), Exploration: encodeExploration(c.loop.exploration)},
		Agent:   c.agent,
		Open:    mapSlice(c.pending, encodePendingEpisode),

		Presets:   mapSlice(c.metadata.presets, encodeSettings),
		Objective: encodeComponent(c.metadata.objective),
		Learner:   encodeComponent(c.metadata.learner),
	}
	stored.Machine, stored.Rules = encodeMachine(c.run.Machine)
	return stored
}

func (s *storedCheckpoint) decode() checkpoint {
	run := s.Run.decode()
	run.Machine = decodeMachine(s.Machine, s.Rules)
	run.history = history{compressed: s.History.Packed, current: s.History.Open.decode()}
	presets := s.Presets
	if presets == nil {
		presets = firstReleasePresets()
	}
	return checkpoint{
		run:      run,
		loop:     loopState{rngSource: s.Loop.Random, addedTraceSteps: s.Loop.Added, pendingCause: s.Loop.Pending, retained: s.Loop.Retained.decode(), exploration: s.Loop.Exploration.decode()},
		metadata: configMetadata{presets: mapSlice(presets, storedSettings.decode), objective: s.Objective.decode(), learner: s.Learner.decode()},
		agent:    s.Agent,
		pending:  mapSlice(s.Open, storedPendingEpisode.decode),
	}
}

// encodeMachine returns m as whichever type it has. Both are nil for any other type.
func encodeMachine(m lrm.Automaton) (table *lrm.Machine, rules *lrm.RuleMachine) {
	table, _ = m.(*lrm.Machine)
	rules, _ = m.(*lrm.RuleMachine)
	return table, rules
}

// decodeMachine returns whichever machine is not nil, or nil.
func decodeMachine(table *lrm.Machine, rules *lrm.RuleMachine) lrm.Automaton {
	switch {
	case table != nil:
		return table
	case rules != nil:
		return rules
	}
	return nil
}

type storedRun struct {
	Settings    storedSettings
	Task        storedTask
	Steps       int
	Curve       []storedPoint
	Visits      []int
	Relearnings []storedRelearning
	Traces      *lrm.Traces
	Baseline    bool
	Episodes    []storedEpisode
	Located     bool
	Map         *storedMap

	Evaluations       []storedEvaluation
	EvaluationFailure string
	Final             *storedFinalPolicy
}

func encodeRun(r *Run) storedRun {
	return storedRun{
		Settings: encodeSettings(r.Settings), Task: encodeTask(r.Task), Map: encodeMap(r.Map),
		Steps: r.Steps, Visits: r.Visits, Traces: r.Traces, Baseline: r.Baseline, Located: r.Located,
		Curve:       mapSlice(r.Curve, encodePoint),
		Relearnings: mapSlice(r.Relearnings, encodeRelearning),
		Episodes:    mapSlice(r.Episodes, encodeEpisode),
		Evaluations: mapSlice(r.Evaluations, encodeEvaluation), EvaluationFailure: r.EvaluationFailure, Final: encodeFinalPolicy(r.Final),
	}
}

func (s storedRun) decode() *Run {
	return &Run{
		Settings: s.Settings.decode(), Task: s.Task.decode(), Map: s.Map.decode(),
		Steps: s.Steps, Visits: s.Visits, Traces: s.Traces, Baseline: s.Baseline, Located: s.Located,
		Curve:       mapSlice(s.Curve, storedPoint.decode),
		Relearnings: mapSlice(s.Relearnings, storedRelearning.decode),
		Episodes:    mapSlice(s.Episodes, storedEpisode.decode),
		Evaluations: mapSlice(s.Evaluations, storedEvaluation.decode), EvaluationFailure: s.EvaluationFailure, Final: s.Final.decode(),
	}
}

type storedEvaluation struct {
	Step, Episodes                      int
	Reward, Return, Length, SuccessRate float64
}

func encodeEvaluation(e GreedyEvaluation) storedEvaluation {
	return storedEvaluation{Step: e.Step, Episodes: e.Episodes, Reward: e.Reward, Return: e.Return, Length: e.Length, SuccessRate: e.SuccessRate}
}

func (s storedEvaluation) decode() GreedyEvaluation {
	return GreedyEvaluation{Step: s.Step, Episodes: s.Episodes, Reward: s.Reward, Return: s.Return, Length: s.Length, SuccessRate: s.SuccessRate}
}

type storedFinalPolicy struct {
	Step       int
	Evaluation *storedEvaluation
}

func encodeFinalPolicy(p *FinalPolicy) *storedFinalPolicy {
	if p == nil {
		return nil
	}
	stored := &storedFinalPolicy{Step: p.Step}
	if p.Evaluation != nil {
		stored.Evaluation = new(encodeEvaluation(*p.Evaluation))
	}
	return stored
}

func (s *storedFinalPolicy) decode() *FinalPolicy {
	if s == nil {
		return nil
	}
	p := &FinalPolicy{Step: s.Step}
	if s.Evaluation != nil {
		p.Evaluation = new(s.Evaluation.decode())
	}
	return p
}

// The conversions between identical structs below stop compiling if a field of the live type changes.

type storedPoint struct {
	Step   int
	Reward float64
}

func encodePoint(p Point) storedPoint { return storedPoint(p) }

func (s storedPoint) decode() Point { return Point(s) }

type storedRelearning struct {
	Step                   int
	Cause                  Cause
	Machine                *lrm.Machine
	Adopted                bool
	Before, After, Cost    float64
	TraceCount, TraceSteps int
	Duration               time.Duration
}

func encodeRelearning(r Relearning) storedRelearning { return storedRelearning(r) }

func (s storedRelearning) decode() Relearning { return Relearning(s) }

type storedEpisode struct {
	Start, Steps int
	Seed         uint64
	Reward       float64
	Status       lrm.Status
}

func encodeEpisode(e Episode) storedEpisode { return storedEpisode(e) }

func (s storedEpisode) decode() Episode { return Episode(s) }

type storedBlock struct {
	Path     *lrm.Traces // holds one trace; nil in an empty block
	States   []int
	Statuses []lrm.Status
}

func encodeBlock(b block) storedBlock {
	if len(b.states) == 0 {
		return storedBlock{}
	}
	return storedBlock{Path: lrm.NewTraces(b.trace), States: b.states, Statuses: b.statuses}
}

func (s storedBlock) decode() block {
	if s.Path == nil {
		return block{}
	}
	return block{trace: s.Path.List[0], states: s.States, statuses: s.Statuses}
}

type storedMap struct {
	Rooms     [][]int
	RoomNames []string
	Things    []storedObject
}

type storedObject struct {
	Name        string
	Row, Column int
}

func encodeMap(m *lrm.Map) *storedMap {
	if m == nil {
		return nil
	}
	objects := mapSlice(m.Objects, func(o lrm.Object) storedObject { return storedObject(o) })
	return &storedMap{Rooms: m.Rooms, RoomNames: m.RoomNames, Things: objects}
}

func (s *storedMap) decode() *lrm.Map {
	if s == nil {
		return nil
	}
	objects := mapSlice(s.Things, func(o storedObject) lrm.Object { return lrm.Object(o) })
	return &lrm.Map{Rooms: s.Rooms, RoomNames: s.RoomNames, Objects: objects}
}

type storedPendingEpisode struct {
	Seed    uint64
	Moments []storedStepRecord
}

type storedStepRecord struct {
	Step     storedStep
	Time     int
	State    int
	Status   lrm.Status
	Position storedPosition
}

type storedStep struct {
	Label  lrm.Label
	Action int
	Reward float64
}

type storedPosition struct{ X, Y float64 }

func encodePendingEpisode(e pendingEpisode) storedPendingEpisode {
	return storedPendingEpisode{Seed: e.seed, Moments: mapSlice(e.records, func(r StepRecord) storedStepRecord {
		return storedStepRecord{Step: storedStep(r.Step), Time: r.Time, State: r.State, Status: r.Status, Position: storedPosition(r.Position)}
	})}
}

func (s storedPendingEpisode) decode() pendingEpisode {
	return pendingEpisode{seed: s.Seed, records: mapSlice(s.Moments, func(r storedStepRecord) StepRecord {
		return StepRecord{Step: lrm.Step(r.Step), Time: r.Time, State: r.State, Status: r.Status, Position: lrm.Position(r.Position)}
	})}
}

// mapSlice applies convert to each element. It returns nil for an empty slice, as gob does.
func mapSlice[From, To any](from []From, convert func(From) To) []To {
	to := slices.Grow([]To(nil), len(from))
	for _, element := range from {
		to = append(to, convert(element))
	}
	return to
}
