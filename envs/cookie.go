package envs

import (
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Cookie returns the cookie domain. Stepping on the button in the east room removes
// any cookie and puts a new one in a corner of the north or the south room.
// Eating it gives reward 1. The agent must remember whether it has pressed the
// button, and which room it has found empty.
//
// The propositions are the room names, cookie (one is in the agent's room),
// eaten, and button (the agent is on it).
func Cookie() lrm.Env {
	layout := newPaperLayout([]string{"button", "cookie"}, []string{"cookie", "eaten", "button"})
	return newSolvedGridWorld(layout, cookieState{}, must(lrm.NewMachine(4,
		newTransition(noCookie, "east button", cookieRoomUnknown, 0),
		newTransition(cookieRoomUnknown, "north cookie", cookieNorth, 0),
		newTransition(cookieRoomUnknown, "south", cookieNorth, 0),
		newTransition(cookieRoomUnknown, "south cookie", cookieSouth, 0),
		newTransition(cookieRoomUnknown, "north", cookieSouth, 0),
		newTransition(cookieNorth, "east button", cookieRoomUnknown, 0),
		newTransition(cookieNorth, "north eaten", noCookie, 1),
		newTransition(cookieSouth, "east button", cookieRoomUnknown, 0),
		newTransition(cookieSouth, "south eaten", noCookie, 1),
	)))
}

// The states of the cookie domain's perfect machine.
const (
	noCookie = iota
	cookieRoomUnknown
	cookieNorth
	cookieSouth
)

var cookieButton = cell{8, 13}

type cookieState struct {
	spawnIndex int // the cookie's index in spawnPoints
	present    bool
	eaten      bool // an eaten cookie stays visible until the next action
}

func (cookieState) sampleInitialState(*rand.Rand) cookieState { return cookieState{} }

func (s cookieState) enterCell(target cell, rng *rand.Rand) (cookieState, moveResult) {
	switch {
	case s.eaten:
		return cookieState{}, moveResult{}
	case target == cookieButton:
		return cookieState{spawnIndex: rng.IntN(len(spawnPoints)), present: true}, moveResult{}
	case s.present && target == spawnPoints[s.spawnIndex]:
		s.eaten = true
		return s, moveResult{reward: 1}
	}
	return s, moveResult{}
}

func (s cookieState) listObjects() []lrm.Object {
	objects := []lrm.Object{newObject("button", cookieButton)}
	if s.present {
		objects = append(objects, newObject("cookie", spawnPoints[s.spawnIndex]))
	}
	return objects
}

func (s cookieState) detectPropositions(position cell, room int) []string {
	switch {
	case s.eaten:
		return []string{"eaten"}
	case position == cookieButton:
		return []string{"button"}
	case s.present && room == roomOfSpawnPoint(s.spawnIndex):
		return []string{"cookie"}
	}
	return nil
}

func (s cookieState) selectGoal(machineState int, position cell, room int) (cell, []cell) {
	switch {
	case machineState == noCookie:
		return cookieButton, nil
	case room == roomOfSpawnPoint(s.spawnIndex):
		return spawnPoints[s.spawnIndex], nil
	case machineState == cookieRoomUnknown:
		return findNearestDoorway(position), nil
	case machineState == cookieNorth:
		return doorways[northRoom], nil
	}
	return doorways[southRoom], nil
}
