package envs

import "github.com/lrm-go/rewardmachines/lrm"

// A solvedGridState is a gridState whose optimal policy is known.
type solvedGridState[S any] interface {
	gridState[S]
	// selectGoal returns the cell that an optimal agent moves to when the perfect machine
	// is in machineState, and the cells that it avoids. It uses only what the agent has observed.
	selectGoal(machineState int, position cell, room int) (goal cell, blockedCells []cell)
}

// A solvedGridWorld is a gridWorld that implements [lrm.Solved].
type solvedGridWorld[S solvedGridState[S]] struct {
	*gridWorld[S]
	machine      *lrm.Machine
	machineState int
	pathsByGoal  map[cell]map[cell]int // caches findShortestPaths
}

func newSolvedGridWorld[S solvedGridState[S]](layout *gridLayout, prototype S, machine *lrm.Machine) *solvedGridWorld[S] {
	return &solvedGridWorld[S]{gridWorld: newGridWorld(layout, prototype), machine: machine, pathsByGoal: map[cell]map[cell]int{}}
}

func (w *solvedGridWorld[S]) Reset(seed uint64) lrm.Observation {
	observation := w.gridWorld.Reset(seed)
	w.machineState = lrm.StartState(w.machine, w.Label())
	return observation
}

func (w *solvedGridWorld[S]) Step(action int) (lrm.Observation, float64, lrm.Status) {
	previousLabel := w.Label()
	observation, reward, status := w.gridWorld.Step(action)
	if w.Label() != previousLabel {
		w.machineState, _, _ = w.machine.Step(w.machineState, w.Label())
	}
	return observation, reward, status
}

func (w *solvedGridWorld[S]) PerfectMachine() *lrm.Machine { return w.machine }

func (w *solvedGridWorld[S]) OptimalAction() int {
	goal, blockedCells := w.state.selectGoal(w.machineState, w.position, w.layout.roomAt(w.position))
	if w.pathsByGoal[goal] == nil {
		w.pathsByGoal[goal] = w.layout.findShortestPaths(goal, blockedCells)
	}
	return w.pathsByGoal[goal][w.position]
}

func newTransition(from int, label string, to int, reward float64) lrm.Transition {
	return lrm.Transition{From: from, Label: lrm.NewLabel(label), To: to, Reward: reward}
}

// must returns value, and panics if err is not nil. It wraps calls whose arguments are valid by construction.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
