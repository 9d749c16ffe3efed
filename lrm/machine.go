package lrm

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// An Automaton is a reward machine, as training and scoring use it. A [Machine],
// which is a transition table, and a [RuleMachine], which has formulas, implement it.
type Automaton interface {
	// States returns the number of states, which are numbered from 0.
	States() int
	// Initial returns u0.
	Initial() int
	// Step reads l in u. It returns δu(u, l), δr(u, l), and whether the task
	// has ended. next is a valid state even if ended is true.
	Step(u int, l Label) (next int, reward float64, ended bool)
}

// ReadsFirstLabel reports whether m reads the first label of a trace. The paper's machines
// do not. An [Automaton] does if it has a method ReadsFirstLabel that returns true.
func ReadsFirstLabel(m Automaton) bool {
	reader, ok := m.(interface{ ReadsFirstLabel() bool })
	return ok && reader.ReadsFirstLabel()
}

// StartState returns x(0), the state of m after the first label of a trace: δu(u0, first)
// if m [ReadsFirstLabel], and otherwise u0. No action led to the first label, so it gives
// no reward and does not end the task.
func StartState(m Automaton, first Label) int {
	u := m.Initial()
	if ReadsFirstLabel(m) {
		u, _, _ = m.Step(u, first)
	}
	return u
}

// Walk yields each step t of a trace with x(t), the machine's state after that
// step's label; x(0) is [StartState]. It stops after a step that ends the task.
func Walk(m Automaton, trace Trace) iter.Seq2[int, int] {
	return func(yield func(t, u int) bool) {
		u, ended := 0, false
		isSelfLoop := false // the previous label was a self-loop, so a repeat of it needs no lookup
		for t, step := range trace.Steps {
			if t == 0 {
				u = StartState(m, step.Label)
			} else if !isSelfLoop || step.Label != trace.Steps[t-1].Label {
				previous := u
				u, _, ended = m.Step(u, step.Label)
				isSelfLoop = u == previous
			}
			if !yield(t, u) || ended {
				return
			}
		}
	}
}

// A Transition says that reading Label in From leads to To and gives Reward.
type Transition struct {
	From   int     `json:"from"`
	Label  Label   `json:"label"`
	To     int     `json:"to"`
	Reward float64 `json:"reward,omitzero"`
	// Output is the output symbol of an imported Mealy machine. It does not affect [Machine.Step].
	Output string `json:"output,omitzero"`
	// Terminal says that the environment ends the episode on this transition. Diagrams and
	// files show it as an edge to a terminal state. It does not affect [Machine.Step].
	Terminal bool `json:"terminal,omitzero"`
}

// A stateLabel is a pair (u, l).
type stateLabel struct {
	state int
	label Label
}

func (s stateLabel) compare(other stateLabel) int {
	return cmp.Or(cmp.Compare(s.state, other.state), s.label.Compare(other.label))
}

// A Machine is a reward machine held as a transition table. It starts in state 0,
// and a missing transition is a self-loop with reward 0, unless one of its
// [Machine.Rules] matches. It is immutable.
type Machine struct {
	states      int
	table       map[stateLabel]Transition
	annotations Annotations

	rules           *RuleMachine // δu outside the table, or nil
	filter          *LabelFilter
	readsFirstLabel bool
}

// MaxStates is the maximum number of states in a machine.
const MaxStates = 10_000

// NewMachine returns the machine with the given number of states and transitions.
func NewMachine(states int, transitions ...Transition) (*Machine, error) {
	if err := checkStateCount(states); err != nil {
		return nil, err
	}
	return (&Machine{states: states}).WithTransitions(transitions...)
}

// WithTransitions returns a machine that differs from m only in its table.
func (m *Machine) WithTransitions(transitions ...Transition) (*Machine, error) {
	changed := *m
	changed.table = make(map[stateLabel]Transition, len(transitions))
	for _, t := range transitions {
		if min(t.From, t.To) < 0 || max(t.From, t.To) >= m.states {
			return nil, fmt.Errorf("the transition from %d to %d on %v is out of range: the states are 0 to %d", t.From, t.To, t.Label, m.states-1)
		}
		key := stateLabel{t.From, t.Label}
		if existing, ok := changed.table[key]; ok && existing != t {
			return nil, fmt.Errorf("the machine is nondeterministic: state %d has two different transitions on %v", t.From, t.Label)
		}
		changed.table[key] = t
	}
	changed.deleteImplicitSelfLoops()
	return &changed, nil
}

