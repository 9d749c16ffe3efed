package envs

import "github.com/lrm-go/rewardmachines/lrm"

// waterColors are the Water world's propositions, one letter each.
const waterColors = "abcdef"

// A colorSet has bit i set if it contains the colour waterColors[i].
type colorSet uint8

const colorSetCount = 1 << len(waterColors)

// colorLabels holds the label of each colorSet.
var colorLabels = func() (labels [colorSetCount]lrm.Label) {
	for colors := range labels {
		var names []string
		for i, name := range waterColors {
			if colors>>i&1 == 1 {
				names = append(names, string(name))
			}
		}
		labels[colors] = lrm.NewLabel(names...)
	}
	return labels
}()

// taskFailed is the next state when a strict task is violated.
const taskFailed = taskComplete - 1

// A waterTask is an orderedTask that reads sets of colours.
type waterTask struct {
	nextStates [][colorSetCount]int // by state and colorSet: a state, taskComplete or taskFailed
	// perfectMachine has self-loops where the episode ends, with reward 1 for the one that completes the task.
	perfectMachine *lrm.Machine
}

// newWaterTask compiles a valid expression of [parseOrderedTask].
func newWaterTask(expression string, isStrict bool) *waterTask {
	order := must(parseOrderedTask(expression))
	task := &waterTask{nextStates: make([][colorSetCount]int, len(order.transitions))}
	var transitions []lrm.Transition
	for state := range task.nextStates {
		for colors, label := range colorLabels {
			next := readColors(order, state, label.Propositions(), isStrict)
			task.nextStates[state][colors] = next
			if next == taskComplete {
				transitions = append(transitions, lrm.Transition{From: state, Label: label, To: state, Reward: 1})
			} else if next != taskFailed {
				transitions = append(transitions, lrm.Transition{From: state, Label: label, To: next})
			}
		}
	}
	task.perfectMachine = must(lrm.NewMachine(len(task.nextStates), transitions...))
	return task
}

// readColors returns the state after the first of colors that completes a subtask.
// If isStrict is true, any other colour gives taskFailed.
func readColors(order *orderedTask, state int, colors []string, isStrict bool) int {
	next := state
	for _, color := range colors {
		if afterColor := order.nextState(state, color); next == state && afterColor != state {
			next = afterColor
		} else if isStrict {
			return taskFailed
		}
	}
	return next
}
