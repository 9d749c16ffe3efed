package train_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

// scriptedEnv ignores its agent. Each episode plays one string, with one label for
// each byte. The last string repeats.
type scriptedEnv struct {
	episodes                []string
	reward                  func(label byte) float64
	episodeIndex, stepIndex int
}

func newScriptedEnv(reward func(label byte) float64, episodes ...string) lrm.EnvFactory {
	return func() lrm.Env { return &scriptedEnv{episodes: episodes, reward: reward} }
}

func (e *scriptedEnv) Actions() int { return 1 }

func (e *scriptedEnv) Reset(uint64) lrm.Observation {
	if e.stepIndex > 0 {
		e.episodeIndex = min(e.episodeIndex+1, len(e.episodes)-1)
	}
	e.stepIndex = 0
	return lrm.Observation{1}
}

func (e *scriptedEnv) Step(int) (o lrm.Observation, reward float64, status lrm.Status) {
	script := e.episodes[e.episodeIndex]
	if e.stepIndex++; e.stepIndex == len(script)-1 {
		status = lrm.Terminal
	}
	if e.reward != nil {
		reward = e.reward(script[e.stepIndex])
	}
	return lrm.Observation{1}, reward, status
}

func (e *scriptedEnv) Label() lrm.Label {
	return lrm.NewLabel(string(e.episodes[e.episodeIndex][e.stepIndex]))
}

// stubLearner returns its machines in order.
type stubLearner []*lrm.Machine

func (l *stubLearner) Learn(context.Context, lrm.Problem) (*lrm.Result, error) {
	next := (*l)[0]
	*l = (*l)[1:]
	return &lrm.Result{Machine: next}, nil
}

// spyAgent records the machines that it adopts.
type spyAgent struct {
	lrm.Agent
	adopted []lrm.Automaton
}

func (s *spyAgent) Adopt(m lrm.Automaton, traces *lrm.Traces) error {
	s.adopted = append(s.adopted, m)
	return s.Agent.Adopt(m, traces)
}

// newLatchMachine returns a machine that moves to state 1 on a label, and stays there.
func newLatchMachine(label string) *lrm.Machine {
	return testkit.Must(lrm.NewMachine(2, lrm.Transition{From: 0, Label: lrm.NewLabel(label), To: 1}))
}

// shortenConfig scales a preset so that every phase of a run occurs within 20,000 steps.
func shortenConfig(config train.Config) train.Config {
	config.Steps, config.WarmUp, config.CutOff, config.TraceLimit = 20_000, 6000, 700, 2000
	config.EvaluateEvery, config.EvaluationSteps = 5000, 100
	config.Learner, config.Agent.Buffer, config.Agent.Width = search.Local{Moves: 500}, 9000, 8
	if config.Agent.Counted {
		config.Agent.Updates, config.Agent.Cells, config.RelearnGap = 3, 128, 2000
	} else {
		config.Agent.RandomSteps, config.Agent.Layers, config.Agent.Batch = 6500, 1, 4
	}
	return config
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got the error %v, expected one with %q", err, expected)
	}
}

