package train_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

// newErrandEnv returns a corridor with a shop at the left end and a home at the right.
func newErrandEnv() lrm.Env {
	return testkit.Must(envs.ParseMap("s.@.h\n#####\n\ns = place shop\nh = place home"))()
}

// newErrandMachine rewards a visit to the shop and then the home, so the agent crosses the same cells in both directions.
func newErrandMachine() *lrm.RuleMachine {
	return testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: 3, Initial: 1, Terminal: []int{0}, Rules: []lrm.Rule{
		{From: 1, Formula: lrm.Formula{{{Proposition: "shop"}}}, To: 2},
		{From: 2, Formula: lrm.Formula{{{Proposition: "home"}}}, To: 0, Reward: 1},
	}}))
}

func trainErrand(t *testing.T) *train.Run {
	config := train.Default()
	config.Steps, config.Machine = 12_000, newErrandMachine()
	return testkit.Must(train.Train(t.Context(), newErrandEnv, tabular.QRM, config))
}

// assertSolvesErrand runs two episodes, so that Start must also reset the machine.
func assertSolvesErrand(t *testing.T, policy *train.Policy) {
	t.Helper()
	env := newErrandEnv()
	for range 2 {
		var actions []int
		action, err := policy.Start(env.Reset(1))
		for err == nil && policy.State() != 0 && len(actions) < 10 {
			actions = append(actions, action)
			o, _, _ := env.Step(action)
			action, err = policy.Next(o, env.Label())
		}
		if expected := []int{envs.Left, envs.Left, envs.Right, envs.Right, envs.Right, envs.Right}; err != nil || !slices.Equal(actions, expected) || policy.Note != "errand" {
			t.Errorf("the policy with the note %q took the actions %v, with the error %v; expected %v", policy.Note, actions, err, expected)
		}
	}
}

func savePolicy(run *train.Run, note string) string {
	var file strings.Builder
	policy := testkit.Must(run.Policy())
	policy.Note = note
	testkit.Must(0, policy.Save(&file))
	return file.String()
}

func TestLoadPolicy_RoundTripAndErrors(t *testing.T) {
	saved := savePolicy(trainErrand(t), "errand")
	policy := testkit.Must(train.LoadPolicy(strings.NewReader(saved), tabular.QRM))
	assertSolvesErrand(t, policy)
	_, err := policy.Start(lrm.Observation{1})
	assertErrorContains(t, err, "observations of length")
	for content, expected := range map[string]string{
		saved[:len(saved)-5]:                              "corrupt",
		strings.Replace(saved, "format 1", "format 9", 1): "upgrade",
		"step,reward\n":                                   "not a saved policy",
	} {
		_, err := train.LoadPolicy(strings.NewReader(content), tabular.QRM)
		assertErrorContains(t, err, expected)
	}
}

func TestPolicy_SameSeedSavesSameBytes(t *testing.T) {
	var files [2]string
	for i := range files {
		files[i] = savePolicy(testkit.Must(train.Train(t.Context(), envs.Keys, tabular.QRM, shortenConfig(train.Paper()))), "")
	}
	if files[0] != files[1] {
		t.Error("the files differ")
	}
}

