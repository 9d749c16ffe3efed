package diagram

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// A graph with more than maxPlainStates states is simplified in two ways, if it needs them. Edges that
// would cross many others become jumps: lines of text beside their source, which name their target.
// And a layout wider than maxBandWidth is wrapped into bands, as text is into lines, with jumps between them.
const (
	maxPlainStates = 12
	maxBandWidth   = 1000 // in points
	bandGap        = 14
)

// A curvePolicy reports whether the edges from one state to another are drawn as a curve, and not as jumps.
type curvePolicy func(from, to int) bool

// arrangeBands lays out the whole graph, with as few jumps as keep it legible.
func arrangeBands(g Graph) *layout {
	depths, parents := searchBreadthFirst(g)
	depthCount := slices.Max(depths) + 1
	var isCurve curvePolicy
	var l *layout
	for _, isCurve = range []curvePolicy{
		func(int, int) bool { return true },
		func(from, to int) bool { return depths[to] == depths[from]+1 },
		func(from, to int) bool { return parents[to] == from },
	} {
		l = arrangeBand(g, depths, 0, depthCount, isCurve)
		if len(g.Nodes) <= maxPlainStates {
			return l
		}
		if l.countCrossings() <= len(g.Nodes) {
			break
		}
	}
	if l.width <= maxBandWidth {
		return l
	}
	bandCount := int(l.width/maxBandWidth) + 1
	depthsPerBand := (depthCount + bandCount - 1) / bandCount
	l = arrangeBand(g, depths, 0, depthsPerBand, isCurve)
	for start := depthsPerBand; start < depthCount; start += depthsPerBand {
		l.appendBand(arrangeBand(g, depths, start, start+depthsPerBand, isCurve))
	}
	return l
}

// arrangeBand lays out the states whose depth is at least start and less than end, and their outgoing edges.
func arrangeBand(g Graph, depths []int, start, end int, isCurve curvePolicy) *layout {
	l := &layout{graph: g, states: make([]*layoutNode, len(g.Nodes))}
	for u, depth := range depths {
		if start <= depth && depth < end {
			l.addState(u, 2*(depth-start))
		}
	}
	edges := slices.DeleteFunc(slices.Clone(g.Edges), func(edge Edge) bool { return l.states[edge.From] == nil })
	l.routes = buildRoutes(g, edges, func(from, to int) bool { return l.states[to] != nil && isCurve(from, to) })
	for _, r := range l.routes {
		l.insertDummyNodes(r)
	}
	l.minimizeCrossings()
	l.assignCoordinates()
	return l
}

// appendBand adds the nodes and routes of band below those of l.
func (l *layout) appendBand(band *layout) {
	l.reserveBottom(band.height + bandGap)
	l.width = max(l.width, band.width)
	l.columns, l.routes = append(l.columns, band.columns...), append(l.routes, band.routes...)
	for u, node := range band.states {
		if node != nil {
			l.states[u] = node
		}
	}
}

// reserveBottom adds an empty strip below the nodes.
func (l *layout) reserveBottom(height vg.Length) {
	for _, node := range slices.Concat(l.columns...) {
		node.y += height
	}
	l.height += height
}

// searchBreadthFirst returns the distance of each state from the initial one, and its
// predecessor on a shortest path. An unreachable state has the depth 0 and the parent noState.
func searchBreadthFirst(g Graph) (depths, parents []int) {
	depths, parents = make([]int, len(g.Nodes)), slices.Repeat([]int{noState}, len(g.Nodes))
	for queue := []int{g.Initial}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range g.Edges {
			if edge.From == queue[0] && !edge.Terminal && edge.To != g.Initial && depths[edge.To] == 0 {
				depths[edge.To], parents[edge.To], queue = depths[edge.From]+1, edge.From, append(queue, edge.To)
			}
		}
	}
	return depths, parents
}
