package search

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Tabu is the paper's tabu search. It starts from a random machine. At each step
// it scores every neighbour, which adds, removes or redirects one edge, and moves
// to the lowest-scoring one that is not in the tabu list. If there is none, it
// restarts from a random machine. Problem.Start is only the initial best machine.
//
// The zero value has the paper's settings. Its default objective is [lrm.PaperObjective].
type Tabu struct {
	Steps   int // the number of moves; 0 means 100
	Memory  int // the length of the tabu list, which holds the most recent machines; 0 means 100
	Workers int // the number of goroutines, which does not affect the result; 0 means GOMAXPROCS
}

// Learn runs the search. Result.History holds the machine of every step.
func (tabu Tabu) Learn(ctx context.Context, problem lrm.Problem) (*lrm.Result, error) {
	if err := cmp.Or(
		validate.AtLeast("Tabu.Steps", tabu.Steps, 0),
		validate.AtLeast("Tabu.Memory", tabu.Memory, 0),
		validate.AtLeast("Tabu.Workers", tabu.Workers, 0),
	); err != nil {
		return nil, err
	}
	ctx, cancel := problem.Context(ctx)
	defer cancel()
	space, err := newSearchSpace(ctx, problem, lrm.PaperObjective{})
	if err != nil {
		return nil, err
	}
	scorers := make([]*scorer, min(cmp.Or(tabu.Workers, runtime.GOMAXPROCS(0)), len(space.labels)))
	if space.isCustomObjective {
		scorers = scorers[:1] // its Score method need not be safe for concurrent use
	}
	for i := range scorers {
		scorers[i] = space.newScorer()
	}

	rng := rand.New(rand.NewPCG(problem.Seed, 0))
	best := space.newIncumbent()
	start := space.newStartTable()
	best.updateBest(start, scorers[0].pruneAndScore(start, math.Inf(1)))
	current := space.newRandomTable(rng)
	var tabuList []*transitionTable
	for step := 0; ; step++ {
		score := scorers[0].pruneAndScore(current, math.Inf(1))
		best.updateBest(current, score)
		best.appendHistory(step, current, score, 0)
		if step == cmp.Or(tabu.Steps, 100) {
			return best.buildResult(lrm.Finished), nil
		}
		if ctx.Err() != nil {
			return best.buildResult(lrm.StopReasonFromContext(ctx)), nil
		}
		tabuList = append(tabuList, current)
		tabuList = tabuList[max(0, len(tabuList)-cmp.Or(tabu.Memory, 100)):]
		if next := findBestNeighbor(ctx, scorers, current, tabuList); next != nil {
			current = next
		} else if ctx.Err() == nil {
			current = space.newRandomTable(rng)
		}
	}
}

// newRandomTable returns a machine with u_max states and random edges that satisfy the constraints.
func (s *searchSpace) newRandomTable(rng *rand.Rand) *transitionTable {
	table := s.newOneStateTable()
	table.stateCount = table.maxStates
	for l := range s.labels {
		for _, u := range rng.Perm(table.maxStates) {
			v := rng.IntN(table.maxStates)
			// Such an edge is skipped, because restoring idempotence would change an earlier edge.
			breaksIdempotence := !s.isRaw && (table.target(v, l) != v || table.hasIncomingEdge(u, l))
			if s.allowsEdge(u, l) && !breaksIdempotence {
				table.row(l)[u] = uint8(v)
			}
		}
	}
	return table
}

// findBestNeighbor returns the lowest-scoring neighbour of current that is not in tabuList,
// or nil. It runs a goroutine for each scorer. scorers[0] must have scored current last.
func findBestNeighbor(ctx context.Context, scorers []*scorer, current *transitionTable, tabuList []*transitionTable) *transitionTable {
	visitCounts := slices.Clone(scorers[0].visitCounts)
	bestByLabel := make([]scoredTable, len(scorers[0].labels))
	var workers sync.WaitGroup
	for i, s := range scorers {
		workers.Go(func() {
			upperBound := math.Inf(1)
			for l := i; l < len(bestByLabel); l += len(scorers) {
				bestByLabel[l] = s.findBestNeighborOnLabel(ctx, current, l, visitCounts[l*current.maxStates:], tabuList, upperBound)
				upperBound = bestByLabel[l].score
			}
		})
	}
	workers.Wait()
	// The first label wins a tie, so the result does not depend on the number of workers.
	return slices.MinFunc(bestByLabel, scoredTable.compare).table
}

// findBestNeighborOnLabel is [findBestNeighbor] for the neighbours that change an edge
// on l. If none scores below upperBound, it returns that score and a nil table.
// visitCounts gives, by state, how often current reads l.
func (s *scorer) findBestNeighborOnLabel(ctx context.Context, current *transitionTable, l int,
	visitCounts []int32, tabuList []*transitionTable, upperBound float64,
) scoredTable {
	best := scoredTable{score: upperBound}
	if !s.canAffectScore(l) {
		return best
	}
	candidate := current.clone()
	defer s.counter.restrictToLabel(current, l)()
	// Given an isolated edge u → w on l, setting δu(u, l) = v and setting δu(w, l) = v
	// give the same pruned machine, unless l is read in w. Only the first is scored.
	isScored := make([]bool, current.maxStates*current.maxStates) // by w and v
	for u := range current.stateCount {
		// Pruning would revert a change to a transition that no trace takes.
		isUnused := visitCounts[u] == 0 && (s.isRaw || !current.hasIncomingEdge(u, l))
		if !s.allowsEdge(u, l) || isUnused {
			continue
		}
		w, isIsolated := current.findIsolatedEdge(u, l)
		for v := range current.targetCount() {
			if v == current.target(u, l) || isIsolated && isScored[w*current.maxStates+v] || ctx.Err() != nil {
				continue
			}
			candidate.copyFrom(current)
			s.setTarget(candidate, u, l, v)
			score := s.pruneAndScore(candidate, best.score)
			if isIsolated && !s.isRaw && !s.counter.readsRestrictedLabel(w) {
				isScored[w*current.maxStates+v] = true
			}
			if score < best.score && !slices.ContainsFunc(tabuList, candidate.equal) {
				best = scoredTable{candidate.clone(), score}
			}
		}
	}
	return best
}
