package explorer

import (
	"cmp"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Stored is an [Explorer] in users' files. Gob matches fields by name, so a field may be added, but never renamed or retyped.
type Stored struct {
	Actions, CellCount int
	Edges              []storedEdge
	Labels             []lrm.Label
	Readings           []storedReading
	GoalKind           goalKind
	GoalCell           int32
	GoalLabel          lrm.Label
	RemainingSteps     int
	Path               [][2]int32
}

type storedEdge struct {
	Move                                    int // cell × actions + action
	NextCell, LabelID, Count, TerminalCount int32
	HasReward                               bool
}

type storedReading struct {
	State   int
	Label   lrm.Label
	IsFatal bool
}

// Encode returns the stored form.
func (e *Explorer) Encode() Stored {
	s := Stored{
		Actions: e.actionCount, CellCount: len(e.edges) / e.actionCount,
		GoalKind: e.goal.kind, GoalCell: e.goal.cell, GoalLabel: e.goal.label, RemainingSteps: e.remainingSteps,
	}
	for i, edges := range e.edges {
		for _, next := range edges {
			s.Edges = append(s.Edges, storedEdge{i, next.nextCell, next.labelID, next.count, next.terminalCount, next.hasReward})
		}
	}
	for _, stats := range e.labels {
		s.Labels = append(s.Labels, stats.label)
	}
	for key, isFatal := range e.isFatalLabel {
		s.Readings = append(s.Readings, storedReading{key.state, key.label, isFatal})
	}
	slices.SortFunc(s.Readings, func(a, b storedReading) int { return cmp.Or(a.State-b.State, a.Label.Compare(b.Label)) })
	for _, m := range e.path {
		s.Path = append(s.Path, [2]int32{m.cell, m.action})
	}
	return s
}

// Decode is the inverse of [Explorer.Encode].
func (s Stored) Decode() *Explorer {
	e := New(s.Actions)
	e.goal, e.remainingSteps, e.edges = goal{s.GoalKind, s.GoalLabel, s.GoalCell}, s.RemainingSteps, make([][]edge, s.CellCount*s.Actions)
	for _, l := range s.Labels {
		e.labels = append(e.labels, labelStats{label: l})
	}
	for _, r := range s.Readings {
		e.isFatalLabel[stateLabel{r.State, r.Label}] = r.IsFatal
	}
	for _, next := range s.Edges {
		e.edges[next.Move] = append(e.edges[next.Move], edge{next.NextCell, next.LabelID, next.Count, next.TerminalCount, next.HasReward})
		e.labels[next.LabelID].edgeCount++
	}
	for _, m := range s.Path {
		e.path = append(e.path, move{m[0], m[1]})
	}
	return e
}
