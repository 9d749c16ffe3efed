package formats

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

var errActionOrder = errors.New("the first rows of the traces hold actions, which cannot have led to them: " +
	"give -actions-follow if a row's action and reward come after its label, as in most Gym logs, " +
	"or -actions-lead if they led to the row and the first ones are placeholders")

// isNoAction reports whether a field of the action column is blank, or marks a missing value.
func isNoAction(field string) bool { return strings.TrimSpace(field) == "" || isMissingMarker(field) }

// isActionOrderAmbiguous reports whether the actions may follow their labels: every trace
// starts with an action, and that is not a placeholder such as None or reset.
func (b *traceBuilder) isActionOrderAmbiguous() bool {
	isPlaceholder := make([]bool, len(b.actionNames))
	for action, name := range b.actionNames {
		isPlaceholder[action] = isNoAction(name) || containsName([]string{"-1", "-1.0", "reset", "start", "init"}, name)
	}
	candidates := b.traces
	// Without a trace column, each final observation was read as the start of the next trace.
	if n := len(candidates); !b.hasTraceColumn && n > 1 && len(candidates[n-1].steps) == 1 {
		candidates = candidates[:1]
	}
	var traces []*partialTrace
	for i, trace := range candidates {
		switch hasActions := len(trace.steps) > 1; { // a log may stop after the first row of its last trace
		case trace.isInvalid:
		case trace.steps[0].Action == lrm.NoAction && (hasActions || i < len(candidates)-1):
			return false
		case hasActions:
			traces = append(traces, trace)
		}
	}
	return slices.ContainsFunc(traces, func(trace *partialTrace) bool {
		return !isPlaceholder[trace.steps[0].Action] || slices.ContainsFunc(trace.steps[1:], func(step lrm.Step) bool {
			return step.Action == trace.steps[0].Action // a real action, such as -1 for left
		})
	})
}

// shiftActions moves each action and reward to the step that it leads to.
//
// A reward in the last row leads to no step, so one is added. Its label is the last one with
// [EndProposition]: a plain repeat would need a state that only counts it. If only
// rewarded traces had that step, its presence would predict the reward. So either all
// terminal traces without a final observation get it or none does, and likewise the others.
func (b *traceBuilder) shiftActions() {
	hasLastReward := map[bool]bool{} // keyed by isTerminal
	for _, trace := range b.traces {
		if n := len(trace.steps); !trace.isInvalid && n > 0 && trace.steps[n-1].Reward != 0 {
			hasLastReward[trace.isTerminal] = true
		}
	}
	for _, trace := range b.traces {
		if trace.isInvalid || len(trace.steps) == 0 {
			continue
		}
		if hasLastReward[trace.isTerminal] && !b.hasFinalObservation(trace) {
			trace.appendStep(lrm.Step{Label: lrm.NewLabel(trace.steps[len(trace.steps)-1].Label.Text(), EndProposition)})
		}
		action, reward := lrm.NoAction, 0.0
		for t := range trace.steps {
			step := &trace.steps[t]
			action, step.Action = step.Action, action
			reward, step.Reward = step.Reward, reward
		}
	}
}

// hasFinalObservation reports whether the last row of a trace holds only a label: it has
// no reward, and either no action or a previous row that is done or truncated.
func (b *traceBuilder) hasFinalObservation(trace *partialTrace) bool {
	last := len(trace.steps) - 1
	step := trace.steps[last]
	lacksAction := len(b.actionNames) > 0 && (step.Action == lrm.NoAction || isNoAction(b.actionNames[step.Action]))
	return step.Reward == 0 && (trace.endLine > 0 && trace.endIndex == last-1 || lacksAction)
}

// appendStep adds a step at the position of the last one.
func (r *rowData) appendStep(step lrm.Step) {
	if r.steps = append(r.steps, step); r.positions != nil {
		r.positions = append(r.positions, r.positions[len(r.positions)-1])
	}
}

// renumberActions makes the actions' numbers independent of the order of the rows. If
// all names are numbers, each is its own number. Otherwise the names are sorted.
func renumberActions(traces *lrm.Traces, names []string) {
	if len(names) == 0 {
		return
	}
	numbers := make([]int, len(names))
	for i, name := range names {
		n, err := strconv.Atoi(name)
		if numbers[i] = n; err != nil || n < 0 || n >= MaxLabels || strconv.Itoa(n) != name {
			traces.Actions = slices.Compact(slices.Sorted(slices.Values(names)))
			break
		}
	}
	if traces.Actions != nil {
		for i, name := range names {
			numbers[i], _ = slices.BinarySearch(traces.Actions, name)
		}
	}
	for _, trace := range traces.List {
		for t := range trace.Steps {
			if step := &trace.Steps[t]; step.Action != lrm.NoAction {
				step.Action = numbers[step.Action]
			}
		}
	}
}
