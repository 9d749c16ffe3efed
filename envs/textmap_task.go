package envs

import (
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A taskWorld is a text map with an ordered task. No observation or label shows taskState.
type taskWorld struct {
	*gridWorld[textMapState]
	taskState int
}

func (w *taskWorld) Reset(seed uint64) lrm.Observation {
	w.taskState = 0
	return w.gridWorld.Reset(seed)
}

func (w *taskWorld) Step(action int) (lrm.Observation, float64, lrm.Status) {
	observation, reward, status := w.gridWorld.Step(action)
	if index := w.state.occupiedItem; index != noItem && w.state.items[index].kind == placeKind {
		next := w.state.task.nextState(w.taskState, w.state.items[index].name)
		if next == taskComplete {
			return observation, reward + 1, lrm.Terminal
		}
		w.taskState = next
	}
	return observation, reward, status
}

// A solvedTaskWorld is a taskWorld that implements [lrm.Solved].
type solvedTaskWorld struct{ *taskWorld }

func (w solvedTaskWorld) PerfectMachine() *lrm.Machine { return w.state.perfectMachine }

func (w solvedTaskWorld) OptimalAction() int {
	// Only a cell in which the episode has ended has noAction.
	return max(0, int(w.state.optimalActions[w.taskState][w.state.cellIndex(w.position)]))
}

// solveTask checks m.task against the map. If the task's state is all that
// the agent must remember, it also computes the perfect machine and the optimal policy.
func (m *textMap) solveTask() error {
	if m.task == nil {
		return nil
	}
	for _, name := range m.task.names {
		if !slices.ContainsFunc(m.entries, func(e *legendEntry) bool { return e.kind == placeKind && e.name == name }) {
			return fmt.Errorf("line %d: the task names %.40q, but no place has that name", m.taskLine, name)
		}
	}
	if !m.dependsOnTaskOnly() {
		return nil
	}
	m.perfectMachine, m.optimalActions = m.buildPerfectMachine(), m.computeOptimalActions()
	if m.optimalActions[0][m.cellIndex(m.layout.start)] == noAction {
		return fmt.Errorf("line %d: the task cannot be completed: every path to one of its places crosses a goal", m.taskLine)
	}
	return nil
}

// dependsOnTaskOnly reports whether the map never changes, has no reward but
// the task's, and has labels that identify the task's places.
func (m *textMap) dependsOnTaskOnly() bool {
	for _, entry := range m.entries {
		changes := entry.count > 0 || entry.kind == keyKind || entry.kind == doorKind
		_, inTask := slices.BinarySearch(m.task.names, entry.name)
		if changes || entry.reward != 0 || inTask && (entry.kind != placeKind || slices.Contains(m.hiddenPropositions, entry.name)) {
			return false
		}
	}
	return true
}

// buildPerfectMachine returns the task's automaton as a machine over labels. The last
// transition is a self-loop with reward 1, because the environment ends the episode.
func (m *textMap) buildPerfectMachine() *lrm.Machine {
	namesByLabel := map[lrm.Label]string{}
	for _, item := range m.items {
		if item.kind == placeKind {
			namesByLabel[lrm.NewLabel(item.name, m.layout.roomNames[m.layout.roomAt(item.position)])] = item.name
		}
	}
	var transitions []lrm.Transition
	for state := range m.task.transitions {
		for label, name := range namesByLabel {
			if next := m.task.nextState(state, name); next == taskComplete {
				transitions = append(transitions, lrm.Transition{From: state, Label: label, To: state, Reward: 1})
			} else if next != state {
				transitions = append(transitions, lrm.Transition{From: state, Label: label, To: next})
			}
		}
	}
	return must(lrm.NewMachine(len(m.task.transitions), transitions...))
}

// noAction marks a pair of task state and cell from which the task cannot be completed.
const noAction = -1

func (m *textMap) cellIndex(c cell) int { return c.row*m.width + c.column }

// computeOptimalActions returns the first action of a shortest completion of the task,
// by task state and cell index. It searches breadth first, backward from the last subtask.
func (m *textMap) computeOptimalActions() [][]int8 {
	// A node is an agent that has entered position in taskState.
	type node struct {
		taskState int
		position  cell
	}
	// An arrival is a place's name with the task state that it leads to.
	type arrival struct {
		name      string
		nextState int
	}
	actions := make([][]int8, len(m.task.transitions))
	previousStates := map[arrival][]int{}
	for state, transitions := range m.task.transitions {
		actions[state] = slices.Repeat([]int8{noAction}, len(m.grid)*m.width)
		for name, next := range transitions {
			previousStates[arrival{name, next}] = append(previousStates[arrival{name, next}], state)
		}
	}
	var queue []node
	enqueueArrivals := func(position cell, nextState int) {
		if m.hasKind(position, placeKind) {
			for _, state := range previousStates[arrival{m.items[m.itemIndexAt[position]].name, nextState}] {
				queue = append(queue, node{state, position})
			}
		}
	}
	for _, item := range m.items {
		enqueueArrivals(item.position, taskComplete)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		state, target := queue[0].taskState, queue[0].position
		for action, opposite := range [...]int{Up: Down, Right: Left, Down: Up, Left: Right} {
			from := m.layout.findTarget(target, opposite)
			if m.layout.roomAt(from) == lrm.Wall || actions[state][m.cellIndex(from)] != noAction || m.hasKind(from, goalKind) {
				continue
			}
			actions[state][m.cellIndex(from)] = int8(action)
			if !m.hasKind(from, placeKind) || m.task.nextState(state, m.items[m.itemIndexAt[from]].name) == state {
				queue = append(queue, node{state, from})
			}
			enqueueArrivals(from, state)
		}
	}
	return actions
}
