package envs

import (
	"math"
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Tiger returns the tiger problem (Cassandra et al., 1994). A tiger is behind
// one of two doors. The action listen gives reward -1, and reports the tiger's side correctly
// with probability 0.85. The actions open-left and open-right end the episode, with reward -100
// for the tiger's door and 10 for the other.
//
// The propositions are hear-left and hear-right, and an observation has one entry for each.
//
// The belief is a function of the lead: the count of hear-left minus that of hear-right. The lead is
// unbounded, so no finite machine is perfect. PerfectMachine counts leads up to 3, and its reward
// for opening a door is the expected reward of the safer one. The scripted policy opens a door at
// a lead of 2, which maximises the reward per step.
func Tiger() lrm.Env {
	source := rand.NewPCG(0, 0)
	e := &tiger{source: source, rng: rand.New(source)}
	e.Reset(0)
	return e
}

// The actions of the tiger problem.
const (
	listen = iota
	openLeft
	openRight
)

// The sides, whose values are their contributions to the lead.
const (
	leftSide  = 1
	noSide    = 0
	rightSide = -1
)

const (
	listenAccuracy  = 0.85
	listenReward    = -1.0
	safeDoorReward  = 10.0
	tigerDoorReward = -100.0
)

var tigerViews = map[int]view{
	leftSide:  {lrm.Observation{1, 0}, lrm.NewLabel("hear-left")},
	noSide:    {lrm.Observation{0, 0}, lrm.Label{}},
	rightSide: {lrm.Observation{0, 1}, lrm.NewLabel("hear-right")},
}

type tiger struct {
	source                     *rand.PCG
	rng                        *rand.Rand
	tigerSide, heardSide, lead int
}

func (e *tiger) Actions() int { return 3 }

func (e *tiger) ActionNames() []string {
	return []string{listen: "listen", openLeft: "open-left", openRight: "open-right"}
}

func (e *tiger) Propositions() []string { return []string{"hear-left", "hear-right"} }

func (e *tiger) Reset(seed uint64) lrm.Observation {
	e.source.Seed(seed, seed)
	e.tigerSide, e.heardSide, e.lead = [...]int{leftSide, rightSide}[e.rng.IntN(2)], noSide, 0
	return tigerViews[noSide].observation
}

func (e *tiger) Step(action int) (lrm.Observation, float64, lrm.Status) {
	if action == listen {
		e.heardSide = e.tigerSide
		if e.rng.Float64() >= listenAccuracy {
			e.heardSide = -e.tigerSide
		}
		e.lead += e.heardSide
		return tigerViews[e.heardSide].observation, listenReward, lrm.Running
	}
	e.heardSide = noSide
	reward := safeDoorReward
	if (action == openLeft) == (e.tigerSide == leftSide) {
		reward = tigerDoorReward
	}
	return tigerViews[noSide].observation, reward, lrm.Terminal
}

func (e *tiger) Label() lrm.Label { return tigerViews[e.heardSide].label }

func (e *tiger) OptimalAction() int {
	switch {
	case e.lead >= 2:
		return openRight
	case e.lead <= -2:
		return openLeft
	}
	return listen
}

func (e *tiger) PerfectMachine() *lrm.Machine {
	const maxLead, stateCount = 3, 7
	// States 0 to 3 are those leads, and states 4 to 6 are the leads -3 to -1.
	stateOf := func(lead int) int { return (min(max(lead, -maxLead), maxLead) + stateCount) % stateCount }
	var transitions []lrm.Transition
	for lead := -maxLead; lead <= maxLead; lead++ {
		tigerProbability := 1 / (1 + math.Pow(listenAccuracy/(1-listenAccuracy), math.Abs(float64(lead)))) // at the safer door
		doorReward := tigerProbability*tigerDoorReward + (1-tigerProbability)*safeDoorReward
		transitions = append(transitions,
			newTransition(stateOf(lead), "hear-left", stateOf(lead+leftSide), listenReward),
			newTransition(stateOf(lead), "hear-right", stateOf(lead+rightSide), listenReward),
			newTransition(stateOf(lead), "", stateOf(lead), doorReward))
	}
	return must(lrm.NewMachine(stateCount, transitions...))
}
