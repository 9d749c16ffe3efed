package deepcrm

import (
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/counterfactual"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A replayBatch holds the sequences of one fit, with a row for each record. Its memory is reused between fits.
type replayBatch struct {
	sequenceCount, stateCount, actionCount int

	records  []record
	inputs   *tensors.Tensor // by row
	values   []float32       // before the fit, by row, state and action
	tdErrors []tdError       // by row and state, for the step that follows the row

	minibatchInputs, minibatchTargets, minibatchMask *tensors.Tensor
}

// A tdError is a target minus the value of the action taken.
type tdError struct {
	value     float32
	isDefined bool
}

func newReplayBatch(settings Settings, task lrm.Task, stateCount int) *replayBatch {
	sequenceCount := (settings.Batch*settings.Updates + sequenceLength - 1) / sequenceLength
	rowCount, outputCount := sequenceCount*(sequenceLength+1), stateCount*task.Actions
	return &replayBatch{
		sequenceCount: sequenceCount, stateCount: stateCount, actionCount: task.Actions,
		inputs: tensorutil.Zeros(rowCount, task.Features), tdErrors: make([]tdError, rowCount*stateCount),
		minibatchInputs:  tensorutil.Zeros(settings.Batch, task.Features),
		minibatchTargets: tensorutil.Zeros(settings.Batch, outputCount), minibatchMask: tensorutil.Zeros(settings.Batch, outputCount),
	}
}

func (b *replayBatch) actionValues(row, u int) []float32 {
	return b.values[(row*b.stateCount+u)*b.actionCount:][:b.actionCount]
}

func (b *replayBatch) tdErrorAt(row, u int) *tdError { return &b.tdErrors[row*b.stateCount+u] }

// fit computes the targets of sampled sequences, with one forward pass, and then trains on their steps in random order.
func (a *agent) fit() error {
	a.normalizer.updateTransform()
	if err := a.sampleBatch(); err != nil {
		return err
	}
	rows := a.computeTDErrors()
	a.rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for minibatch := range slices.Chunk(rows, a.settings.Batch) {
		if err := a.fitRows(minibatch); err != nil {
			return err
		}
	}
	a.network.updateAverage(float32(a.settings.Averaging))
	return nil
}

// sampleBatch fills the batch's records and values.
func (a *agent) sampleBatch() (err error) {
	b := a.batch
	b.records = b.records[:0]
	for i := range b.sequenceCount {
		window := [...]int{a.settings.Buffer, a.settings.RecentSteps}[i%2]
		b.records = append(b.records, a.buffer.sampleSequence(a.rng, window)...)
	}
	tensorutil.Overwrite(b.inputs, func(inputs []float32) {
		for row, r := range b.records {
			a.normalizer.normalize(inputs[row*a.task.Features:], r.observation)
		}
	})
	b.values, err = a.network.predict(b.values, b.inputs, a.network.parameters)
	return err
}

// computeTDErrors fills the batch's tdErrors, from the last row to the first, and returns the rows that a step follows.
func (a *agent) computeTDErrors() (rows []int) {
	b := a.batch
	clear(b.tdErrors)
	var transitions []counterfactual.Transition
	for row := range slices.Backward(b.records) {
		if row%(sequenceLength+1) == sequenceLength || b.records[row+1].Action == lrm.NoAction {
			continue // the last row of a sequence or of an episode
		}
		rows = append(rows, row)
		e := joinRecords(b.records[row], b.records[row+1])
		transitions = a.model.AppendTransitions(transitions[:0], e)
		for _, t := range transitions {
			t.Reward = a.computeReward(t)
			values := b.actionValues(row, t.From)
			target := float32(t.Target(a.task.Settings.Gamma, a.estimateReturn(row+1, t.To)))
			target -= float32(a.settings.GapWeight) * (slices.Max(values) - values[e.Action])
			*b.tdErrorAt(row, t.From) = tdError{target - values[e.Action], true}
		}
	}
	return rows
}

// computeReward returns the reward that the agent learns from, in units of rewardUnit.
func (a *agent) computeReward(t counterfactual.Transition) float64 {
	// Only a table's reward that the environment has never given can exceed the unit, and it may have another scale.
	reward := min(t.Reward/a.rewardUnit(), 1) + a.settings.ProgressReward*float64(a.progress.CountEdges(t))
	if a.progress.IsFailure(t) {
		reward -= a.settings.FailurePenalty
	}
	return reward
}

// estimateReturn returns the value of a row in state u, corrected by λ times the error of the step that follows it, if any.
func (a *agent) estimateReturn(row, u int) float64 {
	return float64(slices.Max(a.batch.actionValues(row, u))) + a.settings.Lambda*float64(a.batch.tdErrorAt(row, u).value)
}

// fitRows takes one gradient step on the targets of at most Batch rows.
func (a *agent) fitRows(rows []int) error {
	b := a.batch
	tensorutil.Overwrite(b.minibatchInputs, func(inputs []float32) {
		for i, row := range rows {
			a.normalizer.normalize(inputs[i*a.task.Features:], b.records[row].observation)
		}
	})
	tensorutil.Overwrite(b.minibatchTargets, func(targets []float32) {
		tensorutil.Overwrite(b.minibatchMask, func(mask []float32) {
			for i, row := range rows {
				action := b.records[row+1].Action
				for u := range b.stateCount {
					if e := b.tdErrorAt(row, u); e.isDefined {
						output := (i*b.stateCount+u)*b.actionCount + action
						targets[output], mask[output] = b.actionValues(row, u)[action]+e.value, 1
					}
				}
			}
		})
	})
	return a.network.fit(b.minibatchInputs, b.minibatchTargets, b.minibatchMask)
}
