package qnet

import (
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A stagedBatch is a batch with the tensors that pass it to a graph. Each is allocated once for each shape.
type stagedBatch struct {
	batch
	staged map[stagingKey]*tensors.Tensor
}

type stagingKey struct {
	role       int
	dimensions [3]int
}

// The roles of staged tensors.
const (
	inputsRole = iota
	meansRole
	countsRole
	transposedRole // of the first layer's inputs; those of the other layers follow
)

func (b *stagedBatch) stagedTensor(role int, dimensions ...int) *tensors.Tensor {
	key := stagingKey{role: role}
	copy(key.dimensions[:], dimensions)
	t := b.staged[key]
	if t == nil {
		t = tensorutil.Zeros(dimensions...)
		if b.staged == nil {
			b.staged = map[stagingKey]*tensors.Tensor{}
		}
		b.staged[key] = t
	}
	return t
}

// stageInputs returns the inputs as [1, rows, groups]. Each group has the sum of its inputs.
func (b *stagedBatch) stageInputs(groups *inputGroups) *tensors.Tensor {
	return tensorutil.Overwrite(b.stagedTensor(inputsRole, 1, b.rowCount(), groups.width()), func(data []float32) {
		for r, input := range b.inputs {
			row := data[r*groups.width():]
			for g, x := range b.groupValues(groups, input) {
				row[g] = x * groups.size[g]
			}
		}
	})
}

// stageTransposedInputs returns the inputs as [1, groups, rows]. Each group has the value of one of its inputs.
func (b *stagedBatch) stageTransposedInputs(groups *inputGroups) *tensors.Tensor {
	rows := b.rowCount()
	return tensorutil.Overwrite(b.stagedTensor(transposedRole, 1, groups.width(), rows), func(data []float32) {
		for r, input := range b.inputs {
			for g, x := range b.groupValues(groups, input) {
				data[g*rows+r] = x
			}
		}
	})
}

// stageTransposed returns the activations of a hidden layer with their last two axes
// swapped. The Go backend takes twice as long to transpose them.
func (b *stagedBatch) stageTransposed(layer int, activations *tensors.Tensor) *tensors.Tensor {
	rows, width := b.rowCount(), activations.Shape().Dim(2)
	t := b.stagedTensor(transposedRole+1+layer, b.heads, width, rows)
	tensors.MustMutableFlatData(t, func(to []float32) {
		tensors.MustConstFlatData(activations, func(from []float32) {
			for start := 0; start < len(from); start += rows * width {
				transpose(to[start:], from[start:], rows, width)
			}
		})
	})
	return t
}

// transpose requires that rows is 1 or a multiple of 4.
func transpose(to, from []float32, rows, columns int) {
	if rows == 1 {
		copy(to, from[:columns])
		return
	}
	row := func(r int) []float32 { return from[r*columns:][:columns] }
	for r := 0; r < rows; r += 4 {
		a, b, c, d := row(r), row(r+1), row(r+2), row(r+3)
		for j := range a {
			i := j*rows + r
			four := to[i : i+4 : i+4]
			four[0], four[1], four[2], four[3] = a[j], b[j], c[j], d[j]
		}
	}
}
