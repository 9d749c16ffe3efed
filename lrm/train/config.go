package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Config describes a run. Start from [Default] or [Paper] and change its fields.
type Config struct {
	Settings
	// Learner searches for the machine that minimises Objective. [search.Tabu] is too slow for
	// [lrm.LikelihoodObjective], so with that objective it minimises [lrm.DefaultObjective] instead.
	Learner   lrm.Learner
	Objective lrm.Objective
	// Machine, if set, is used for the whole run: there is no warm-up and no relearning.
	Machine lrm.Automaton
}

// Settings are the part of a [Config] that is plain data.
type Settings struct {
	Seed  uint64
	Steps int // the total, including the warm-up

	// States is u_max, the maximum number of states of a learned machine. 0 means 1,024 under
	// [lrm.LikelihoodObjective], which uses only those that the data supports, and otherwise [lrm.PaperStates].
	States int
	WarmUp int // t_w, the number of steps from which the first machine is learned

	// Exploration is the number of steps of directed exploration after the warm-up, in turns with the agent. Unless it is 0,
	// the warm-up is directed too, and exploration resumes whenever the agent stalls. At 0 the warm-up is random, as in the paper.
	Exploration int
	// RelearnGap is the minimum number of steps between two searches. Unless it is 0, every episode is added to the
	// traces, and a search starts when the run has doubled in length or, after an adoption or a stall, grown by 10% to 40%.
	// At 0, only an episode with a misprediction is added, and it starts a search at once, as in the paper.
	RelearnGap int
	// TraceLimit is the maximum number of steps in the traces, not counting the warm-up.
	TraceLimit int
	// CutOff is the maximum number of steps in an episode.
	CutOff int

	// EvaluateEvery is the number of steps between two evaluations of the greedy policy, each
	// of EvaluationSteps steps in a second environment. They do not affect training. 0 disables them.
	EvaluateEvery, EvaluationSteps int

	// MachinePays replaces the environment's rewards with the given machine's.
	// It is implied for a machine that is not a table, such as one written with
	// formulas: that machine defines the task, and its terminal states end episodes.
	MachinePays bool

	Agent lrm.AgentSettings
}

// Validate returns an error that names the first invalid field.
func (c Config) Validate() error {
	err := cmp.Or(
		validate.AtLeast("Steps", c.Steps, 1),
		validate.AtLeast("CutOff", c.CutOff, 1),
		validate.AtLeast("EvaluateEvery", c.EvaluateEvery, 0),
		validate.AtLeast("EvaluationSteps", c.EvaluationSteps, min(1, c.EvaluateEvery)),
		c.Agent.Validate())
	switch {
	case err != nil:
		return err
	case c.Machine != nil:
		return validate.InRange("Machine's number of states", c.Machine.States(), 1, lrm.MaxStates)
	case c.MachinePays:
		return errors.New("MachinePays is set, but Machine is nil")
	case c.Learner == nil || c.Objective == nil:
		return errors.New("a run needs a Learner and an Objective, or a given Machine")
	}
	maxStates := lrm.MaxStates
	if limiter, ok := c.Learner.(lrm.StateLimiter); ok && c.Objective != (lrm.LikelihoodObjective{}) {
		maxStates = min(maxStates, limiter.MaxStates())
	}
	return cmp.Or(
		validate.InRange("States", cmp.Or(c.States, 1), 1, maxStates),
		validate.AtLeast("WarmUp", c.WarmUp, 1),
		validate.AtLeast("RelearnGap", c.RelearnGap, 0),
		validate.AtLeast("Exploration", c.Exploration, 0),
		validate.AtLeast("TraceLimit", c.TraceLimit, c.CutOff))
}

// WithPerfectMachine returns the configuration with Machine set to the environment's perfect machine.
func (c Config) WithPerfectMachine(newEnv lrm.EnvFactory) (Config, error) {
	solved, ok := newEnv().(lrm.Solved)
	if !ok {
		return c, errors.New("the environment has no perfect machine: it does not implement lrm.Solved")
	}
	c.Machine = solved.PerfectMachine()
	return c, nil
}

func (c Config) stateLimit() int {
	return c.Settings.stateLimit(c.Objective == lrm.LikelihoodObjective{})
}

func (s Settings) stateLimit(isLikelihood bool) int {
	if isLikelihood {
		return cmp.Or(s.States, search.StateLimit(lrm.LikelihoodObjective{}))
	}
	return cmp.Or(s.States, lrm.PaperStates)
}

func (c Config) usesMachineRewards() bool {
	_, isTable := c.Machine.(*lrm.Machine)
	return c.Machine != nil && (c.MachinePays || !isTable)
}

// checkPropositions returns an error if m names a proposition that env can never give.
// It checks nothing unless env is an [lrm.PropositionLister].
func checkPropositions(m lrm.Automaton, env lrm.Env) error {
	lister, ok := env.(lrm.PropositionLister)
	if !ok {
		return nil
	}
	known := slices.Sorted(slices.Values(lister.Propositions()))
	unknown := slices.DeleteFunc(listPropositions(m), func(p string) bool { return slices.Contains(known, p) || lrm.FilterOf(m).Detects(p) })
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("the machine names propositions that the environment does not have: %s (it has: %s)",
		strings.Join(unknown, ", "), cmp.Or(strings.Join(known, ", "), "none"))
}

// listPropositions returns the sorted propositions that m names, or nil for a machine of a user-defined type.
func listPropositions(m lrm.Automaton) (propositions []string) {
	var rules []lrm.Rule
	switch m := m.(type) {
	case *lrm.Machine:
		for _, transition := range m.Transitions() {
			propositions = append(propositions, transition.Label.Propositions()...)
		}
		rules = m.Rules()
	case *lrm.RuleMachine:
		rules = m.Spec().Rules
	}
	for _, rule := range rules {
		for _, literal := range slices.Concat(rule.Formula...) {
			propositions = append(propositions, literal.Proposition)
		}
	}
	propositions = slices.DeleteFunc(propositions, func(p string) bool { return p == lrm.TraceEnd }) // no episode has it
	slices.Sort(propositions)
	return slices.Compact(propositions)
}
