package qnet

import (
	"fmt"
	"iter"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// stackConfig is what the networks of a stack have in common.
type stackConfig struct {
	lrm.NetworkSettings
	batchSize, actions int
}

// queryCount is the number of inputs that a round evaluates for each network: a batch's successors and one to act on.
func (c stackConfig) queryCount() int { return roundUp(c.batchSize+1, 4) }

// A stack holds the weights, target weights and moments of several networks on the
// backend, concatenated along the axis of heads. The first layer is padded with
// zeros to the widest. It is rebuilt when the networks or their input groups change.
type stack struct {
	stackConfig
	backend      compute.Backend
	slots        []slot
	heads, width int

	*optim.Variables
	targets []*model.Variable
	table   *inputTable

	execs        map[roundKind]*model.Exec
	input        *tensors.Tensor
	output       []float32
	isDownloaded bool // the host copies are current
}

// A slot is the range of heads of one network.
type slot struct {
	network          *groupedNetwork // nil once it is retired; its heads then stay unused until the stack is rebuilt
	firstHead, heads int
	groups           *inputGroups
}

func newStack(backend compute.Backend, config stackConfig, members []*Member) (*stack, error) {
	s := &stack{stackConfig: config, backend: backend, execs: map[roundKind]*model.Exec{}, isDownloaded: true}
	var parameters, targets, moments [][]*tensors.Tensor // by network
	for _, m := range members {
		n := m.network
		s.slots = append(s.slots, slot{n, s.heads, n.host.heads, n.host.groups})
		state := n.host.optimizer.State()
		parameters, targets, moments = append(parameters, n.host.parameters), append(targets, n.hostTarget.parameters), append(moments, state.Moments)
		s.heads, s.width = s.heads+n.host.heads, max(s.width, n.host.groups.width())
		n.isStacked, n.stepCount, n.output = true, state.StepCount, nil
		clear(n.tableRows)
	}
	s.Variables = optim.NewVariables(newAdam(config.Rate), s.concatenate(parameters), optim.State{Moments: s.concatenate(moments)})
	for i, target := range s.concatenate(targets) {
		s.targets = append(s.targets, s.Store.VariableWithValue(fmt.Sprint("/target/", i), target).SetTrainable(false))
	}
	var err error
	s.table, err = newInputTable(s)
	return s, err
}

// concatenate joins the i-th tensors [heads, rows, columns] of all networks, for each i, and pads their rows.
func (s *stack) concatenate(byNetwork [][]*tensors.Tensor) (joined []*tensors.Tensor) {
	for i, first := range byNetwork[0] {
		rows, columns := 0, first.Shape().Dim(2)
		for _, list := range byNetwork {
			rows = max(rows, list[i].Shape().Dim(1))
		}
		joined = append(joined, tensorutil.Build(func(to []float32) {
			for _, list := range byNetwork {
				heads := list[i].Shape().Dim(0)
				tensors.MustConstFlatData(list[i], func(from []float32) { copyHeads(to[:heads*rows*columns], from, heads) })
				to = to[heads*rows*columns:]
			}
		}, s.heads, rows, columns))
	}
	return joined
}

// extract is the inverse of concatenate for one slot. Tensor i has the shape of the network's parameter i / perParameter.
func (s *stack) extract(joined []*tensors.Tensor, from slot, perParameter int) (list []*tensors.Tensor) {
	for i, t := range joined {
		tensors.MustConstFlatData(t, func(data []float32) {
			headSize := len(data) / s.heads
			list = append(list, tensorutil.Build(func(to []float32) {
				copyHeads(to, data[from.firstHead*headSize:][:from.heads*headSize], from.heads)
			}, from.network.host.parameters[i/perParameter].Shape().Dimensions...))
		})
	}
	return list
}

// copyHeads copies each head of from to the start of that head in to, truncating if it is longer.
func copyHeads(to, from []float32, heads int) {
	toSize, fromSize := len(to)/heads, len(from)/heads
	for h := range heads {
		copy(to[h*toSize:][:toSize], from[h*fromSize:][:fromSize])
	}
}

// download copies the stack to the host copies of its networks.
func (s *stack) download() error {
	if s.isDownloaded {
		return nil
	}
	parameters, targets, moments := optim.Tensors(s.Parameters), optim.Tensors(s.targets), s.State().Moments
	for _, slot := range s.activeSlots() {
		n := slot.network
		n.host.parameters, n.hostTarget.parameters = s.extract(parameters, slot, 1), s.extract(targets, slot, 1)
		state := optim.State{StepCount: n.stepCount, Moments: s.extract(moments, slot, 2)}
		if err := n.host.optimizer.Reset(n.host.parameters, state); err != nil {
			return err
		}
	}
	s.isDownloaded = true
	return nil
}

// activeSlots yields the slots that are not retired, with their indices.
func (s *stack) activeSlots() iter.Seq2[int, slot] {
	return func(yield func(int, slot) bool) {
		for i, slot := range s.slots {
			if slot.network != nil && !yield(i, slot) {
				return
			}
		}
	}
}

// holdsExactly reports whether the slots are those of the members' networks. s may be nil.
func (s *stack) holdsExactly(members []*Member) bool {
	return s != nil && slices.EqualFunc(s.slots, members, func(slot slot, m *Member) bool { return slot.network == m.network })
}

// retire drops the stack's reference to a network. Either may be nil.
func (s *stack) retire(n *groupedNetwork) {
	if s == nil {
		return
	}
	for i, slot := range s.slots {
		if slot.network == n {
			s.slots[i].network = nil
		}
	}
}

// release frees the backend's memory. s may be nil.
func (s *stack) release() {
	if s == nil {
		return
	}
	for _, exec := range s.execs {
		exec.Finalize()
	}
	s.table.exec.Finalize()
	s.Store.Finalize()
}
