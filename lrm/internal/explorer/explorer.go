// Package explorer is a policy that gathers evidence for a machine. It walks to the nearest
// untried action, and otherwise to a label or a cell drawn at random, so that labels occur in many orders.
//
// It plans on a graph of the observations that it has counted (graph.go), in which an
// edge costs the expected number of attempts. So it also works where moves slip.
package explorer

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An Explorer selects actions for observations, which the caller numbers as cells.
type Explorer struct {
	graph
	goal           goal
	remainingSteps int    // until the goal is abandoned; 0 if there is none
	path           []move // to the goal, in reverse order

	isFatalLabel map[stateLabel]bool // each reading ended the episode, with no reward
}

type stateLabel struct {
	state int // of the machine
	label lrm.Label
}

type goal struct {
	kind  goalKind
	label lrm.Label // of a labelGoal
	cell  int32     // of a cellGoal
}

// A goalKind is stored in users' files.
type goalKind uint8

const (
	labelGoal   goalKind = iota
	untriedGoal          // any untried action
	cellGoal
)

// isReachedBy reports whether a step to cell, with label, reaches a label or cell goal.
func (g goal) isReachedBy(cell int32, label lrm.Label) bool {
	return g.kind == labelGoal && label == g.label || g.kind == cellGoal && cell == g.cell
}

// New returns an explorer that has seen nothing.
func New(actionCount int) *Explorer {
	return &Explorer{actionCount: actionCount, isFatalLabel: map[stateLabel]bool{}}
}

// ForgetStates must be called when the machine changes.
func (e *Explorer) ForgetStates() { clear(e.isFatalLabel) }

// Clear forgets all steps. It must be called when cells are renumbered.
func (e *Explorer) Clear() { *e = *New(e.actionCount) }

const (
	randomActionRate = 0.1 // random actions find the edges that a few attempts miss
	untriedGoalRate  = 0.5 // after any goal but an untried action that was reached
	fatalLabelWeight = 0.1 // of a label that has only ended episodes in this state, with no reward
)

// Act returns the action to take in a cell and machine state.
func (e *Explorer) Act(cell int32, state int, rng *rand.Rand) int {
	e.extendTo(cell)
	if untried := e.listUntriedActions(cell); len(untried) > 0 && (e.remainingSteps == 0 || e.goal.kind == untriedGoal) {
		e.remainingSteps, e.goal = 0, goal{kind: untriedGoal}
		return untried[rng.IntN(len(untried))]
	}
	if e.remainingSteps == 0 {
		e.selectGoal(cell, state, rng)
	} else if i := slices.IndexFunc(e.path, func(m move) bool { return m.cell == cell }); i >= 0 {
		e.path = e.path[:i+1]
	} else {
		e.findPath(cell, rng)
	}
	if len(e.path) == 0 {
		e.remainingSteps = 0
		return rng.IntN(e.actionCount)
	}
	if e.remainingSteps--; e.remainingSteps == 0 {
		e.goal = goal{}
	}
	if action := rng.IntN(e.actionCount); rng.Float64() < randomActionRate && !e.isFatal(cell, action) {
		return action
	}
	return int(e.path[len(e.path)-1].action)
}

// selectGoal sets a goal that the graph can reach, a path to it and a timeout.
func (e *Explorer) selectGoal(cell int32, state int, rng *rand.Rand) {
	e.path = e.path[:0]
	if e.goal.kind == untriedGoal || rng.Float64() < untriedGoalRate {
		e.goal = goal{kind: untriedGoal}
		e.findPath(cell, rng)
	}
	if len(e.path) == 0 {
		e.goal = e.sampleGoal(state, rng)
		e.findPath(cell, rng)
	}
	// An unlikely edge may be impossible in the hidden state, so each counts for at most three attempts.
	attemptCount, cost := float32(0), e.costs[len(e.costs)-1]
	for _, m := range e.path {
		attemptCount, cost = attemptCount+min(cost-e.costs[m.cell], 3), e.costs[m.cell]
	}
	e.remainingSteps = int(1.3*attemptCount) + 2
}

// sampleGoal draws one of the labels that some action leads to or, with the weight of one label, any cell.
func (e *Explorer) sampleGoal(state int, rng *rand.Rand) goal {
	sampled, totalWeight := goal{kind: cellGoal, cell: rng.Int32N(int32(len(e.edges) / e.actionCount))}, 1.0
	for _, stats := range e.labels {
		if stats.edgeCount == 0 {
			continue
		}
		weight := 1.0
		if e.isFatalLabel[stateLabel{state, stats.label}] {
			weight = fatalLabelWeight
		}
		if totalWeight += weight; rng.Float64()*totalWeight < weight {
			sampled = goal{label: stats.label}
		}
	}
	return sampled
}

// Observe counts a step from cell to nextCell, whichever policy took it.
func (e *Explorer) Observe(cell, nextCell int32, step lrm.Experience) {
	isTerminal := step.Status == lrm.Terminal
	e.countStep(cell, step.Action, nextCell, step.NextLabel, step.Reward, isTerminal)
	key := stateLabel{step.State, step.NextLabel}
	if wasFatal, found := e.isFatalLabel[key]; wasFatal || !found {
		e.isFatalLabel[key] = isTerminal && step.Reward == 0
	}
	if step.Status != lrm.Running || e.goal.isReachedBy(nextCell, step.NextLabel) {
		e.remainingSteps = 0
	}
}
