package nets_test

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

type namedAgent struct {
	name    string
	factory lrm.AgentFactory
}

var baselines = []namedAgent{{"stacked-ddqn", nets.StackedDDQN}, {"a3c", nets.A3C}, {"acer", nets.ACER}, {"ppo", nets.PPO}}

// forEachBaseline runs a test on each baseline, with small networks and short rollouts.
func forEachBaseline(t *testing.T, test func(t *testing.T, agent namedAgent, config train.Config)) {
	config := train.Default()
	config.Steps, config.Agent.Width, config.Agent.Buffer = 10_000, 16, 500
	s := &config.Agent.Baseline
	s.Frames, s.Hidden, s.Rate, s.A3C.Length = 4, 16, 5e-3, 10
	s.ACER.Length, s.ACER.Sequences, s.ACER.Buffer, s.PPO.Length, s.PPO.Sequences = 10, 4, 500, 10, 4
	for _, agent := range baselines {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			test(t, agent, config)
		})
	}
}

// recallEnv shows one of two cues, then nothing for two steps, and gives reward 1 if the third action equals the cue, or else -1.
type recallEnv struct{ cue, t int }

func newRecallEnv() lrm.Env { return new(recallEnv) }

func (*recallEnv) Actions() int     { return 2 }
func (*recallEnv) Label() lrm.Label { return lrm.Label{} }

func (r *recallEnv) Reset(seed uint64) lrm.Observation {
	*r = recallEnv{cue: int(seed % 2)}
	return observations[r.cue]
}

func (r *recallEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	if r.t++; r.t < 3 {
		return observations[2], 0, lrm.Running
	}
	return observations[2], 1 - 2*math.Abs(float64(action-r.cue)), lrm.Terminal
}

func TestBaselines_LearnRecallAndSavePolicy(t *testing.T) {
	forEachBaseline(t, func(t *testing.T, agent namedAgent, config train.Config) {
		config.Agent.Baseline.A3C.Workers = 1 // with more, the run is not repeatable, and about one in 80 fails
		run := testkit.Must(train.Train(t.Context(), newRecallEnv, agent.factory, config))
		if len(run.Relearnings) > 0 || !strings.Contains(run.Diagnosis(), "baseline") {
			t.Errorf("a machine was learned: %s", run.Diagnosis())
		}
		var file bytes.Buffer
		testkit.Must(0, testkit.Must(run.Policy()).Save(&file))
		assertRecall(t, testkit.Must(train.LoadPolicy(&file, agent.factory)))
	})
}

func assertRecall(t *testing.T, policy *train.Policy) {
	t.Helper()
	for _, episode := range testkit.Must(policy.Evaluate(t.Context(), newRecallEnv, train.Evaluation{Steps: 300})).Episodes {
		if episode.Reward != 1 {
			t.Fatalf("the greedy policy fails the episode of seed %d", episode.Seed)
		}
	}
}

// The files are checkpoints after 10,000 steps, in format 1, from before the setting Examples. They must resume in every later release.
func TestBaselines_ResumeCheckpointThatPredatesSetting(t *testing.T) {
	forEachBaseline(t, func(t *testing.T, agent namedAgent, config train.Config) {
		config.Steps, config.Agent.Baseline.A3C.Workers = 10_300, 1
		file := testkit.Must(os.ReadFile("testdata/format1-" + agent.name + ".run"))
		session := testkit.Must(train.Resume(bytes.NewReader(file), newRecallEnv, agent.factory, config))
		if stored := session.Run().Steps; stored != 10_000 {
			t.Fatalf("the checkpoint has %d steps", stored)
		}
		testkit.Must(0, session.Continue(t.Context(), nil))
		assertRecall(t, testkit.Must(session.Run().Policy()))
	})
}

func TestStackedDDQN_FailsRecallWithTooFewFrames(t *testing.T) {
	config := train.Default()
	config.Steps, config.Agent.Baseline.Frames = 10_000, 2 // one too few to see the cue
	if reward := testkit.Must(train.Train(t.Context(), newRecallEnv, nets.StackedDDQN, config)).Reward(10_000); math.Abs(reward) > 300 {
		t.Errorf("it earned %v of 3,333", reward)
	}
}

func TestNewEpisodePolicy_ResetsMemory(t *testing.T) {
	forEachBaseline(t, func(t *testing.T, agent namedAgent, config train.Config) {
		config.Steps = 100
		trained := testkit.Must(train.Train(t.Context(), newRecallEnv, agent.factory, config)).Agent.(lrm.Baseline)
		policy := testkit.Must(trained.NewEpisodePolicy())
		first, second := testkit.Must(policy(observations[0])), testkit.Must(policy(observations[0]))
		if again := testkit.Must(testkit.Must(trained.NewEpisodePolicy())(observations[0])); !slices.Equal(first, again) || slices.Equal(first, second) {
			t.Errorf("the values are %v, then %v, and %v in a new episode", first, second, again)
		}
	})
}

func listActions(run *train.Run) (actions []int) {
	for m := range run.Moments(0, run.Steps) {
		actions = append(actions, m.Action)
	}
	return actions
}

func TestBaselines_ResumeExactlyUnlessAsynchronous(t *testing.T) {
	forEachBaseline(t, func(t *testing.T, agent namedAgent, config train.Config) {
		config.Steps, config.CutOff = 2000, 2+len(agent.name)%2 // some have every episode cut off
		uninterrupted := testkit.Must(train.Train(t.Context(), newRecallEnv, agent.factory, config))
		config.Steps = 1
		session := testkit.Must(train.Start(newRecallEnv, agent.factory, config))
		for _, config.Steps = range []int{40, 41, 777, 2000} {
			var file bytes.Buffer
			testkit.Must(0, session.Save(&file))
			session = testkit.Must(train.Resume(&file, newRecallEnv, agent.factory, config))
			testkit.Must(0, session.Continue(t.Context(), nil))
		}
		if resumed := session.Run(); resumed.Steps != 2000 || agent.name != "a3c" && !slices.Equal(listActions(uninterrupted), listActions(resumed)) {
			t.Errorf("the resumed run has %d steps, or other actions", resumed.Steps)
		}
	})
}

func TestBaselines_ErrorsNameCause(t *testing.T) {
	forEachBaseline(t, func(t *testing.T, agent namedAgent, config train.Config) {
		for expected, modify := range map[string]func(*train.Config){
			"Baseline.":            func(c *train.Config) { c.Agent.Baseline.Hidden, c.Agent.Baseline.Frames = 0, 0 },
			"no use for a machine": func(c *train.Config) { c.Machine = keyMachine },
			"diverged":             func(c *train.Config) { c.Agent.Rate, c.Agent.Baseline.Rate = 3e38, 3e38 },
		} {
			invalid := config
			modify(&invalid)
			if _, err := train.Train(t.Context(), newRecallEnv, agent.factory, invalid); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("got the error %v, expected one with %q", err, expected)
			}
		}
	})
}
