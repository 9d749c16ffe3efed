package train_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// The first release wrote the files in testdata. They must never be regenerated. A
// golden file has that release's summary of a checkpoint, and after a blank line its
// summary of the run once resumed and finished, which holds only if its algorithm remains.

// loadFixture returns a checkpoint, and the two summaries in its golden file.
func loadFixture(name string) (checkpoint []byte, savedSummary, finishedSummary string) {
	path := "testdata/format1-" + name
	savedSummary, finishedSummary, _ = strings.Cut(string(testkit.Must(os.ReadFile(path+".golden"))), "\n\n")
	return testkit.Must(os.ReadFile(path + ".run")), savedSummary + "\n", finishedSummary
}

func assertSummary(t *testing.T, run *train.Run, expected string) {
	t.Helper()
	if actual := summarizeRun(run); actual != expected {
		t.Errorf("got\n%s\nexpected\n%s", actual, expected)
	}
}

// newFixtureConfig returns the Paper preset, as the fixtures that learn a machine shorten it.
func newFixtureConfig() train.Config {
	config := train.Paper()
	config.Seed, config.WarmUp, config.States, config.CutOff = 3, 600, 3, 150
	config.Learner, config.Agent.RandomSteps, config.Agent.Buffer = search.Tabu{Steps: 5}, 100, 200
	return config
}

func TestResume_Format1ContinuesAsFirstRelease(t *testing.T) {
	paper := newFixtureConfig()
	paper.Steps, paper.TraceLimit = 6000, 300
	ruleMachine, asynchronous := train.Paper(), train.Paper()
	ruleMachine.Steps, ruleMachine.Machine = 2000, newErrandMachine()
	asynchronous.Steps, asynchronous.CutOff = 100, 20

	for name, c := range map[string]struct {
		newEnv   lrm.EnvFactory
		newAgent lrm.AgentFactory
		config   train.Config
	}{
		"paper":        {envs.Symbol, tabular.QRM, paper},
		"rule-machine": {newErrandEnv, newUserAgent, ruleMachine},
		"asynchronous": {newErrandEnv, stubAsyncAgent{workerCount: 1, learn: func() error { return nil }}.newAgent, asynchronous},
	} {
		t.Run(name, func(t *testing.T) {
			checkpoint, savedSummary, finishedSummary := loadFixture(name)
			saved := testkit.Must(train.ReadRun(bytes.NewReader(checkpoint)))
			assertSummary(t, saved, savedSummary)
			expected := c.config.Settings
			expected.EvaluateEvery, expected.EvaluationSteps = 0, 0 // the checkpoint predates them
			if saved.Settings.Steps = c.config.Steps; saved.Settings != expected || saved.Task.Settings != c.config.Agent {
				t.Errorf("the settings are %+v, and the task is %+v", saved.Settings, saved.Task)
			}
			session := testkit.Must(train.Resume(bytes.NewReader(checkpoint), c.newEnv, c.newAgent, c.config))
			testkit.Must(0, session.Continue(t.Context(), nil))
			finished := *session.Run()
			finished.Machine = finished.MachineAt(finished.Steps) // the first release returned the rewards as of the adoption
			assertSummary(t, &finished, finishedSummary)
		})
	}
}

// These checkpoints used rules that are gone, so they keep their steps and continue under today's.
func TestResume_Format1ContinuesWithCurrentAlgorithm(t *testing.T) {
	withGap, defaults := newFixtureConfig(), train.Default()
	withGap.Steps, withGap.TraceLimit, withGap.RelearnGap, defaults.Steps = 21_000, 900, 2500, 120_000
	for name, config := range map[string]train.Config{"warm-up": withGap, "relearned": withGap, "default": defaults} {
		t.Run(name, func(t *testing.T) {
			checkpoint, savedSummary, _ := loadFixture(name)
			session := testkit.Must(train.Resume(bytes.NewReader(checkpoint), envs.Symbol, tabular.QRM, config))
			run := session.Run()
			assertSummary(t, run, savedSummary)
			savedSteps, savedSearchCount := run.Steps, len(run.Relearnings)
			savedRecords := slices.Collect(run.Moments(0, savedSteps))
			testkit.Must(0, session.Continue(t.Context(), nil))
			if run.Steps != config.Steps || len(run.Relearnings) == savedSearchCount || !slices.Equal(slices.Collect(run.Moments(0, savedSteps)), savedRecords) {
				t.Errorf("expected the first %d steps unchanged, and a further search in %d steps:\n%s", savedSteps, config.Steps, run.Diagnosis())
			}
			if name == "default" {
				assertNearScripted(t, run, envs.Symbol, 0.9)
			}
		})
	}
}

