package search

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// An annealer is the state of simulated annealing: a current machine, and a
// candidate that each move edits. It minimises the energy, which is the score plus
// edgePenalty for each edge. The incumbent sees every candidate, and compares scores only.
type annealer struct {
	*searchSpace
	annealingConfig
	scorer      *scorer
	incumbent   *incumbent
	rng         *rand.Rand
	moveCount   int // candidates scored so far
	edgePenalty float64

	current, candidate *transitionTable // equal between moves

	// These describe the current machine.
	score, energy float64
	visitCounts   []int32      // a copy of scorer.visitCounts
	transitions   []stateLabel // those that the traces visit and that may hold an edge, sorted by state
	edges         []stateLabel // the transitions that are not self-loops
}

func (s *searchSpace) newAnnealer() *annealer {
	return &annealer{
		searchSpace:     s,
		annealingConfig: newAnnealingConfig(s.problem.Objective),
		scorer:          s.newScorer(),
		incumbent:       s.newIncumbent(),
		rng:             rand.New(rand.NewPCG(s.problem.Seed, 0)),
		current:         s.newOneStateTable(),
		candidate:       s.newOneStateTable(),
	}
}

// setCurrent makes a pruned copy of table the current machine, whatever its energy.
func (a *annealer) setCurrent(table *transitionTable) {
	a.candidate.copyFrom(table)
	a.tryCandidate(math.Inf(1))
}

// tryCandidate accepts the candidate if its energy is at most maxEnergy, and
// otherwise resets it to the current machine.
func (a *annealer) tryCandidate(maxEnergy float64) {
	a.moveCount++
	score := a.scorer.pruneAndScore(a.candidate, maxEnergy)
	a.incumbent.updateBest(a.candidate, score)
	energy := score + a.edgePenalty*float64(a.scorer.edgeCount)
	if energy > maxEnergy || math.IsNaN(energy) {
		a.candidate.copyFrom(a.current)
		return
	}
	a.current.copyFrom(a.candidate)
	a.score, a.energy = score, energy
	a.visitCounts = append(a.visitCounts[:0], a.scorer.visitCounts...)
	a.transitions, a.edges = a.transitions[:0], a.edges[:0]
	for u := range a.current.stateCount {
		for l := range a.labels {
			if a.visitCount(u, l) == 0 || !a.allowsEdge(u, l) {
				continue
			}
			a.transitions = append(a.transitions, stateLabel{u, l})
			if a.current.target(u, l) != u {
				a.edges = append(a.edges, stateLabel{u, l})
			}
		}
	}
}

// visitCount returns how often the current machine reads label l in state u.
func (a *annealer) visitCount(u, l int) int32 { return a.visitCounts[l*a.current.maxStates+u] }

// runMetropolis tries moveBudget random moves. It accepts an energy increase d
// with probability exp(-d / temperature).
func (a *annealer) runMetropolis(ctx context.Context, moveBudget int, temperature float64) {
	for lastMove := a.moveCount + moveBudget; a.moveCount < lastMove && len(a.transitions) > 0 && ctx.Err() == nil; {
		if a.proposeMove() {
			a.tryCandidate(a.energy + temperature*a.rng.ExpFloat64())
		} else {
			a.candidate.copyFrom(a.current)
		}
	}
}

// splitGreedily scores every state split, applies the best ones, and repeats
// until none lowers the score or moveBudget is spent. With many labels, random
// moves would rarely sample the few useful splits.
func (a *annealer) splitGreedily(ctx context.Context, moveBudget int) {
	type scoredSplit struct {
		stateLabel
		score float64
	}
	lastMove := a.moveCount + moveBudget
	canSplit := func() bool { return a.current.stateCount < a.current.maxStates && ctx.Err() == nil }
	for previousScore := math.Inf(1); a.score < previousScore; {
		previousScore = a.score
		var splits []scoredSplit
		for _, transition := range a.transitions {
			if canSplit() && a.moveCount < lastMove {
				a.moveCount++
				a.splitState(a.candidate, transition.state, transition.label, a.current.stateCount)
				splits = append(splits, scoredSplit{transition, a.scorer.pruneAndScore(a.candidate, previousScore)})
				a.candidate.copyFrom(a.current)
			}
		}
		slices.SortStableFunc(splits, func(x, y scoredSplit) int { return cmp.Compare(x.score, y.score) })
		for _, split := range splits {
			// Splits that gain much less than the best are deferred: the next pass may find better ones.
			minGain := (previousScore - splits[0].score) / 4
			if split.score < previousScore-minGain && canSplit() && split.state < a.current.stateCount {
				a.splitState(a.candidate, split.state, split.label, a.current.stateCount)
				a.tryCandidate(a.energy - max(minGain, tolerance))
			}
		}
	}
}

// hillClimb removes edges, merges states and redirects transitions, until no
// such move lowers the energy or moveBudget is spent. Each accepted move
// rebuilds a.edges and a.transitions, so the loops recheck their lengths.
func (a *annealer) hillClimb(ctx context.Context, moveBudget int) {
	lastMove := a.moveCount + moveBudget
	canMove := func() bool { return a.moveCount < lastMove && ctx.Err() == nil }
	for previousEnergy := math.Inf(1); a.energy < previousEnergy; {
		previousEnergy = a.energy
		for i := len(a.edges) - 1; i >= 0 && ctx.Err() == nil; i = min(i, len(a.edges)) - 1 {
			a.setTarget(a.candidate, a.edges[i].state, a.edges[i].label, a.edges[i].state)
			a.tryCandidate(a.energy - tolerance)
		}
		for removed := 1; removed < a.current.stateCount; removed++ {
			for kept := 0; max(removed, kept) < a.current.stateCount && canMove(); kept++ {
				if kept != removed {
					a.mergeStates(a.candidate, removed, kept)
					a.tryCandidate(a.energy - tolerance)
				}
			}
		}
		for i := 0; i < len(a.transitions) && canMove(); i++ {
			for v := 0; v < a.current.targetCount() && i < len(a.transitions) && canMove(); v++ {
				a.setTarget(a.candidate, a.transitions[i].state, a.transitions[i].label, v)
				a.tryCandidate(a.energy - tolerance)
			}
		}
	}
}