func TestTrain_MachineThatReadsFirstLabel(t *testing.T) {
	doubleDQN := train.Paper()
	doubleDQN.Agent.RandomSteps = 2000
	for _, c := range []struct {
		env           string
		episodeLength float64 // the optimal return is 1
		newAgent      lrm.AgentFactory
		preset        train.Config
	}{
		{"memory-length-10", 11, nets.DQRM, train.Default()},
		{"repeat-first-1", 51, nets.DQRM, train.Default()},
		{"repeat-previous-2", 51, tabular.QRM, train.Default()},
		{"memory-length-10", 11, tabular.Q, doubleDQN},
		{"repeat-first-1", 51, tabular.Q, doubleDQN},
	} {
		newEnv := testkit.Must(envs.Named(c.env))
		config := testkit.Must(c.preset.WithPerfectMachine(newEnv))
		config.Steps = 10_000
		expected := testkit.Must(train.Train(t.Context(), newEnv, c.newAgent, config))
		evaluation := testkit.Must(train.Evaluate(t.Context(), newEnv, expected, train.Evaluation{Steps: 10_000}))
		if reward := evaluation.Reward(10_000); math.Abs(reward-10_000/c.episodeLength) > 1 {
			t.Errorf("%s, Counted = %v: the reward is %v, expected %v", c.env, config.Agent.Counted, reward, 10_000/c.episodeLength)
		}

		config.Steps = 3333
		checkpoint := continueAndSave(t, testkit.Must(train.Start(newEnv, c.newAgent, config)))
		config.Steps = 10_000
		session := testkit.Must(train.Resume(bytes.NewReader(checkpoint), newEnv, c.newAgent, config))
		testkit.Must(0, session.Continue(t.Context(), nil))
		assertSnapshotsEqual(t, takeSnapshot(session.Run(), newEnv), takeSnapshot(expected, newEnv))
	}
}

func TestStart_FailsOnlyIfFirstLabelChangesState(t *testing.T) {
	trainPolicy := func(newEnv lrm.EnvFactory) *train.Policy {
		config := train.Default()
		config.Steps, config.Machine = 3000, newEnv().(lrm.Solved).PerfectMachine().WithFirstLabel(true)
		saved := savePolicy(testkit.Must(train.Train(t.Context(), newEnv, tabular.QRM, config)), "")
		return testkit.Must(train.LoadPolicy(strings.NewReader(saved), tabular.QRM))
	}
	if _, err := trainPolicy(envs.Cookie).Start(envs.Cookie().Reset(0)); err != nil {
		t.Errorf("the first label of cookie is a self-loop, but Start failed: %v", err)
	}

	newEnv := testkit.Must(envs.RepeatFirst(1))
	policy, env := trainPolicy(newEnv), newEnv()
	_, err := policy.Start(env.Reset(0))
	assertErrorContains(t, err, "StartWithLabel")
	for seed := range uint64(10) {
		o := env.Reset(seed)
		suit := slices.Index(o, 1)
		if testkit.Must(policy.StartWithLabel(o, env.Label())); policy.State() != 1+suit {
			t.Errorf("the first suit is %d, but the state is %d", suit, policy.State())
		}
	}
}

func TestLoadPolicy_KeepsLabelFilter(t *testing.T) {
	newEnv := envs.IrrelevantPropositions(envs.NoisyLabels(envs.Cookie, 0.05), 2, 0.1)
	run := trainDefault(t, newEnv, tabular.QRM, 30_000)
	if filter := lrm.FilterOf(run.Machine); len(filter.Voted()) == 0 || len(filter.Ignored()) == 0 {
		t.Fatalf("the test needs a filter that votes and ignores:\n%s", run.Diagnosis())
	}
	live, loaded := testkit.Must(run.Policy()), testkit.Must(train.LoadPolicy(strings.NewReader(savePolicy(run, "")), tabular.QRM))
	// The evaluation filters labels in the training loop, and the loaded policy does so itself.
	const steps = 3000
	evaluation := testkit.Must(live.Evaluate(t.Context(), newEnv, train.Evaluation{Steps: steps}))
	env, action, episodeIndex := newEnv(), 0, 0
	for record := range evaluation.Moments(0, steps) {
		if record.Action == lrm.NoAction {
			action = testkit.Must(loaded.Start(env.Reset(evaluation.Episodes[episodeIndex].Seed)))
			episodeIndex++
			continue
		}
		o, _, _ := env.Step(action)
		nextAction := testkit.Must(loaded.Next(o, env.Label()))
		if action != record.Action || loaded.State() != record.State {
			t.Fatalf("the loaded policy took action %d to state %d, but the live one has the step %+v", action, loaded.State(), record)
		}
		action = nextAction
	}
}
