package search

import (
	"cmp"
	"math"

	"github.com/lrm-go/rewardmachines/lrm"
)

// tolerance is the smallest score difference that counts as an improvement rather than rounding error.
const tolerance = 1e-7

type scoredTable struct {
	table *transitionTable
	score float64
}

func (a scoredTable) compare(b scoredTable) int { return cmp.Compare(a.score, b.score) }

// An incumbent holds the best machine that a search has found, and the search's history.
type incumbent struct {
	space      *searchSpace
	bestTable  *transitionTable
	bestScore  float64
	history    []lrm.Iteration
	onProgress func(lrm.Iteration) // may be nil
}

func (s *searchSpace) newIncumbent() *incumbent {
	return &incumbent{space: s, bestTable: s.newOneStateTable(), bestScore: math.Inf(1), onProgress: s.problem.Progress}
}

// isImprovement reports whether score is lower than bestScore by more than the tolerance.
func (in *incumbent) isImprovement(score float64) bool { return score < in.bestScore-tolerance }

// updateBest copies table if its score is an improvement.
func (in *incumbent) updateBest(table *transitionTable, score float64) {
	if in.isImprovement(score) {
		in.bestTable.copyFrom(table)
		in.bestScore = score
	}
}

// appendHistory records the search's current machine, and reports it to onProgress.
func (in *incumbent) appendHistory(step int, current *transitionTable, score, lowerBound float64) {
	entry := lrm.Iteration{Step: step, Score: score, Best: in.bestScore, Bound: lowerBound, Machine: in.space.toMachine(current)}
	in.history = append(in.history, entry)
	if in.onProgress != nil {
		in.onProgress(entry)
	}
}

func (in *incumbent) buildResult(stopReason lrm.StopReason) *lrm.Result {
	result := in.space.problem.Result(in.space.toMachine(in.bestTable))
	result.Stop, result.History = stopReason, in.history
	return result
}
