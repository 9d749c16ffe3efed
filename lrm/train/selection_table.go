package train

import (
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/dataframe"
)

// EpisodeTable returns a row for each complete episode that has a selected step. Its columns are
// episode (the index), start step and end step (of the run), length, return, and status ("terminal" or "cut off").
func (s Selection) EpisodeTable() dataframe.Table {
	if s.err != nil {
		return dataframe.NewFailed(s.err)
	}
	indexes := s.listCompleteEpisodes()
	statusNames := map[lrm.Status]string{lrm.Terminal: "terminal", lrm.CutOff: "cut off"}
	return dataframe.New(s.String(), []string{"episode", "start step", "end step", "length", "return", "status"}, func(yield func([]dataframe.Value) bool) {
		for _, index := range indexes {
			e := s.run.Episodes[index]
			if !yield([]dataframe.Value{
				dataframe.Number(index), dataframe.Number(e.Start), dataframe.Number(e.Start + e.Steps),
				dataframe.Number(e.Steps), dataframe.Number(e.Reward), {Text: statusNames[e.Status]},
			}) {
				return
			}
		}
	})
}

// StepTable returns a row for each selected step. Its columns are step (of the run), episode, time (in
// the episode), action, label, state and reward, and then x and y if the run has positions.
//
// The states of the run's last machine are u0, u1 and so on. Those of an earlier one, which are
// unrelated to them, have its number as well, as in "u1 of machine 2". Before the first, the state is "warm-up".
func (s Selection) StepTable() dataframe.Table {
	if s.err != nil {
		return dataframe.NewFailed(s.err)
	}
	columns := []string{"step", "episode", "time", "action", "label", "state", "reward"}
	if s.run.Located {
		columns = append(columns, "x", "y")
	}
	actions, adoptionSteps := s.run.listActionFields(), s.run.listAdoptionSteps()
	return dataframe.New(s.String(), columns, func(yield func([]dataframe.Value) bool) {
		var row [9]dataframe.Value
		formatLabel, adoptionCount, states := memoizeByLabel(lrm.Label.String), 0, s.run.listStateFields(0)
		for index, record := range s.Steps() {
			for adoptionCount < len(adoptionSteps) && adoptionSteps[adoptionCount] < record.Time {
				adoptionCount++
				states = s.run.listStateFields(adoptionCount)
			}
			row[0].Number, row[1].Number, row[2].Number = float64(record.Time), float64(index), float64(record.Time-s.run.Episodes[index].Start)
			row[3], row[4].Text, row[5] = actions[record.Action], formatLabel(record.Label), states[record.State]
			row[6].Number, row[7].Number, row[8].Number = record.Reward, record.Position.X, record.Position.Y
			if !yield(row[:len(columns)]) {
				return
			}
		}
	})
}

// ActionNames returns the name of each action. If the environment gave none, they are "action 0" and so on.
func (r *Run) ActionNames() []string {
	if r.Traces != nil && len(r.Traces.Actions) == r.Task.Actions {
		return slices.Clone(r.Traces.Actions)
	}
	names := make([]string, r.Task.Actions)
	for action := range names {
		names[action] = fmt.Sprint("action ", action)
	}
	return names
}

// listActionFields returns the table value of each action.
func (r *Run) listActionFields() (values []dataframe.Value) {
	for action, name := range r.ActionNames() {
		values = append(values, dataframe.Value{Number: float64(action), Text: name})
	}
	return values
}

// listStateFields returns the table value of each state of the machine in use after adoptionCount adoptions.
func (r *Run) listStateFields(adoptionCount int) (values []dataframe.Value) {
	machineSteps := append([]int{-1}, r.listAdoptionSteps()...)
	machine, suffix := r.MachineAt(machineSteps[adoptionCount]), ""
	if machine == nil {
		return []dataframe.Value{{Number: -1, Text: "warm-up"}}
	}
	if adoptionCount < len(machineSteps)-1 {
		suffix = fmt.Sprint(" of machine ", adoptionCount)
	}
	for u := range machine.States() {
		values = append(values, dataframe.Value{Number: float64(adoptionCount*lrm.MaxStates + u), Text: fmt.Sprint("u", u, suffix)})
	}
	return values
}
