package actorcritic

import (
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A saved agent is a storedActorCritic, followed for ACER by a storedACER. Gob
// matches fields by name, so a field may be added, but never renamed or retyped.

type storedActorCritic struct {
	Parameters []tensorutil.Stored
	Optimiser  optim.StoredState
	Actor      storedActor
}

type storedActor struct {
	Random *rand.PCG
	Slots  []storedStep
	Memory []float32
}

type storedACER struct {
	Average []tensorutil.Stored
	Replay  [][]storedStep
}

type storedStep struct {
	Observation    []storedEntry
	First          bool
	Memory, Policy []float32
	Value          float32
	Action         int
	Reward         float32
	Terminal       bool
}

type storedEntry struct {
	Index int32
	Value float32
}

func encodeSequence(steps sequence) []storedStep {
	stored := make([]storedStep, len(steps))
	for i, s := range steps {
		stored[i] = storedStep{
			Observation: make([]storedEntry, len(s.observation)), First: s.episodeStart, Memory: s.lstmState,
			Policy: s.policy, Value: s.value, Action: s.action, Reward: s.reward, Terminal: s.terminal,
		}
		for j, entry := range s.observation {
			stored[i].Observation[j] = storedEntry(entry)
		}
	}
	return stored
}

func decodeSequence(stored []storedStep) sequence {
	steps := make(sequence, len(stored))
	for i, s := range stored {
		steps[i] = rolloutStep{
			observation: make(qlearning.Sparse, len(s.Observation)), episodeStart: s.First, lstmState: s.Memory,
			policy: s.Policy, value: s.Value, action: s.Action, reward: s.Reward, terminal: s.Terminal,
		}
		for j, entry := range s.Observation {
			steps[i].observation[j] = qlearning.Entry(entry)
		}
	}
	return steps
}

func (n *actorCritic) Save(w io.Writer) error { return n.encode(gob.NewEncoder(w)) }

func (n *actorCritic) Load(r io.Reader, _ lrm.Automaton) error { return n.decode(gob.NewDecoder(r)) }

func (n *actorCritic) encode(to *gob.Encoder) error {
	return to.Encode(storedActorCritic{
		Parameters: tensorutil.Encode(n.parameters),
		Optimiser:  n.optimizer.State().Encode(),
		Actor:      storedActor{Random: n.source, Slots: encodeSequence(n.steps), Memory: n.lstmState},
	})
}

func (n *actorCritic) decode(from *gob.Decoder) error {
	var stored storedActorCritic
	if err := from.Decode(&stored); err != nil {
		return err
	}
	if !slices.EqualFunc(stored.Parameters, n.parameters, func(s tensorutil.Stored, t *tensors.Tensor) bool {
		return slices.Equal(s.Dimensions, t.Shape().Dimensions)
	}) {
		return errors.New("the saved network has a different shape")
	}
	n.parameters, n.source, n.rng = tensorutil.Decode(stored.Parameters), stored.Actor.Random, rand.New(stored.Actor.Random)
	n.steps, n.lstmState = decodeSequence(stored.Actor.Slots), stored.Actor.Memory
	return n.optimizer.Reset(n.parameters, stored.Optimiser.Decode())
}

func (a *acer) Save(w io.Writer) error {
	stored := storedACER{Average: tensorutil.Encode(a.average)}
	for _, steps := range a.replay {
		stored.Replay = append(stored.Replay, encodeSequence(steps))
	}
	to := gob.NewEncoder(w)
	return cmp.Or(a.encode(to), to.Encode(stored))
}

func (a *acer) Load(r io.Reader, _ lrm.Automaton) error {
	var stored storedACER
	from := gob.NewDecoder(r)
	err := cmp.Or(a.decode(from), from.Decode(&stored))
	a.average, a.replay = tensorutil.Decode(stored.Average), nil
	for _, steps := range stored.Replay {
		a.replay = append(a.replay, decodeSequence(steps))
	}
	return err
}
