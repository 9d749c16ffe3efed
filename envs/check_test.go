package envs_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
)

// A faultyEnv is a random walk with the named fault, or with none.
type faultyEnv struct {
	fault     string
	rng       *rand.Rand
	stepCount int
	x         float32
	buffer    [1]float32
}

func (e *faultyEnv) Actions() int { return 3 }

func (e *faultyEnv) Label() lrm.Label {
	if e.x > 0 {
		return lrm.NewLabel("right")
	}
	return lrm.Label{}
}

func (e *faultyEnv) Reset(seed uint64) lrm.Observation {
	if e.fault == "constant seed" {
		seed = 7
	}
	if e.rng == nil || e.fault != "seeded once" {
		e.rng = rand.New(rand.NewPCG(seed, 0))
	}
	if e.stepCount = 0; e.fault != "incomplete reset" {
		e.x = 0
	}
	return lrm.Observation{e.x}
}

func (e *faultyEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	e.x += float32(action-1) + e.rng.Float32()
	e.stepCount++
	observation, reward := lrm.Observation{e.x}, 1.0
	switch atStep40 := e.stepCount == 40; {
	case e.fault == "reused buffer":
		e.buffer[0], observation = e.x, e.buffer[:]
	case e.fault == "global generator":
		observation[0] += rand.Float32()
	case e.fault == "length change" && atStep40:
		observation = append(observation, 0)
	case e.fault == "NaN" && atStep40:
		observation[0] = float32(math.NaN())
	case e.fault == "infinite" && atStep40:
		reward = math.Inf(1)
	case e.fault == "unlabelled reward":
		reward = float64(action % 2)
	case e.fault == "panics":
		reward = []float64{0, 1}[action]
	}
	if e.stepCount == 50 {
		return observation, reward, lrm.Terminal
	}
	return observation, reward, lrm.Running
}

func TestCheck_ReportsEachFault(t *testing.T) {
	for fault, expected := range map[string]string{
		"":                  "No mistakes: 3 actions, observations of length 1, 2 labels met.",
		"reused buffer":     "overwrites the observation",
		"length change":     "at step 40 after Reset(0), changes the observation's length from 1 to 2",
		"NaN":               "NaN in entry 0",
		"infinite":          "the reward +Inf",
		"global generator":  "from the seed",
		"seeded once":       "from the seed",
		"incomplete reset":  "reset all state",
		"panics":            "Mistake: Step(2), at step",
		"shared":            "shares no state",
		"unlabelled reward": "does not see the rewarded event",
		"constant seed":     "Reset ignores its seed",
	} {
		sharedEnv := &faultyEnv{}
		report := envs.Check(func() lrm.Env {
			if fault == "shared" {
				return sharedEnv
			}
			return &faultyEnv{fault: fault}
		})
		findingCount, isValid := len(report.Errors)+len(report.Warnings), fault == "" || fault == "constant seed" || fault == "unlabelled reward"
		if !strings.Contains(report.String(), expected) || (report.Err() == nil) != isValid || findingCount > 1 && fault != "incomplete reset" {
			t.Errorf("%q: got\n%v\nexpected only %q", fault, report, expected)
		}
	}
}
