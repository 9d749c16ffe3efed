package explorer

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A graph counts where each action has led from each cell.
type graph struct {
	actionCount int
	edges       [][]edge // by cell and action
	labels      []labelStats
	labelIDs    map[lrm.Label]int32

	// These are reused between searches.
	costs   []float32
	parents []move
	queue   priorityQueue
}

type edge struct {
	nextCell, labelID    int32 // the label is the latest, so that a wrong reading does not last
	count, terminalCount int32
	hasReward            bool
}

// isFatal reports whether the edge has always ended the episode, with no reward.
func (e edge) isFatal() bool { return e.terminalCount == e.count && !e.hasReward }

type labelStats struct {
	label     lrm.Label
	edgeCount int
}

// A move is an action in a cell.
type move struct{ cell, action int32 }

func (g *graph) extendTo(cell int32) {
	for len(g.edges) < int(cell+1)*g.actionCount {
		g.edges = append(g.edges, nil)
	}
}

func (g *graph) edgesOf(cell int32, action int) []edge {
	return g.edges[int(cell)*g.actionCount+action]
}

func (g *graph) internLabel(l lrm.Label) int32 {
	if g.labelIDs == nil {
		g.labelIDs = map[lrm.Label]int32{}
		for id, stats := range g.labels {
			g.labelIDs[stats.label] = int32(id)
		}
	}
	id, found := g.labelIDs[l]
	if !found {
		id = int32(len(g.labels))
		g.labelIDs[l], g.labels = id, append(g.labels, labelStats{label: l})
	}
	return id
}

func (g *graph) countStep(cell int32, action int, nextCell int32, label lrm.Label, reward float64, isTerminal bool) {
	g.extendTo(max(cell, nextCell))
	edges := &g.edges[int(cell)*g.actionCount+action]
	i := slices.IndexFunc(*edges, func(e edge) bool { return e.nextCell == nextCell })
	if i < 0 {
		i, *edges = len(*edges), append(*edges, edge{nextCell: nextCell, labelID: g.internLabel(label)})
		g.labels[(*edges)[i].labelID].edgeCount++
	}
	e := &(*edges)[i]
	if stats := &g.labels[e.labelID]; stats.label != label {
		stats.edgeCount--
		e.labelID = g.internLabel(label)
		g.labels[e.labelID].edgeCount++
	}
	if e.count++; isTerminal {
		e.terminalCount++
	}
	e.hasReward = e.hasReward || reward != 0
}

// isUntried reports whether an action has never been taken in a cell, or once with no effect, as when it slips.
func (g *graph) isUntried(cell int32, action int) bool {
	edges := g.edgesOf(cell, action)
	return len(edges) == 0 || len(edges) == 1 && edges[0].nextCell == cell && edges[0].count == 1 && edges[0].terminalCount == 0
}

func (g *graph) listUntriedActions(cell int32) (actions []int) {
	for action := range g.actionCount {
		if g.isUntried(cell, action) {
			actions = append(actions, action)
		}
	}
	return actions
}

func (g *graph) isFatal(cell int32, action int) bool {
	return slices.ContainsFunc(g.edgesOf(cell, action), edge.isFatal)
}
