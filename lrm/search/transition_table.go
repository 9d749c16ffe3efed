package search

import (
	"bytes"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// MaxStates is the highest Problem.States that [Local] and [Tabu] accept.
const MaxStates = 255

// A transitionTable is a mutable machine: its δu, with a row for each label
// index and a column for each state. Unused states have only self-loops.
type transitionTable struct {
	stateCount int     // the states in use
	maxStates  int     // u_max
	targets    []uint8 // δu(u, l) is targets[l*maxStates+u]
}

// A stateLabel is a pair (u, l), which identifies one transition.
type stateLabel struct{ state, label int }

// newTransitionTable returns the one-state machine.
func newTransitionTable(labelCount, maxStates int) *transitionTable {
	t := &transitionTable{stateCount: 1, maxStates: maxStates, targets: make([]uint8, labelCount*maxStates)}
	for i := range t.targets {
		t.targets[i] = uint8(i % maxStates)
	}
	return t
}

// row returns δu(·, l), which the caller may modify.
func (t *transitionTable) row(l int) []uint8 { return t.targets[l*t.maxStates : (l+1)*t.maxStates] }

// target returns δu(u, l).
func (t *transitionTable) target(u, l int) int { return int(t.targets[l*t.maxStates+u]) }

// hasIncomingEdge reports whether an edge on l leads to u.
func (t *transitionTable) hasIncomingEdge(u, l int) bool {
	for source, target := range t.row(l)[:t.stateCount] {
		if int(target) == u && source != u {
			return true
		}
	}
	return false
}

// findIsolatedEdge reports whether u is an endpoint of an edge on l that shares
// no endpoint with another edge on l, and returns that edge's target.
func (t *transitionTable) findIsolatedEdge(u, l int) (target int, ok bool) {
	target = t.target(u, l)
	return target, bytes.Count(t.row(l)[:t.stateCount], []byte{uint8(target)}) == 2 && t.target(target, l) == target
}

// targetCount returns the number of states that an edge may lead to: those in use and, below the limit, one new state.
func (t *transitionTable) targetCount() int { return min(t.stateCount+1, t.maxStates) }

// removeState deletes u, which must have no incoming edge. The last state is renumbered to u.
func (t *transitionTable) removeState(u int) {
	t.stateCount--
	last := t.stateCount
	for row := range slices.Chunk(t.targets, t.maxStates) {
		row[u] = row[last]
		for source, target := range row[:last] {
			if int(target) == last {
				row[source] = uint8(u)
			}
		}
		row[last] = uint8(last)
	}
}

func (t *transitionTable) clone() *transitionTable {
	return &transitionTable{t.stateCount, t.maxStates, slices.Clone(t.targets)}
}

// copyFrom overwrites t with a table of the same dimensions.
func (t *transitionTable) copyFrom(other *transitionTable) {
	t.stateCount = other.stateCount
	copy(t.targets, other.targets)
}

func (t *transitionTable) equal(other *transitionTable) bool {
	return bytes.Equal(t.targets, other.targets)
}

// toMachine converts the table to a machine without rewards. It numbers the
// states in breadth-first order, so isomorphic tables give the same machine.
func (t *transitionTable) toMachine(labels []lrm.Label) *lrm.Machine {
	var edges []lrm.Transition
	order := []int{0}
	for from := 0; from < len(order); from++ {
		for l, label := range labels {
			v := t.target(order[from], l)
			if v == order[from] {
				continue
			}
			if !slices.Contains(order, v) {
				order = append(order, v)
			}
			edges = append(edges, lrm.Transition{From: from, Label: label, To: slices.Index(order, v)})
		}
	}
	return mustNewMachine(len(order), edges)
}

// mustNewMachine is [lrm.NewMachine] for transitions that are unique, and whose states are in range.
func mustNewMachine(stateCount int, transitions []lrm.Transition) *lrm.Machine {
	machine, err := lrm.NewMachine(stateCount, transitions...)
	if err != nil {
		panic(err)
	}
	return machine
}
