package deepcrm

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A record is an observation with the step that led to it. The first record of an episode has [lrm.NoAction].
type record struct {
	observation lrm.Observation
	lrm.Step
	state  int // of the machine, after the step
	status lrm.Status
}

// joinRecords returns the experience between two consecutive records of an episode.
func joinRecords(from, to record) lrm.Experience {
	return lrm.Experience{
		Observation: from.observation, Label: from.Label, State: from.state, Action: to.Action,
		NextObservation: to.observation, NextLabel: to.Label, NextState: to.state, Reward: to.Reward, Status: to.status,
	}
}

// A replayBuffer holds the latest records, oldest first.
type replayBuffer []record

// addExperience appends e, and drops the oldest records beyond capacity.
func (b *replayBuffer) addExperience(e lrm.Experience, capacity int) {
	records := *b
	if len(records) == 0 || records[len(records)-1].status != lrm.Running {
		records = append(records, record{slices.Clone(e.Observation), lrm.Step{Label: e.Label, Action: lrm.NoAction}, e.State, lrm.Running})
	}
	records = append(records, record{slices.Clone(e.NextObservation), lrm.Step{Label: e.NextLabel, Action: e.Action, Reward: e.Reward}, e.NextState, e.Status})
	*b = records[max(0, len(records)-capacity):]
}

// sequenceLength is the number of consecutive steps that are replayed together, which bounds the lookahead of a target.
const sequenceLength = 16

// sampleSequence returns sequenceLength + 1 consecutive records, uniformly from the latest sequenceCount such sequences.
func (b replayBuffer) sampleSequence(rng *rand.Rand, sequenceCount int) []record {
	available := len(b) - sequenceLength
	return b[available-1-rng.IntN(min(available, sequenceCount)):][:sequenceLength+1]
}
