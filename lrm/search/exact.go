package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Exact finds a machine of minimum cost by branch and bound, and proves it optimal.
// It assigns one transition at a time, and prunes a partial machine whose lower
// bound reaches the cost of the best machine found. Local search provides the warm start.
//
// Its running time is exponential in the numbers of states and labels, so set
// Problem.TimeLimit. It supports only [lrm.PaperObjective].
type Exact struct{}

// MaxExactStates is the highest Problem.States that [Exact] accepts.
const MaxExactStates = 64

// Learn runs the search. Result.History has an entry for each improved machine,
// and one each time the number of nodes doubles.
func (Exact) Learn(ctx context.Context, problem lrm.Problem) (*lrm.Result, error) {
	if err := cmp.Or(
		problem.Validate(),
		problem.RequirePaperObjective("exact search"),
		validate.InRange("the number of states for exact search", problem.States, 1, MaxExactStates),
	); err != nil {
		return nil, err
	}
	ctx, cancel := problem.Context(ctx)
	defer cancel()
	onProgress := problem.Progress
	problem.Progress = nil // the warm start is not part of the history
	space, err := newSearchSpace(ctx, problem, lrm.PaperObjective{})
	if err != nil {
		return nil, err
	}
	best, err := space.anneal(ctx, min(300*problem.States*len(space.labels), 40_000))
	if err != nil {
		return nil, err
	}
	best.history, best.onProgress = nil, onProgress
	return space.branchAndBound(ctx, best), nil
}

// branchAndBound improves best until the search tree is exhausted or ctx is done.
func (s *searchSpace) branchAndBound(ctx context.Context, best *incumbent) *lrm.Result {
	tree := &searchTree{machine: s.newPartialMachine(), incumbent: best, scorer: s.newScorer()}
	best.appendHistory(0, best.bestTable, best.bestScore, 0)
	lowerBound := tree.exploreNode(ctx, tree.machine.evaluateNode(), math.Inf(1))
	best.appendHistory(tree.nodeCount, best.bestTable, best.bestScore, min(lowerBound, best.bestScore))
	result := best.buildResult(lrm.StopReasonFromContext(ctx))
	result.Bound = lowerBound
	if !best.isImprovement(lowerBound) {
		result.Stop, result.Bound = lrm.Optimal, result.Cost
	}
	return result
}

// A searchTree is the state of a depth-first search over partial machines.
type searchTree struct {
	machine   *partialMachine // at the current node
	incumbent *incumbent
	scorer    *scorer
	nodeCount int
}

// A branch is a child node, which assigns target to its parent's branching transition.
type branch struct {
	target int
	node
}

// exploreNode searches the completions of t.machine, whose evaluation is current. It returns
// the lowest bound of the subtrees left unexplored because ctx is done, or +Inf.
// pendingBound is the lowest bound of the unexplored branches of the node's ancestors.
func (t *searchTree) exploreNode(ctx context.Context, current node, pendingBound float64) float64 {
	best, machine, globalBound := t.incumbent, t.machine, min(current.lowerBound, pendingBound)
	switch {
	case !best.isImprovement(current.lowerBound):
		return math.Inf(1)
	case ctx.Err() != nil:
		return current.lowerBound
	case current.isLeaf:
		table := machine.completeWithSelfLoops()
		best.updateBest(table, t.scorer.pruneAndScore(table, math.Inf(1)))
		best.appendHistory(t.nodeCount, table, best.bestScore, globalBound)
		return math.Inf(1)
	}

	branches := make([]branch, 0, 8)
	for v := range min(machine.stateCount+1, machine.maxStates) { // unused states are symmetric, so one suffices
		if machine.allowsTarget(current.branchOn.label, v) {
			undo := machine.assignTarget(current.branchOn, v)
			branches = append(branches, branch{v, machine.evaluateNode()})
			machine.undoAssignment(undo)
			if t.nodeCount++; t.nodeCount >= 1024 && t.nodeCount&(t.nodeCount-1) == 0 { // a power of 2
				best.appendHistory(t.nodeCount, best.bestTable, best.bestScore, globalBound)
			}
		}
	}
	slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Compare(a.lowerBound, b.lowerBound) })

	unexploredBound := math.Inf(1)
	for i, branch := range branches {
		if !best.isImprovement(branch.lowerBound) {
			break
		}
		childPendingBound := pendingBound
		if i+1 < len(branches) {
			childPendingBound = min(pendingBound, branches[i+1].lowerBound)
		}
		undo := machine.assignTarget(current.branchOn, branch.target)
		unexploredBound = min(unexploredBound, t.exploreNode(ctx, branch.node, childPendingBound))
		machine.undoAssignment(undo)
	}
	return unexploredBound
}
