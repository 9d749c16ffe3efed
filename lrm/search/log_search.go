package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

const (
	rawSampleSteps        = 25_000  // longer traces are searched on a sample of this size first
	persistentSampleSteps = 300_000 // the same for persistent labels, whose repeats are mostly dropped
	minAnnealingMoves     = 2500    // fewer moves are better spent greedily
	initialStateCapacity  = 16      // tables with spare states slow every move, so they grow on demand
)

// A logSearch minimises [lrm.CodeLengthObjective] by a sequence of annealing runs, which share a history.
type logSearch struct {
	problem    lrm.Problem
	moveBudget int // of each run; 0 means searchSpace.scaleMoveBudget

	history       []lrm.Iteration
	isAtSizeLimit bool // the last run used all the states that maxTableEntries allows
}

// learnFromLog is [Local.Learn] for [lrm.CodeLengthObjective].
func learnFromLog(ctx context.Context, problem lrm.Problem, moveBudget int) (*lrm.Result, error) {
	if err := validateProblem(problem); err != nil {
		return nil, err
	}
	if problem.Objective == nil {
		problem.Objective = lrm.NewCodeLengthObjective(problem.Traces)
	}
	s := &logSearch{problem: problem, moveBudget: moveBudget}
	machine, err := s.findMachine(ctx)
	if err == nil {
		machine, err = s.preferNoiseTolerant(ctx, machine)
	}
	if err != nil {
		return nil, err
	}
	result := problem.Result(machine)
	if exact := s.findExactRewardMachine(ctx, result.Machine); exact != nil {
		problem.Raw = lrm.RepeatsMatter(exact, problem.Traces)
		result = problem.Result(exact)
	}
	result.Stop, result.History = lrm.StopReasonFromContext(ctx), s.history
	result.AtStateLimit = result.AtStateLimit || s.isAtSizeLimit
	result.Diagnosis = lrm.Diagnose(result, problem.Traces)
	return result, nil
}

// findMachine searches a sample of the traces, among the machines that skip the first label and,
// if it varies, those that read it. It then improves the best machine on all the traces.
func (s *logSearch) findMachine(ctx context.Context) (*lrm.Machine, error) {
	sample, sampleSteps := s.problem, persistentSampleSteps
	if sample.UsesRawTraces() {
		sampleSteps = rawSampleSteps
	}
	sample.Traces = sampleTraces(s.problem.Traces, sampleSteps)
	var best scoredMachine
	for _, readsFirstLabel := range listFirstLabelModes(sample.Traces) {
		starts := []*lrm.Machine{cmp.Or(s.problem.Start, lrm.OneState()).WithFirstLabel(readsFirstLabel)}
		if sample.UsesRawTraces() {
			starts = append(starts, listMergedMachines(ctx, sample.Traces, readsFirstLabel, sample.States)...)
		}
		found, err := s.searchAndGrow(ctx, sample, (*searchSpace).anneal, starts...)
		if err != nil {
			return nil, err
		}
		if best.machine == nil || found.score < best.score {
			best = found
		}
	}
	if sample.Traces == s.problem.Traces {
		return best.machine, nil
	}
	best, err := s.searchAndGrow(ctx, s.problem, (*searchSpace).refine, best.machine, s.problem.Start)
	return best.machine, err
}

type scoredMachine struct {
	machine *lrm.Machine
	score   float64
}

// A searchMethod minimises the score in a search space, from its start machine.
type searchMethod func(space *searchSpace, ctx context.Context, moveBudget int) (*incumbent, error)

// searchAndGrow runs method from the best of the non-nil starts. It repeats that with four
// times the state capacity for as long as the result nearly fills it.
func (s *logSearch) searchAndGrow(ctx context.Context, problem lrm.Problem, method searchMethod, starts ...*lrm.Machine) (scoredMachine, error) {
	maxStates, previousMoves := problem.States, 0
	problem.Start = selectLowestScore(problem, starts)
	problem.States = min(maxStates, max(initialStateCapacity, problem.Start.States()+2))
	problem.Progress = func(entry lrm.Iteration) {
		entry.Step += previousMoves
		s.history = append(s.history, entry)
		if s.problem.Progress != nil {
			s.problem.Progress(entry)
		}
	}
	for {
		if len(s.history) > 0 {
			previousMoves = s.history[len(s.history)-1].Step
		}
		space, err := newSearchSpace(ctx, problem, nil)
		if err != nil {
			return scoredMachine{}, err
		}
		best, err := method(space, ctx, cmp.Or(s.moveBudget, space.scaleMoveBudget()))
		if err != nil {
			return scoredMachine{}, err
		}
		problem.Start = space.toMachine(best.bestTable)
		capacity := min(maxStates, 4*problem.States, space.maxStatesInMemory())
		s.isAtSizeLimit = problem.Start.States() == capacity
		if problem.Start.States() < problem.States-1 || capacity == problem.States || ctx.Err() != nil {
			return scoredMachine{problem.Start, best.bestScore}, nil
		}
		problem.States = capacity
	}
}

