package envs

import (
	"cmp"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// The actions of every grid world.
const (
	Up = iota
	Right
	Down
	Left
)

var gridActionNames = []string{Up: "up", Right: "right", Down: "down", Left: "left"}

// A cell is a row and a column, counted from 0 at the top left.
type cell struct{ row, column int }

// neighbor returns the adjacent cell in the direction of action.
func (c cell) neighbor(action int) cell {
	offset := [...]cell{Up: {-1, 0}, Right: {0, 1}, Down: {1, 0}, Left: {0, -1}}[action]
	return cell{c.row + offset.row, c.column + offset.column}
}

// compare orders cells in row-major order.
func (c cell) compare(other cell) int { return cmp.Or(c.row-other.row, c.column-other.column) }

func (c cell) toPosition() lrm.Position { return lrm.Position{X: float64(c.column), Y: float64(c.row)} }

func newObject(name string, position cell) lrm.Object {
	return lrm.Object{Name: name, Row: position.row, Column: position.column}
}

// A gridLayout is the immutable part of a grid world.
type gridLayout struct {
	rooms           [][]int  // the room index by row and column, or lrm.Wall
	roomNames       []string // by room index; "" for a room without a proposition
	start           cell
	displays        map[cell]int  // the wall cells that show objects, each with the room that it faces
	passages        map[cell]bool // the cells that the agent crosses without a step
	positionOnly    bool          // an observation shows the agent's position, and not its room
	objectNames     []string      // an observation has one matrix for each
	propositions    []string      // all but the room names
	slipProbability float64       // that an action leaves the agent in its cell
	maxSteps        int           // the episode is cut off at this step
}

// roomAt returns the room index of c, or lrm.Wall if c is a wall or outside the grid.
func (l *gridLayout) roomAt(c cell) int {
	if c.row < 0 || c.row >= len(l.rooms) || c.column < 0 || c.column >= len(l.rooms[c.row]) {
		return lrm.Wall
	}
	return l.rooms[c.row][c.column]
}

// findTarget returns the cell, possibly a wall, that action leads to from c.
func (l *gridLayout) findTarget(c cell, action int) cell {
	target := c.neighbor(action)
	for len(l.passages) > 0 && l.passages[target] { // len is faster than a lookup in an empty map
		target = target.neighbor(action)
	}
	return target
}

// visibleFrom returns the index of the room from which c is visible, or lrm.Wall if there is none.
func (l *gridLayout) visibleFrom(c cell) int {
	if room, isDisplay := l.displays[c]; isDisplay {
		return room
	}
	return l.roomAt(c)
}

// listVisibleCells returns the floor cells and the displays, in row-major order.
func (l *gridLayout) listVisibleCells() []cell {
	var cells []cell
	for row := range l.rooms {
		for column := range l.rooms[row] {
			if c := (cell{row, column}); l.visibleFrom(c) != lrm.Wall {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

// findShortestPaths returns, for each cell, the first action of a shortest path to
// goal that avoids blockedCells. Ties go to horizontal moves, which keeps an
// ε-greedy agent away from a row of objects until its last steps.
func (l *gridLayout) findShortestPaths(goal cell, blockedCells []cell) map[cell]int {
	distances := map[cell]int{goal: 0}
	firstActions := map[cell]int{}
	for queue := []cell{goal}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		for _, action := range []int{Left, Right, Up, Down} {
			next := l.findTarget(current, action)
			distance, visited := distances[next]
			switch _, hasAction := firstActions[current]; {
			case visited && distance < distances[current] && !hasAction:
				firstActions[current] = action
			case !visited && l.roomAt(next) != lrm.Wall && !slices.Contains(blockedCells, next):
				distances[next] = distances[current] + 1
				queue = append(queue, next)
			}
		}
	}
	return firstActions
}
