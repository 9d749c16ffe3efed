package nets_test

import (
	"bytes"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

// testdata/format1 has a checkpoint (.run) and a policy (.policy) of each agent under each
// preset, and the values that they must give (.json). The release e5fca03 wrote all three,
// with the configuration below. Never regenerate them: they stand for users' files.

const savedSteps, resumedSteps = 333, 600

// A fixtureResult is what the release that wrote a fixture computed from it.
type fixtureResult struct {
	SavedValues, ResumedValues []float64
	SavedActions               []int // of the greedy policy
	ResumedActions             []int // of the steps after the checkpoint
}

// clockedEnv adds the time to the observation, so that buffers evict observations and cells merge.
type clockedEnv struct {
	keyDoorEnv
	time float32
}

func newClockedEnv() lrm.Env { return new(clockedEnv) }

func (e *clockedEnv) Reset(seed uint64) lrm.Observation {
	e.time = float32(seed % 8)
	return append(slices.Clone(e.keyDoorEnv.Reset(seed)), e.time/16)
}

func (e *clockedEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	o, reward, status := e.keyDoorEnv.Step(action)
	e.time++
	return append(slices.Clone(o), e.time/16), reward, status
}

func forEachFixture(t *testing.T, test func(t *testing.T, path string, newAgent lrm.AgentFactory, config train.Config)) {
	machineAgents := []namedAgent{{"dqrm", nets.DQRM}, {"ddqn", nets.DDQN}, {"qrm", tabular.QRM}, {"q", tabular.Q}}
	for preset, config := range map[string]train.Config{"paper": train.Paper(), "default": train.Default()} {
		config.Seed, config.Steps, config.CutOff = 5, resumedSteps, 9
		a, b := &config.Agent, &config.Agent.Baseline
		a.Width, a.Rate, a.RandomSteps, a.Buffer, a.SyncEvery, a.Cells, a.Epsilon = 6, 3e-3, 50, 120, 40, 16, 0.3
		b.Frames, b.Hidden, b.A3C.Workers, b.ACER.Length, b.ACER.Sequences, b.ACER.Buffer, b.PPO.Length, b.PPO.Sequences = 3, 4, 1, 5, 4, 100, 5, 2
		for i, agent := range slices.Concat(machineAgents, baselines) {
			config := config
			if i < len(machineAgents) {
				config.Machine = keyMachine
			}
			t.Run(preset+"-"+agent.name, func(t *testing.T) {
				test(t, filepath.Join("testdata", "format1", preset+"-"+agent.name), agent.factory, config)
			})
		}
	}
}

var probeObservations = []lrm.Observation{{1, 0, 0, 0.125}, {0, 1, 0, 0.1875}, {1, 0, 0, 0.25}}

// probeValues returns the agent's values along one episode.
func probeValues(agent lrm.Agent) (values []float64) {
	if baseline, ok := agent.(lrm.Baseline); ok {
		policy := testkit.Must(baseline.NewEpisodePolicy())
		for _, o := range probeObservations {
			values = append(values, testkit.Must(policy(o))...)
		}
		return values
	}
	for step, o := range probeObservations {
		values = append(values, testkit.Must(agent.(lrm.ActionValuer).Values(o, min(step, 1)))...)
	}
	return values
}

func readFixture(path string) *bytes.Reader { return bytes.NewReader(testkit.Must(os.ReadFile(path))) }

func TestFormat1_AgentsLoadAndResume(t *testing.T) {
	forEachFixture(t, func(t *testing.T, path string, newAgent lrm.AgentFactory, config train.Config) {
		var expected fixtureResult
		testkit.Must(0, json.UnmarshalRead(readFixture(path+".json"), &expected))
		assertNear := func(name string, agent lrm.Agent, expected []float64) {
			if got := probeValues(agent); !floats.EqualApprox(got, expected, 1e-4) {
				t.Errorf("the values of the %s are %v, expected %v", name, got, expected)
			}
		}

		var loaded lrm.Agent
		policy := testkit.Must(train.LoadPolicy(readFixture(path+".policy"), func(task lrm.Task) (_ lrm.Agent, err error) {
			loaded, err = newAgent(task)
			return loaded, err
		}))
		assertNear("policy", loaded, expected.SavedValues)
		if got := listActions(testkit.Must(policy.Evaluate(t.Context(), newClockedEnv, train.Evaluation{Steps: 50}))); !slices.Equal(got, expected.SavedActions) {
			t.Errorf("the policy takes the actions %v, expected %v", got, expected.SavedActions)
		}

		session := testkit.Must(train.Resume(readFixture(path+".run"), newClockedEnv, newAgent, config))
		if steps := session.Run().Steps; steps != savedSteps {
			t.Fatalf("the checkpoint has %d steps, expected %d", steps, savedSteps)
		}
		assertNear("checkpoint", session.Run().Agent, expected.SavedValues)
		savedCount := len(listActions(session.Run()))
		testkit.Must(0, session.Continue(t.Context(), nil))
		if config.Agent.Counted && !session.Run().Baseline {
			// The counted agent's algorithm has changed. It must still learn to fetch the key and then open the door.
			q := probeValues(session.Run().Agent)
			if session.Run().Steps != resumedSteps || q[0] <= q[1] || q[5] <= q[4] || !floats.EqualApprox(q[5:], []float64{1}, 1e-4) {
				t.Errorf("the values of the resumed run are %v after %d steps", q, session.Run().Steps)
			}
			return
		}
		assertNear("resumed run", session.Run().Agent, expected.ResumedValues)
		if got := listActions(session.Run())[savedCount:]; !slices.Equal(got, expected.ResumedActions) {
			t.Errorf("the resumed run takes the actions %v, expected %v", got, expected.ResumedActions)
		}
	})
}
