package train_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
)

// A runSnapshot is the part of a run that must not depend on interruptions.
type runSnapshot struct {
	Curve       []train.Point
	Relearnings string
	Visits      []int
	Episodes    []train.Episode
	Records     []train.StepRecord
	Values      string // rounded, since their last bit depends on earlier queries
	Agent       []byte
	Evaluations []train.GreedyEvaluation
	Final       *train.FinalPolicy
	Machine     lrm.Automaton
}

func takeSnapshot(run *train.Run, newEnv lrm.EnvFactory) runSnapshot {
	relearnings := slices.Clone(run.Relearnings)
	for i := range relearnings {
		relearnings[i].Duration = 0
	}
	values := testkit.Must(run.Agent.(lrm.ActionValuer).Values(newEnv().Reset(1), 0))
	var agent bytes.Buffer
	testkit.Must(0, run.Agent.Save(&agent))
	return runSnapshot{
		run.Curve, fmt.Sprint(relearnings), run.Visits, run.Episodes, slices.Collect(run.Moments(0, run.Steps)), fmt.Sprintf("%.4f", values), agent.Bytes(),
		run.Evaluations, run.Final, run.Machine,
	}
}

func assertSnapshotsEqual(t *testing.T, actual, expected runSnapshot) {
	t.Helper()
	for field, value := range reflect.ValueOf(actual).Fields() {
		if !reflect.DeepEqual(value.Interface(), reflect.ValueOf(expected).FieldByIndex(field.Index).Interface()) {
			t.Errorf("%s differs from that of an uninterrupted run", field.Name)
		}
	}
}

// continueAndSave trains a session to its end, and returns its checkpoint.
func continueAndSave(t *testing.T, session *train.Session) []byte {
	var file bytes.Buffer
	testkit.Must(0, errors.Join(session.Continue(t.Context(), nil), session.Save(&file)))
	return file.Bytes()
}

func TestResume_MatchesUninterruptedRun(t *testing.T) {
	noisy := envs.NoisyObservations(envs.Cookie, 0.05)
	for name, c := range map[string]struct {
		newEnv   lrm.EnvFactory
		newAgent lrm.AgentFactory
		preset   train.Config
	}{
		"Default DQRM":  {envs.Symbol, nets.DQRM, train.Default()},
		"Default DDQN":  {envs.Cookie, nets.DDQN, train.Default()},
		"Default noisy": {noisy, nets.DQRM, train.Default()},
		"Paper DQRM":    {envs.Cookie, nets.DQRM, train.Paper()},
		"Paper DDQN":    {envs.Symbol, nets.DDQN, train.Paper()},
		"Paper table":   {noisy, tabular.QRM, train.Paper()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := shortenConfig(c.preset)
			expected := takeSnapshot(testkit.Must(train.Train(t.Context(), c.newEnv, c.newAgent, config)), c.newEnv)

			config.Steps = 1
			session := testkit.Must(train.Start(c.newEnv, c.newAgent, config))
			for _, config.Steps = range []int{3333, 6000, 10_000, 13_777, 14_950, 20_000, 20_000} {
				testkit.Must(0, session.Continue(t.Context(), nil))
				if run := session.Run(); run.Machine != nil {
					takeSnapshot(run, c.newEnv) // querying values must not modify the agent
				}
				session = testkit.Must(train.Resume(bytes.NewReader(continueAndSave(t, session)), c.newEnv, c.newAgent, config))
			}
			assertSnapshotsEqual(t, takeSnapshot(session.Run(), c.newEnv), expected)

			config.Seed, config.Steps = config.Seed+1, 7000
			if other := testkit.Must(train.Train(t.Context(), c.newEnv, c.newAgent, config)); slices.Equal(other.Episodes[:3], expected.Episodes[:3]) {
				t.Error("another seed gives the same episodes")
			}
		})
	}
}

// cancellingLearner cancels the context on its first call, and then returns a partial result.
type cancellingLearner struct{ cancel func() }

func (l *cancellingLearner) Learn(ctx context.Context, problem lrm.Problem) (*lrm.Result, error) {
	if cancel := l.cancel; cancel != nil {
		l.cancel = nil
		cancel()
		return &lrm.Result{Machine: lrm.OneState()}, nil
	}
	return search.Local{Moves: 500}.Learn(ctx, problem)
}

