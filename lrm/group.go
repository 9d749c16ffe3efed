package lrm

// A GroupFactory returns one member for each of size runs whose agents then train
// together, such as in one graph on a GPU. It returns an error that wraps
// [errors.ErrUnsupported] if that agent, or those settings, can only train alone.
type GroupFactory = func(newAgent AgentFactory, settings AgentSettings, size int) ([]GroupMember, error)

// A GroupMember is one run's handle on a group. The agents of a group wait for each
// other at every step, so each run needs its own goroutine, and must call Leave when it stops.
type GroupMember interface {
	// NewAgent is the [AgentFactory] of the run.
	NewAgent(task Task) (Agent, error)
	// Leave lets the others continue without this member. Its agent remains usable alone.
	Leave() error
}
