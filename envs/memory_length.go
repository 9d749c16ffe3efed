package envs

import (
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// MaxMemoryLength is the largest length that [MemoryLength] accepts.
const MaxMemoryLength = 1000

// MemoryLength returns bsuite's memory length task. The first observation shows a random
// bit. Step length + 1 ends the episode, with reward 1 if its action equals the bit and
// -1 otherwise; earlier actions have no effect. An observation has two entries: a clock,
// which falls from 1 to 0 in length steps, and the bit as -1 or 1, which is 0 after Reset's observation.
//
// The propositions are bit-0 and bit-1 (the first label), and query (the next action is the answer).
//
// The perfect machine reads the first label, and its state is the bit. It
// has no rewards, since they depend on the action, which no label shows.
func MemoryLength(length int) (lrm.EnvFactory, error) {
	if err := validate.InRange("the memory length", length, 1, MaxMemoryLength); err != nil {
		return nil, err
	}
	return func() lrm.Env { return &memoryLength{length: length} }, nil
}

var (
	bitLabels  = [...]lrm.Label{lrm.NewLabel("bit-0"), lrm.NewLabel("bit-1")}
	queryLabel = lrm.NewLabel("query")
)

type memoryLength struct{ length, bit, stepCount int }

func (e *memoryLength) Actions() int { return 2 }

func (e *memoryLength) ActionNames() []string { return []string{"answer-0", "answer-1"} }

func (e *memoryLength) Propositions() []string { return []string{"bit-0", "bit-1", "query"} }

func (e *memoryLength) Reset(seed uint64) lrm.Observation {
	e.bit, e.stepCount = rand.New(rand.NewPCG(seed, seed)).IntN(2), 0
	return lrm.Observation{1, float32(2*e.bit - 1)}
}

func (e *memoryLength) Step(action int) (lrm.Observation, float64, lrm.Status) {
	e.stepCount++
	observation := lrm.Observation{max(0, 1-float32(e.stepCount)/float32(e.length)), 0}
	if e.stepCount <= e.length {
		return observation, 0, lrm.Running
	}
	return observation, scoreAnswer(action, e.bit), lrm.Terminal
}

func (e *memoryLength) Label() lrm.Label {
	switch e.stepCount {
	case 0:
		return bitLabels[e.bit]
	case e.length:
		return queryLabel
	}
	return lrm.Label{}
}

func (e *memoryLength) PerfectMachine() *lrm.Machine {
	return must(lrm.NewMachine(2, lrm.Transition{From: 0, Label: bitLabels[1], To: 1})).WithFirstLabel(true)
}

func (e *memoryLength) OptimalAction() int { return e.bit }

// scoreAnswer returns 1 if answer equals expected, and -1 otherwise.
func scoreAnswer(answer, expected int) float64 {
	if answer == expected {
		return 1
	}
	return -1
}
