package envs

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// MemoryCorridor returns a memory task whose layout changes in each episode, so that
// an agent must generalise between observations.
//
// The corridor is 3 cells wide and 6 to 11 long. The agent starts in a random row of its
// west end, beside a cue in the wall: a key or a ball. The two corners of the east end hold
// a key and a ball, in random order. Reaching the one that matches the cue gives reward 1,
// the other -1, and either ends the episode. Each floor cell has, with a probability of
// tilePercent in 100, a tile of one of three colours, which has no effect. Moves are
// deterministic, and an episode is cut off after 100 steps.
//
// An observation shows the 5 × 5 cells around the agent, as six binary matrices: the walls,
// the keys, the balls and the three colours. It never shows both ends of the corridor.
//
// The propositions are cue-key and cue-ball (while the cue is visible, as it always is
// after the first step), and key and ball (the object reached).
func MemoryCorridor(tilePercent int) (lrm.EnvFactory, error) {
	if err := validate.InRange("the memory corridor's percentage of tiles", tilePercent, 0, 100); err != nil {
		return nil, err
	}
	return func() lrm.Env {
		e := &memoryCorridor{tilePercent: tilePercent}
		e.Reset(0)
		return e
	}, nil
}

// The dimensions of the memory corridor. Its floor has the rows 1 to corridorWidth and the columns 1 to its length.
const (
	corridorWidth     = 3
	minCorridorLength = 6
	maxCorridorLength = 11
	maxCorridorSteps  = 100
	viewRadius        = 2
	viewSide          = 2*viewRadius + 1
	tileColorCount    = 3
)

// A cellContent is what a cell of the memory corridor holds. All but bareFloor index an observation's matrices.
type cellContent int8

const (
	wallContent cellContent = iota
	keyContent
	ballContent
	firstTileContent
	bareFloor = firstTileContent + tileColorCount
)

var (
	cueCell      = cell{2, 0}
	cueLabels    = [...]lrm.Label{keyContent: lrm.NewLabel("cue-key"), ballContent: lrm.NewLabel("cue-ball")}
	objectLabels = [bareFloor + 1]lrm.Label{keyContent: lrm.NewLabel("key"), ballContent: lrm.NewLabel("ball")}
)

type memoryCorridor struct {
	tilePercent int

	contents  [corridorWidth + 1][maxCorridorLength + 1]cellContent // by row and column; all cells outside it are walls
	goal      cell                                                  // holds the object that matches the cue
	position  cell
	stepCount int
}

func (e *memoryCorridor) Actions() int { return len(gridActionNames) }

func (e *memoryCorridor) ActionNames() []string { return slices.Clone(gridActionNames) }

func (e *memoryCorridor) Propositions() []string {
	return []string{"ball", "cue-ball", "cue-key", "key"}
}

func (e *memoryCorridor) Reset(seed uint64) lrm.Observation {
	rng := rand.New(rand.NewPCG(seed, seed))
	length := minCorridorLength + rng.IntN(maxCorridorLength-minCorridorLength+1)
	*e = memoryCorridor{tilePercent: e.tilePercent, position: cell{1 + rng.IntN(corridorWidth), 1}}
	for row := 1; row <= corridorWidth; row++ {
		for column := 1; column <= length; column++ {
			if e.contents[row][column] = bareFloor; rng.IntN(100) < e.tilePercent {
				e.contents[row][column] = firstTileContent + cellContent(rng.IntN(tileColorCount))
			}
		}
	}
	objects, rows := [...]cellContent{keyContent, ballContent}, [...]int{1, corridorWidth}
	cueIndex, goalIndex := rng.IntN(2), rng.IntN(2)
	e.goal = cell{rows[goalIndex], length}
	e.contents[cueCell.row][cueCell.column] = objects[cueIndex]
	e.contents[rows[goalIndex]][length], e.contents[rows[1-goalIndex]][length] = objects[cueIndex], objects[1-cueIndex]
	return e.observe()
}

func (e *memoryCorridor) contentAt(c cell) cellContent {
	if c.row < 0 || c.row >= len(e.contents) || c.column < 0 || c.column >= len(e.contents[0]) {
		return wallContent
	}
	return e.contents[c.row][c.column]
}

func (e *memoryCorridor) Step(action int) (lrm.Observation, float64, lrm.Status) {
	if target := e.position.neighbor(action); target != cueCell && e.contentAt(target) != wallContent {
		e.position = target
	}
	e.stepCount++
	switch content := e.contentAt(e.position); {
	case e.position == e.goal:
		return e.observe(), 1, lrm.Terminal
	case content == keyContent || content == ballContent:
		return e.observe(), -1, lrm.Terminal
	case e.stepCount == maxCorridorSteps:
		return e.observe(), 0, lrm.CutOff
	}
	return e.observe(), 0, lrm.Running
}

func (e *memoryCorridor) observe() lrm.Observation {
	const matrixSize = viewSide * viewSide
	observation := make(lrm.Observation, int(bareFloor)*matrixSize)
	for i := range matrixSize {
		c := cell{e.position.row + i/viewSide - viewRadius, e.position.column + i%viewSide - viewRadius}
		if content := e.contentAt(c); content != bareFloor {
			observation[int(content)*matrixSize+i] = 1
		}
	}
	return observation
}

func (e *memoryCorridor) Label() lrm.Label {
	if e.position.column-cueCell.column <= viewRadius {
		return cueLabels[e.contentAt(cueCell)]
	}
	return objectLabels[e.contentAt(e.position)]
}

func (e *memoryCorridor) Position() lrm.Position { return e.position.toPosition() }

// PerfectMachine returns a machine whose state is the cue. That determines every reward and the
// optimal policy, although more memory would predict the tiles that the agent has passed.
func (e *memoryCorridor) PerfectMachine() *lrm.Machine {
	const cueUnseen, cueKey, cueBall = 0, 1, 2
	return must(lrm.NewMachine(3,
		newTransition(cueUnseen, "cue-key", cueKey, 0),
		newTransition(cueUnseen, "cue-ball", cueBall, 0),
		newTransition(cueKey, "key", cueKey, 1),
		newTransition(cueKey, "ball", cueKey, -1),
		newTransition(cueBall, "key", cueBall, -1),
		newTransition(cueBall, "ball", cueBall, 1),
	))
}

// OptimalAction moves east until the goal is visible, and then to the goal's row before its column.
func (e *memoryCorridor) OptimalAction() int {
	switch {
	case e.goal.column-e.position.column > viewRadius || e.goal.row == e.position.row:
		return Right
	case e.goal.row < e.position.row:
		return Up
	}
	return Down
}
