package sweep

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func expectError(t *testing.T, err error, substring string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), substring) {
		t.Errorf("got the error %v, expected one that contains %q", err, substring)
	}
}

// A spyAgent calls onStep before each Learn of the agent that it wraps.
type spyAgent struct {
	lrm.Agent
	onStep func() error
}

func (a spyAgent) Learn(e lrm.Experience) error { return errors.Join(a.onStep(), a.Agent.Learn(e)) }

func newSpyVariant(name string, onStep func() error) Variant {
	config := testkit.Must(train.Default().WithPerfectMachine(envs.Cookie))
	config.Steps = 20_000
	return Variant{Name: name, Env: envs.Cookie, Config: config, Version: "1", Agent: func(task lrm.Task) (lrm.Agent, error) {
		return spyAgent{testkit.Must(tabular.QRM(task)), onStep}, nil
	}}
}

func collectCurves(r *Results) (curves [][]float64) {
	for _, v := range r.Variants {
		curves = append(curves, r.padCurves(v)...)
	}
	return curves
}

func TestRun_ResumesAndTrainsOnlyNewSeeds(t *testing.T) {
	var steps atomic.Int64
	ctx, cancel := context.WithCancel(t.Context())
	countStep := func() error {
		if steps.Add(1) == 45_678 {
			cancel()
		}
		return nil
	}
	var last Progress
	s := Sweep{Variants: []Variant{newSpyVariant("a", countStep), newSpyVariant("b", countStep)}, Seeds: Seeds(2), Progress: func(p Progress) { last = p }}
	s.Variants[1].Config.Agent.Epsilon = 0.5
	store := testkit.Must(runs.Open(t.TempDir()))

	partial, err := s.Run(ctx, store, Cores(2))
	if summaries := partial.Summaries(); !errors.Is(err, context.Canceled) || partial.Err() != nil || summaries[0].Unfinished+summaries[1].Unfinished < 2 {
		t.Errorf("the interrupted sweep gave the error %v, and\n%v", err, partial)
	}
	testkit.Must(s.Run(t.Context(), store, Cores(2)))
	s.Seeds = Seeds(3)
	results := testkit.Must(s.Run(t.Context(), store, Cores(0)))
	if expected := (Progress{Runs: 6, Done: 6, Steps: 120_000, TotalSteps: 120_000}); steps.Load() != 120_000 || last != expected {
		t.Errorf("%d steps were taken, and the last progress is %+v", steps.Load(), last)
	}

	var expectedCurves [][]float64
	for _, v := range s.Variants {
		for _, v.Config.Seed = range s.Seeds {
			curve := testkit.Must(train.Train(t.Context(), v.Env, v.Agent, v.Config)).Curve
			expectedCurves = append(expectedCurves, []float64{curve[0].Reward, curve[1].Reward})
		}
	}
	if got := collectCurves(results); !reflect.DeepEqual(got, expectedCurves) {
		t.Errorf("the curves are %v, and %v from train.Train", got, expectedCurves)
	}
}

func TestRun_ReportsAndRetriesFailures(t *testing.T) {
	broken := true
	failWhileBroken := func(fail func() error) func() error {
		return func() error {
			if broken {
				return fail()
			}
			return nil
		}
	}
	s := Sweep{Seeds: Seeds(2), Variants: []Variant{ // they differ only in the variables that their closures capture
		newSpyVariant("working", func() error { return nil }),
		newSpyVariant("failing", failWhileBroken(func() error { return errors.New("injected error") })),
		newSpyVariant("panicking", failWhileBroken(func() error { panic("injected panic") })),
	}}
	store := testkit.Must(runs.Open(t.TempDir()))
	results := testkit.Must(s.Run(t.Context(), store, Cores(2)))
	expectError(t, results.Err(), "failing, seed 1: training stopped after 1 steps: injected error")
	expectError(t, results.Err(), "panicking, seed 0: panic: injected panic")
	for i, summary := range results.Summaries() {
		if summary.Runs != 2 || summary.Failed != 2*min(i, 1) || summary.Solved != -1 {
			t.Errorf("got %+v", summary)
		}
	}
	if failure := testkit.Must(store.Status(results.Variants[1].Runs[0].ID)).Failure; !strings.Contains(failure, "injected error") {
		t.Errorf("another process would see the failure %q", failure)
	}
	broken = false
	if err := testkit.Must(s.Run(t.Context(), store, Cores(2))).Err(); err != nil {
		t.Error(err)
	}
}

func TestRun_RecomputesClosureWithoutVersion(t *testing.T) {
	steps, notificationCount := 0, 0
	s := Sweep{Seeds: Seeds(2), Variants: []Variant{newSpyVariant("a", func() error { steps++; return nil })}}
	s.Variants[0].Version = ""
	store := testkit.Must(runs.Open(t.TempDir()))
	store.Notify = func(string) { notificationCount++ }
	testkit.Must(s.Run(t.Context(), store, Cores(1)))
	if testkit.Must(s.Run(t.Context(), store, Cores(1))); steps != 80_000 || notificationCount != 2 {
		t.Errorf("%d steps were taken, and Notify was called %d times", steps, notificationCount)
	}
}

func TestRun_InvalidSweep(t *testing.T) {
	for expected, invalidate := range map[string]func(*Sweep){
		"number of runs":          func(s *Sweep) { s.Seeds = nil },
		"listed twice":            func(s *Sweep) { s.Seeds = []uint64{1, 2, 1} },
		`variants are called "a"`: func(s *Sweep) { s.Variants[1].Name = "a" },
		"variant 2 needs":         func(s *Sweep) { s.Variants[1].Env = nil },
		"b: Steps":                func(s *Sweep) { s.Variants[1].Config.Steps = 9999 },
		"a host that has sbatch":  func(*Sweep) {},
	} {
		t.Setenv("PATH", "")
		s := Sweep{Seeds: Seeds(1), Variants: []Variant{newSpyVariant("a", nil), newSpyVariant("b", nil)}}
		invalidate(&s)
		_, err := s.Run(t.Context(), testkit.Must(runs.Open(t.TempDir())), Slurm{})
		expectError(t, err, expected)
	}
}
