package nets_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
	"github.com/lrm-go/rewardmachines/nets/internal/qnet"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// backend is the one that groups and benchmarks use. With -tags cuda it is the GPU.
var backend nets.Backend

// runConcurrently calls run(i) for each member in its own goroutine, and then has the member leave.
func runConcurrently[M interface{ Leave() error }](t testing.TB, members []M, run func(i int, member M)) {
	var running sync.WaitGroup
	for i, member := range members {
		running.Go(func() {
			run(i, member)
			if err := member.Leave(); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
}

func saveWeights(q qlearning.Function) (weights []float64) {
	var file bytes.Buffer
	var stored struct{ Parameters []tensorutil.Stored }
	testkit.Must(0, errors.Join(q.Save(gob.NewEncoder(&file)), gob.NewDecoder(&file).Decode(&stored)))
	for _, tensor := range stored.Parameters {
		weights = append(weights, qlearning.Scale(tensor.Floats, 1)...)
	}
	return weights
}

// fitRandomBatches makes 10 updates of the paper's network on batches that depend only on the seed.
// It returns the weights before and after. A new observation comes before each update.
func fitRandomBatches(newFunction qlearning.FunctionFactory, seed uint64) (before, after []float64) {
	const features, actions = 60, 4
	states, rng := 2+3*int(seed), rand.New(rand.NewPCG(seed, 0))
	q := testkit.Must(newFunction(lrm.Task{Features: features, Actions: actions, Settings: train.Paper().Agent}, states, seed))
	var seen []qlearning.IndexedObservation
	sampleQuery := func() qlearning.Query {
		return qlearning.Query{State: rng.IntN(states), IndexedObservation: seen[rng.IntN(len(seen))]}
	}
	for update := range 10 {
		o := make(lrm.Observation, features)
		for range 4 + 4*seed {
			o[rng.IntN(features)] = 1
		}
		if update > 6 { // the input groups no longer change
			o = seen[update-6].Observation
		}
		seen = append(seen, qlearning.IndexedObservation{ID: update, Observation: o})
		q.Notice(seen[update])
		for range 1 + update%(1+int(seed)) { // the members need different numbers of rounds
			testkit.Must(q.Values([]qlearning.Query{sampleQuery()}))
		}
		if update == 7 {
			before = saveWeights(q)
		}
		targets := make([]qlearning.Target, 32)
		for i := range targets {
			targets[i] = qlearning.Target{Query: sampleQuery(), Action: rng.IntN(actions), Value: 1 + rng.Float32()}
		}
		testkit.Must(0, q.Fit(targets))
	}
	return before, saveWeights(q)
}

func TestGroup_WeightsMatchTrainingAlone(t *testing.T) {
	for _, encoding := range []qnet.StateEncoding{qnet.HeadPerState, qnet.OneHotState} {
		runConcurrently(t, testkit.Must(qnet.NewGroup(backend.Backend, 3)), func(i int, member *qnet.Member) {
			if i == 1 { // this member replaces its network, so its Adam counter differs from the others'
				q := testkit.Must(member.NewFactory(encoding)(lrm.Task{Features: 1, Actions: 4, Settings: train.Paper().Agent}, 1, 0))
				for range 3 {
					testkit.Must(0, q.Fit(nil))
				}
			}
			before, expected := fitRandomBatches(qnet.NewFactory(nil, encoding), uint64(i))
			_, got := fitRandomBatches(member.NewFactory(encoding), uint64(i))
			difference, change := floats.Distance(got, expected, math.Inf(1)), floats.Distance(before, expected, math.Inf(1))
			t.Logf("encoding %d, seed %d: the weights differ by %.1e; the last 3 updates changed them by %.1e", encoding, i, difference, change)
			if !(difference < 1e-6 && change > 1e-4) {
				t.Fail()
			}
		})
	}
}

// newGroupConfig learns a machine, and has a buffer that evicts observations.
func newGroupConfig(seed int) train.Config {
	config := train.Paper()
	config.Seed, config.Steps, config.WarmUp, config.CutOff, config.States = uint64(seed), 500+50*seed, 30+40*seed, 9, 3
	a := &config.Agent
	a.Layers, a.Width, a.Rate, a.RandomSteps, a.Batch, a.Buffer, a.SyncEvery, a.Epsilon = 2, 8, 1e-3, 10, 6, 25, 7, 0.5
	return config
}

func probeRun(run *train.Run) (values []float64) {
	for _, o := range probeObservations {
		values = append(values, testkit.Must(run.Agent.(lrm.ActionValuer).Values(o, run.Machine.States()-1))...)
	}
	return values
}

func assertSameRun(t *testing.T, got, expected *train.Run, tolerance float64) {
	t.Helper()
	if !slices.Equal(listActions(got), listActions(expected)) || !floats.EqualApprox(probeRun(got), probeRun(expected), tolerance) {
		t.Errorf("seed %d: the actions differ, or the values: %v, expected %v", got.Settings.Seed, probeRun(got), probeRun(expected))
	}
}

// A spyAgent calls afterStep after each Learn.
type spyAgent struct {
	lrm.Agent
	lrm.ActionValuer
	afterStep func(step int, agent lrm.Agent) error
	stepCount int
}

func newSpyFactory(newAgent lrm.AgentFactory, afterStep func(int, lrm.Agent) error) lrm.AgentFactory {
	return func(task lrm.Task) (lrm.Agent, error) {
		agent := testkit.Must(newAgent(task))
		return &spyAgent{Agent: agent, ActionValuer: agent.(lrm.ActionValuer), afterStep: afterStep}, nil
	}
}

func (a *spyAgent) Learn(e lrm.Experience) error {
	a.stepCount++
	return errors.Join(a.Agent.Learn(e), a.afterStep(a.stepCount, a.Agent))
}

func TestGroup_RunsMatchAloneAndIgnoreSaves(t *testing.T) {
	for _, newAgent := range []lrm.AgentFactory{nets.DQRM, nets.DDQN} {
		trainGroup := func(saveInterval int) []*train.Run {
			runs := make([]*train.Run, 3)
			runConcurrently(t, testkit.Must(backend.NewGroup(newAgent, train.Paper().Agent, len(runs))), func(i int, member lrm.GroupMember) {
				runs[i] = testkit.Must(train.Train(t.Context(), newClockedEnv, newSpyFactory(member.NewAgent, func(step int, agent lrm.Agent) error {
					if step%(saveInterval+i) == 0 {
						return agent.Save(io.Discard)
					}
					return nil
				}), newGroupConfig(i)))
			})
			return runs
		}
		unsaved, saved := trainGroup(1_000_000), trainGroup(11)
		for i, run := range unsaved {
			assertSameRun(t, run, testkit.Must(train.Train(t.Context(), newClockedEnv, newAgent, newGroupConfig(i))), 1e-4)
			assertSameRun(t, saved[i], run, 0)
		}
	}
}

func TestGroup_ResumesAloneAndInAnotherGroup(t *testing.T) {
	files := make([]bytes.Buffer, 2)
	advance := func(i int, newAgent lrm.AgentFactory, steps int) *train.Session {
		config := newGroupConfig(i)
		config.Steps = steps
		session := testkit.Must(train.Start(newClockedEnv, newAgent, config))
		if files[i].Len() > 0 {
			session = testkit.Must(train.Resume(&files[i], newClockedEnv, newAgent, config))
		}
		testkit.Must(0, errors.Join(session.Continue(t.Context(), nil), session.Save(&files[i])))
		return session
	}
	for _, steps := range []int{200, 300, 400} {
		runConcurrently(t, testkit.Must(backend.NewGroup(nets.DQRM, train.Paper().Agent, 2)), func(i int, member lrm.GroupMember) {
			advance(i, member.NewAgent, steps)
		})
		advance(0, nets.DQRM, steps+50)
	}
	for i := range files {
		config := newGroupConfig(i)
		assertSameRun(t, advance(i, nets.DQRM, config.Steps).Run(), testkit.Must(train.Train(t.Context(), newClockedEnv, nets.DQRM, config)), 1e-4)
	}
}

func TestGroup_AgentContinuesAloneAfterLeaveOrReplacement(t *testing.T) {
	config := newGroupConfig(0)
	expected := testkit.Must(train.Train(t.Context(), newClockedEnv, nets.DQRM, config))
	replace := func(member lrm.GroupMember) error {
		return testkit.Must(member.NewAgent(expected.Task)).Adopt(keyMachine, new(lrm.Traces))
	}
	for _, detach := range []func(lrm.GroupMember) error{lrm.GroupMember.Leave, replace} {
		member := testkit.Must(backend.NewGroup(nets.DQRM, config.Agent, 1))[0]
		run := testkit.Must(train.Train(t.Context(), newClockedEnv, newSpyFactory(member.NewAgent, func(step int, _ lrm.Agent) error {
			if step == 450 {
				return detach(member)
			}
			return nil
		}), config))
		assertSameRun(t, run, expected, 1e-4)
	}
}

func TestGroup_FailureOfOneRunLeavesOthers(t *testing.T) {
	runConcurrently(t, testkit.Must(backend.NewGroup(nets.DQRM, train.Paper().Agent, 2)), func(i int, member lrm.GroupMember) {
		newEnv := []lrm.EnvFactory{newClockedEnv, func() lrm.Env { return new(hugeRewardEnv) }}[i]
		run, err := train.Train(t.Context(), newEnv, member.NewAgent, newGroupConfig(i))
		if i == 0 {
			assertSameRun(t, testkit.Must(run, err), testkit.Must(train.Train(t.Context(), newEnv, nets.DQRM, newGroupConfig(i))), 1e-4)
		} else if err == nil || !strings.Contains(err.Error(), "diverged") {
			t.Errorf("got the error %v, expected a divergence", err)
		}
	})
}

// hugeRewardEnv has rewards that overflow float32.
type hugeRewardEnv struct{ clockedEnv }

func (e *hugeRewardEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	o, _, status := e.clockedEnv.Step(action)
	return o, 1e300, status
}

func TestNewGroup_RefusesOtherAgents(t *testing.T) {
	_, counted := backend.NewGroup(nets.DQRM, train.Default().Agent, 2)
	_, baseline := backend.NewGroup(nets.PPO, train.Paper().Agent, 2)
	if !errors.Is(counted, errors.ErrUnsupported) || !errors.Is(baseline, errors.ErrUnsupported) {
		t.Errorf("got the errors %v and %v", counted, baseline)
	}
}
