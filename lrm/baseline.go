package lrm

// A Baseline is an agent with its own memory instead of a machine. It is
// trained with no warm-up and no relearning, and ignores machine states.
type Baseline interface {
	Agent
	// NewEpisodePolicy returns the policy for one evaluation episode. Using it does not modify the agent.
	NewEpisodePolicy() (RecurrentPolicy, error)
}

// A RecurrentPolicy is called with each observation of one episode in order, and returns
// a score for each action. The greedy policy takes the action of highest score.
type RecurrentPolicy func(o Observation) ([]float64, error)

// Asynchronous is a baseline that learns from several environments at once, as A3C does.
type Asynchronous interface {
	Baseline
	// Workers returns new workers, each at the start of an episode. They are
	// called concurrently with each other, but never with the agent's own methods.
	Workers() []Worker
}

// A Worker acts and learns in its own environment.
type Worker interface {
	Act(o Observation, u int) (int, error)
	Learn(e Experience) error
}
