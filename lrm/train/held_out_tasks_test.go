package train_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// No setting of the Default preset was tuned on these tasks.
var heldOutTasks = map[string]lrm.EnvFactory{
	"recall":      func() lrm.Env { return new(recallEnv) },
	"courier":     func() lrm.Env { return new(courierEnv) },
	"maintenance": func() lrm.Env { return new(maintenanceEnv) },
}

func TestDefault_HeldOutTasks(t *testing.T) {
	for name, newEnv := range heldOutTasks {
		config := train.Default()
		config.Steps = 50_000
		run := testkit.Must(train.Train(t.Context(), newEnv, tabular.QRM, config))
		const stepCount = 50_000
		greedy := testkit.Must(train.Evaluate(t.Context(), newEnv, run, train.Evaluation{Steps: stepCount})).Reward(stepCount)
		env := newEnv()
		scripted := lrm.Record(env, stepCount, 0, 0, func(lrm.Observation, []lrm.Step) int { return env.(lrm.Scripted).OptimalAction() }).RewardRate()
		if greedy < 0.95*scripted {
			t.Errorf("%s: the greedy policy earns %v, and the scripted one %v", name, greedy, scripted)
		}
	}
}

func encodeOneHot(index, length int) lrm.Observation {
	o := make(lrm.Observation, length)
	o[index] = 1
	return o
}

// A recallEnv plays two of three tones, waits three steps, and gives reward 1 if the
// next two actions repeat the tones in reverse. A wrong one ends the episode. It shows only a clock.
type recallEnv struct {
	tones [2]int
	clock int
}

const firstAnswerStep = 5

func (*recallEnv) Actions() int { return 3 }

func (e *recallEnv) Reset(seed uint64) lrm.Observation {
	rng := rand.New(rand.NewPCG(seed, 0))
	*e = recallEnv{tones: [2]int{rng.IntN(3), rng.IntN(3)}}
	return encodeOneHot(0, firstAnswerStep+3)
}

func (e *recallEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	isWrong := e.clock >= firstAnswerStep && action != e.OptimalAction()
	e.clock++
	o := encodeOneHot(e.clock, firstAnswerStep+3)
	switch {
	case isWrong:
		return o, 0, lrm.Terminal
	case e.clock == firstAnswerStep+2:
		return o, 1, lrm.Terminal
	}
	return o, 0, lrm.Running
}

func (e *recallEnv) Label() lrm.Label {
	if e.clock < len(e.tones) {
		return lrm.NewLabel("tone-" + strconv.Itoa(e.tones[e.clock]))
	}
	return lrm.Label{}
}

func (e *recallEnv) OptimalAction() int {
	if e.clock == firstAnswerStep {
		return e.tones[1]
	}
	return e.tones[0]
}

// A courierEnv is a ring of 20 cells that never ends, on which a fifth of the moves go the other way.
// At the depot, cell 0, an empty courier hears once which of three houses its parcel is for. Delivering it gives reward 1.
type courierEnv struct {
	rng                   *rand.Rand
	position, destination int // the destination is 0 without a parcel
	label                 lrm.Label
}

const ringLength, houseSpacing = 20, 5

func (*courierEnv) Actions() int { return 2 }

func (e *courierEnv) Reset(seed uint64) lrm.Observation {
	*e = courierEnv{rng: rand.New(rand.NewPCG(seed, 0)), position: 1}
	return encodeOneHot(e.position, ringLength)
}

func (e *courierEnv) Step(action int) (_ lrm.Observation, reward float64, _ lrm.Status) {
	if e.rng.IntN(5) == 0 {
		action = 1 - action
	}
	e.position, e.label = (e.position+ringLength+2*action-1)%ringLength, lrm.Label{}
	switch {
	case e.position == 0 && e.destination == 0:
		e.destination = houseSpacing * (1 + e.rng.IntN(3))
		e.label = lrm.NewLabel("for-" + strconv.Itoa(e.destination))
	case e.position > 0 && e.position%houseSpacing == 0:
		if e.label = lrm.NewLabel("house-" + strconv.Itoa(e.position)); e.position == e.destination {
			e.destination, reward = 0, 1
		}
	}
	return encodeOneHot(e.position, ringLength), reward, lrm.Running
}

func (e *courierEnv) Label() lrm.Label { return e.label }

func (e *courierEnv) OptimalAction() int {
	if (e.destination-e.position+ringLength)%ringLength <= ringLength/2 {
		return 1
	}
	return 0
}

// A maintenanceEnv is a press with hidden wear. Action 0 runs a job for reward 1, which is light or heavy at
// random and adds 1 or 2. A job that takes the wear above 7 gives -10 and ends the episode. Action 1 removes the wear for -1.
type maintenanceEnv struct {
	rng            *rand.Rand
	wear, lastLoad int // the last load is 0 after a service
}

const maxWear = 7

func (*maintenanceEnv) Actions() int { return 2 }

func (e *maintenanceEnv) Reset(seed uint64) lrm.Observation {
	*e = maintenanceEnv{rng: rand.New(rand.NewPCG(seed, 0))}
	return lrm.Observation{1}
}

func (e *maintenanceEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	if action == 1 {
		e.wear, e.lastLoad = 0, 0
		return lrm.Observation{1}, -1, lrm.Running
	}
	e.lastLoad = 1 + e.rng.IntN(2)
	if e.wear += e.lastLoad; e.wear > maxWear {
		return lrm.Observation{1}, -10, lrm.Terminal
	}
	return lrm.Observation{1}, 1, lrm.Running
}

func (e *maintenanceEnv) Label() lrm.Label {
	return lrm.NewLabel([...]string{"serviced", "light", "heavy"}[e.lastLoad])
}

func (e *maintenanceEnv) OptimalAction() int {
	if e.wear+2 > maxWear {
		return 1
	}
	return 0
}