func TestContinue_RepeatsCancelledSearch(t *testing.T) {
	config := shortenConfig(train.Default())
	expected := testkit.Must(train.Train(t.Context(), envs.Symbol, tabular.QRM, config))
	ctx, cancel := context.WithCancel(t.Context())
	config.Learner = &cancellingLearner{cancel}
	session := testkit.Must(train.Start(envs.Symbol, tabular.QRM, config))
	if err := session.Continue(ctx, nil); !errors.Is(err, context.Canceled) || session.Run().Steps != config.WarmUp {
		t.Fatalf("stopped at step %d with %v", session.Run().Steps, err)
	}
	pointCount := 0
	if err := session.Continue(t.Context(), func(*train.Run) { pointCount++ }); err != nil || pointCount != 2 {
		t.Fatal(pointCount, err)
	}
	assertSnapshotsEqual(t, takeSnapshot(session.Run(), envs.Symbol), takeSnapshot(expected, envs.Symbol))
}

func TestResume_CorruptFileOrOtherEnvironment(t *testing.T) {
	config := shortenConfig(train.Default())
	config.Steps = 7000
	saved := continueAndSave(t, testkit.Must(train.Start(envs.Cookie, tabular.QRM, config)))
	flipped := slices.Clone(saved)
	flipped[len(saved)-6] ^= 1
	for _, c := range []struct {
		data     []byte
		newEnv   lrm.EnvFactory
		expected string
	}{
		{saved[:len(saved)/2], envs.Cookie, "corrupt"},
		{flipped, envs.Cookie, "corrupt"},
		{[]byte("trace,label\n"), envs.Cookie, "not a saved run"},
		{[]byte("lrm run, format 99\n"), envs.Cookie, "format 99"},
		{saved, envs.Keys, "resume: the environment's observation length is"},
		{saved, envs.NoisyLabels(envs.Cookie, 0.5), "does not repeat its episode"},
	} {
		_, err := train.Resume(bytes.NewReader(c.data), c.newEnv, tabular.QRM, config)
		assertErrorContains(t, err, c.expected)
	}
}

// scaledObjective is a user's objective whose underlying type is not a struct.
type scaledObjective float64

func (o scaledObjective) Score(m *lrm.Machine, traces *lrm.Traces) float64 {
	return float64(o) * lrm.Cost(m, traces)
}

func TestResume_NamesFieldThatDiffers(t *testing.T) {
	type edit = func(*train.Config)
	keep := func(*train.Config) {}
	setMachine := func(label string) edit { return func(c *train.Config) { c.Machine = newLatchMachine(label) } }
	setObjective := func(o lrm.Objective) edit { return func(c *train.Config) { c.Objective = o } }
	setLearner := func(l lrm.Learner) edit { return func(c *train.Config) { c.Learner = l } }
	for _, c := range []struct {
		editSaved, editGiven edit
		expected             string
	}{
		{func(c *train.Config) { c.Exploration = 0 }, func(c *train.Config) { c.Exploration = 10 }, "resume: Settings.Exploration is 10, but the checkpoint has 0"},
		{keep, func(c *train.Config) { c.Seed = 1 }, "Settings.Seed is 1, but the checkpoint has 0"},
		{keep, func(c *train.Config) { c.Agent.Batch = 5 }, "Settings.Agent.Batch is 5, but"},
		{keep, func(c *train.Config) { c.Agent.Baseline.PPO.Epochs = 9 }, "Settings.Agent.Baseline.PPO.Epochs is 9, but"},
		{keep, func(c *train.Config) { c.Settings = train.Paper().Settings }, "Settings.States is 10, but"},
		{keep, setObjective(lrm.PaperObjective{}), "Objective is lrm.PaperObjective, but the checkpoint has lrm.LikelihoodObjective"},
		{setObjective(lrm.PaperObjective{}), keep, "Objective is lrm.LikelihoodObjective, but the checkpoint has lrm.PaperObjective"},
		{setObjective(scaledObjective(1)), setObjective(scaledObjective(2)), "Objective's value is 2, but the checkpoint has 1"},
		{keep, setLearner(search.Tabu{}), "Learner is search.Tabu, but the checkpoint has search.Local"},
		{setLearner(search.Local{Moves: 5}), setLearner(search.Local{Moves: 6}), "Learner.Moves is 6, but the checkpoint has 5"},
		{keep, setMachine("cookie"), "Machine is set, but the checkpoint has no given machine"},
		{setMachine("cookie"), keep, "Machine is not set, but the checkpoint has a given machine"},
		{setMachine("cookie"), setMachine("north"), "but the checkpoint has a different one"},
	} {
		saved, given := train.Default(), train.Default()
		saved.Steps = 10
		c.editSaved(&saved)
		c.editGiven(&given)
		checkpoint := continueAndSave(t, testkit.Must(train.Start(envs.Cookie, tabular.QRM, saved)))
		testkit.Must(train.Resume(bytes.NewReader(checkpoint), envs.Cookie, tabular.QRM, saved))
		_, err := train.Resume(bytes.NewReader(checkpoint), envs.Cookie, tabular.QRM, given)
		assertErrorContains(t, err, c.expected)
	}
}
