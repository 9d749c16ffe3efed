package lrm

import "io"

// An Experience is one transition: (⟨o, x⟩, a, r, ⟨o', x'⟩, done).
// Its observations are valid only during the call that receives it.
type Experience struct {
	Observation, NextObservation Observation
	Label, NextLabel             Label // as the environment gave them, before the machine's [LabelFilter]
	State, NextState             int   // of the machine
	Action                       int
	Reward                       float64
	Status                       Status // anything but Running means that a new episode follows
}

// An Agent learns a policy over observations and machine states.
//
// During the warm-up there is no machine yet: Act is not called, and Learn
// receives the exploring steps, in state 0, which the agent may store or ignore.
// With directed exploration, Learn of an [ActionValuer] also receives later steps that Act did not select.
type Agent interface {
	// Adopt replaces the agent's machine with m. traces are the raw traces that m was
	// learned from, and are empty for a given machine. It is called between episodes.
	Adopt(m Automaton, traces *Traces) error
	// Act selects an action for observation o in machine state u. It includes exploration.
	Act(o Observation, u int) (int, error)
	// Learn updates the policy with one experience.
	Learn(e Experience) error
	// Save writes all of the agent's state, including its random generator, but not its machine.
	Save(w io.Writer) error
	// Load restores what Save wrote into a new agent of the same task.
	// m is the machine that the saved agent had, or nil during the warm-up.
	Load(r io.Reader, m Automaton) error
}

// An ActionValuer is an agent with an action-value function. Its greedy policy takes the action of highest value.
type ActionValuer interface {
	// Values returns the value of each action for observation o in machine state u. It does not modify the agent.
	Values(o Observation, u int) ([]float64, error)
}

// A Task holds the arguments from which an agent is created.
type Task struct {
	Features    int  // the length of an observation
	Actions     int  // the number of actions
	MachinePays bool // the rewards come from the machine, so δr need not be estimated
	Seed        uint64
	Settings    AgentSettings
}

// An AgentFactory creates an untrained agent.
type AgentFactory = func(Task) (Agent, error)
