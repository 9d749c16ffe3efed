package envs

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// MaxCorridor is the largest length that [TMaze] accepts.
const MaxCorridor = 1000

// TMaze returns a T-maze whose corridor has length cells. One step from the start,
// a sign points north or south. At the end of the corridor the agent must turn in
// that direction: the correct turn gives reward 1, the other -1, and either ends the
// episode. The sign is not at the start itself, because a machine does not read the
// first label of a trace. Moves are deterministic, and an episode is cut off after 5,000 steps.
//
// The propositions are entrance, sign, corridor and junction (the rooms),
// go-north and go-south (on the sign), and north and south (the turn taken).
func TMaze(length int) (lrm.EnvFactory, error) {
	if err := validate.InRange("the T-maze's corridor length", length, 1, MaxCorridor); err != nil {
		return nil, err
	}
	const entranceRoom, signRoom, corridorRoom, junctionRoom = 0, 1, 2, 3
	layout := &gridLayout{
		roomNames: []string{"entrance", "sign", "corridor", "junction"}, start: cell{corridorRow, 1},
		displays: map[cell]int{signDisplay: signRoom}, maxSteps: 5000,
		objectNames: []string{"go-north", "go-south"}, propositions: []string{"go-north", "go-south", "north", "south"},
	}
	junctionColumn := length + 3
	for row := range southRow + 2 {
		layout.rooms = append(layout.rooms, slices.Repeat([]int{lrm.Wall}, junctionColumn+2))
		if northRow <= row && row <= southRow {
			layout.rooms[row][junctionColumn] = junctionRoom
		}
	}
	copy(layout.rooms[corridorRow][1:], append([]int{entranceRoom, signRoom}, slices.Repeat([]int{corridorRoom}, length)...))

	machine := must(lrm.NewMachine(3,
		newTransition(signUnseen, "sign go-north", signNorth, 0),
		newTransition(signUnseen, "sign go-south", signSouth, 0),
		newTransition(signNorth, "junction north", signNorth, 1),
		newTransition(signNorth, "junction south", signNorth, -1),
		newTransition(signSouth, "junction north", signSouth, -1),
		newTransition(signSouth, "junction south", signSouth, 1),
	))
	return func() lrm.Env { return newSolvedGridWorld(layout, tMazeState{junctionColumn: junctionColumn}, machine) }, nil
}

// The states of the T-maze's perfect machine.
const (
	signUnseen = iota
	signNorth
	signSouth
)

// The rows of the junction.
const (
	northRow = iota + 1
	corridorRow
	southRow
)

var (
	turnNames   = [...]string{northRow: "north", southRow: "south"}
	signDisplay = cell{1, 2}
)

type tMazeState struct {
	junctionColumn int
	goalRow        int // northRow or southRow
}

func (s tMazeState) sampleInitialState(rng *rand.Rand) tMazeState {
	s.goalRow = [...]int{northRow, southRow}[rng.IntN(2)]
	return s
}

func (s tMazeState) enterCell(target cell, _ *rand.Rand) (tMazeState, moveResult) {
	switch {
	case target.column != s.junctionColumn || target.row == corridorRow:
		return s, moveResult{}
	case target.row == s.goalRow:
		return s, moveResult{reward: 1, terminal: true}
	}
	return s, moveResult{reward: -1, terminal: true}
}

func (s tMazeState) listObjects() []lrm.Object {
	return []lrm.Object{newObject("go-"+turnNames[s.goalRow], signDisplay)}
}

func (s tMazeState) detectPropositions(position cell, _ int) []string {
	if position == signDisplay.neighbor(Down) {
		return []string{"go-" + turnNames[s.goalRow]}
	}
	return []string{turnNames[position.row]}
}

func (s tMazeState) selectGoal(machineState int, _ cell, _ int) (cell, []cell) {
	row := [...]int{signUnseen: corridorRow, signNorth: northRow, signSouth: southRow}[machineState]
	return cell{row, s.junctionColumn}, nil
}
