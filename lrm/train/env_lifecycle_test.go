package train_test

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

var errConnectionLost = errors.New("connection lost")

// An externalServer creates environments that must be closed, and that fail after stepLimit steps.
type externalServer struct {
	stepLimit, openCount int
	seedErr              error
}

func (s *externalServer) newEnv() lrm.Env {
	s.openCount++
	return &externalEnv{Env: envs.Cookie(), server: s}
}

type externalEnv struct {
	lrm.Env
	server    *externalServer
	stepCount int
	isClosed  bool
}

func (e *externalEnv) Step(action int) (lrm.Observation, float64, lrm.Status) {
	e.stepCount++
	return e.Env.Step(action)
}

func (e *externalEnv) Err() error {
	if e.isClosed || e.stepCount > e.server.stepLimit {
		return errConnectionLost
	}
	return nil
}

func (e *externalEnv) CheckSeed() error { return e.server.seedErr }

func (e *externalEnv) Close() error {
	e.isClosed = true
	e.server.openCount--
	return nil
}

func newLifecycleConfig() train.Config {
	config := train.Default()
	config.Machine, config.Steps, config.EvaluateEvery, config.EvaluationSteps = lrm.OneState(), 3000, 1000, 100
	return config
}

func TestTrain_ClosesEnvironments(t *testing.T) {
	server := &externalServer{stepLimit: 5000}
	run := testkit.Must(train.Train(t.Context(), envs.ScaledRewards(server.newEnv, 2), tabular.Q, newLifecycleConfig()))
	if len(run.Evaluations) != 3 {
		t.Errorf("%d evaluations, expected 3 in one environment: %s", len(run.Evaluations), run.EvaluationFailure)
	}
	testkit.Must(train.Evaluate(t.Context(), server.newEnv, run, train.Evaluation{Steps: 10}))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, cancelErr := train.Train(cancelled, server.newEnv, tabular.Q, newLifecycleConfig())
	failingAgent := func(lrm.Task) (lrm.Agent, error) { return nil, errors.ErrUnsupported }
	_, startErr := train.Train(t.Context(), server.newEnv, failingAgent, newLifecycleConfig())
	if cancelErr == nil || startErr == nil || server.openCount != 0 {
		t.Errorf("%d environments are open after the errors %v and %v", server.openCount, cancelErr, startErr)
	}
}

func TestSession_ResumesAfterEnvFailure(t *testing.T) {
	server := &externalServer{stepLimit: 2000}
	newEnv := envs.ScaledRewards(server.newEnv, 2)
	session := testkit.Must(train.Start(newEnv, tabular.Q, newLifecycleConfig()))
	err := session.Continue(t.Context(), nil)
	session.Close()
	if !errors.Is(err, train.ErrEnv) || !errors.Is(err, errConnectionLost) || session.Run().Steps != 2000 || session.Run().Final == nil {
		t.Fatalf("error %v at step %d, with the final policy %v", err, session.Run().Steps, session.Run().Final)
	}
	var file bytes.Buffer
	testkit.Must(0, session.Save(&file))

	server.stepLimit, server.seedErr = 5000, errors.New("the seed is ignored")
	if _, err := train.Resume(bytes.NewReader(file.Bytes()), newEnv, tabular.Q, newLifecycleConfig()); !errors.Is(err, server.seedErr) {
		t.Errorf("Resume returned %v, expected the error of CheckSeed", err)
	}
	server.seedErr = nil
	session = testkit.Must(train.Resume(&file, newEnv, tabular.Q, newLifecycleConfig()))
	testkit.Must(0, session.Continue(t.Context(), nil))
	session.Close()
	if session.Run().Steps != 3000 || server.openCount != 0 {
		t.Errorf("%d steps and %d open environments, expected 3000 and 0", session.Run().Steps, server.openCount)
	}
}
