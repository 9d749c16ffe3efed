package rmtabular_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/rmtabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

var (
	agents = map[string]lrm.AgentFactory{
		"ql": rmtabular.QLearning, "crm": rmtabular.CRM, "hrm": rmtabular.HRM,
		"ql-rs": rmtabular.ShapedQLearning, "crm-rs": rmtabular.ShapedCRM, "hrm-rs": rmtabular.ShapedHRM,
	}
	office = testkit.Must(envs.Office(3))
)

func newConfig(newEnv lrm.EnvFactory, steps int) train.Config {
	config := testkit.Must(train.Paper().WithPerfectMachine(newEnv))
	config.Steps = steps
	return config
}

func trainAgent(t *testing.T, newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, steps int) *train.Run {
	return testkit.Must(train.Train(t.Context(), newEnv, newAgent, newConfig(newEnv, steps)))
}

func newCorridor(cells string) lrm.EnvFactory {
	return testkit.Must(envs.ParseMap(cells + "\n\na = place a\nb = place b\nobserve = position\ntask = a > b"))
}

func TestValues_ConvergeToOptimal(t *testing.T) {
	// From the start, the task takes 7 steps after up or down, 8 after right and 6 after left. The last step has the reward.
	newEnv := newCorridor("a.@.b")
	optimal := []float64{envs.Up: math.Pow(0.9, 6), envs.Right: math.Pow(0.9, 7), envs.Down: math.Pow(0.9, 6), envs.Left: math.Pow(0.9, 5)}
	shapedOptimal := slices.Clone(optimal)
	floats.AddConst(0.9, shapedOptimal) // the initial state's potential is -0.9
	optionValues := []float64{envs.Up: 0.81, envs.Right: 0.729, envs.Down: 0.81, envs.Left: 0.9}
	for name, expected := range map[string][]float64{"ql": optimal, "crm": optimal, "ql-rs": shapedOptimal, "crm-rs": shapedOptimal, "hrm": optionValues} {
		agent := trainAgent(t, newEnv, agents[name], 30_000).Agent.(lrm.ActionValuer)
		if actual := testkit.Must(agent.Values(newEnv().Reset(0), 0)); !floats.EqualApprox(actual, expected, 1e-6) {
			t.Errorf("%s: got %v, expected %v", name, actual, expected)
		}
	}
}

// The nearer a is on the wrong side: the task takes 8 steps through it, and 4 through the other.
func TestHRM_TakesNearestEdge(t *testing.T) {
	for name, expected := range map[string]float64{"crm": 4, "hrm": 8} {
		if actual := trainAgent(t, newCorridor("a.@..ab"), agents[name], 20_000).Final.Evaluation.Length; actual != expected {
			t.Errorf("%s: got episodes of %v steps, expected %v", name, actual, expected)
		}
	}
}

func TestHRM_ControllerSelectsShorterOrder(t *testing.T) {
	for _, cells := range []string{"a.@b...c", "b.@a...c"} { // the far end first takes 9 steps, and the near one first 11
		newEnv := testkit.Must(envs.ParseMap(cells + "\n\na = place a\nb = place b\nc = place c\nobserve = position\ntask = (a | b) > c"))
		run := trainAgent(t, newEnv, rmtabular.HRM, 20_000)
		if greedy, training := run.Final.Evaluation.Length, run.EpisodeStats(10_000).Length; greedy != 9 || training > 11 {
			t.Errorf("%s: got episodes of %v steps, and %v in training; expected 9, and less than 11", cells, greedy, training)
		}
	}
}

