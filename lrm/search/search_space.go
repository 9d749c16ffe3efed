package search

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// A searchSpace is a preprocessed problem: the constraints on its machines, and
// its traces as a grammar. It is immutable, so goroutines can share it.
type searchSpace struct {
	*alphabet
	grammar *grammar
	problem lrm.Problem // its Objective is not nil
	traces  *lrm.Traces // from problem.PrepareTraces

	isRaw           bool // machines may change state on a repeated label
	readsFirstLabel bool // under the code length objective, machines do if problem.Start does

	isCustomObjective     bool // the scorer has no fast path for problem.Objective
	isCodeLengthObjective bool
	penalties             lrm.DefaultObjective // for the paper's cost, OutlierPenalty is +Inf and the others are 0
	isStartLabel          []bool               // by label: u0 must have a self-loop on it
	logSizes              []float64            // ln n for each size n of a prediction set, and 0 for n = 0
}

// maxTableEntries limits events × states, which keeps a search's memory within a few hundred megabytes.
const maxTableEntries = 20_000_000

// maxStatesInMemory returns the highest state limit that maxTableEntries allows.
func (s *searchSpace) maxStatesInMemory() int {
	return maxTableEntries / max(len(s.events), len(s.labels))
}

func validateProblem(problem lrm.Problem) error {
	return cmp.Or(problem.Validate(), validate.InRange("Problem.States", problem.States, 1, MaxStates))
}

// newSearchSpace validates and preprocesses problem. It uses defaultObjective if problem.Objective is nil.
func newSearchSpace(ctx context.Context, problem lrm.Problem, defaultObjective lrm.Objective) (*searchSpace, error) {
	if err := validateProblem(problem); err != nil {
		return nil, err
	}
	if problem.Objective == nil {
		problem.Objective = defaultObjective
	}
	s := &searchSpace{problem: problem, traces: problem.PrepareTraces(problem.Traces), isRaw: problem.UsesRawTraces()}
	scoredTraces := s.traces
	switch objective := problem.Objective.(type) {
	case lrm.PaperObjective:
		s.penalties.OutlierPenalty = math.Inf(1)
	case lrm.DefaultObjective:
		s.penalties, scoredTraces = objective.Prepare(s.traces)
		if err := cmp.Or(
			validate.Positive("DefaultObjective.EdgePrice", s.penalties.EdgePrice),
			validate.Positive("DefaultObjective.StateLabelPenalty", s.penalties.StateLabelPenalty),
			validate.Positive("DefaultObjective.OutlierPenalty", s.penalties.OutlierPenalty),
		); err != nil {
			return nil, err
		}
	case lrm.CodeLengthObjective:
		s.isCodeLengthObjective = true
		s.readsFirstLabel = problem.Start != nil && problem.Start.ReadsFirstLabel()
	default:
		s.isCustomObjective = true
	}
	var sequences [][]int32
	s.alphabet, sequences = encodeTraces(scoredTraces, problem.Objective, s.readsFirstLabel)
	if problem.States > s.maxStatesInMemory() {
		return nil, fmt.Errorf("the problem is too large to search: it has %d labels, %d distinct steps and %d states, but distinct steps × states must be at most %d",
			len(s.labels), len(s.events), problem.States, maxTableEntries)
	}
	minPairCount := 20 + problem.States // tuned for search speed
	if s.isCodeLengthObjective {
		minPairCount = max(minPairCount, scoredTraces.Len()/1000) // long traces get too few moves to repay a full compression
	}
	s.grammar = newGrammar(ctx, sequences, len(s.events), minPairCount)
	s.isStartLabel = s.findStartLabels()
	s.logSizes = make([]float64, len(s.events)+2)
	for n := 2; n < len(s.logSizes); n++ {
		s.logSizes[n] = math.Log(float64(n))
	}
	return s, nil
}

// findStartLabels marks the labels on which compression requires a self-loop in
// u0: those that start a trace. The objectives that remove label noise exempt a label that starts
// under 1% of the traces and is never repeated there. It is probably label noise, and a
// machine with an edge on it behaves the same on the raw and the compressed traces.
func (s *searchSpace) findStartLabels() []bool {
	isStartLabel := make([]bool, len(s.labels))
	if s.isRaw || s.readsFirstLabel {
		return isStartLabel
	}
	traces := s.problem.Traces.List
	startCounts, isRepeated := map[lrm.Label]int{}, map[lrm.Label]bool{}
	for _, trace := range traces {
		if steps := trace.Steps; len(steps) > 0 {
			startCounts[steps[0].Label]++
			if len(steps) > 1 && steps[1].Label == steps[0].Label {
				isRepeated[steps[0].Label] = true
			}
		}
	}
	for l, label := range s.labels {
		isNoise := (s.isDefaultObjective() || s.isCodeLengthObjective) && 100*startCounts[label] < len(traces) && !isRepeated[label]
		isStartLabel[l] = startCounts[label] > 0 && !isNoise
	}
	return isStartLabel
}

func (s *searchSpace) isDefaultObjective() bool { return s.penalties.EdgePrice > 0 }

// toMachine converts a table of this search space to a machine without rewards.
func (s *searchSpace) toMachine(table *transitionTable) *lrm.Machine {
	return table.toMachine(s.labels).WithFirstLabel(s.readsFirstLabel)
}

func (s *searchSpace) newOneStateTable() *transitionTable {
	return newTransitionTable(len(s.labels), s.problem.States)
}

// newStartTable returns problem.Start without the edges that violate the
// constraints, or the one-state machine if problem.Start is nil.
func (s *searchSpace) newStartTable() *transitionTable {
	table, start := s.newOneStateTable(), s.problem.Start
	if start == nil {
		return table
	}
	table.stateCount = start.States()
	for l, label := range s.labels {
		for u := range table.stateCount {
			v, _, _ := start.Step(u, label)
			if afterRepeat, _, _ := start.Step(v, label); s.allowsEdge(u, l) && (s.isRaw || afterRepeat == v) {
				table.row(l)[u] = uint8(v)
			}
		}
	}
	return table
}
