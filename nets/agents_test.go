package nets_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

var agents = map[string]struct {
	factory          lrm.AgentFactory
	sharesExperience bool
}{
	"DDQN": {nets.DDQN, false}, "DQRM": {nets.DQRM, true}, "Q": {tabular.Q, false}, "QRM": {tabular.QRM, true},
}

// forEachAgent runs a test on every agent with both Q-learning algorithms, at γ = ½.
func forEachAgent(t *testing.T, test func(t *testing.T, newAgent lrm.AgentFactory, sharesExperience bool, config train.Config)) {
	for preset, config := range map[string]train.Config{"dqn": train.Paper(), "fittedq": train.Default()} {
		a := &config.Agent
		a.Gamma, a.Epsilon, a.RandomSteps, a.Layers, a.Width, a.Rate = 0.5, 1, 0, 1, 16, 3e-3
		a.SyncEvery, a.Cautious, a.Tolerance, a.Optimism, a.Squash = 50, false, 0.001, 0, false
		config.Steps = 3000
		for name, agent := range agents {
			t.Run(preset+" "+name, func(t *testing.T) {
				t.Parallel()
				test(t, agent.factory, agent.sharesExperience, config)
			})
		}
	}
}

func assertValues(t *testing.T, agent lrm.Agent, o lrm.Observation, u int, expected ...float64) {
	t.Helper()
	if got := testkit.Must(agent.(lrm.ActionValuer).Values(o, u)); !floats.EqualApprox(got, expected, 0.03) {
		t.Errorf("q_%d(%v) is %.3f, expected %.3f", u, o, got, expected)
	}
}

// keyDoorEnv has a hall between a key (action 0) and a door (action 1). Any action
// leads back from the key to the hall. The door ends the episode, with reward 1 if
// the agent has been to the key, which it cannot observe.
type keyDoorEnv struct {
	position int
	key      bool
}

