package envs

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Symbol returns the symbol domain. The north and south rooms each hold the symbols
// a, b and c. The east room's wall shows an instruction: one symbol, and optionally
// an arrow to one room. Touching any symbol ends the episode, with reward 1 if it
// matches the instruction and -1 otherwise. The agent must remember one of nine instructions.
//
// The propositions are the room names, show-a, show-b, show-c, arrow-north,
// arrow-south, touch-a, touch-b and touch-c.
func Symbol() lrm.Env {
	layout := newPaperLayout(
		[]string{"a", "b", "c", "arrow-north", "arrow-south"},
		[]string{"show-a", "show-b", "show-c", "arrow-north", "arrow-south", "touch-a", "touch-b", "touch-c"})
	layout.displays = map[cell]int{symbolDisplay: eastRoom, arrowDisplay: eastRoom}

	// In state 0 of the perfect machine the instruction is unknown, and a touch
	// matches it with probability 2/9. State 1 + i remembers instruction i.
	var transitions []lrm.Transition
	for index, c := range symbolCells {
		touch := layout.roomNames[layout.roomAt(c)] + " touch-" + symbolNames[index%3]
		transitions = append(transitions, newTransition(0, touch, 0, 2.0/9-7.0/9))
		for i := range instructionCount {
			transitions = append(transitions, newTransition(1+i, touch, 1+i, instruction(i).computeReward(index)))
		}
	}
	for i := range instructionCount {
		label := lrm.NewLabel(append(instruction(i).detectPropositions(doorways[eastRoom], eastRoom), "east")...)
		transitions = append(transitions, lrm.Transition{From: 0, Label: label, To: 1 + i})
	}
	return newSolvedGridWorld(layout, instruction(0), must(lrm.NewMachine(1+instructionCount, transitions...)))
}

// The arrows of an instruction.
const (
	noArrow = iota
	northArrow
	southArrow
)

var (
	symbolNames = [...]string{"a", "b", "c"}
	arrowNames  = [...]string{northArrow: "arrow-north", southArrow: "arrow-south"}
	// symbolCells holds a, b and c in the north room, then in the south room.
	symbolCells   = []cell{{1, 1}, {1, 2}, {1, 3}, {15, 1}, {15, 2}, {15, 3}}
	symbolDisplay = cell{7, 14}
	arrowDisplay  = cell{9, 14}
)

// An instruction is the state of the symbol domain: 3 × arrow + symbol index.
type instruction int

const instructionCount = len(arrowNames) * len(symbolNames)

func (s instruction) symbol() int { return int(s) % 3 }
func (s instruction) arrow() int  { return int(s) / 3 }

// computeReward returns the reward for touching symbolCells[index].
func (s instruction) computeReward(index int) float64 {
	if index%3 == s.symbol() && (s.arrow() == noArrow || s.arrow() == northArrow+index/3) {
		return 1
	}
	return -1
}

func (instruction) sampleInitialState(rng *rand.Rand) instruction {
	return instruction(rng.IntN(instructionCount))
}

func (s instruction) enterCell(target cell, _ *rand.Rand) (instruction, moveResult) {
	if index := slices.Index(symbolCells, target); index >= 0 {
		return s, moveResult{reward: s.computeReward(index), terminal: true}
	}
	return s, moveResult{}
}

func (s instruction) listObjects() []lrm.Object {
	objects := []lrm.Object{newObject(symbolNames[s.symbol()], symbolDisplay)}
	if s.arrow() != noArrow {
		objects = append(objects, newObject(arrowNames[s.arrow()], arrowDisplay))
	}
	for index, c := range symbolCells {
		objects = append(objects, newObject(symbolNames[index%3], c))
	}
	return objects
}

func (s instruction) detectPropositions(position cell, room int) []string {
	if room == eastRoom {
		return []string{"show-" + symbolNames[s.symbol()], arrowNames[s.arrow()]}
	}
	if index := slices.Index(symbolCells, position); index >= 0 {
		return []string{"touch-" + symbolNames[index%3]}
	}
	return nil
}

func (s instruction) selectGoal(machineState int, position cell, _ int) (cell, []cell) {
	switch {
	case machineState == 0:
		return doorways[eastRoom], symbolCells
	case s.arrow() == southArrow || s.arrow() == noArrow && findNearestDoorway(position) == doorways[southRoom]:
		return symbolCells[3+s.symbol()], symbolCells
	}
	return symbolCells[s.symbol()], symbolCells
}