func TestTrain_RelearnsOnMispredictionAndAdoptsOnlyLowerCost(t *testing.T) {
	// "hah" is followed by x, and "hbh" by y, which does not occur in the warm-up.
	newEnv := newScriptedEnv(nil, "hahx", "hahx", "hahx", "hbhy", "hahx", "hahz", "hahw", "hahx")
	equalCost, lowerCost, higherCost := lrm.OneState(), newLatchMachine("a"), lrm.OneState()
	config := train.Paper()
	config.Steps, config.WarmUp, config.Learner = 30, 6, &stubLearner{lrm.OneState(), equalCost, lowerCost, higherCost}
	agent := new(spyAgent)
	run := testkit.Must(train.Train(t.Context(), newEnv, func(task lrm.Task) (lrm.Agent, error) {
		agent.Agent = testkit.Must(tabular.QRM(task))
		return agent, nil
	}, config))

	var actual []string
	for _, r := range run.Relearnings {
		actual = append(actual, fmt.Sprint(r.Step, " ", r.Cause, " ", r.TraceCount, " ", r.Adopted))
	}
	if expected := []string{"6 warm-up 2 true", "12 surprise 3 false", "18 surprise 4 true", "21 surprise 5 false"}; !slices.Equal(actual, expected) {
		t.Errorf("got relearnings %q, expected %q", actual, expected)
	}
	if len(agent.adopted) != 2 || agent.adopted[1] != lowerCost || run.MachineAt(30) != lowerCost || run.MachineAt(17) == lowerCost {
		t.Errorf("the agent adopted %v, and the run ends with %v", agent.adopted, run.Machine)
	}
	// With one state, h is followed 8 times by one of {a, b, x, y, z}. The latch
	// on a splits them into {a, b, y}, 5 times, and {x, z}, 3 times.
	if r := run.Relearnings[2]; math.Abs(r.Before-8*math.Log(5)) > 1e-9 || math.Abs(r.After-5*math.Log(3)-3*math.Log(2)) > 1e-9 {
		t.Errorf("the costs are %v and %v", r.Before, r.After)
	}
	if edges := run.Machine.(*lrm.Machine).Edges(); !slices.Equal(edges, lowerCost.Edges()) {
		t.Errorf("the run ends with the edges %v, expected %v", edges, lowerCost.Edges())
	}
	if text := run.Diagnosis(); strings.Count(text, "surprise") != 3 || !slices.Equal(run.Visits, []int{0, 12}) {
		t.Errorf("the diagnosis is\n%s", text)
	}
}

func TestTrain_ScheduledSearchesSeeEveryEpisode(t *testing.T) {
	config := train.Default()
	config.Steps, config.WarmUp, config.RelearnGap, config.Exploration = 300, 30, 30, 0
	config.Learner = new(stubLearner(slices.Repeat([]*lrm.Machine{lrm.OneState()}, 4)))
	run := testkit.Must(train.Train(t.Context(), newScriptedEnv(nil, "hahx"), tabular.QRM, config))
	var actual []string
	for _, r := range run.Relearnings {
		actual = append(actual, fmt.Sprint(r.Step, " ", r.Cause, " ", r.TraceCount, " ", r.Adopted))
	}
	// No episode has a misprediction. After a search that adopts nothing, the run doubles in length.
	if expected := []string{"30 warm-up 10 true", "60 schedule 20 false", "120 schedule 40 false", "240 schedule 80 false"}; !slices.Equal(actual, expected) {
		t.Errorf("got relearnings %q, expected %q", actual, expected)
	}
}

func TestTrain_TraceLimitKeepsEarliestAndLatestEpisodes(t *testing.T) {
	var episodes []string
	for label := 'a'; label <= 'z'; label++ {
		episodes = append(episodes, "h"+string(label))
	}
	config := train.Default()
	config.Steps, config.WarmUp, config.CutOff, config.TraceLimit = len(episodes), 2, 10, 16
	run, kept := testkit.Must(train.Train(t.Context(), newScriptedEnv(nil, episodes...), tabular.QRM, config)), ""
	for _, trace := range run.Traces.List {
		kept += trace.Steps[1].Label.Text()
	}
	// The limit is 8 traces besides the 2 of the warm-up, and its first half is never evicted.
	if !strings.HasPrefix(kept, "abcdef") || !strings.HasSuffix(kept, "yz") || len(kept) > 10 {
		t.Errorf("the traces end in the labels %q", kept)
	}
}

func TestTrain_NaNErrorNamesStepAndCause(t *testing.T) {
	nanRewardOnB := func(label byte) float64 { return map[byte]float64{'b': math.NaN()}[label] }
	diverging := testkit.Must(train.Paper().WithPerfectMachine(envs.Cookie))
	diverging.Steps, diverging.Agent.RandomSteps, diverging.Agent.Rate = 200, 100, 1e20
	for _, c := range []struct {
		newEnv   lrm.EnvFactory
		config   train.Config
		expected string
	}{
		{newScriptedEnv(nanRewardOnB, "aaab"), train.Default(), "after 2 steps: the reward for action 0 is NaN"},
		{envs.NoisyObservations(envs.Cookie, math.NaN()), train.Default(), "after 0 steps: entry 0 of the environment's observation is NaN"},
		{envs.Cookie, diverging, "steps: a Q-value is NaN or infinite"},
	} {
		_, err := train.Train(t.Context(), c.newEnv, nets.DQRM, c.config)
		assertErrorContains(t, err, c.expected)
	}
}
