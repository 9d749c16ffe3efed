package train

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A Policy is a trained agent with its machine, independent of the run that produced
// it. It acts greedily, and keeps the machine's state, or a baseline's memory, between calls.
type Policy struct {
	Machine lrm.Automaton
	// Note is free text that is saved with the policy, such as a description of its environment.
	Note string

	agent     lrm.Agent // an lrm.ActionValuer or an lrm.Baseline
	task      lrm.Task
	settings  Settings
	state     int
	recurrent lrm.RecurrentPolicy // a baseline's policy for the current episode

	needsFirstLabel bool // a first label may change the machine's state
}

// Policy returns the run's policy, which shares the run's agent. If that agent has not
// recovered from a reset, it returns the policy from before the reset instead: see [FinalPolicy].
func (r *Run) Policy() (*Policy, error) {
	loadPolicy := r.latestPolicy
	if r.loadRetained != nil {
		loadPolicy = r.loadRetained
	}
	p, err := loadPolicy()
	if err != nil {
		return nil, err
	}
	p.needsFirstLabel = r.needsFirstLabel(p.Machine)
	return p, nil
}

// latestPolicy returns the policy of Agent and Machine.
func (r *Run) latestPolicy() (*Policy, error) {
	_, isValuer := r.Agent.(lrm.ActionValuer)
	_, isBaseline := r.Agent.(lrm.Baseline)
	switch {
	case !isValuer && !isBaseline:
		return nil, errors.New("the run has no agent that gives action values: Agent implements neither lrm.ActionValuer nor lrm.Baseline")
	case r.Machine == nil:
		return nil, errors.New("the run has no policy yet: it stopped during the warm-up")
	}
	return &Policy{Machine: r.Machine, agent: r.Agent, task: r.Task, settings: r.Settings, state: r.Machine.Initial()}, nil
}

// needsFirstLabel reports whether the first label of any of the run's episodes changes the
// state of m. If there are no episodes, it reports whether m reads the first label. Detected propositions do not count.
func (r *Run) needsFirstLabel(m lrm.Automaton) bool {
	if !lrm.ReadsFirstLabel(m) {
		return false
	}
	if len(lrm.FilterOf(m).Detectors()) > 0 {
		return lrm.NeedsLabels(m)
	}
	for record := range r.Moments(0, r.Steps) {
		if record.Action == lrm.NoAction && lrm.StartState(m, record.Label) != m.Initial() {
			return true
		}
	}
	return r.Steps == 0
}

// StartWithLabel begins an episode, and returns the action for its first observation o and first label l.
func (p *Policy) StartWithLabel(o lrm.Observation, l lrm.Label) (action int, err error) {
	p.state, p.recurrent = lrm.StartState(p.Machine, lrm.FilterOf(p.Machine).Apply(o, l)), nil
	return p.selectGreedyAction(o)
}

// Start is [Policy.StartWithLabel] without the label. It returns an error if
// the first label of any training episode changes the machine's state.
// A machine that detects its propositions in o needs no label.
func (p *Policy) Start(o lrm.Observation) (action int, err error) {
	if p.needsFirstLabel {
		return 0, errors.New("the machine's state depends on the first label: call Policy.StartWithLabel(o, env.Label()) instead of Start")
	}
	if len(lrm.FilterOf(p.Machine).Detectors()) > 0 {
		return p.StartWithLabel(o, lrm.Label{})
	}
	p.state, p.recurrent = p.Machine.Initial(), nil
	return p.selectGreedyAction(o)
}

// Next steps the machine on l, the label of the latest step, and returns the
// action for o, the observation of the same step.
func (p *Policy) Next(o lrm.Observation, l lrm.Label) (action int, err error) {
	p.state, _, _ = p.Machine.Step(p.state, lrm.FilterOf(p.Machine).Apply(o, l))
	return p.selectGreedyAction(o)
}

// Agent returns the agent whose values the policy follows. Its states are those of Machine.
func (p *Policy) Agent() lrm.Agent { return p.agent }

// State returns the machine's state.
func (p *Policy) State() int { return p.state }

func (p *Policy) selectGreedyAction(o lrm.Observation) (int, error) {
	if len(o) != p.task.Features {
		return 0, fmt.Errorf("the agent was trained on observations of length %d, not %d", p.task.Features, len(o))
	}
	values, err := p.computeValues(o)
	if err != nil {
		return 0, err
	}
	action := slices.Index(values, slices.Max(values))
	if action < 0 {
		return 0, fmt.Errorf("the action values are %v: check the observation for a NaN", values)
	}
	return action, nil
}

func (p *Policy) computeValues(o lrm.Observation) ([]float64, error) {
	baseline, ok := p.agent.(lrm.Baseline)
	if !ok {
		return p.agent.(lrm.ActionValuer).Values(o, p.state)
	}
	if p.recurrent == nil {
		recurrent, err := baseline.NewEpisodePolicy()
		if err != nil {
			return nil, err
		}
		p.recurrent = recurrent
	}
	return p.recurrent(o)
}

// Save writes the policy. Its machine must be a [*lrm.Machine] or a [*lrm.RuleMachine].
func (p *Policy) Save(w io.Writer) error {
	agent, err := saveAgent(p.agent)
	if err != nil {
		return err
	}
	stored := storedPolicy{Note: p.Note, Task: encodeTask(p.task), Settings: encodeSettings(p.settings), Agent: agent, NeedsFirstLabel: p.needsFirstLabel}
	if stored.Table, stored.Rules = encodeMachine(p.Machine); stored.Table == nil && stored.Rules == nil {
		return fmt.Errorf("a machine of type %T cannot be saved", p.Machine)
	}
	return policyFormat.write(w, &stored)
}

// LoadPolicy reads what [Policy.Save] wrote. newAgent must be the factory that created the agent.
func LoadPolicy(r io.Reader, newAgent lrm.AgentFactory) (*Policy, error) {
	return LoadPolicyByNote(r, func(string) (lrm.AgentFactory, error) { return newAgent, nil })
}

// LoadPolicyByNote is [LoadPolicy] for a program that selects the factory by the policy's Note.
func LoadPolicyByNote(r io.Reader, selectFactory func(note string) (lrm.AgentFactory, error)) (*Policy, error) {
	stored, err := policyFormat.read(r)
	if err != nil {
		return nil, err
	}
	newAgent, err := selectFactory(stored.Note)
	if err != nil {
		return nil, err
	}
	run := Run{Settings: stored.Settings.decode(), Task: stored.Task.decode(), Machine: decodeMachine(stored.Table, stored.Rules)}
	p, err := restorePolicy(run, newAgent, stored.Agent)
	if err != nil {
		return nil, err
	}
	p.Note, p.needsFirstLabel = stored.Note, stored.NeedsFirstLabel
	return p, nil
}

// restorePolicy returns the policy of a saved agent, with the Settings, Task and Machine of run.
func restorePolicy(run Run, newAgent lrm.AgentFactory, savedAgent []byte) (_ *Policy, err error) {
	if run.Agent, err = newAgent(run.Task); err != nil {
		return nil, err
	}
	p, err := run.latestPolicy()
	if err != nil {
		return nil, err
	}
	return p, loadAgent(p.agent, savedAgent, p.Machine)
}
