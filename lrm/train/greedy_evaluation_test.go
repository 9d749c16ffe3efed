package train_test

import (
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

func TestEpisodeStats_ByHand(t *testing.T) {
	run := train.Run{Steps: 20, Episodes: []train.Episode{
		{Start: 0, Steps: 4, Reward: 9, Status: lrm.Terminal},
		{Start: 4, Steps: 10, Reward: -1, Status: lrm.CutOff},
		{Start: 14, Steps: 2, Reward: 4, Status: lrm.Terminal},
		{Start: 16, Steps: 4, Reward: 7, Status: lrm.Running},
	}}
	for stepCount, expected := range map[int]train.EpisodeStats{
		4:  {},
		5:  {Episodes: 1, Return: 4, Length: 2, SuccessRate: 1},
		16: {Episodes: 2, Return: 1.5, Length: 6, SuccessRate: 0.5},
		99: {Episodes: 3, Return: 4, Length: 16.0 / 3, SuccessRate: 2.0 / 3},
	} {
		if actual := run.EpisodeStats(stepCount); actual != expected {
			t.Errorf("over %d steps: got %+v, expected %+v", stepCount, actual, expected)
		}
	}
}

func TestTrain_EvaluatesUserAgentPeriodically(t *testing.T) {
	config := train.Default()
	config.Steps, config.Machine, config.EvaluateEvery, config.EvaluationSteps = 5000, newErrandMachine(), 2000, 62
	run := testkit.Must(train.Train(t.Context(), newErrandEnv, newUserAgent, config))
	// The shortest errand takes 6 steps, so 62 steps hold 10 of them.
	optimalAt := func(step int) train.GreedyEvaluation {
		return train.GreedyEvaluation{Step: step, Reward: 10 * 10_000.0 / 62, Episodes: 10, Return: 1, Length: 6, SuccessRate: 1}
	}
	if !slices.Equal(run.Evaluations, []train.GreedyEvaluation{optimalAt(2000), optimalAt(4000)}) || *run.Final.Evaluation != optimalAt(5000) {
		t.Errorf("the evaluations are not optimal:\n%s", run.Diagnosis())
	}
}

func TestTrain_EvaluationCountsStuckEpisodeAsFailure(t *testing.T) {
	config := train.Paper() // its first steps are random, and the untrained policy walks into a wall
	config.Steps, config.Machine = 10, newErrandMachine()
	run := testkit.Must(train.Train(t.Context(), newErrandEnv, tabular.Q, config))
	if expected := (train.GreedyEvaluation{Step: 10, Episodes: 1, Length: 1000}); *run.Final.Evaluation != expected {
		t.Errorf("got %#v, expected %#v", *run.Final.Evaluation, expected)
	}
}

func TestTrain_EvaluationsDoNotAffectTraining(t *testing.T) {
	for name, c := range map[string]struct {
		newAgent lrm.AgentFactory
		preset   train.Config
	}{"Default": {nets.DQRM, train.Default()}, "Paper": {nets.DQRM, train.Paper()}, "PPO": {nets.PPO, train.Default()}} {
		config, newEnv := shortenConfig(c.preset), envs.NoisyObservations(newTMaze, 0.05)
		config.Steps, config.WarmUp, config.Agent.RandomSteps, config.Agent.Baseline.Hidden, config.EvaluateEvery = 2000, 500, 100, 8, 300
		evaluated := testkit.Must(train.Train(t.Context(), newEnv, c.newAgent, config))
		config.EvaluateEvery = 0
		plain := testkit.Must(train.Train(t.Context(), newEnv, c.newAgent, config))
		if len(evaluated.Evaluations) < 5 || len(plain.Evaluations) > 0 || !slices.Equal(slices.Collect(evaluated.Moments(0, 2000)), slices.Collect(plain.Moments(0, 2000))) {
			t.Errorf("%s: the steps differ with %d and %d evaluations", name, len(evaluated.Evaluations), len(plain.Evaluations))
		}
	}
}

func TestTrain_ContinuesIfEvaluationIsImpossible(t *testing.T) {
	config := train.Default()
	config.Steps, config.Machine, config.EvaluateEvery = 1000, newErrandMachine(), 100
	expected := testkit.Must(train.Train(t.Context(), newErrandEnv, newUserAgent, config))
	sharedEnv := newErrandEnv()
	withoutValues := func(task lrm.Task) (lrm.Agent, error) { return &spyAgent{Agent: testkit.Must(newUserAgent(task))}, nil }
	for reason, run := range map[string]*train.Run{
		"lrm.ActionValuer": testkit.Must(train.Train(t.Context(), newErrandEnv, withoutValues, config)),
		"same environment": testkit.Must(train.Train(t.Context(), func() lrm.Env { return sharedEnv }, newUserAgent, config)),
	} {
		if !slices.Equal(run.Episodes, expected.Episodes) || len(run.Evaluations) > 0 || !strings.Contains(run.Diagnosis(), reason) {
			t.Errorf("expected the same episodes, and a diagnosis with %q:\n%s", reason, run.Diagnosis())
		}
	}
}
