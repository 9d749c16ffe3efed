package qnet

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A trainingBatch holds the inputs of the next update and the results of their forward pass.
type trainingBatch struct {
	stagedBatch
	exec *graph.Exec // runs [trainingForward]
	// activations are those of each layer, [heads, rows, out]. They are nil once the batch or the weights change.
	activations []*tensors.Tensor
	inputsT     []*tensors.Tensor // the transposed input of each layer
}

// Prefetch runs one forward pass for the targets and the queries, which share many observations.
func (n *network) Prefetch(targets []qlearning.Target, queries []qlearning.Query) error {
	b := &n.training
	if b.activations != nil && b.matches(targets) {
		return nil
	}
	b.activations = nil
	if err := n.regroupIfStale(); err != nil {
		return err
	}
	b.reset()
	n.resetBatch()
	for _, t := range targets {
		b.add(t.Query)
		n.add(t.Query)
	}
	for _, q := range queries {
		n.add(q)
	}
	b.inputsT = append(b.inputsT[:0], b.stageTransposedInputs(n.groups))
	activations, err := n.callGraph(b.exec, b.inputsT[0], n.stageInputs(n.groups))
	if err != nil {
		return err
	}
	for layer, hidden := range activations[:len(activations)-1] {
		b.inputsT = append(b.inputsT, b.stageTransposed(layer, hidden))
	}
	b.activations = activations
	return nil
}

// Fit reuses the activations of Prefetch, if they are those of these targets.
func (n *network) Fit(targets []qlearning.Target) error {
	if err := n.Prefetch(targets, nil); err != nil {
		return err
	}
	b := &n.training
	rows, activations := b.rowCount(), b.activations
	means, counts := b.stagedTensor(meansRole, b.heads, rows, b.actions), b.stagedTensor(countsRole, b.heads, rows, b.actions)
	tensorutil.Overwrite(means, func(means []float32) {
		tensorutil.Overwrite(counts, func(counts []float32) { b.aggregateTargets(means, counts, targets, rows) })
	})
	n.outputWeights, b.activations = nil, nil
	return n.optimizer.Step(n.parameters, append([]*tensors.Tensor{means, counts}, b.inputsT...), activations)
}