func TestLoadPolicy_Format1(t *testing.T) {
	file := testkit.Must(os.ReadFile("testdata/format1.policy"))
	assertSolvesErrand(t, testkit.Must(train.LoadPolicy(bytes.NewReader(file), newUserAgent)))
}

func formatTransitions(m *lrm.Machine) string {
	var texts []string
	for _, t := range m.Transitions() {
		if t.From != t.To || t.Reward != 0 { // the first release did not list a self-loop for being terminal
			texts = append(texts, fmt.Sprintf("{%d %v %d %v}", t.From, t.Label, t.To, t.Reward))
		}
	}
	return fmt.Sprint(texts)
}

// summarizeRun lists a run's content, other than its settings and agent, as the golden files do.
func summarizeRun(run *train.Run) string {
	var text strings.Builder
	fmt.Fprintln(&text, "steps", run.Steps, "curve", run.Curve, "visits", run.Visits, "baseline", run.Baseline, "located", run.Located)
	fmt.Fprintln(&text, "task", run.Task.Features, run.Task.Actions, run.Task.MachinePays, run.Task.Seed)
	fmt.Fprintln(&text, "traces", len(run.Traces.List), run.Traces.Len(), run.Traces.Actions)
	fmt.Fprintln(&text, "map", run.Map.RoomNames, run.Map.Objects, run.Map.Rooms[1])
	for _, r := range run.Relearnings {
		fmt.Fprintf(&text, "relearning %d %s %t %.4f %.4f %.4f %d %d %v\n",
			r.Step, r.Cause, r.Adopted, r.Before, r.After, r.Cost, r.TraceCount, r.TraceSteps, formatTransitions(r.Machine))
	}
	switch m := run.Machine.(type) {
	case *lrm.Machine:
		fmt.Fprintln(&text, "machine", m.States(), formatTransitions(m))
	case *lrm.RuleMachine:
		spec := m.Spec()
		fmt.Fprintf(&text, "rule machine {%d %d %v %v %t}\n", spec.States, spec.Initial, spec.Terminal, spec.Rules, spec.TerminateOnNoMatch)
	}
	fmt.Fprintln(&text, "episodes", len(run.Episodes), run.Episodes[0], run.Episodes[len(run.Episodes)-1])
	hash := sha256.New()
	for r := range run.Moments(0, run.Steps) {
		fmt.Fprintln(hash, r.Time, r.Label, r.Action, r.Reward, r.State, r.Status, r.Position)
	}
	fmt.Fprintf(&text, "history %x\n", hash.Sum(nil))
	return text.String()
}

// userAgent is tabular Q-learning as a user would write it. Like the agent of
// the example program, it saves its lrm.Task with gob.
type userAgent struct {
	Task   lrm.Task
	Random *rand.PCG
	Q      map[string][]float64
}

func newUserAgent(task lrm.Task) (lrm.Agent, error) {
	return &userAgent{task, rand.NewPCG(task.Seed, 0), map[string][]float64{}}, nil
}

func (a *userAgent) Values(o lrm.Observation, u int) ([]float64, error) {
	key := fmt.Sprint(o, u)
	if a.Q[key] == nil {
		a.Q[key] = slices.Repeat([]float64{1}, a.Task.Actions)
	}
	return a.Q[key], nil
}

func (a *userAgent) Act(o lrm.Observation, u int) (int, error) {
	if rng := rand.New(a.Random); rng.Float64() < a.Task.Settings.Epsilon {
		return rng.IntN(a.Task.Actions), nil
	}
	q, err := a.Values(o, u)
	return slices.Index(q, slices.Max(q)), err
}

func (a *userAgent) Learn(e lrm.Experience) error {
	target := e.Reward
	if e.Status != lrm.Terminal {
		target += slices.Max(testkit.Must(a.Values(e.NextObservation, e.NextState))) / 2
	}
	testkit.Must(a.Values(e.Observation, e.State))[e.Action] = target
	return nil
}

func (a *userAgent) Adopt(lrm.Automaton, *lrm.Traces) error  { return nil }
func (a *userAgent) Save(w io.Writer) error                  { return gob.NewEncoder(w).Encode(a) }
func (a *userAgent) Load(r io.Reader, _ lrm.Automaton) error { return gob.NewDecoder(r).Decode(a) }
