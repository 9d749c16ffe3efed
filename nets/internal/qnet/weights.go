package qnet

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// weights are a network that only evaluates queries, such as a target network.
type weights struct {
	inputLayer
	parameters []*tensors.Tensor
	*evaluator
	result []float32 // reused between calls of Values
}

// inputLayer relates the first layer's grouped weights to those of a plain dense layer.
type inputLayer struct {
	groups         *inputGroups // by which the weights are stored
	requiredGroups *inputGroups // their refinement for the observations noticed since
	// initialWeights are those of the plain layer, [heads, inputs, units]. All
	// inputs of a group have since changed by the same amount.
	initialWeights []float32
}

// An evaluator is shared by a network and its copies, so that graphs are compiled once.
type evaluator struct {
	stagedBatch
	exec *graph.Exec // runs [inferenceForward]
	// output is q [heads, rows, actions] for the batch under outputWeights, which is nil once either changes.
	output        []float32
	outputWeights *weights
}

func (e *evaluator) resetBatch() {
	e.reset()
	e.outputWeights = nil
}

// maxBatchSize is the most inputs in one call of Values' graph. It bounds memory and the number of compiled shapes.
const maxBatchSize = 128

// Notice invalidates the output if the observation needs new groups, or reuses the ID of one in the batch.
func (w *weights) Notice(o qlearning.IndexedObservation) {
	w.requiredGroups = w.requiredGroups.refine(o.Observation)
	if w.isStale() || w.containsObservation(o.ID) {
		w.outputWeights = nil
	}
}

// plainFirstLayer returns the first layer's weights as [heads, inputs, units].
func (w *weights) plainFirstLayer() []float32 {
	change := tensorutil.Floats(w.parameters[0])
	for i, initial := range w.groups.averageWeights(w.initialWeights, w.heads) {
		change[i] -= initial
	}
	plain := w.groups.expandWeights(change, w.heads)
	for i, initial := range w.initialWeights {
		plain[i] += initial
	}
	return plain
}

// groupWeights averages an array [heads, inputs, units] over the required groups.
func (w *weights) groupWeights(plain []float32) *tensors.Tensor {
	groups := w.requiredGroups
	units := len(plain) / w.heads / len(groups.groupOf)
	return tensors.FromFlatDataAndDimensions(groups.averageWeights(plain, w.heads), w.heads, groups.width(), units)
}

func (l *inputLayer) isStale() bool {
	return len(l.requiredGroups.firstInput) != len(l.groups.firstInput)
}

func (w *weights) regroup() {
	w.parameters[0], w.groups = w.groupWeights(w.plainFirstLayer()), w.requiredGroups
}

func (w *weights) Values(queries []qlearning.Query) ([]float32, error) {
	if w.isStale() {
		w.regroup()
	}
	w.result = w.result[:0]
	for i, query := range queries {
		if w.outputWeights != w || !w.contains(query) {
			if err := w.evaluateBatch(queries[i:]); err != nil {
				return nil, err
			}
		}
		w.result = append(w.result, w.output[w.offset(query, w.rowCount()):][:w.actions]...)
	}
	return w.result, nil
}

// evaluateBatch runs the forward pass for the first queries, up to maxBatchSize inputs.
func (w *weights) evaluateBatch(queries []qlearning.Query) error {
	w.resetBatch()
	for i := 0; i < len(queries) && len(w.inputs) < maxBatchSize; i++ {
		w.add(queries[i])
	}
	_, err := w.callGraph(w.exec, w.stageInputs(w.groups))
	return err
}

// callGraph runs a forward pass on the batch. It stores the last result as the output, and returns the others.
func (w *weights) callGraph(exec *graph.Exec, inputs ...*tensors.Tensor) ([]*tensors.Tensor, error) {
	results, err := exec.Call(tensorutil.Arguments(inputs, w.parameters)...)
	if err != nil {
		return nil, err
	}
	last := len(results) - 1
	w.output, w.outputWeights = tensorutil.TakeFloats(w.output, results[last]), w
	return results[:last], nil
}

func (w *weights) Freeze() (qlearning.Values, error) { return w.clone(), nil }

func (w *weights) clone() *weights {
	return &weights{inputLayer: w.inputLayer, parameters: tensorutil.CloneAll(w.parameters), evaluator: w.evaluator}
}
