package train

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/lrm-go/rewardmachines/lrm"
)

// WriteCurve writes the learning curve as CSV, with the columns step and reward.
func (r *Run) WriteCurve(w io.Writer) error {
	rows := [][]string{{"step", "reward"}}
	for _, point := range r.Curve {
		rows = append(rows, []string{strconv.Itoa(point.Step), strconv.FormatFloat(point.Reward, 'f', -1, 64)})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// Trajectories returns all of the run's episodes as traces, with the machine's
// state at each of their steps. formats.EncodeTrajectories writes them as CSV.
func (r *Run) Trajectories() (traces *lrm.Traces, states [][]int) {
	traces = &lrm.Traces{List: make([]lrm.Trace, 0, len(r.Episodes))}
	if r.Traces != nil {
		traces.Actions = r.Traces.Actions
	}
	for record := range r.Moments(0, r.Steps) {
		if record.Action == lrm.NoAction {
			length := r.Episodes[len(traces.List)].Steps + 1
			traces.List = append(traces.List, lrm.Trace{Steps: make([]lrm.Step, 0, length)})
			states = append(states, make([]int, 0, length))
		}
		last := len(traces.List) - 1
		r.appendRecord(&traces.List[last], record)
		states[last] = append(states[last], record.State)
	}
	return traces, states
}

// Trace returns one of the run's episodes, and the machine's state at each of its steps.
func (r *Run) Trace(episode Episode) (trace lrm.Trace, states []int) {
	for record := range r.Moments(episode.Start, episode.Start+episode.Steps) {
		r.appendRecord(&trace, record)
		states = append(states, record.State)
	}
	return trace, states
}

func (r *Run) appendRecord(trace *lrm.Trace, record StepRecord) {
	trace.Steps, trace.Terminal = append(trace.Steps, record.Step), record.Status == lrm.Terminal
	if r.Located {
		trace.Positions = append(trace.Positions, record.Position)
	}
}
