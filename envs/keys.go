package envs

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Keys returns the 2-keys domain. The coffee, which gives reward 1 and ends the
// episode, is behind two locked doors in the east room. Two keys are in the corners
// of the north and south rooms, and the agent can carry one at a time. It must
// remember where it has seen keys and which it has taken.
//
// The propositions are the room names, one-key and two-keys (in the agent's room),
// carrying, one-door and two-doors (closed and visible), and coffee (reached).
func Keys() lrm.Env {
	layout := newPaperLayout([]string{"key", "door", "coffee"},
		[]string{"one-key", "two-keys", "carrying", "one-door", "two-doors", "coffee"})
	for row := 6; row <= 10; row++ { // a wall across the east room at each door
		for _, door := range doorCells {
			if row != door.row {
				layout.rooms[row][door.column] = lrm.Wall
			}
		}
	}
	return newSolvedGridWorld(layout, keysState{}, must(lrm.NewMachine(7,
		newTransition(keysUnseen, "north one-key", keysSplit, 0),
		newTransition(keysUnseen, "south one-key", keysSplit, 0),
		newTransition(keysUnseen, "north two-keys", keysNorth, 0),
		newTransition(keysUnseen, "south", keysNorth, 0),
		newTransition(keysUnseen, "south two-keys", keysSouth, 0),
		newTransition(keysUnseen, "north", keysSouth, 0),
		newTransition(keysSplit, "north carrying", lastKeySouth, 0),
		newTransition(keysSplit, "south carrying", lastKeyNorth, 0),
		newTransition(keysNorth, "north carrying one-key", lastKeyNorth, 0),
		newTransition(keysSouth, "south carrying one-key", lastKeySouth, 0),
		newTransition(lastKeySouth, "south carrying", keysTaken, 0),
		newTransition(lastKeyNorth, "north carrying", keysTaken, 0),
		newTransition(keysTaken, "east coffee", keysTaken, 1),
	)))
}

// The states of the 2-keys domain's perfect machine, the paper's Figure 6.
const (
	keysUnseen = iota
	keysSplit  // one in each room
	keysNorth
	keysSouth
	lastKeySouth
	lastKeyNorth
	keysTaken
)

var (
	doorCells  = []cell{{8, 9}, {8, 11}} // in the order in which they open
	coffeeCell = cell{6, 13}
)

type keysState struct {
	hasKey        [len(spawnPoints)]bool
	carrying      bool
	openDoorCount int
}

func (keysState) sampleInitialState(rng *rand.Rand) keysState {
	var s keysState
	switch rng.IntN(3) {
	case 0:
		s.hasKey[0], s.hasKey[1] = true, true
	case 1:
		s.hasKey[2], s.hasKey[3] = true, true
	default:
		s.hasKey[rng.IntN(2)], s.hasKey[2+rng.IntN(2)] = true, true
	}
	return s
}

func (s keysState) enterCell(target cell, _ *rand.Rand) (keysState, moveResult) {
	if slices.Contains(doorCells[s.openDoorCount:], target) {
		if !s.carrying {
			return s, moveResult{blocked: true}
		}
		s.carrying = false
		s.openDoorCount++
	}
	if index := slices.Index(spawnPoints[:], target); index >= 0 && s.hasKey[index] && !s.carrying {
		s.hasKey[index], s.carrying = false, true
	}
	if target == coffeeCell {
		return s, moveResult{reward: 1, terminal: true}
	}
	return s, moveResult{}
}

func (s keysState) listObjects() []lrm.Object {
	objects := []lrm.Object{newObject("coffee", coffeeCell)}
	for _, door := range doorCells[s.openDoorCount:] {
		objects = append(objects, newObject("door", door))
	}
	for _, key := range slices.Concat(s.listKeys(northRoom), s.listKeys(southRoom)) {
		objects = append(objects, newObject("key", key))
	}
	return objects
}

// listKeys returns the cells of room that hold a key.
func (s keysState) listKeys(room int) []cell {
	var keys []cell
	for index, hasKey := range s.hasKey {
		if hasKey && roomOfSpawnPoint(index) == room {
			keys = append(keys, spawnPoints[index])
		}
	}
	return keys
}

func (s keysState) detectPropositions(position cell, room int) []string {
	propositions := []string{[...]string{"", "one-key", "two-keys"}[len(s.listKeys(room))]}
	if room == eastRoom {
		propositions = append(propositions, [...]string{"two-doors", "one-door", ""}[s.openDoorCount])
	}
	if s.carrying {
		propositions = append(propositions, "carrying")
	}
	if position == coffeeCell {
		propositions = append(propositions, "coffee")
	}
	return propositions
}

func (s keysState) selectGoal(machineState int, position cell, room int) (cell, []cell) {
	keys := s.listKeys(room)
	switch {
	case s.carrying || machineState == keysTaken:
		return coffeeCell, nil
	case len(keys) == 2 && position.column == keys[1].column:
		return keys[1], nil
	case len(keys) > 0:
		return keys[0], nil
	case machineState == keysNorth || machineState == lastKeyNorth:
		return doorways[northRoom], nil
	case machineState == keysSouth || machineState == lastKeySouth:
		return doorways[southRoom], nil
	}
	return findNearestDoorway(position), nil
}
