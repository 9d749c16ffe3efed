package formats

import (
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// EndProposition holds on the step that [Reader.ClassRewards] or [Reader.ActionsFollow] adds to a trace for its last reward.
const EndProposition = lrm.TraceEnd

// defaultClass is the class that an Abbadingo file gives a trace that has none.
const defaultClass = "1"

var errTooManyClasses = limitError{"distinct classes", MaxLabels}

// hasClasses reports whether some trace has a class other than defaultClass.
func hasClasses(traces *lrm.Traces) bool {
	return slices.ContainsFunc(traces.List, func(trace lrm.Trace) bool { return trace.Class != "" && trace.Class != defaultClass })
}

// addClassRewards ends each trace with a terminal step whose reward is the trace's class.
// The reward needs a step of its own, since one trace may be a prefix of another. Each
// trace also gets an empty first label, so that its first symbol moves a machine.
func addClassRewards(traces *lrm.Traces) error {
	endLabel := lrm.NewLabel(EndProposition)
	if slices.Contains(traces.Labels(), endLabel) {
		return fmt.Errorf("-class-rewards adds the label %s, which the traces already have", EndProposition)
	}
	for i := range traces.List {
		trace := &traces.List[i]
		reward, err := parseClassReward(trace.Class)
		if err != nil {
			return fmt.Errorf("trace %q: %w", trace.Name, err)
		}
		rows := rowData{steps: slices.Insert(trace.Steps, 0, lrm.Step{Action: lrm.NoAction})}
		if trace.Positions != nil {
			rows.positions = slices.Insert(trace.Positions, 0, trace.Positions[0])
		}
		if trace.ObservationIDs != nil {
			trace.ObservationIDs = slices.Insert(trace.ObservationIDs, 0, lrm.NoObservation)
		}
		rows.appendStep(lrm.Step{Label: endLabel, Action: lrm.NoAction, Reward: reward})
		trace.Steps, trace.Positions, trace.Terminal = rows.steps, rows.positions, true
	}
	return nil
}

// parseClassReward parses a number, a Boolean, or STAMINA's + and -.
func parseClassReward(class string) (float64, error) {
	if reward, err := parseNumber([]byte(class), false); err == nil {
		return reward, nil
	}
	switch field, err := parseBool([]byte(class)); {
	case class == "+" || field.value:
		return 1, nil
	case class == "-" || err == nil && !field.isBlank:
		return 0, nil
	}
	return 0, fmt.Errorf("-class-rewards needs a class that is a number, a Boolean, + or -, not %.40q", class)
}