// preferNoiseTolerant returns current unless labels are noisy. Undetected noise narrows the lead of the
// right machine in code length, and the machine of [lrm.DefaultObjective] then generalises better.
// So that one is returned if it saves over half as much code length as current does.
func (s *logSearch) preferNoiseTolerant(ctx context.Context, current *lrm.Machine) (*lrm.Machine, error) {
	objective := s.problem.Objective.(lrm.CodeLengthObjective)
	if !objective.NoisyLabels || s.problem.UsesRawTraces() || s.problem.Start != nil || current.States() == 1 || ctx.Err() != nil {
		return current, nil
	}
	result, err := Local{Moves: s.moveBudget}.Learn(ctx, lrm.Problem{
		Traces: s.problem.Traces, Objective: lrm.DefaultObjective{}, Seed: s.problem.Seed,
		States: min(s.problem.States, max(lrm.PaperStates, current.States())),
	})
	if err != nil {
		return nil, err
	}
	traces := s.problem.PrepareTraces(s.problem.Traces)
	if 2*objective.Score(result.Machine, traces) < objective.Score(current, traces)+objective.Score(lrm.OneState(), traces) {
		return result.Machine, nil
	}
	return current, nil
}

// findExactRewardMachine returns a machine whose rewards depend on the repeats of persistent labels,
// which annealing does not try. It returns nil unless, on raw steps, the code for that machine and
// the rewards is shorter than the code for the rewards alone given current.
func (s *logSearch) findExactRewardMachine(ctx context.Context, current *lrm.Machine) *lrm.Machine {
	sample, objective := sampleTraces(s.problem.Traces, rawSampleSteps), lrm.CodeLengthObjective{}
	if s.problem.UsesRawTraces() || lrm.CountWrongRewards(current, sample) == 0 {
		return nil
	}
	exact := mergePrefixTree(ctx, sample, current.ReadsFirstLabel(), s.problem.States)
	if exact == nil {
		return nil
	}
	if length := objective.Measure(exact, sample); length.Machine+length.Rewards >= objective.Measure(current, sample).Rewards {
		return nil
	}
	return exact
}

// selectLowestScore returns the machine that scores lowest on problem. It ignores nil machines.
func selectLowestScore(problem lrm.Problem, machines []*lrm.Machine) *lrm.Machine {
	if machines = slices.DeleteFunc(machines, func(m *lrm.Machine) bool { return m == nil }); len(machines) == 1 {
		return machines[0]
	}
	traces, scores := problem.PrepareTraces(problem.Traces), make([]float64, len(machines))
	for i, machine := range machines {
		scores[i] = problem.Objective.Score(machine, traces)
	}
	return machines[slices.Index(scores, slices.Min(scores))]
}

// listFirstLabelModes returns the values of [lrm.Machine.ReadsFirstLabel] to search under.
// A first label that is the same in every trace holds no information.
func listFirstLabelModes(traces *lrm.Traces) []bool {
	firstLabels := map[lrm.Label]bool{}
	for _, trace := range traces.List {
		if len(trace.Steps) > 0 {
			firstLabels[trace.Steps[0].Label] = true
		}
	}
	if len(firstLabels) > 1 {
		return []bool{false, true}
	}
	return []bool{false}
}

// sampleTraces returns traces if they have at most maxSteps steps, and otherwise
// at most maxSteps steps, from evenly spaced traces.
func sampleTraces(traces *lrm.Traces, maxSteps int) *lrm.Traces {
	stepCount := traces.Len()
	if stepCount <= maxSteps {
		return traces
	}
	sample, totalSteps, sampledSteps := new(lrm.Traces), 0, 0
	for _, trace := range traces.List {
		if sampledSteps*stepCount <= totalSteps*maxSteps && sampledSteps < maxSteps {
			steps := trace.Steps[:min(len(trace.Steps), maxSteps-sampledSteps)]
			sample.List, sampledSteps = append(sample.List, lrm.Trace{Steps: steps}), sampledSteps+len(steps)
		}
		totalSteps += len(trace.Steps)
	}
	return sample
}

// scaleMoveBudget returns a move budget that is inversely proportional to the work of scoring one machine.
func (s *searchSpace) scaleMoveBudget() int {
	const totalWork = 180_000_000 // in units of about a nanosecond
	workPerMove := laneCount*len(s.grammar.sequence) + 10*len(s.grammar.productions) + 30*len(s.events)
	return min(max(totalWork/workPerMove, min(minAnnealingMoves, 5*totalWork/workPerMove), 1), DefaultMoves(s.problem.Objective))
}

// refine improves the start machine: by annealing if moveBudget is enough for that, and otherwise greedily.
func (s *searchSpace) refine(ctx context.Context, moveBudget int) (*incumbent, error) {
	if moveBudget >= minAnnealingMoves {
		return s.anneal(ctx, moveBudget)
	}
	a := s.newAnnealer()
	a.setCurrent(s.newStartTable())
	a.incumbent.appendHistory(0, a.current, a.score, 0)
	for _, improve := range []func(context.Context, int){a.splitGreedily, a.hillClimb} {
		improve(ctx, moveBudget/2)
		a.incumbent.appendHistory(a.moveCount, a.current, a.score, 0)
	}
	return a.incumbent, nil
}
