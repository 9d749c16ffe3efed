package qlearning

import "github.com/lrm-go/rewardmachines/lrm"

// A MachineCache is a machine with its prediction sets N and rewards δr, both
// estimated from the agent's experience. One lookup by label serves all states.
type MachineCache struct {
	States int
	Filter *lrm.LabelFilter // the methods take labels to which it has been applied

	predictions *lrm.Predictions
	machinePays bool
	edges       map[lrm.Label][]Edge
	predicted   map[[2]lrm.Label][]bool
}

// An Edge is the effect of one label in one state.
type Edge struct {
	Next     int     // δu(u, l)
	Reward   float32 // δr(u, l)
	Terminal bool
}

func newMachineCache(predictions *lrm.Predictions, machinePays bool) *MachineCache {
	return &MachineCache{
		States:      predictions.Automaton.States(),
		Filter:      lrm.FilterOf(predictions.Automaton),
		predictions: predictions, machinePays: machinePays,
		edges: map[lrm.Label][]Edge{}, predicted: map[[2]lrm.Label][]bool{},
	}
}

// StartState returns the machine's state after the first label of an episode.
func (m *MachineCache) StartState(first lrm.Label) int {
	return lrm.StartState(m.predictions.Automaton, first)
}

// Edges returns the effect of a label in each state.
func (m *MachineCache) Edges(l lrm.Label) []Edge {
	edges := m.edges[l]
	if edges == nil {
		edges = make([]Edge, m.States)
		for u := range edges {
			next, reward, terminal := m.predictions.Automaton.Step(u, l)
			if !m.machinePays {
				reward = m.predictions.Reward(u, l)
			}
			edges[u] = Edge{next, float32(reward), terminal}
		}
		m.edges[l] = edges
	}
	return edges
}

// IsPredicted reports, for each state u, whether next is in N(u, l).
func (m *MachineCache) IsPredicted(l, next lrm.Label) []bool {
	predicted := m.predicted[[2]lrm.Label{l, next}]
	if predicted == nil {
		predicted = make([]bool, m.States)
		for u := range predicted {
			predicted[u] = m.predictions.Expects(u, l, next)
		}
		m.predicted[[2]lrm.Label{l, next}] = predicted
	}
	return predicted
}

// AddExperience updates N and δr.
func (m *MachineCache) AddExperience(e lrm.Experience) {
	m.predictions.Add(e.State, e.Label, lrm.Step{Label: e.NextLabel, Action: e.Action, Reward: e.Reward})
	m.IsPredicted(e.Label, e.NextLabel)[e.State] = true
	if !m.machinePays {
		m.Edges(e.NextLabel)[e.State].Reward = float32(m.predictions.Reward(e.State, e.NextLabel))
	}
}

// IsEnvTerminal reports whether the environment terminated the episode, which
// then holds in every machine state, unlike a termination by the machine. m may be nil.
func (m *MachineCache) IsEnvTerminal(e lrm.Experience) bool {
	return e.Status == lrm.Terminal && (m == nil || !m.Edges(e.NextLabel)[e.State].Terminal)
}
