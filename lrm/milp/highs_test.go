package milp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/bruteforce"
	"github.com/lrm-go/rewardmachines/lrm/milp"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

// requireExecutable returns the path of an executable. If it is not on PATH, the test is skipped, or fails in CI.
func requireExecutable(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

func TestHiGHS_MatchesBruteForce(t *testing.T) {
	requireExecutable(t, "highs")
	nontrivialCount := 0
	for seed := range uint64(200) {
		problem := bruteforce.GenerateProblem(seed, 14)
		expectedCost := bruteforce.FindMinCost(problem)
		if 0 < expectedCost && expectedCost < lrm.Cost(lrm.OneState(), problem.PrepareTraces(problem.Traces)) {
			nontrivialCount++
		}
		for _, learner := range []lrm.Learner{search.Exact{}, milp.HiGHS{}, milp.HiGHS{Literal: true}} {
			result, err := learner.Learn(t.Context(), problem)
			if err != nil {
				t.Fatalf("seed %d, %#v: %v", seed, learner, err)
			}
			isFeasible := problem.Raw || lrm.Compressible(result.Machine, problem.Traces)
			if math.Abs(result.Cost-expectedCost) > 1e-6 || result.Stop != lrm.Optimal || result.Gap() != 0 || !isFeasible {
				t.Errorf("seed %d, %#v: got %v, expected cost %v", seed, learner, result, expectedCost)
			}
			// Result.Cost is recomputed from the machine. The history has the solver's own objective values.
			for _, entry := range result.History {
				if entry.Score < expectedCost-1e-4 || entry.Bound > expectedCost+1e-4 {
					t.Errorf("seed %d, %#v: the history has %+v, but the optimum is %v", seed, learner, entry, expectedCost)
				}
			}
		}
	}
	if nontrivialCount < 50 {
		t.Errorf("%d problems have an optimum strictly between 0 and the one-state cost, expected at least 50", nontrivialCount)
	}
}

func TestHiGHS_ZeroCostTraces(t *testing.T) {
	requireExecutable(t, "highs")
	for _, traces := range []*lrm.Traces{lrm.NewTraces(lrm.NewTrace("a"), lrm.NewTrace()), lrm.NewTraces(lrm.NewTrace("", "", ""))} {
		for _, learner := range []milp.HiGHS{{}, {Literal: true}} {
			result, err := learner.Learn(t.Context(), lrm.Problem{Traces: traces, States: 2})
			if err != nil || result.Cost != 0 || result.Machine.States() != 1 || result.Stop != lrm.Optimal {
				t.Errorf("%+v: got %v and error %v, expected one state and cost 0", learner, result, err)
			}
		}
	}
}

func TestHiGHS_ReturnsIncumbentOnCancelOrTimeout(t *testing.T) {
	requireExecutable(t, "highs")
	problem := lrm.Problem{Traces: lrm.Collect(envs.Cookie, 10_000, 1), States: 4}
	oneStateCost := lrm.Cost(lrm.OneState(), problem.Traces.Compress())

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	withCancel, entryCount := problem, 0
	withCancel.Progress = func(lrm.Iteration) {
		if entryCount++; entryCount == 2 { // the first entry from the solver's log
			cancel()
		}
	}
	result, err := milp.HiGHS{}.Learn(ctx, withCancel)
	if err != nil || result.Stop != lrm.Cancelled || result.Cost >= oneStateCost {
		t.Errorf("cancelled: got %v, error %v", result, err)
	}

	for _, problem.TimeLimit = range []time.Duration{time.Nanosecond, 500 * time.Millisecond} {
		result, err = milp.HiGHS{}.Learn(t.Context(), problem)
		if err != nil || result.Stop != lrm.TimeLimit || result.Cost > oneStateCost || result.Gap() == 0 {
			t.Errorf("TimeLimit = %v: got %v, error %v", problem.TimeLimit, result, err)
		}
	}
}

func TestHiGHS_ExitCodes(t *testing.T) {
	shell := requireExecutable(t, "sh")
	problem := lrm.Problem{Traces: lrm.NewTraces(lrm.NewTrace("a", "b", "a", "c")), States: 2}
	for _, testCase := range []struct {
		status       string
		exitCode     int
		expectedStop lrm.StopReason // "" means an error
	}{
		{"Time limit reached", 0, lrm.TimeLimit},
		{"Time limit reached", 1, lrm.TimeLimit},
		{"Optimal", 255, ""}, // highs could not write the solution file
		{"Unknown", 1, ""},
		{"", 0, ""},
	} {
		stubPath := filepath.Join(t.TempDir(), "highs")
		script := fmt.Sprintf("#!%s\necho '  Status  %s'\necho '  Dual bound  0.5'\n: >final.sol\nexit %d\n", shell, testCase.status, testCase.exitCode)
		if err := os.WriteFile(stubPath, []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		result, err := milp.HiGHS{Literal: true, Program: stubPath}.Learn(t.Context(), problem)
		if testCase.expectedStop == "" {
			if err == nil || !strings.Contains(err.Error(), "did not solve") {
				t.Errorf("%+v: got %v and error %v, expected a solver error", testCase, result, err)
			}
		} else if err != nil || result.Stop != testCase.expectedStop || result.Bound != 0.5 {
			t.Errorf("%+v: got %v and error %v, expected Bound 0.5", testCase, result, err)
		}
	}
}

func TestHiGHS_MissingExecutable(t *testing.T) {
	learner := milp.HiGHS{Program: filepath.Join(t.TempDir(), "highs")}
	if _, err := learner.Learn(t.Context(), bruteforce.GenerateProblem(1, 10)); !errors.Is(err, milp.ErrNoHiGHS) {
		t.Errorf("got error %v, expected ErrNoHiGHS", err)
	}
}

func TestHiGHS_RejectsDefaultObjective(t *testing.T) {
	problem := bruteforce.GenerateProblem(1, 10)
	problem.Objective = lrm.DefaultObjective{}
	if _, err := (milp.HiGHS{}).Learn(t.Context(), problem); err == nil || !strings.Contains(err.Error(), "paper's objective") {
		t.Errorf("got error %v, expected one about the paper's objective", err)
	}
}
