package train_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// stubAsyncAgent is an asynchronous agent whose workers always move right, and call learn after each step.
type stubAsyncAgent struct {
	lrm.Baseline
	workerCount int
	learn       func() error
}

func (a stubAsyncAgent) newAgent(lrm.Task) (lrm.Agent, error) { return a, nil }
func (a stubAsyncAgent) Workers() []lrm.Worker                { return slices.Repeat([]lrm.Worker{a}, a.workerCount) }
func (a stubAsyncAgent) Learn(lrm.Experience) error           { return a.learn() }
func (stubAsyncAgent) Act(lrm.Observation, int) (int, error)  { return envs.Right, nil }
func (stubAsyncAgent) Adopt(lrm.Automaton, *lrm.Traces) error { return nil }
func (stubAsyncAgent) Save(io.Writer) error                   { return nil }
func (stubAsyncAgent) Load(io.Reader, lrm.Automaton) error    { return nil }

func (stubAsyncAgent) NewEpisodePolicy() (lrm.RecurrentPolicy, error) {
	return func(lrm.Observation) ([]float64, error) { return []float64{0, 1, 0, 0}, nil }, nil
}

func TestContinue_WorkersAreConcurrentAndEachStepCountsOnce(t *testing.T) {
	const workerCount = 3
	var (
		stepCount atomic.Int64
		barrier   sync.WaitGroup
	)
	barrier.Add(workerCount)
	ctx, cancel := context.WithCancel(t.Context())
	agent := stubAsyncAgent{workerCount: workerCount, learn: func() error {
		if n := stepCount.Add(1); n <= workerCount {
			barrier.Done()
			barrier.Wait() // deadlocks unless all workers run concurrently
		} else if n == 12_345 {
			cancel()
		}
		return nil
	}}
	config := train.Default()
	config.Steps, config.CutOff = 30_000, 700
	session := testkit.Must(train.Start(envs.Cookie, agent.newAgent, config))
	if err := session.Continue(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var file bytes.Buffer
	testkit.Must(0, session.Save(&file))
	session = testkit.Must(train.Resume(&file, envs.Cookie, agent.newAgent, config))
	if savedCount := session.Run().Steps; savedCount != int(stepCount.Load()) {
		t.Errorf("%d steps were taken and %d saved", stepCount.Load(), savedCount)
	}
	testkit.Must(0, session.Continue(t.Context(), nil))
	run := session.Run()
	if stepCount.Load() != 30_000 || run.Steps != 30_000 || len(run.Curve) != 3 {
		t.Errorf("%d steps were taken, and the run has %d and the curve %v", stepCount.Load(), run.Steps, run.Curve)
	}
	for _, episode := range run.Episodes { // the steps of different workers must not be interleaved
		env := envs.Cookie()
		env.Reset(episode.Seed)
		trace, _ := run.Trace(episode)
		for _, position := range trace.Positions[1:] {
			if env.Step(envs.Right); position != env.(lrm.Located).Position() || episode.Status != lrm.CutOff || episode.Steps > 700 {
				t.Fatalf("%+v differs from a replay of its seed", episode)
			}
		}
	}
}

func TestTrain_WorkerFailure(t *testing.T) {
	for expected, learn := range map[string]func() error{
		"injected error":                    func() error { return errors.New("injected error") },
		"panic in a worker: injected panic": func() error { panic("injected panic") },
	} {
		_, err := train.Train(t.Context(), envs.Cookie, stubAsyncAgent{workerCount: 3, learn: learn}.newAgent, train.Default())
		assertErrorContains(t, err, expected)
	}
}
