package qnet

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// An inputTable caches the inputs of a stack's networks on the backend, so that a
// round transfers only row indices. Rows are appended, and all are dropped when it is full.
// Row 0 stays zero, and pads a batch.
type inputTable struct {
	variable *model.Variable // [capacity + uploadRows, width]
	exec     *model.Exec     // writes uploadRows rows

	capacity, width int
	uploadedCount   int
	pending         []float32 // the rows after those, not yet uploaded
}

const (
	// rowsPerNetwork is each network's part of the capacity. With more distinct inputs, rows are uploaded repeatedly.
	rowsPerNetwork = 4096
	// uploadRows is the fixed size of an upload, so that one graph serves all.
	uploadRows = 128
)

func newInputTable(s *stack) (*inputTable, error) {
	t := &inputTable{uploadedCount: 1, width: s.width, capacity: len(s.slots) * max(rowsPerNetwork, 4*s.queryCount())}
	// The zeros are computed on the backend, which saves their transfer.
	zeros, err := graph.CallOnce(s.backend, func(zero *graph.Node) *graph.Node {
		return graph.BroadcastToDims(zero, t.capacity+uploadRows, t.width)
	}, float32(0))
	if err != nil {
		return nil, err
	}
	t.variable = s.Store.VariableWithValue("/inputs", zeros).SetTrainable(false)
	t.exec, err = model.NewExec(s.backend, s.Store, func(_ *model.Scope, rows, start *graph.Node) {
		t.variable.SetNodeValue(graph.DynamicUpdateSlice(t.variable.NodeValue(rows), rows, []*graph.Node{start, graph.ZerosLike(start)}))
	})
	return t, err
}

func (t *inputTable) hasRoom(rowCount int) bool { return t.uploadedCount+rowCount <= t.capacity }

// lookUp writes the row of each of a network's inputs into rows, and appends the inputs that have none.
func (t *inputTable) lookUp(rows []float32, n *groupedNetwork, inputs []qlearning.Query) {
	clear(rows)
	for i, input := range inputs {
		key := n.host.key(input)
		if n.tableRows = qlearning.Extend(n.tableRows, key+1); n.tableRows[key] == 0 {
			start := len(t.pending)
			n.tableRows[key], t.pending = int32(t.uploadedCount+start/t.width), qlearning.Extend(t.pending, start+t.width)
			for g, x := range n.host.groupValues(n.host.groups, input) {
				t.pending[start+g] = x
			}
		}
		rows[i] = float32(n.tableRows[key])
	}
}

// upload transfers the pending rows.
func (t *inputTable) upload() error {
	for pending := t.pending; len(pending) > 0; {
		var copied int
		rows := tensorutil.Build(func(data []float32) { copied = copy(data, pending) }, uploadRows, t.width)
		start := tensors.FromScalar(int32(t.uploadedCount))
		if _, err := t.exec.Call(rows, start); err != nil {
			return err
		}
		tensorutil.Release([]*tensors.Tensor{rows, start})
		pending, t.uploadedCount = pending[copied:], t.uploadedCount+copied/t.width
	}
	t.pending = t.pending[:0]
	return nil
}
