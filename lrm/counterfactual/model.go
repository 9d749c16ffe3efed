package counterfactual

import "github.com/lrm-go/rewardmachines/lrm"

// A Model says what a step would have done in each state of a machine.
//
// The machine gives the next state. The environment may give the rewards and end the episodes,
// so the model records what followed each pair of state and label. For a pair that has
// not occurred, it uses the machine's reward.
type Model struct {
	machine lrm.Automaton
	columns map[lrm.Label][]entry // by label and state
}

// An entry describes one pair of state and label.
type entry struct {
	transition  Transition // the machine's
	isReachable bool       // the machine can be in this state after reading this label
	outcomes
}

// outcomes summarise the steps that read one label in one state.
type outcomes struct {
	reward                      float64 // of the latest step
	hasVaryingReward            bool
	hasTerminated, hasContinued bool
}

func (o outcomes) hasOccurred() bool { return o.hasTerminated || o.hasContinued }

// NewModel returns a model that has recorded no step.
func NewModel(m lrm.Automaton) *Model {
	return &Model{machine: m, columns: map[lrm.Label][]entry{}}
}

func (m *Model) lookupColumn(l lrm.Label) []entry {
	column, found := m.columns[l]
	if !found {
		column = make([]entry, m.machine.States())
		for u := range column {
			next, reward, ended := m.machine.Step(u, l)
			column[u].transition = Transition{From: u, To: next, Reward: reward, Terminal: ended}
			column[next].isReachable = column[next].isReachable || !ended
		}
		m.columns[l] = column
	}
	return column
}

// AddExperience records the reward and the status of a step.
func (m *Model) AddExperience(e lrm.Experience) {
	o := &m.lookupColumn(e.NextLabel)[e.State].outcomes
	o.hasVaryingReward = o.hasVaryingReward || o.hasOccurred() && o.reward != e.Reward
	o.reward = e.Reward
	if e.Status == lrm.Terminal {
		o.hasTerminated = true
	} else {
		o.hasContinued = true
	}
}

// AppendTransitions appends the transition that e's step would have made in each state, in
// ascending order. It includes [ActualTransition]. It omits a state that the machine cannot be
// in after e.Label, and one whose reward for e.NextLabel varies and so cannot be predicted.
func (m *Model) AppendTransitions(transitions []Transition, e lrm.Experience) []Transition {
	previous, column := m.lookupColumn(e.Label), m.lookupColumn(e.NextLabel)
	isEnvTerminal := e.Status == lrm.Terminal && !column[e.State].transition.Terminal
	for u := range column {
		if u == e.State {
			transitions = append(transitions, ActualTransition(e))
		} else if previous[u].isReachable && !column[u].hasVaryingReward {
			transitions = append(transitions, m.predictTransition(&column[u], isEnvTerminal))
		}
	}
	return transitions
}

// predictTransition returns e's transition, corrected by its outcomes. isEnvTerminal says
// whether the environment terminated the actual step, which decides where the outcomes do not.
func (m *Model) predictTransition(e *entry, isEnvTerminal bool) Transition {
	t := e.transition
	switch {
	case !e.hasOccurred():
		t.Terminal = t.Terminal || isEnvTerminal || completesTable(m.machine, t)
	case e.hasTerminated && e.hasContinued:
		t.Reward, t.Terminal = e.reward, isEnvTerminal
	default:
		t.Reward, t.Terminal = e.reward, e.hasTerminated
	}
	return t
}
