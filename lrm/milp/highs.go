package milp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

// HiGHS learns a machine by solving a MILP with the highs executable, on one core.
// It supports only [lrm.PaperObjective]. The zero value solves the [Tight] model,
// with a warm start from [search.Local].
type HiGHS struct {
	Literal bool   // solve the [Literal] model instead, without a warm start
	Program string // the path of highs; "" means the result of [FindHiGHS]
}

// ErrNoHiGHS reports that the highs executable was not found, and how to install it.
var ErrNoHiGHS = errors.New(`the MILP needs the highs executable: run "make setup" in the project, ` +
	`or "conda install -c conda-forge highs", or put a build from https://highs.dev on PATH. Exact search needs no external solver`)

// FindHiGHS returns the path of highs. It searches PATH, and then ../.jupyter/bin
// relative to the running executable: where "make setup" installs it, as seen from bin/lrm.
func FindHiGHS() (string, error) {
	candidates := []string{"highs"}
	if executable, err := os.Executable(); err == nil {
		candidates = append(candidates, filepath.Join(filepath.Dir(executable), "..", ".jupyter", "bin", "highs"))
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", ErrNoHiGHS
}

func (h HiGHS) findExecutable() (string, error) {
	if h.Program == "" {
		return FindHiGHS()
	}
	path, err := exec.LookPath(h.Program)
	if err != nil {
		return "", fmt.Errorf("%w; %w", err, ErrNoHiGHS)
	}
	return filepath.Abs(path)
}

// Learn builds and solves the model. Result.History is parsed from the solver's log.
func (h HiGHS) Learn(ctx context.Context, problem lrm.Problem) (*lrm.Result, error) {
	ctx, cancel := problem.Context(ctx)
	defer cancel()
	executable, lookupErr := h.findExecutable()
	model, best, err := h.prepareModel(ctx, problem, lookupErr)
	if err != nil {
		return nil, err
	}
	traces := problem.PrepareTraces(problem.Traces)
	log := &solverLog{onProgress: problem.Progress}
	log.appendHistory(lrm.Cost(best, traces), 0)

	solution, err := h.runSolver(ctx, executable, model, problem.Seed, log)
	if err != nil {
		return nil, err
	}
	machine, err := model.decodeMachine(solution)
	if err == nil {
		machine, err = canonicalizeMachine(machine, traces)
	}
	if err != nil {
		return nil, fmt.Errorf("the solution from highs is not a valid machine: %w", err)
	}
	if lrm.Cost(machine, traces) < lrm.Cost(best, traces) {
		best = machine
	}

	result := problem.Result(best)
	result.Stop, result.Bound = lrm.StopReasonFromContext(ctx), min(log.lowerBound, result.Cost)
	switch log.status {
	case statusOptimal:
		result.Stop, result.Bound = lrm.Optimal, result.Cost
	case statusTimeLimit:
		result.Stop = lrm.TimeLimit
	}
	log.appendHistory(result.Cost, result.Bound)
	result.History = log.history
	return result, nil
}

// prepareModel returns the model, and the machine to return if the solver finds none
// better. It reports an invalid problem before lookupErr, since installing highs would not fix it.
func (h HiGHS) prepareModel(ctx context.Context, problem lrm.Problem, lookupErr error) (*Model, *lrm.Machine, error) {
	if h.Literal {
		model, err := Literal(problem)
		if err != nil || problem.Start == nil || !problem.Raw && !lrm.Compressible(problem.Start, problem.Traces) {
			return model, lrm.OneState(), cmp.Or(err, lookupErr)
		}
		return model, problem.Start, lookupErr
	}
	builder, err := newTightBuilder(problem)
	if err = cmp.Or(err, lookupErr); err != nil {
		return nil, nil, err
	}
	problem.Objective, problem.Progress, problem.HeldOut = lrm.PaperObjective{}, nil, nil
	localResult, err := search.Local{Moves: 20_000}.Learn(ctx, problem)
	if err != nil {
		return nil, nil, err
	}
	warmStart, err := canonicalizeMachine(localResult.Machine, problem.PrepareTraces(problem.Traces))
	if err != nil {
		return nil, nil, err
	}
	return builder.buildModel(warmStart), warmStart, nil
}

// runSolver runs highs in a temporary directory, and returns the best solution
// that it wrote. The solution is empty if highs stopped before it found one.
func (h HiGHS) runSolver(ctx context.Context, executable string, model *Model, seed uint64, log *solverLog) (map[string]float64, error) {
	directory, err := os.MkdirTemp("", "lrm-milp-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)

	options := fmt.Sprintf("threads = 1\nmip_rel_gap = 0\nrandom_seed = %d\nsolution_file = final.sol\n", seed%(1<<31)) +
		"mip_improving_solution_save = true\nmip_improving_solution_report_sparse = true\nmip_improving_solution_file = improving.sol\n"
	arguments := []string{"--options_file", "options.txt", "model.lp"}
	inputFiles := map[string]string{"model.lp": model.String()}
	if !h.Literal {
		inputFiles["start.sol"] = model.formatWarmStart()
		arguments = append(arguments, "--read_solution_file", "start.sol")
	}
	if deadline, ok := ctx.Deadline(); ok {
		// The limit is slightly before the deadline, so that highs reports its bound before it is killed.
		options += fmt.Sprintf("time_limit = %g\n", max(0.001, 0.97*time.Until(deadline).Seconds()-0.05))
	}
	inputFiles["options.txt"] = options
	for name, content := range inputFiles {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}

	command := exec.CommandContext(ctx, executable, arguments...)
	command.Dir = directory
	if err := log.runAndParse(command); ctx.Err() == nil && !wasInterrupted(ctx, err) {
		if err != nil || !log.hasResult() {
			return nil, fmt.Errorf("highs did not solve the model: %w", errors.Join(err, errors.New(strings.Join(log.lastLines, "\n"))))
		}
		return readSolutionFile(filepath.Join(directory, "final.sol"))
	}
	log.status = "" // highs was killed, so final.sol may be incomplete
	solution, err := readSolutionFile(filepath.Join(directory, "improving.sol"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return solution, err
}

// wasInterrupted reports whether highs was killed by a signal that also cancels
// ctx. Ctrl-C at a terminal reaches both processes, in either order.
func wasInterrupted(ctx context.Context, err error) bool {
	if exitErr, ok := errors.AsType[*exec.ExitError](err); !ok || exitErr.Exited() {
		return false
	}
	select {
	case <-ctx.Done():
		return true
	case <-time.After(time.Second):
		return false
	}
}