func TestAgents_SolveOffice(t *testing.T) {
	stepsTo := map[string]int{}
	for name, newAgent := range agents {
		run := trainAgent(t, office, newAgent, 100_000)
		stepsTo[name], _ = run.StepsTo(150)
		maxLength := 29.0
		if strings.HasPrefix(name, "hrm") {
			maxLength = 35
		}
		if e := run.Final.Evaluation; e.SuccessRate != 1 || e.Length > maxLength {
			t.Errorf("%s: got %v, expected successes of at most %v steps", name, e, maxLength)
		}
	}
	if 2*stepsTo["crm"] > stepsTo["ql"] || stepsTo["ql-rs"] >= stepsTo["ql"] {
		t.Errorf("got these steps to a reward of 150: %v; expected CRM to halve those of Q-learning, and shaping to reduce them", stepsTo)
	}
}

func saveAgent(agent lrm.Agent) []byte {
	var data bytes.Buffer
	testkit.Must(0, agent.Save(&data))
	return data.Bytes()
}

func TestResume_EqualsUninterruptedRun(t *testing.T) {
	learned := train.Paper()
	learned.Steps, learned.WarmUp, learned.States = 20_000, 8000, 3
	for name, newAgent := range agents {
		for _, test := range []struct {
			newEnv lrm.EnvFactory
			config train.Config
		}{{office, newConfig(office, 30_000)}, {newCorridor("a.@.b"), learned}} {
			expected := testkit.Must(train.Train(t.Context(), test.newEnv, newAgent, test.config))
			session := testkit.Must(train.Start(test.newEnv, newAgent, test.config))
			for _, steps := range []int{7777, 16_001, test.config.Steps} {
				var checkpoint bytes.Buffer
				testkit.Must(0, session.Save(&checkpoint))
				config := test.config
				config.Steps = steps
				session = testkit.Must(train.Resume(&checkpoint, test.newEnv, newAgent, config))
				testkit.Must(0, session.Continue(t.Context(), nil))
			}
			if actual := session.Run(); !reflect.DeepEqual(actual.Episodes, expected.Episodes) || !bytes.Equal(saveAgent(actual.Agent), saveAgent(expected.Agent)) {
				t.Errorf("%s: the resumed run has the curve %v, and differs from the uninterrupted one with %v", name, actual.Curve, expected.Curve)
			}
		}
	}
}

func TestLoad_Mismatch(t *testing.T) {
	run := trainAgent(t, office, rmtabular.CRM, 100)
	for _, test := range []struct {
		agent    string
		machine  lrm.Automaton
		expected string
	}{
		{"hrm", run.Machine, `the saved agent is "CRM" with Shaping false, but the factory makes "HRM"`},
		{"crm-rs", run.Machine, `"CRM" with Shaping true`},
		{"crm", lrm.OneState(), "do not fit"},
	} {
		err := testkit.Must(agents[test.agent](run.Task)).Load(bytes.NewReader(saveAgent(run.Agent)), test.machine)
		if !strings.Contains(fmt.Sprint(err), test.expected) {
			t.Errorf("%s: got %v, expected %s", test.agent, err, test.expected)
		}
	}
}

func TestSettings_Invalid(t *testing.T) {
	for expected, settings := range map[string]rmtabular.Settings{
		"StepSize must be above 0":        {},
		"StepSize must be from 0 to 1":    {StepSize: 2},
		"InitialValue must be":            {StepSize: 1, InitialValue: math.NaN()},
		"ShapingDiscount must be from 0":  {StepSize: 1, ShapingDiscount: 1},
		"OptionReward must be at least 0": {StepSize: 1, OptionReward: -1},
	} {
		if _, err := train.Start(office, settings.HRM, newConfig(office, 1)); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestAct_ObservationLimit(t *testing.T) {
	task := lrm.Task{Features: 1 << 20, Actions: 2}
	agent, o := testkit.Must(rmtabular.CRM(task)), make(lrm.Observation, task.Features)
	err := agent.Adopt(lrm.OneState(), nil)
	for ; err == nil && o[0] < 100; o[0]++ {
		_, err = agent.Act(o, 0)
	}
	if expected := "limit of 64 distinct observations"; !strings.Contains(fmt.Sprint(err), expected) {
		t.Errorf("got %v, expected %s", err, expected)
	}
}
