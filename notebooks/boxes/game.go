// Package boxes is a POMDP that is small enough to solve exactly, on which the
// course tests the paper's theorems.
//
// A prize is in one of three boxes. The agent may peek into a box, and then
// observes a glint or darkness. Opening a box ends the episode, with reward 1 if
// the prize is in it and -1 otherwise. As in the proof of Theorem 4.1, a label
// names the action and the observation that followed it.
package boxes

import (
	"fmt"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Gamma is the discount factor, which gives peeking a cost.
const Gamma = 0.9

// Action i peeks into box i, and action boxCount + i opens it.
const (
	boxCount    = 3
	actionCount = 2 * boxCount
)

// The observations.
const (
	start = iota
	dark
	glint
	opened
)

var observationNames = [...]string{"start", "dark", "glint", "opened"}

// A Game is the POMDP.
type Game struct {
	Mistake float64 // the probability that a peek gives the wrong observation
}

// glintProbability returns the probability that a peek into box shows a glint.
func (g Game) glintProbability(box, prizeBox int) float64 {
	if box == prizeBox {
		return 1 - g.Mistake
	}
	return g.Mistake
}

func newLabel(action, observation int) lrm.Label {
	actionName := fmt.Sprint([]string{"peek", "open"}[action/boxCount], action%boxCount+1)
	return lrm.NewLabel(actionName, observationNames[observation])
}

// Env returns a new environment for the game.
func (g Game) Env() lrm.Env { return &env{Game: g} }

type env struct {
	Game
	rng      *rand.Rand
	prizeBox int
	label    lrm.Label
}

func (*env) Actions() int { return actionCount }

func (e *env) Label() lrm.Label { return e.label }

func (e *env) Reset(seed uint64) lrm.Observation {
	e.rng = rand.New(rand.NewPCG(seed, 0))
	e.prizeBox, e.label = e.rng.IntN(boxCount), lrm.NewLabel(observationNames[start])
	return encodeOneHot(start)
}

func (e *env) Step(action int) (lrm.Observation, float64, lrm.Status) {
	observation, reward, status := dark, 0.0, lrm.Running
	switch {
	case action == boxCount+e.prizeBox:
		observation, reward, status = opened, 1, lrm.Terminal
	case action >= boxCount:
		observation, reward, status = opened, -1, lrm.Terminal
	case e.rng.Float64() < e.glintProbability(action, e.prizeBox):
		observation = glint
	}
	e.label = newLabel(action, observation)
	return encodeOneHot(observation), reward, status
}

func encodeOneHot(observation int) lrm.Observation {
	features := make(lrm.Observation, len(observationNames))
	features[observation] = 1
	return features
}
