package train_test

import (
	"math"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

var newOffice = testkit.Must(envs.Office(3))

func trainDefault(t *testing.T, newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, steps int) *train.Run {
	config := train.Default()
	config.Steps = steps
	return testkit.Must(train.Train(t.Context(), newEnv, newAgent, config))
}

// assertNearScripted checks that the run's greedy policy earns minFraction of the scripted policy's reward, both at ε = 0.
func assertNearScripted(t *testing.T, run *train.Run, newEnv lrm.EnvFactory, minFraction float64) {
	t.Helper()
	const steps = 50_000
	env := newEnv()
	scripted := lrm.Record(env, steps, 1, 0, func(lrm.Observation, []lrm.Step) int { return env.(lrm.Scripted).OptimalAction() }).RewardRate()
	reward := testkit.Must(train.Evaluate(t.Context(), newEnv, run, train.Evaluation{Steps: steps, Seed: 1})).Reward(steps)
	if reward < scripted-(1-minFraction)*math.Abs(scripted) {
		t.Errorf("the greedy policy earns %v, and the scripted one %v\n%s", reward, scripted, run.Diagnosis())
	}
}

func TestDefault_MatchesScriptedPolicy(t *testing.T) {
	for name, c := range map[string]struct {
		newEnv      lrm.EnvFactory
		steps       int
		minFraction float64
	}{
		"symbol":                  {envs.Symbol, 60_000, 0.95},
		"keys":                    {envs.Keys, 60_000, 0.95},
		"office":                  {newOffice, 50_000, 0.95},
		"gravity":                 {envs.Gravity, 50_000, 0.95},
		"tiger":                   {envs.Tiger, 100_000, 0.8}, // its rewards have a large variance
		"repeat previous":         {testkit.Must(envs.RepeatPrevious(2)), 50_000, 0.95},
		"memory length":           {testkit.Must(envs.MemoryLength(30)), 31_000, 0.95},
		"corrupt labels":          {envs.NoisyLabels(envs.Cookie, 0.05), 60_000, 0.9},
		"misread propositions":    {envs.MisreadPropositions(newOffice, 0.01), 60_000, 0.9},
		"irrelevant propositions": {envs.IrrelevantPropositions(envs.Cookie, 4, 0.1), 60_000, 0.9},
		"noisy observations":      {envs.NoisyObservations(envs.Cookie, 0.05), 60_000, 0.9},
		"endless episode":         {envs.Endless(envs.ScaledRewards(envs.Cookie, 100)), 60_000, 0.9},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertNearScripted(t, trainDefault(t, c.newEnv, nets.DQRM, c.steps), c.newEnv, c.minFraction)
		})
	}
}

func TestPolicy_StartWorksOnPaperDomains(t *testing.T) {
	for name, newEnv := range map[string]lrm.EnvFactory{"cookie": envs.Cookie, "symbol": envs.Symbol, "keys": envs.Keys} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			policy := testkit.Must(trainDefault(t, newEnv, tabular.QRM, 20_000).Policy())
			if _, err := policy.Start(newEnv().Reset(0)); err != nil || policy.Machine.States() == 1 {
				t.Errorf("the policy has %v, and Start gave the error %v", policy.Machine, err)
			}
		})
	}
}

func TestDefault_WithTabuSearch(t *testing.T) {
	config := train.Default()
	config.Steps, config.Learner = 30_000, train.Paper().Learner
	assertNearScripted(t, testkit.Must(train.Train(t.Context(), newTMaze, tabular.QRM, config)), newTMaze, 0.95)
}
