package envs

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A gridState is the state of a grid world, apart from the agent's position. Its
// methods are the task's dynamics and labelling function. S is the implementing type.
type gridState[S any] interface {
	comparable
	// sampleInitialState returns the state in which an episode starts.
	sampleInitialState(rng *rand.Rand) S
	// enterCell returns the next state when the agent moves to target, which may be a wall.
	enterCell(target cell, rng *rand.Rand) (S, moveResult)
	// listObjects returns the objects of all rooms.
	listObjects() []lrm.Object
	// detectPropositions returns the propositions that hold at position, apart from the room's name.
	detectPropositions(position cell, room int) []string
}

// A moveResult is the outcome of [gridState.enterCell].
type moveResult struct {
	blocked  bool // the agent's position does not change
	reward   float64
	terminal bool
}

// A gridWorld is the [lrm.Env] that runs a gridState on a gridLayout.
type gridWorld[S gridState[S]] struct {
	layout       *gridLayout
	visibleCells []cell
	source       *rand.PCG
	rng          *rand.Rand

	state     S
	position  cell
	stepCount int
	view      view
	viewCache map[viewKey[S]]view
}

// A view is an observation with its label.
type view struct {
	observation lrm.Observation
	label       lrm.Label
}

// A viewKey holds all that determines a view.
type viewKey[S comparable] struct {
	state    S
	position cell
}

// The view cache is cleared when it exceeds maxViewCacheSize. Both sizes are in units of one float32.
const (
	maxViewCacheSize = 1 << 23
	viewOverhead     = 64
)

// newGridWorld returns a grid world that has been reset with seed 0. It samples
// initial states from prototype, which holds the task's parameters, if any.
func newGridWorld[S gridState[S]](layout *gridLayout, prototype S) *gridWorld[S] {
	source := rand.NewPCG(0, 0)
	w := &gridWorld[S]{
		layout: layout, visibleCells: layout.listVisibleCells(), source: source, rng: rand.New(source),
		state: prototype, viewCache: map[viewKey[S]]view{},
	}
	w.Reset(0)
	return w
}

func (w *gridWorld[S]) Actions() int { return len(gridActionNames) }

func (w *gridWorld[S]) ActionNames() []string { return slices.Clone(gridActionNames) }

func (w *gridWorld[S]) Reset(seed uint64) lrm.Observation {
	w.source.Seed(seed, seed)
	w.state, w.position, w.stepCount = w.state.sampleInitialState(w.rng), w.layout.start, 0
	return w.observe()
}

func (w *gridWorld[S]) Step(action int) (lrm.Observation, float64, lrm.Status) {
	target := w.layout.findTarget(w.position, action)
	if w.rng.Float64() < w.layout.slipProbability {
		target = w.position
	}
	var result moveResult
	w.state, result = w.state.enterCell(target, w.rng)
	if !result.blocked && w.layout.roomAt(target) != lrm.Wall {
		w.position = target
	}
	w.stepCount++
	status := lrm.Running
	if result.terminal {
		status = lrm.Terminal
	} else if w.stepCount == w.layout.maxSteps {
		status = lrm.CutOff
	}
	return w.observe(), result.reward, status
}

// observe updates w.view for the current state and position, and returns its observation.
func (w *gridWorld[S]) observe() lrm.Observation {
	key := viewKey[S]{w.state, w.position}
	var cached bool
	if w.view, cached = w.viewCache[key]; !cached {
		room := w.layout.roomAt(w.position)
		w.view.label = lrm.NewLabel(append(w.state.detectPropositions(w.position, room), w.layout.roomNames[room])...)
		if w.layout.positionOnly {
			w.view.observation = w.encodePosition()
		} else {
			w.view.observation = w.encodeRoom(room)
		}
		if len(w.viewCache)*(len(w.view.observation)+viewOverhead) > maxViewCacheSize {
			clear(w.viewCache)
		}
		w.viewCache[key] = w.view
	}
	return w.view.observation
}

// encodePosition returns the agent's row and then its column, each one-hot.
func (w *gridWorld[S]) encodePosition() lrm.Observation {
	height, width := len(w.layout.rooms), len(w.layout.rooms[0])
	observation := make(lrm.Observation, height+width)
	observation[w.position.row], observation[height+w.position.column] = 1, 1
	return observation
}

// The indices of an observation's matrices. There is one for each object name, from firstObjectMatrix on.
const (
	visibilityMatrix = iota
	agentMatrix
	firstObjectMatrix
)

// encodeRoom returns the paper's form of observation: binary matrices over
// w.visibleCells that show one room, and then one entry for each proposition.
func (w *gridWorld[S]) encodeRoom(room int) lrm.Observation {
	layout, matrixSize := w.layout, len(w.visibleCells)
	observation := make(lrm.Observation, (firstObjectMatrix+len(layout.objectNames))*matrixSize)
	for i, c := range w.visibleCells {
		if layout.visibleFrom(c) == room {
			observation[visibilityMatrix*matrixSize+i] = 1
		}
	}
	setEntry := func(matrix int, c cell) {
		i, _ := slices.BinarySearchFunc(w.visibleCells, c, cell.compare)
		observation[matrix*matrixSize+i] = 1
	}
	setEntry(agentMatrix, w.position)
	for _, object := range w.state.listObjects() {
		if c := (cell{object.Row, object.Column}); layout.visibleFrom(c) == room {
			setEntry(firstObjectMatrix+slices.Index(layout.objectNames, object.Name), c)
		}
	}
	for _, proposition := range slices.Concat(layout.roomNames, layout.propositions) {
		if w.view.label.Has(proposition) {
			observation = append(observation, 1)
		} else if proposition != "" {
			observation = append(observation, 0)
		}
	}
	return slices.Clip(observation)
}

// Matrices decodes the binary matrices of the latest observation.
func (w *gridWorld[S]) Matrices() []lrm.Matrix {
	if w.layout.positionOnly {
		return []lrm.Matrix{{Name: "agent", Set: []lrm.Position{w.Position()}}}
	}
	var matrices []lrm.Matrix
	for index, name := range slices.Concat([]string{visibilityMatrix: "visible", agentMatrix: "agent"}, w.layout.objectNames) {
		matrix := lrm.Matrix{Name: name}
		for i, c := range w.visibleCells {
			if w.view.observation[index*len(w.visibleCells)+i] != 0 {
				matrix.Set = append(matrix.Set, c.toPosition())
			}
		}
		matrices = append(matrices, matrix)
	}
	return matrices
}

func (w *gridWorld[S]) Label() lrm.Label { return w.view.label }

func (w *gridWorld[S]) Propositions() []string {
	return sortedSet(slices.Concat(w.layout.roomNames, w.layout.propositions))
}

func (w *gridWorld[S]) Position() lrm.Position { return w.position.toPosition() }

func (w *gridWorld[S]) Map() lrm.Map {
	rooms := make([][]int, len(w.layout.rooms))
	for row := range rooms {
		rooms[row] = slices.Clone(w.layout.rooms[row])
	}
	return lrm.Map{Rooms: rooms, RoomNames: slices.Clone(w.layout.roomNames), Objects: w.state.listObjects()}
}

// sortedSet returns the distinct, non-empty names in ascending order.
func sortedSet(names []string) []string { return lrm.NewLabel(names...).Propositions() }
