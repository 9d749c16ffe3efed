package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

// A Session is a run in progress.
type Session struct {
	loopState
	config      Config
	metadata    configMetadata
	run         *Run
	rng         *rand.Rand
	episode     *episodeRunner
	predictions *lrm.Predictions // of the learned machine on the compressed traces; nil if searches are scheduled
	workers     *workerPool      // nil unless the agent is asynchronous

	runPredictions *lrm.Predictions // of the learned machine on every finished episode, or nil
	newEnv         lrm.EnvFactory
	newAgent       lrm.AgentFactory
	evaluationEnv  lrm.Env // nil before the first evaluation
	envs           *envCloser
}

// loopState is the state of the training loop that is not part of the run or the agent.
type loopState struct {
	rngSource       *rand.PCG
	addedTraceSteps int             // the number of steps in the traces, not counting the warm-up
	pendingCause    Cause           // of the next relearning
	retained        *retainedPolicy // or nil
	exploration     *exploration    // nil unless the run needs observation IDs
}

// Start validates its arguments and returns a session that has taken no step. [Session.Continue]
// trains it, and [Session.Close] releases its environments.
func Start(newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config Config) (*Session, error) {
	return openSession(newEnv, func(newEnv lrm.EnvFactory) (*Session, error) { return startSession(newEnv, newAgent, config) })
}

func startSession(newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config Config) (*Session, error) {
	s, err := newSession(newEnv, newAgent, config)
	if err != nil || s.config.Machine == nil {
		return s, err
	}
	if err := lrm.FilterOf(s.config.Machine).CheckDetectors(s.run.Task.Features); err != nil {
		return nil, err
	}
	if err := checkPropositions(s.config.Machine, s.episode.env); err != nil {
		return nil, err
	}
	return s, s.adoptMachine(s.config.Machine)
}

func newSession(newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config Config) (*Session, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	episode, err := newEpisodeRunner(newEnv(), config.usesMachineRewards())
	if err != nil {
		return nil, err
	}
	s := &Session{config: config, newEnv: newEnv, newAgent: newAgent, episode: episode, rngSource: rand.NewPCG(config.Seed, loopStream)}
	s.rng = rand.New(s.rngSource)
	s.run = &Run{Settings: config.Settings, Traces: new(lrm.Traces), Located: episode.located != nil}
	s.run.Task = lrm.Task{
		Features: len(episode.observation), Actions: episode.env.Actions(), MachinePays: config.usesMachineRewards(),
		Seed: s.rng.Uint64(), Settings: config.Agent,
	}
	if mapped, ok := episode.env.(lrm.Mapped); ok {
		s.run.Map = new(mapped.Map())
	}
	if named, ok := episode.env.(lrm.NamedActions); ok {
		s.run.Traces.Actions = named.ActionNames()
	}
	if s.run.Agent, err = newAgent(s.run.Task); err != nil {
		return nil, err
	}
	if _, s.run.Baseline = s.run.Agent.(lrm.Baseline); s.run.Baseline && !config.usesMachineRewards() {
		if config.Machine != nil && config.Machine.States() > 1 {
			return nil, errors.New("the agent is a baseline, which has no use for a machine unless MachinePays is set")
		}
		s.config.Machine = lrm.OneState()
	}
	if agent, ok := s.run.Agent.(lrm.Asynchronous); ok {
		s.workers = &workerPool{agent: agent, newEnv: newEnv}
	}
	if s.config.Machine == nil && (config.Exploration > 0 || config.Objective == lrm.LikelihoodObjective{}) {
		s.exploration = newExploration(s.run.Task.Actions)
		s.run.Traces.EntryNames = lrm.EntryNamesOf(episode.env, s.run.Task.Features)
	}
	s.metadata = newConfigMetadata(s.config)
	if _, isTabu := config.Learner.(search.Tabu); isTabu && config.Objective == (lrm.LikelihoodObjective{}) {
		s.config.Objective = lrm.DefaultObjective{}
	}
	return s, nil
}

// loopStream selects a random stream that differs from that of [lrm.Collect] for the same seed.
const loopStream = 1

// Run returns the run so far. It changes as the session continues.
func (s *Session) Run() *Run { return s.run }

func (s *Session) isWarmingUp() bool { return s.run.Machine == nil }

// currentMachine returns the run's machine, or the one-state machine during the warm-up.
func (s *Session) currentMachine() lrm.Automaton {
	if s.isWarmingUp() {
		return lrm.OneState()
	}
	return s.run.Machine
}

func (s *Session) adoptMachine(m lrm.Automaton) error {
	s.run.setMachine(m)
	return s.run.Agent.Adopt(m, s.run.Traces)
}

// appendTrace adds a trace to the run's traces. Past TraceLimit it evicts the oldest, except those of the
// warm-up or, if searches are scheduled, the first half, which explored the most.
func (s *Session) appendTrace(trace lrm.Trace) {
	traces := s.run.Traces
	traces.List = append(traces.List, trace)
	if s.isWarmingUp() {
		return
	}
	s.addedTraceSteps += len(trace.Steps)
	if s.addedTraceSteps <= s.config.TraceLimit {
		return
	}
	// Evict a quarter at a time, since each eviction recomputes the predictions.
	start := s.run.Relearnings[0].TraceCount
	for keptSteps := 0; s.config.isScheduled() && keptSteps+len(traces.List[start].Steps) <= s.config.TraceLimit/2; start++ {
		keptSteps += len(traces.List[start].Steps)
	}
	end := start
	for ; s.addedTraceSteps > s.config.TraceLimit*3/4 && end < len(traces.List)-1; end++ {
		s.addedTraceSteps -= len(traces.List[end].Steps)
	}
	traces.List = slices.Delete(traces.List, start, end)
	s.updatePredictions()
}

// searchMachine runs the learner, and scores its machine and the current one, which may be nil.
func (s *Session) searchMachine(ctx context.Context, current *lrm.Machine) (Relearning, error) {
	start, traces := time.Now(), s.run.Traces
	problem := lrm.Problem{
		Traces: traces, States: s.config.stateLimit(), Objective: s.config.Objective, Start: current,
		Seed: rand.NewPCG(s.config.Seed, uint64(s.run.Steps)).Uint64(),
	}
	if s.config.Objective == (lrm.LikelihoodObjective{}) && !s.exploration.cells.IsExact() && len(traces.Propositions()) > 0 {
		// Each cluster has too few visits to show what a state predicts, so labels are scored instead.
		problem.Objective, problem.States = lrm.DefaultObjective{}, min(s.config.Settings.stateLimit(false), search.MaxStates)
		if current != nil && current.States() > problem.States {
			problem.Start = nil
		}
	}
	result, err := s.config.Learner.Learn(ctx, problem)
	if ctx.Err() != nil {
		return Relearning{}, ctx.Err() // a partial result would change the run, so the search is repeated on resuming
	}
	if err != nil {
		return Relearning{}, fmt.Errorf("learning a machine: %w", err)
	}
	prepared := problem.PrepareTraces(traces)
	if current == nil {
		current = lrm.OneState()
	}
	r := Relearning{
		Step: s.run.Steps, Cause: s.pendingCause, Machine: result.Machine,
		Before: problem.Objective.Score(current, prepared), After: problem.Objective.Score(result.Machine, prepared),
		Cost: lrm.Cost(result.Machine, lrm.FilterOf(result.Machine).ApplyToTraces(traces).Compress()), TraceCount: len(traces.List), TraceSteps: traces.Len(),
	}
	r.Duration = time.Since(start)
	return r, nil
}