var (
	observations = []lrm.Observation{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	labels       = []lrm.Label{lrm.NewLabel("hall"), lrm.NewLabel("key"), lrm.NewLabel("door")}
	keyMachine   = testkit.Must(lrm.NewMachine(2, lrm.Transition{From: 0, Label: labels[1], To: 1}))
)

func (e *keyDoorEnv) Actions() int     { return 2 }
func (e *keyDoorEnv) Label() lrm.Label { return labels[e.position] }

func (e *keyDoorEnv) Reset(uint64) lrm.Observation {
	*e = keyDoorEnv{}
	return observations[0]
}

func (e *keyDoorEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	switch {
	case e.position == 1:
		e.position = 0
	case action == 0:
		e.position, e.key = 1, true
	case e.key:
		e.position = 2
		return observations[2], 1, lrm.Terminal
	default:
		e.position = 2
		return observations[2], 0, lrm.Terminal
	}
	return observations[e.position], 0, lrm.Running
}

func TestAgents_ConvergeToHandCalculatedValues(t *testing.T) {
	forEachAgent(t, func(t *testing.T, newAgent lrm.AgentFactory, _ bool, config train.Config) {
		config.Machine = keyMachine
		agent := testkit.Must(train.Train(t.Context(), func() lrm.Env { return new(keyDoorEnv) }, newAgent, config)).Agent
		assertValues(t, agent, observations[0], 1, 0.25, 1)
		assertValues(t, agent, observations[1], 1, 0.5, 0.5)
		assertValues(t, agent, observations[0], 0, 0.25, 0)
	})
}

// constantRewardEnv ends each episode after one step, with reward 1 and its own value as the status.
type constantRewardEnv lrm.Status

func (constantRewardEnv) Actions() int                 { return 1 }
func (constantRewardEnv) Label() lrm.Label             { return lrm.Label{} }
func (constantRewardEnv) Reset(uint64) lrm.Observation { return observations[0] }
func (t constantRewardEnv) Step(int) (lrm.Observation, float64, lrm.Status) {
	return observations[0], 1, lrm.Status(t)
}

func TestAgents_BootstrapAtCutOffOnly(t *testing.T) {
	forEachAgent(t, func(t *testing.T, newAgent lrm.AgentFactory, _ bool, config train.Config) {
		config.Machine = lrm.OneState()
		for status, expected := range map[lrm.Status]float64{lrm.Terminal: 1, lrm.CutOff: 1 / (1 - 0.5)} {
			run := testkit.Must(train.Train(t.Context(), func() lrm.Env { return constantRewardEnv(status) }, newAgent, config))
			assertValues(t, run.Agent, observations[0], 0, expected)
		}
	})
}

// The door is shut in state 0 and open in state 1, and the machine rewards
// an open door in either. Both states can ring the bell, but state 0 does so
// only from the porch, and state 1 only from the hall.
func TestAgents_ShareOnlyPredictedExperience(t *testing.T) {
	hall, shut, open, bell, key := lrm.NewLabel("hall"), lrm.NewLabel("shut"), lrm.NewLabel("open"), lrm.NewLabel("bell"), lrm.NewLabel("key")
	machine := testkit.Must(lrm.NewMachine(2,
		lrm.Transition{From: 0, Label: key, To: 1},
		lrm.Transition{From: 0, Label: open, To: 0, Reward: 1}, lrm.Transition{From: 1, Label: open, To: 1, Reward: 1},
		lrm.Transition{From: 0, Label: bell, To: 0, Reward: 0.8}, lrm.Transition{From: 1, Label: bell, To: 1, Reward: -0.4}))
	inHall, onPorch := observations[0], observations[1]
	step := func(u int, o lrm.Observation, action int, next lrm.Label, status lrm.Status) lrm.Experience {
		to, reward, _ := machine.Step(u, next)
		return lrm.Experience{
			Observation: o, Label: hall, State: u, Action: action,
			NextObservation: observations[2], NextLabel: next, NextState: to, Reward: reward, Status: status,
		}
	}
	takeKey := step(0, observations[2], 0, key, lrm.Running)
	backToHall := lrm.Experience{Observation: observations[2], Label: key, State: 1, NextObservation: inHall, NextLabel: hall, NextState: 1}
	episodes := [][]lrm.Experience{
		{step(0, inHall, 0, shut, lrm.Terminal)},
		{step(0, onPorch, 1, bell, lrm.Terminal)},
		{takeKey, backToHall, step(1, inHall, 0, open, lrm.Terminal)},
		{takeKey, backToHall, step(1, inHall, 1, bell, lrm.Terminal)},
	}
	forEachAgent(t, func(t *testing.T, newAgent lrm.AgentFactory, sharesExperience bool, config train.Config) {
		agent := testkit.Must(newAgent(lrm.Task{Features: 3, Actions: 2, MachinePays: true, Settings: config.Agent}))
		testkit.Must(0, agent.Adopt(machine, new(lrm.Traces)))
		rng := rand.New(rand.NewPCG(1, 1))
		for range 1500 {
			for _, e := range episodes[rng.IntN(len(episodes))] {
				testkit.Must(0, agent.Learn(e))
			}
		}
		assertValues(t, agent, inHall, 1, 1, -0.4)
		if sharesExperience {
			assertValues(t, agent, inHall, 0, 0, 0.8)
		} else if got := testkit.Must(agent.(lrm.ActionValuer).Values(inHall, 0)); math.Abs(got[0]) > 0.03 || math.Abs(got[1]-0.8) < 0.1 {
			t.Errorf("state 0 has the values %v, though it never rang from the hall", got)
		}
	})
}

func TestAgents_ValidateOnlyTheirOwnSettings(t *testing.T) {
	for name, agent := range agents {
		task := lrm.Task{Features: 1, Actions: 1, Settings: train.Paper().Agent}
		task.Settings.Rate, task.Settings.Lookahead = -1, -1
		_, err := agent.factory(task)
		if hasNetwork := strings.HasPrefix(name, "D"); (err != nil) != hasNetwork || err != nil && !strings.Contains(err.Error(), "Rate") {
			t.Errorf("%s with Rate -1: got the error %v", name, err)
		}
		task.Settings = train.Default().Agent
		task.Settings.Lookahead = -1
		if _, err := agent.factory(task); err == nil || !strings.Contains(err.Error(), "Lookahead") {
			t.Errorf("%s with Counted and Lookahead -1: got the error %v", name, err)
		}
	}
}
