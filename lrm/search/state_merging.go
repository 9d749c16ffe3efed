package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A treeNode is a state of a prefix tree, which state merging folds into a machine.
type treeNode struct{ edges []*treeEdge }

type treeEdge struct {
	label      lrm.Label
	target     *treeNode
	reward     float64
	hasReward  bool // false if only first labels take the edge
	visitCount int
}

// A stateMerger folds subtrees into each other, and can undo that.
type stateMerger struct {
	undoLog  []func()
	evidence int // the number of edges merged by the current trial
	work     int // the number of edges examined
}

// maxMergeWork limits stateMerger.work, to a few tenths of a second.
const maxMergeWork = 5_000_000

// mergePrefixTree returns a machine that gives exactly the rewards of the traces, by evidence-driven
// state merging. It repeatedly takes the most visited edge that leaves the machine's states, and merges its
// target with the state that agrees on the most rewards, or makes it a new state if all disagree on one.
// It returns nil if it finds no such machine of at most maxStates states, as when rewards are random.
func mergePrefixTree(ctx context.Context, traces *lrm.Traces, readsFirstLabel bool, maxStates int) *lrm.Machine {
	merger, root := new(stateMerger), buildPrefixTree(traces, readsFirstLabel)
	if root == nil {
		return nil
	}
	states, indexByNode := []*treeNode{root}, map[*treeNode]int{root: 0}
	for len(states) <= maxStates && merger.work < maxMergeWork && ctx.Err() == nil {
		var frontier *treeEdge
		for _, state := range states {
			merger.work += len(state.edges)
			for _, edge := range state.edges {
				if _, isState := indexByNode[edge.target]; !isState && (frontier == nil || edge.visitCount > frontier.visitCount) {
					frontier = edge
				}
			}
		}
		if frontier == nil {
			return buildMergedMachine(states, indexByNode).WithFirstLabel(readsFirstLabel)
		}
		if !merger.mergeWithBestState(frontier, states) {
			indexByNode[frontier.target] = len(states)
			states = append(states, frontier.target)
		}
	}
	return nil
}

// buildPrefixTree returns nil if two traces give different rewards for the same labels.
func buildPrefixTree(traces *lrm.Traces, readsFirstLabel bool) *treeNode {
	root := new(treeNode)
	for _, trace := range traces.List {
		if !new(stateMerger).fold(root, newChain(trace, readsFirstLabel)) {
			return nil
		}
	}
	return root
}

// newChain returns the prefix tree of one trace.
func newChain(trace lrm.Trace, readsFirstLabel bool) *treeNode {
	node := new(treeNode)
	for t, step := range slices.Backward(trace.Steps) {
		if t > 0 || readsFirstLabel {
			node = &treeNode{[]*treeEdge{{label: step.Label, target: node, reward: step.Reward, hasReward: t > 0, visitCount: 1}}}
		}
	}
	return node
}

// mergeWithBestState redirects edge to the state with the most evidence, and reports whether any is consistent.
func (m *stateMerger) mergeWithBestState(edge *treeEdge, states []*treeNode) bool {
	subtree, bestEvidence := edge.target, -1
	var best *treeNode
	for _, state := range states {
		edge.target, m.evidence, m.undoLog = state, 0, m.undoLog[:0]
		if m.fold(state, subtree) && m.evidence > bestEvidence {
			best, bestEvidence = state, m.evidence
		}
		for _, undo := range slices.Backward(m.undoLog) {
			undo()
		}
	}
	edge.target = cmp.Or(best, subtree)
	return best != nil && m.fold(best, subtree)
}

// fold merges subtree into node. It stops and returns false at the first two edges whose rewards differ.
func (m *stateMerger) fold(node, subtree *treeNode) bool {
	for _, edge := range subtree.edges {
		m.work += 1 + len(node.edges)
		i := slices.IndexFunc(node.edges, func(e *treeEdge) bool { return e.label == edge.label })
		if i < 0 {
			node.edges = append(node.edges, edge)
			m.undoLog = append(m.undoLog, func() { node.edges = node.edges[:len(node.edges)-1] })
			continue
		}
		kept, saved := node.edges[i], *node.edges[i]
		m.undoLog = append(m.undoLog, func() { *kept = saved })
		if !kept.hasReward {
			kept.reward, kept.hasReward = edge.reward, edge.hasReward
		}
		kept.visitCount += edge.visitCount
		m.evidence++
		if edge.hasReward && edge.reward != kept.reward || !m.fold(kept.target, edge.target) {
			return false
		}
	}
	return true
}

func buildMergedMachine(states []*treeNode, indexByNode map[*treeNode]int) *lrm.Machine {
	var transitions []lrm.Transition
	for u, state := range states {
		for _, edge := range state.edges {
			transitions = append(transitions, lrm.Transition{From: u, Label: edge.label, To: indexByNode[edge.target]})
		}
	}
	return mustNewMachine(len(states), transitions)
}
