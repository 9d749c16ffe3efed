package train_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// A paddingLearner returns the T-maze's perfect machine with one more unused state on each call.
// As an objective it prefers more states, so that every search resets the agent.
type paddingLearner struct{}

func (paddingLearner) Learn(_ context.Context, problem lrm.Problem) (*lrm.Result, error) {
	machine := newTMaze().(lrm.Solved).PerfectMachine()
	if problem.Start != nil {
		machine = testkit.Must(lrm.NewMachine(problem.Start.States()+1, machine.Transitions()...))
	}
	return &lrm.Result{Machine: machine}, nil
}

func (paddingLearner) Score(m *lrm.Machine, _ *lrm.Traces) float64 { return -100 * float64(m.States()) }

// The scripted policy takes 5 steps an episode.
var newTMaze = testkit.Must(envs.TMaze(2))

// newResettingConfig resets the agent at about step 15,000, after a warm-up too short to show every label.
func newResettingConfig(steps int) train.Config {
	config := train.Paper()
	config.Learner, config.Objective = paddingLearner{}, paddingLearner{}
	config.Steps, config.WarmUp, config.RelearnGap, config.CutOff = steps, 1, 15_000, 50
	config.Agent.RandomSteps, config.Agent.Batch = 2000, 8
	return config
}

func measureGreedyReward(t *testing.T, policy *train.Policy) float64 {
	return testkit.Must(policy.Evaluate(t.Context(), newTMaze, train.Evaluation{Steps: 10_000})).Reward(10_000)
}

func TestPolicy_IsNotOneThatWasJustReset(t *testing.T) {
	for _, evaluateEvery := range []int{0, 5000} {
		config := newResettingConfig(15_100)
		config.EvaluateEvery = evaluateEvery
		session := testkit.Must(train.Start(newTMaze, tabular.Q, config))
		checkpoint := continueAndSave(t, session)
		resumed := testkit.Must(train.Resume(bytes.NewReader(checkpoint), newTMaze, tabular.Q, config))
		for _, run := range []*train.Run{session.Run(), resumed.Run()} {
			latest := train.Run{Settings: run.Settings, Task: run.Task, Machine: run.Machine, Agent: run.Agent}
			if reward := measureGreedyReward(t, testkit.Must(latest.Policy())); reward != 0 {
				t.Fatalf("the test needs a reset policy, but the latest earns %v\n%s", reward, run.Diagnosis())
			}
			policy := testkit.Must(train.LoadPolicy(strings.NewReader(savePolicy(run, "")), tabular.Q))
			if reward := measureGreedyReward(t, policy); reward != 2000 || policy.Machine.States() != 3 || run.Final.Step != run.Relearnings[1].Step {
				t.Errorf("the policy has %v and earns %v, expected 3 states and 2000\n%s", policy.Machine, reward, run.Diagnosis())
			}
			if !strings.Contains(run.Diagnosis(), "has not replaced it") {
				t.Errorf("the diagnosis does not say which policy is returned:\n%s", run.Diagnosis())
			}
		}
	}
}

func TestPolicy_InterruptedAfterReset(t *testing.T) {
	config := newResettingConfig(50_000)
	config.RelearnGap = 19_900
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	session := testkit.Must(train.Start(newTMaze, tabular.Q, config))
	err := session.Continue(ctx, func(run *train.Run) {
		if run.Steps == 20_000 {
			cancel()
		}
	})
	run := session.Run()
	if reward := measureGreedyReward(t, testkit.Must(run.Policy())); !errors.Is(err, context.Canceled) || reward != 2000 || run.Final.Step == run.Steps {
		t.Errorf("after the error %v the policy earns %v, expected 2000\n%s", err, reward, run.Diagnosis())
	}
}

func TestPolicy_KeepsEarlierOneThatIsMuchBetter(t *testing.T) {
	config := newResettingConfig(35_000)
	config.Learner, config.EvaluateEvery = &stubLearner{newTMaze().(lrm.Solved).PerfectMachine(), testkit.Must(lrm.NewMachine(4)), lrm.OneState()}, 2500
	run := testkit.Must(train.Train(t.Context(), newTMaze, tabular.Q, config))
	if reward := measureGreedyReward(t, testkit.Must(run.Policy())); reward != 2000 || run.Machine.States() != 4 {
		t.Errorf("the policy earns %v, expected the 2000 of the one before a machine with no edges\n%s", reward, run.Diagnosis())
	}
}

func TestResume_ExtendsRunThatReturnedEarlierPolicy(t *testing.T) {
	expected := testkit.Must(train.Train(t.Context(), newTMaze, tabular.Q, newResettingConfig(28_000)))
	if policy := testkit.Must(expected.Policy()); policy.Machine.States() != 4 || expected.Final.Step != 28_000 || measureGreedyReward(t, policy) != 2000 {
		t.Errorf("expected the latest policy, which has recovered:\n%s", expected.Diagnosis())
	}
	checkpoint := continueAndSave(t, testkit.Must(train.Start(newTMaze, tabular.Q, newResettingConfig(15_100))))
	session := testkit.Must(train.Resume(bytes.NewReader(checkpoint), newTMaze, tabular.Q, newResettingConfig(28_000)))
	testkit.Must(session.Run().Policy()) // loading the earlier policy must not affect training
	testkit.Must(0, session.Continue(t.Context(), nil))
	assertSnapshotsEqual(t, takeSnapshot(session.Run(), newTMaze), takeSnapshot(expected, newTMaze))
}
