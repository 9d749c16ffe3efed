package qnet

import (
	"encoding/gob"
	"errors"

	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A saved network is a storedWeights and then an [optim.StoredState]; a target network is
// only the former. Gob matches fields by name, so a field may be added, but never renamed or retyped.

type storedWeights struct {
	Input      storedInputLayer
	Parameters []tensorutil.Stored // in the order that [forward] takes
}

type storedInputLayer struct {
	Columns, Needed *storedInputGroups
	Initial         []float32
}

type storedInputGroups struct {
	Group, First []int
	Size         []float32
}

func encodeGroups(groups *inputGroups) *storedInputGroups {
	return &storedInputGroups{Group: groups.groupOf, First: groups.firstInput, Size: groups.size}
}

func (s *storedInputGroups) decode() *inputGroups {
	return &inputGroups{groupOf: s.Group, firstInput: s.First, size: s.Size}
}

func (w *weights) Save(to *gob.Encoder) error {
	input := storedInputLayer{Columns: encodeGroups(w.groups), Needed: encodeGroups(w.requiredGroups), Initial: w.initialWeights}
	return to.Encode(storedWeights{Input: input, Parameters: tensorutil.Encode(w.parameters)})
}

func (w *weights) Load(from *gob.Decoder) error {
	var stored storedWeights
	if err := from.Decode(&stored); err != nil {
		return err
	}
	if len(stored.Parameters) != len(w.parameters) || len(stored.Input.Initial) != len(w.initialWeights) {
		return errors.New("the saved network has a different shape")
	}
	w.inputLayer = inputLayer{groups: stored.Input.Columns.decode(), requiredGroups: stored.Input.Needed.decode(), initialWeights: stored.Input.Initial}
	w.parameters, w.outputWeights = tensorutil.Decode(stored.Parameters), nil
	return nil
}

func (n *network) Save(to *gob.Encoder) error {
	return errors.Join(n.weights.Save(to), to.Encode(n.optimizer.State().Encode()))
}

func (n *network) Load(from *gob.Decoder) error {
	var state optim.StoredState
	n.training.activations = nil
	if err := errors.Join(n.weights.Load(from), from.Decode(&state)); err != nil {
		return err
	}
	return n.optimizer.Reset(n.parameters, state.Decode())
}
