package lrm

import (
	"context"
	"fmt"
)

// HeldOut is the evaluation of a machine on traces that it was not learned from.
type HeldOut struct {
	Steps              int     `json:"steps"`          // the number that have a predecessor, after [Problem.PrepareTraces]
	Saving             float64 `json:"saving"`         // see [Saving]
	OneStateCost       float64 `json:"one_state_cost"` // an upper bound on Saving
	MispredictionCount int     `json:"surprises"`      // steps outside the prediction sets of the training traces
	Relearned          bool    `json:"relearned"`      // the machine evaluated was a second one, from [CrossValidate]
}

func evaluateHeldOut(m *Machine, training, heldOut *Traces) *HeldOut {
	h := &HeldOut{OneStateCost: Cost(OneState(), heldOut)}
	h.Saving = h.OneStateCost - Cost(m, heldOut)
	predictions := Predict(m, training)
	for _, trace := range heldOut.List {
		for t, u := range Walk(m, trace) {
			if t+1 < len(trace.Steps) {
				h.Steps++
				if !predictions.Expects(u, trace.Steps[t].Label, trace.Steps[t+1].Label) {
					h.MispredictionCount++
				}
			}
		}
	}
	return h
}

// String reports the saving and the mispredictions.
func (h *HeldOut) String() string {
	prefix := "on the held-out traces, it saves"
	if h.Relearned {
		prefix = "learned again without every fifth trace, it saves on those"
	}
	return fmt.Sprintf("%s %.2f of one state's %.2f, and mispredicts %d of %d steps",
		prefix, h.Saving, h.OneStateCost, h.MispredictionCount, h.Steps)
}

// CrossValidate estimates how well a learner's result generalises, when there
// are no separate held-out traces. It learns a second machine without every fifth
// trace, and evaluates it on those. It returns nil if there is only one trace,
// or if ctx is done first.
func CrossValidate(ctx context.Context, learner Learner, problem Problem) (*HeldOut, error) {
	if err := problem.Validate(); err != nil {
		return nil, err
	}
	var training, heldOut Traces
	for _, trace := range problem.Traces.List {
		switch {
		case len(trace.Steps) == 0:
		case (len(training.List)+len(heldOut.List))%5 == 1:
			heldOut.List = append(heldOut.List, trace)
		default:
			training.List = append(training.List, trace)
		}
	}
	if len(heldOut.List) == 0 {
		return nil, nil
	}
	problem.Traces, problem.HeldOut, problem.Progress = &training, nil, nil
	result, err := learner.Learn(ctx, problem)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	problem = problem.CostProblem(result.Machine)
	h := evaluateHeldOut(result.Machine, problem.PrepareTraces(&training), problem.PrepareTraces(&heldOut))
	h.Relearned = true
	return h, nil
}
