package fittedq

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/quantizer"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A step is an action with the cell and raw label ID that it led to. The first step of an episode has no action.
// Terminal is set only if the environment ended the episode.
type step storedStep

// A model holds the counts of the stored steps under the current machine.
type model struct {
	outcomes   [][]outcome // by cell and action
	labelStats map[labelTransition][]rewardStats
	// state is the machine's after the last counted step. It can differ from that of the experience, since
	// a filter cannot vote at an evicted or merged cell. Using it makes a rebuilt model equal the one that grew.
	state int

	labels      qlearning.LabelIndex // as the machine reads them
	edges       [][]qlearning.Edge   // by label ID and state
	corrections map[[2]int32]int32   // the label ID, by cell and raw label ID
	labelIDs    []int32              // the same for a machine with no filter, by raw label ID
}

// A labelTransition is a step as the labels show it, without its cells.
type labelTransition struct {
	label, action, nextLabel int32
	terminal                 bool
}

// changeIndex is 1 if the label changed, and otherwise 0.
func (t labelTransition) changeIndex() int {
	if t.label != t.nextLabel {
		return 1
	}
	return 0
}

// An outcome is a distinct result of one action in one cell.
type outcome struct {
	labelTransition
	nextCell   int32
	count      float32
	stats      []rewardStats // by the machine state in which it happened
	labelStats []rewardStats // the same over all outcomes of its labelTransition: the estimate of N and δr
}

type rewardStats struct{ count, mean float32 }

func (s *rewardStats) add(reward float32) {
	s.count++
	s.mean += (reward - s.mean) / s.count
}

// readLabel returns the ID of the label that the machine reads at a step.
func (a *agent) readLabel(s step) int32 {
	if a.Machine.Filter == nil {
		for _, l := range a.rawLabels.Labels[len(a.labelIDs):] {
			a.labelIDs = append(a.labelIDs, a.internLabel(l))
		}
		return a.labelIDs[s.Label]
	}
	id, found := a.corrections[[2]int32{s.Cell, s.Label}]
	if !found {
		var o lrm.Observation
		if s.Cell != quantizer.Evicted {
			o = a.cells.Cells()[s.Cell]
		}
		id = a.internLabel(a.Machine.Filter.Apply(o, a.rawLabels.Labels[s.Label]))
		a.corrections[[2]int32{s.Cell, s.Label}] = id
	}
	return id
}

func (a *agent) internLabel(l lrm.Label) int32 {
	id := a.labels.Intern(l)
	if int(id) == len(a.edges) {
		a.edges = append(a.edges, a.Machine.Edges(l))
	}
	return id
}

// countStep adds a step to the model, and advances its state.
func (a *agent) countStep(from, to step) {
	transition := labelTransition{a.readLabel(from), to.Action, a.readLabel(to), to.Terminal}
	if from.Action == lrm.NoAction {
		a.state = a.Machine.StartState(a.labels.Labels[transition.label])
	}
	u := a.state
	a.state = a.edges[transition.nextLabel][u].Next
	if from.Cell == quantizer.Evicted || to.Cell == quantizer.Evicted {
		return
	}
	a.outcomes = qlearning.Extend(a.outcomes, len(a.cells.Cells())*a.Task.Actions)
	outcomes := &a.outcomes[int(from.Cell)*a.Task.Actions+int(to.Action)]
	i := slices.IndexFunc(*outcomes, func(o outcome) bool { return o.nextCell == to.Cell && o.labelTransition == transition })
	if i < 0 {
		if a.labelStats[transition] == nil {
			a.labelStats[transition] = make([]rewardStats, a.Machine.States)
		}
		i = len(*outcomes)
		*outcomes = append(*outcomes, outcome{transition, to.Cell, 0, make([]rewardStats, a.Machine.States), a.labelStats[transition]})
	}
	o := &(*outcomes)[i]
	o.count++
	o.stats[u].add(to.Reward)
	o.labelStats[u].add(to.Reward)
}

// rebuildModel counts all stored steps under the current machine.
func (a *agent) rebuildModel() {
	a.model, a.greedy = model{labelStats: map[labelTransition][]rewardStats{}, corrections: map[[2]int32]int32{}}, nil
	if a.Machine == nil {
		return
	}
	for i, to := range a.steps {
		if to.Action != lrm.NoAction {
			a.countStep(a.steps[i-1], to)
		}
	}
}

// evictEpisodes deletes whole episodes from the middle of the buffer. It keeps the
// earliest steps, which explored the most, and the latest, which follow the current policy.
func (a *agent) evictEpisodes() {
	findEpisodeStart := func(i int) int {
		for i < len(a.steps) && a.steps[i].Action != lrm.NoAction {
			i++
		}
		return i
	}
	capacity := a.Task.Settings.Buffer
	from := findEpisodeStart(capacity / 2)
	a.steps = slices.Delete(a.steps, from, max(from, findEpisodeStart(len(a.steps)-capacity/4)))
	a.rebuildModel()
}
