package qnet

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A roundKind selects the parts of a round's graph.
type roundKind struct{ update, forward bool }

// roundInputs are the arguments of a round. They are consecutive sections of one
// tensor, since each transfer to a GPU has a fixed cost.
type roundInputs[T any] struct {
	means, counts           T // [heads, batchSize, actions]
	stepCounts, syncsTarget T // [heads, 1, 1]
	trainingRows, queryRows T // [networks, batchSize] and [networks, queryCount]: rows of the input table
}

// sections returns the inputs. next returns the following section, which has the given dimensions.
func (s *stack) sections[T any](next func(dimensions ...int) T) roundInputs[T] {
	return roundInputs[T]{
		means: next(s.heads, s.batchSize, s.actions), counts: next(s.heads, s.batchSize, s.actions),
		stepCounts: next(s.heads, 1, 1), syncsTarget: next(s.heads, 1, 1),
		trainingRows: next(len(s.slots), s.batchSize), queryRows: next(len(s.slots), s.queryCount()),
	}
}

func countElements(dimensions []int) int {
	size := 1
	for _, d := range dimensions {
		size *= d
	}
	return size
}

// run applies the pending updates, evaluates the queries, or does both in that order.
func (s *stack) run(kind roundKind) error {
	if s.execs[kind] == nil {
		exec, err := model.NewExec(s.backend, s.Store, func(scope *model.Scope, input *graph.Node) []*graph.Node {
			return s.buildRound(scope, input, kind)
		})
		if err != nil {
			return err
		}
		s.execs[kind] = exec
	}
	s.stageRound(kind)
	if err := s.table.upload(); err != nil {
		return err
	}
	results, err := s.execs[kind].Call(s.input)
	if err != nil {
		return err
	}
	if kind.update {
		s.FinishStep(s.backend)
		s.isDownloaded = false
	}
	if kind.forward {
		s.output = tensorutil.TakeFloats(s.output, results[0])
	}
	headSize := s.queryCount() * s.actions
	for _, slot := range s.activeSlots() {
		n := slot.network
		if kind.update {
			n.hasUpdate, n.syncsTarget, n.stepCount = false, false, n.stepCount+1
		}
		if n.hasQueries {
			n.hasQueries, n.output, n.targetOutput = false, s.output[slot.firstHead*headSize:], s.output[(s.heads+slot.firstHead)*headSize:]
		}
	}
	return nil
}

// stageRound writes the input tensor.
func (s *stack) stageRound(kind roundKind) {
	if s.input == nil {
		size := 0
		s.sections(func(dimensions ...int) int { size += countElements(dimensions); return 0 })
		s.input = tensorutil.Zeros(size)
	}
	if !s.table.hasRoom(len(s.slots) * (s.batchSize + s.queryCount())) {
		s.table.uploadedCount = 1
		for _, slot := range s.activeSlots() {
			clear(slot.network.tableRows)
		}
	}
	tensors.MustMutableFlatData(s.input, func(data []float32) {
		in := s.sections(func(dimensions ...int) (section []float32) {
			section, data = data[:countElements(dimensions)], data[countElements(dimensions):]
			return section
		})
		for i, slot := range s.activeSlots() {
			n := slot.network
			if kind.update {
				copy(in.means[slot.firstHead*s.batchSize*s.actions:], n.means)
				copy(in.counts[slot.firstHead*s.batchSize*s.actions:], n.counts)
				for h := slot.firstHead; h < slot.firstHead+slot.heads; h++ {
					in.stepCounts[h], in.syncsTarget[h] = float32(n.stepCount), 0
					if n.syncsTarget {
						in.syncsTarget[h] = 1
					}
				}
				s.table.lookUp(in.trainingRows[i*s.batchSize:][:s.batchSize], n, n.training.inputs)
			}
			if n.hasQueries {
				s.table.lookUp(in.queryRows[i*s.queryCount():][:s.queryCount()], n, n.queries.inputs)
			}
		}
	})
}

// buildRound returns, if the round has a forward pass, the online and then the target values, [2 × heads, queryCount, actions].
func (s *stack) buildRound(scope *model.Scope, input *graph.Node, kind roundKind) []*graph.Node {
	g, start := input.Graph(), 0
	in := s.sections(func(dimensions ...int) *graph.Node {
		start += countElements(dimensions)
		return graph.Reshape(graph.Slice(input, graph.AxisRange(start-countElements(dimensions), start)), dimensions...)
	})
	networkOfHead, groupSizes := s.buildConstants(g)
	gatherInputs := func(rows *graph.Node) *graph.Node {
		rows = graph.Gather(graph.ConvertDType(rows, dtypes.Int32), networkOfHead)
		return graph.Gather(s.table.variable.NodeValue(g), graph.InsertAxes(rows, -1))
	}

	if kind.update {
		x, parameters := gatherInputs(in.trainingRows), optim.Nodes(g, s.Parameters)
		var activations []*graph.Node
		forward(graph.Mul(x, groupSizes), parameters, func(h *graph.Node) { activations = append(activations, h) })
		inputsT := []*graph.Node{graph.Transpose(x, 1, 2)}
		for _, h := range activations[:len(activations)-1] {
			inputsT = append(inputsT, graph.Transpose(h, 1, 2))
		}
		s.ApplyGradientsAfter(scope, computeGradients(in.means, in.counts, inputsT, activations, parameters), in.stepCounts)
		for i, online := range optim.Nodes(g, s.Parameters) {
			syncs := graph.GreaterThan(graph.BroadcastToShape(in.syncsTarget, online.Shape()), graph.ZerosLike(online))
			s.targets[i].SetNodeValue(graph.Where(syncs, online, s.targets[i].NodeValue(g)))
		}
	}
	if !kind.forward {
		return nil
	}
	x := graph.Mul(gatherInputs(in.queryRows), groupSizes)
	online := forward(x, optim.Nodes(g, s.Parameters), func(*graph.Node) {})
	target := forward(x, optim.Nodes(g, s.targets), func(*graph.Node) {})
	return []*graph.Node{graph.Concatenate([]*graph.Node{online, target}, 0)}
}

// buildConstants returns the index of each head's network, [heads, 1], and the sizes of its input groups, [heads, 1, width].
func (s *stack) buildConstants(g *graph.Graph) (networkOfHead, groupSizes *graph.Node) {
	indices, sizes := make([]int32, 0, s.heads), make([]float32, s.heads*s.width)
	for i, slot := range s.slots {
		for range slot.heads {
			copy(sizes[len(indices)*s.width:][:s.width], slot.groups.size)
			indices = append(indices, int32(i))
		}
	}
	return graph.Const(g, tensors.FromFlatDataAndDimensions(indices, s.heads, 1)), graph.Const(g, tensors.FromFlatDataAndDimensions(sizes, s.heads, 1, s.width))
}
