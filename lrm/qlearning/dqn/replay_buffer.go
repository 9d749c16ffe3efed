package dqn

import (
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A replayBuffer is a ring buffer of the latest transitions. It stores each distinct observation once.
type replayBuffer struct {
	transitions  []transition
	observations qlearning.ObservationIndex
	refCounts    []int // by observation ID
	labels       qlearning.LabelIndex
	batch        []transition // reused between samples
}

// A transition holds observations and labels by ID.
type transition struct {
	observation, nextObservation int32
	label, nextLabel             int32
	state, action                int32
	reward                       float32
	terminal                     bool // by the environment
}

func (b *replayBuffer) addObservation(o lrm.Observation) qlearning.IndexedObservation {
	indexed := b.observations.Add(o)
	b.refCounts = qlearning.Extend(b.refCounts, indexed.ID+1)
	return indexed
}

// add stores the transition of a step. At capacity it replaces the oldest.
func (b *replayBuffer) add(t transition, step, capacity int) {
	b.refCounts[t.observation]++
	b.refCounts[t.nextObservation]++
	if len(b.transitions) < capacity {
		b.transitions = append(b.transitions, t)
		return
	}
	oldest := &b.transitions[step%len(b.transitions)]
	for _, id := range [...]int32{oldest.observation, oldest.nextObservation} {
		if b.refCounts[id]--; b.refCounts[id] == 0 {
			b.observations.Remove(int(id))
		}
	}
	*oldest = t
}

// sample draws batchSize indices below n, and returns the transitions of those
// that are already stored. The loop is kept short so that its memory reads overlap.
func (b *replayBuffer) sample(rng *rand.Rand, batchSize, n int) []transition {
	b.batch = b.batch[:0]
	for range batchSize {
		if i := rng.IntN(n); i < len(b.transitions) {
			b.batch = append(b.batch, b.transitions[i])
		}
	}
	return b.batch
}
