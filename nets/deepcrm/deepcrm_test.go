package deepcrm_test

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
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets/deepcrm"
)

var (
	corridor = testkit.Must(envs.MemoryCorridor(10))
	line     = testkit.Must(envs.ParseMap("a@.b\n\na = place a\nb = place b\nobserve = position\ntask = a > b"))
)

func newConfig(newEnv lrm.EnvFactory, steps int) train.Config {
	config := testkit.Must(train.Paper().WithPerfectMachine(newEnv))
	config.Steps = steps
	return config
}

func newSmallSettings() deepcrm.Settings {
	s := deepcrm.DefaultSettings()
	s.Width, s.Batch, s.Updates, s.FitEvery, s.RandomSteps, s.Buffer = 32, 32, 8, 32, 500, 1000
	return s
}

func TestValues_ConvergeToClosedForm(t *testing.T) {
	// From the start, the task takes 5 steps after up or down, 6 after right and 4 after left. The last step has the reward.
	optimal := []float64{envs.Up: math.Pow(0.9, 4), envs.Right: math.Pow(0.9, 5), envs.Down: math.Pow(0.9, 4), envs.Left: 0.729}
	const left = 1 + 0.729 // with the reward for reaching a
	for _, test := range []struct {
		gapWeight, progressReward, rewardScale float64
		expected                               []float64
	}{
		{0, 0, 1, optimal},
		{0, 0, 100, optimal},
		{0.5, 1, 1, []float64{envs.Up: left * (1 - 2*0.1), envs.Right: left * (1 - 2*0.19), envs.Down: left * (1 - 2*0.1), envs.Left: left}}, // each gap doubles
	} {
		settings, config := newSmallSettings(), newConfig(line, 4000)
		settings.GapWeight, settings.ProgressReward, config.Agent.Epsilon = test.gapWeight, test.progressReward, 0.5
		run := testkit.Must(train.Train(t.Context(), envs.ScaledRewards(line, test.rewardScale), settings.New, config))
		actual := testkit.Must(run.Agent.(lrm.ActionValuer).Values(line().Reset(0), 0))
		if floats.Scale(1/test.rewardScale, actual); !floats.EqualApprox(actual, test.expected, 0.02) {
			t.Errorf("got %.3f, expected %.3f", actual, test)
		}
	}
}

func TestNew_GeneralisesInCorridor(t *testing.T) {
	run := testkit.Must(train.Train(t.Context(), corridor, deepcrm.New, newConfig(corridor, 12_000)))
	if e := run.Final.Evaluation; e.SuccessRate < 0.95 || e.Length > 10 {
		t.Errorf("got %v on new layouts, expected a success rate of 95%% and a length of at most 10", e.EpisodeStats)
	}
}

// A rescaledEnv multiplies an observation's entries by powers of two, which causes no rounding.
type rescaledEnv struct{ lrm.Env }

func rescale(o lrm.Observation) lrm.Observation {
	o = slices.Clone(o)
	for i := range o {
		o[i] *= float32(math.Ldexp(1, i%21-10))
	}
	return o
}

func (e rescaledEnv) Reset(seed uint64) lrm.Observation { return rescale(e.Env.Reset(seed)) }

func (e rescaledEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	o, reward, status := e.Env.Step(action)
	return rescale(o), reward, status
}

func TestNew_IndependentOfUnits(t *testing.T) {
	water := testkit.Must(envs.Water(10, 0))
	expected := testkit.Must(train.Train(t.Context(), water, newSmallSettings().New, newConfig(water, 2000)))
	actual := testkit.Must(train.Train(t.Context(), func() lrm.Env { return rescaledEnv{water()} }, newSmallSettings().New, newConfig(water, 2000)))
	if !reflect.DeepEqual(actual.Episodes, expected.Episodes) {
		t.Errorf("rescaled observations give %v, expected %v", actual.EpisodeStats(2000), expected.EpisodeStats(2000))
	}
}

func saveAgent(agent lrm.Agent) []byte {
	var data bytes.Buffer
	testkit.Must(0, agent.Save(&data))
	return data.Bytes()
}

func TestResume_EqualsUninterruptedRun(t *testing.T) {
	learned := train.Paper()
	learned.Steps, learned.WarmUp, learned.States = 2500, 1000, 3
	for _, config := range []train.Config{newConfig(corridor, 2500), learned} {
		newAgent := newSmallSettings().New
		expected := testkit.Must(train.Train(t.Context(), corridor, newAgent, config))
		session := testkit.Must(train.Start(corridor, newAgent, config))
		for _, config.Steps = range []int{777, 1801, 2500} {
			var checkpoint bytes.Buffer
			testkit.Must(0, session.Save(&checkpoint))
			session = testkit.Must(train.Resume(&checkpoint, corridor, newAgent, config))
			testkit.Must(0, session.Continue(t.Context(), nil))
		}
		if actual := session.Run(); !reflect.DeepEqual(actual.Episodes, expected.Episodes) || !bytes.Equal(saveAgent(actual.Agent), saveAgent(expected.Agent)) {
			t.Errorf("the resumed run has %v, and differs from the uninterrupted one with %v", actual.EpisodeStats(2500), expected.EpisodeStats(2500))
		}
	}
}

func TestLoad_OtherWidth(t *testing.T) {
	run := testkit.Must(train.Train(t.Context(), line, newSmallSettings().New, newConfig(line, 10)))
	if err := testkit.Must(deepcrm.New(run.Task)).Load(bytes.NewReader(saveAgent(run.Agent)), run.Machine); !strings.Contains(fmt.Sprint(err), "Layers and Width") {
		t.Errorf("got %v", err)
	}
}

func TestStart_InvalidInput(t *testing.T) {
	for expected, change := range map[string]func(*deepcrm.Settings, *train.Config){
		"Buffer must be at least 17": func(s *deepcrm.Settings, _ *train.Config) { s.Buffer = 16 },
		"GapWeight must be from 0":   func(s *deepcrm.Settings, _ *train.Config) { s.GapWeight = 1 },
		"from 1 to 4096, not 8000":   func(_ *deepcrm.Settings, c *train.Config) { c.Machine = testkit.Must(lrm.NewMachine(2000)) },
		"cannot be listed":           func(_ *deepcrm.Settings, c *train.Config) { c.Machine = struct{ lrm.Automaton }{c.Machine} },
	} {
		settings, config := deepcrm.DefaultSettings(), newConfig(line, 1)
		change(&settings, &config)
		if _, err := train.Start(line, settings.New, config); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}
