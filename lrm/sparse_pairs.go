package lrm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A SparsePair is an action that was taken too few times after a label to show what may follow.
type SparsePair struct {
	Label  Label  `json:"label"`
	Action string `json:"action,omitzero"` // its name or number; empty if the traces have no actions
	// State is -1 if Count is the number of steps with the pair. Otherwise the policy avoided the action in
	// that state of the machine, and Count is the number of times that it changed the label there.
	State int `json:"state"`
	Count int `json:"count"`
}

// String returns the label, the action and the count.
func (p SparsePair) String() string {
	name := strings.TrimSpace(p.Label.String() + " " + p.Action)
	if p.State >= 0 {
		return fmt.Sprintf("%s in u%d (%s)", name, p.State, formatCount(p.Count, "label change"))
	}
	return fmt.Sprintf("%s (%s)", name, formatCount(p.Count, "step"))
}

// minPairCount is the number of steps below which a pair is sparse.
const minPairCount = 10

// SparsePairs returns the pairs of a label and an action that occur fewer than 10 times. A label
// that was always followed by the same label and reward needs only 10 steps for all actions together.
func (ts *Traces) SparsePairs() (pairs []SparsePair) {
	type labelStats struct {
		label              Label
		first              Step // the first step that followed it
		hasSeveralOutcomes bool
		countByAction      histogram[int]
	}
	statsByLabel := map[Label]*labelStats{}
	var stats *labelStats
	for _, trace := range ts.List {
		for t := 1; t < len(trace.Steps); t++ {
			label, step := trace.Steps[t-1].Label, trace.Steps[t]
			if stats == nil || stats.label != label {
				stats = statsByLabel[label]
			}
			if stats == nil {
				stats = &labelStats{label: label, first: step, countByAction: histogram[int]{}}
				statsByLabel[label] = stats
			}
			stats.hasSeveralOutcomes = stats.hasSeveralOutcomes || step.Label != stats.first.Label || step.Reward != stats.first.Reward
			stats.countByAction[step.Action]++
		}
	}
	actions := histogram[int]{}
	for _, stats := range statsByLabel {
		maps.Copy(actions, stats.countByAction)
	}
	sortedActions := slices.Sorted(maps.Keys(actions))
	for _, stats := range slices.SortedFunc(maps.Values(statsByLabel), func(a, b *labelStats) int {
		return cmp.Or(cmp.Compare(b.countByAction.total(), a.countByAction.total()), a.label.Compare(b.label))
	}) {
		if !stats.hasSeveralOutcomes && stats.countByAction.total() >= minPairCount {
			continue
		}
		for _, action := range sortedActions {
			// With hundreds of actions, listing the untried ones would swamp the rest.
			if count := stats.countByAction[action]; count < minPairCount && (count > 0 || len(actions) <= 100) {
				pairs = append(pairs, SparsePair{Label: stats.label, Action: ts.nameAction(action), State: -1, Count: count})
			}
		}
	}
	return pairs
}

// findAvoidedPairs returns the pairs that can lead to several labels, so that memory may matter, but that the
// policy avoids in some state. There it takes the action under a quarter as often as a uniform policy
// would, in at least 100 steps, and the action changes the label fewer than minPairCount times.
func findAvoidedPairs(m *Machine, traces *Traces) (pairs []SparsePair) {
	actionCounts, changes := map[stateLabel]histogram[int]{}, outcomeTable[Label]{}
	var counts histogram[int] // of lastKey
	lastKey := stateLabel{state: -1}
	for _, trace := range traces.List {
		for t, u := range Walk(m, trace) {
			if t+1 == len(trace.Steps) || trace.Steps[t+1].Action == NoAction {
				continue
			}
			key, next := stateLabel{u, trace.Steps[t].Label}, trace.Steps[t+1]
			if key != lastKey {
				if counts, lastKey = actionCounts[key], key; counts == nil {
					counts = histogram[int]{}
					actionCounts[key] = counts
				}
			}
			counts[next.Action]++
			if next.Label != key.label {
				changes.add(stepContext{label: key.label, action: next.Action}, u, next.Label)
			}
		}
	}
	actions := histogram[int]{}
	for _, counts := range actionCounts {
		maps.Copy(actions, counts)
	}
	sortedActions := slices.Sorted(maps.Keys(actions))
	for _, key := range slices.SortedFunc(maps.Keys(actionCounts), stateLabel.compare) {
		stepCount := actionCounts[key].total()
		for _, action := range sortedActions {
			byState := changes[stepContext{label: key.label, action: action}]
			isAvoided := stepCount >= 100 && 4*len(actions)*actionCounts[key][action] < stepCount
			if count := byState[key.state].total(); isAvoided && count < minPairCount && len(poolStates(byState)) > 1 {
				pairs = append(pairs, SparsePair{Label: key.label, Action: traces.nameAction(action), State: key.state, Count: count})
			}
		}
	}
	return pairs
}

// nameAction returns the name or else the number of an action, and "" for [NoAction].
func (ts *Traces) nameAction(action int) string {
	switch {
	case action == NoAction:
		return ""
	case action >= 0 && action < len(ts.Actions):
		return ts.Actions[action]
	}
	return strconv.Itoa(action)
}