// deleteImplicitSelfLoops deletes the self-loops that m would take without them.
func (m *Machine) deleteImplicitSelfLoops() {
	maps.DeleteFunc(m.table, func(_ stateLabel, t Transition) bool {
		return t == Transition{From: t.From, Label: t.Label, To: t.From} && m.FollowRules(t.From, t.Label) == t.From
	})
}

func checkStateCount(states int) error {
	if states < 1 || states > MaxStates {
		return fmt.Errorf("a machine must have 1 to %d states, not %d", MaxStates, states)
	}
	return nil
}

// OneState returns the machine with one state, and therefore no memory.
func OneState() *Machine { return &Machine{states: 1} }

// States returns the number of states.
func (m *Machine) States() int { return m.states }

// Initial returns u0, which is 0.
func (m *Machine) Initial() int { return 0 }

// ReadsFirstLabel reports whether the machine reads the first label of a trace: see [StartState].
func (m *Machine) ReadsFirstLabel() bool { return m.readsFirstLabel }

// WithFirstLabel returns a machine with the same transitions, which reads the first
// label of a trace if isRead is true. A task needs that if its cue is shown only at the start.
func (m *Machine) WithFirstLabel(isRead bool) *Machine {
	changed := *m
	changed.readsFirstLabel = isRead
	return &changed
}

// Step returns δu(u, l) and δr(u, l). ended is always false: the environment ends episodes.
func (m *Machine) Step(u int, l Label) (next int, reward float64, ended bool) {
	if t, ok := m.table[stateLabel{u, l}]; ok {
		return t.To, t.Reward, false
	}
	return m.FollowRules(u, l), 0, false
}

// Transitions returns the table, sorted by state and label. It omits each self-loop that
// has no reward or output, is not terminal, and does not override one of the [Machine.Rules].
func (m *Machine) Transitions() []Transition {
	transitions := make([]Transition, 0, len(m.table))
	for _, key := range slices.SortedFunc(maps.Keys(m.table), stateLabel.compare) {
		transitions = append(transitions, m.table[key])
	}
	return transitions
}

// Edges returns the transitions of the table that change the state.
func (m *Machine) Edges() []Transition {
	return slices.DeleteFunc(m.Transitions(), func(t Transition) bool { return t.From == t.To })
}

// WithRewards returns a machine with the same δu, whose δr(u, l) is the mean reward seen on
// reading l in u. A transition is [Transition.Terminal] if the traces take it only as the last
// step of a terminal trace. The traces should be uncompressed. The result has no outputs and
// no accepting states, which would contradict the new rewards.
func (m *Machine) WithRewards(traces *Traces) *Machine {
	return m.WithPredictedRewards(Predict(m, traces))
}

// WithPredictedRewards is [Machine.WithRewards] for traces that p, the predictions of m, has already counted.
func (m *Machine) WithPredictedRewards(p *Predictions) *Machine {
	estimated := *m
	estimated.table, estimated.annotations = map[stateLabel]Transition{}, Annotations{}
	if m.rules != nil {
		estimated.annotations.Inputs = m.annotations.Inputs
	}
	for key, t := range m.table {
		estimated.table[key] = Transition{From: t.From, Label: t.Label, To: t.To}
	}
	for key, stats := range p.stats {
		if isTerminal := stats.isTerminal(); stats.Reward != 0 || isTerminal {
			to, _, _ := m.Step(key.state, key.label)
			estimated.table[key] = Transition{From: key.state, Label: key.label, To: to, Reward: stats.Reward, Terminal: isTerminal}
		}
	}
	estimated.deleteImplicitSelfLoops()
	return &estimated
}

// String returns the numbers of states and of edges or rules, and says if the machine reads the first label.
func (m *Machine) String() string {
	if m.rules != nil {
		return describeMachine(m.states, formatCount(len(m.Rules()), "rule"), m.readsFirstLabel)
	}
	return describeMachine(m.states, formatCount(len(m.Edges()), "edge"), m.readsFirstLabel)
}

func describeMachine(stateCount int, edges string, readsFirstLabel bool) string {
	text := "a machine with " + formatCount(stateCount, "state") + " and " + edges
	if readsFirstLabel {
		text += " that reads the first label"
	}
	return text
}

// formatCount returns count with the singular or plural of noun.
func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
