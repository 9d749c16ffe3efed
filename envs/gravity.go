package envs

import (
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Gravity returns the domain that the paper's method cannot solve. A cookie, which
// gives reward 1 and ends the episode, is at the top of a vertical corridor. A hidden
// force replaces each action by Down with probability 0.5, until the agent steps
// on a button at the end of a side corridor. Pressing the button first halves the
// episode's length, and needs memory. But the force changes no prediction set, so
// remembering the button does not lower the paper's cost.
//
// The propositions are room, button and eaten.
func Gravity() lrm.Env {
	layout := &gridLayout{
		rooms: parseRoomIndices(
			"#####",
			"#0###",
			"#0###",
			"#0###",
			"#0###",
			"#000#",
			"#####",
		),
		roomNames: []string{"room"}, start: cell{5, 1}, maxSteps: 500,
		objectNames: []string{"button", "cookie"}, propositions: []string{"button", "eaten"},
	}
	return gravityWorld{newSolvedGridWorld(layout, gravityState{}, must(lrm.NewMachine(2,
		newTransition(forceOn, "room button", forceOff, 0),
		newTransition(forceOn, "room eaten", forceOn, 1),
		newTransition(forceOff, "room eaten", forceOff, 1),
	)))}
}

// The states of the gravity domain's perfect machine.
const (
	forceOn = iota
	forceOff
)

var (
	gravityButton = cell{5, 3}
	gravityCookie = cell{1, 1}
)

// A gravityWorld applies the force to each action.
type gravityWorld struct{ *solvedGridWorld[gravityState] }

func (w gravityWorld) Step(action int) (lrm.Observation, float64, lrm.Status) {
	if !w.state.buttonPressed && w.rng.IntN(2) == 0 {
		action = Down
	}
	return w.solvedGridWorld.Step(action)
}

type gravityState struct{ buttonPressed bool }

func (gravityState) sampleInitialState(*rand.Rand) gravityState { return gravityState{} }

func (s gravityState) enterCell(target cell, _ *rand.Rand) (gravityState, moveResult) {
	if target == gravityCookie {
		return s, moveResult{reward: 1, terminal: true}
	}
	return gravityState{buttonPressed: s.buttonPressed || target == gravityButton}, moveResult{}
}

func (gravityState) listObjects() []lrm.Object {
	return []lrm.Object{newObject("button", gravityButton), newObject("cookie", gravityCookie)}
}

func (gravityState) detectPropositions(position cell, _ int) []string {
	return []string{map[cell]string{gravityButton: "button", gravityCookie: "eaten"}[position]}
}

func (gravityState) selectGoal(machineState int, _ cell, _ int) (cell, []cell) {
	return [...]cell{forceOn: gravityButton, forceOff: gravityCookie}[machineState], nil
}
