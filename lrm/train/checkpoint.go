package train

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A checkpoint is the content of a saved session.
type checkpoint struct {
	run      *Run // its Agent is not part of it
	loop     loopState
	metadata configMetadata
	agent    []byte           // written by the agent's Save
	pending  []pendingEpisode // those that asynchronous workers had not finished
}

// Save writes a checkpoint: the run so far, and the state that [Resume] needs.
func (s *Session) Save(w io.Writer) error {
	agent, err := saveAgent(s.run.Agent)
	if err != nil {
		return err
	}
	c := checkpoint{run: s.run, loop: s.loopState, metadata: s.metadata, agent: agent}
	if s.workers != nil {
		c.pending = s.workers.unfinishedEpisodes()
	}
	return runFormat.write(w, encodeCheckpoint(c))
}

func readCheckpoint(r io.Reader) (checkpoint, error) {
	stored, err := runFormat.read(r)
	if err != nil {
		return checkpoint{}, err
	}
	c := stored.decode()
	c.run.recordEpisodes(c.pending)
	return c, nil
}

// ReadRun reads what [Session.Save] wrote, without the agent. A given machine
// of a user-defined type is not stored, so the run's Machine is then nil.
func ReadRun(r io.Reader) (*Run, error) {
	c, err := readCheckpoint(r)
	return c.run, err
}

// Resume reads what [Session.Save] wrote. The arguments must be those that the
// session was started with, except that config.Steps may differ. Otherwise the
// error names the field that differs.
//
// A change between releases is no difference. A setting that the checkpoint
// predates takes its value from config. A setting that was left at a preset's
// value keeps the checkpoint's, even if the preset has changed. The objective
// and learner of an earlier [Default] are replaced by those of the current one.
func Resume(r io.Reader, newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config Config) (*Session, error) {
	c, err := readCheckpoint(r)
	if err != nil {
		return nil, err
	}
	s, err := openSession(newEnv, func(newEnv lrm.EnvFactory) (*Session, error) { return c.restoreSession(newEnv, newAgent, config) })
	if err != nil {
		return nil, fmt.Errorf("resume: %w", err)
	}
	return s, nil
}

func (c checkpoint) restoreSession(newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config Config) (*Session, error) {
	settings, presets, err := reconcileSettings(config.Settings, c.run.Settings, c.metadata.presets)
	if err != nil {
		return nil, err
	}
	config.Settings = settings
	s, err := newSession(newEnv, newAgent, config)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(
		checkMachine(s.config.Machine, c.run),
		checkTask(s.run.Task, c.run.Task),
		s.metadata.objective.checkAgainst(c.metadata.objective),
		s.metadata.learner.checkAgainst(c.metadata.learner),
	); err != nil {
		return nil, err
	}

	c.run.Settings, c.run.Task, c.run.Agent = settings, s.run.Task, s.run.Agent
	c.loop.exploration = cmp.Or(c.loop.exploration, s.exploration)
	s.run, s.loopState, s.rng, s.metadata.presets = c.run, c.loop, rand.New(c.loop.rngSource), presets
	if s.config.Machine != nil {
		s.run.Machine = s.config.Machine
	} else if !s.isWarmingUp() {
		s.updatePredictions()
	}
	if err := loadAgent(s.run.Agent, c.agent, s.run.MachineAt(s.run.Steps)); err != nil {
		return nil, err
	}
	s.publishRetainedPolicy()
	if err := s.checkSeed(); err != nil {
		return nil, err
	}
	return s, s.replayEpisode()
}

// replayEpisode restores the environment's state by repeating the actions of the unfinished episode.
func (s *Session) replayEpisode() error {
	if len(s.run.Episodes) == 0 {
		return nil
	}
	last := s.run.Episodes[len(s.run.Episodes)-1]
	if last.Status != lrm.Running {
		return nil
	}
	for saved := range s.run.Moments(last.Start, s.run.Steps) {
		var err error
		if saved.Action == lrm.NoAction {
			err = s.episode.reset(last.Seed, s.currentMachine())
		} else {
			_, err = s.episode.step(saved.Action, false)
		}
		if err != nil {
			return err
		}
		if replayed := s.episode.lastRecord(); replayed.Step != saved.Step || replayed.Position != saved.Position {
			return fmt.Errorf("at step %d the environment does not repeat its episode: it ignores its seed, or has changed", saved.Time)
		}
	}
	return nil
}

func saveAgent(agent lrm.Agent) ([]byte, error) {
	var data bytes.Buffer
	if err := agent.Save(&data); err != nil {
		return nil, fmt.Errorf("saving the agent: %w", err)
	}
	return data.Bytes(), nil
}

func loadAgent(agent lrm.Agent, data []byte, m lrm.Automaton) error {
	if err := agent.Load(bytes.NewReader(data), m); err != nil {
		return fmt.Errorf("loading the agent: %w", err)
	}
	return nil
}
