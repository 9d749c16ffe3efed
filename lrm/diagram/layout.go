package diagram

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// Lengths, in points.
const (
	columnGap            = 32
	rowGap               = 6
	lineHeight           = 11
	plainArrowLength     = 18
	captionedArrowLength = 54
	endNodeDiameter      = 26
)

// Limits beyond which text is truncated. Lengths are in runes.
const (
	maxCaptionLines = 8
	maxTermLength   = 60
	maxNameLength   = 12
	maxNoteLength   = 120
)

// A layout is a layered graph drawing, by Sugiyama's method. States are in the
// even columns, and the edges' captions in the odd ones. An edge has a dummy
// node in every column that it crosses, so it overlaps no state and no other caption.
type layout struct {
	graph         Graph
	columns       [][]*layoutNode
	states        []*layoutNode
	routes        []*route
	width, height vg.Length
}

// A layoutNode is a state, a caption or a dummy node.
type layoutNode struct {
	column, row         int
	x, y, width, height vg.Length
	columnWidth         vg.Length
	neighbors           []*layoutNode
}

func (n *layoutNode) center() vg.Point { return vg.Point{X: n.x, Y: n.y} }

// directionTo returns -1 if other is to the left of n, and 1 if it is to the right.
func (n *layoutNode) directionTo(other *layoutNode) vg.Length {
	return vg.Length(cmp.Compare(other.column, n.column))
}

// A route is all the edges from one state to another, drawn as one curve.
type route struct {
	from, to   int
	caption    []string      // one line for each term
	nodes      []*layoutNode // the source state, the caption, any dummy nodes, and the target state
	tail, head port
}

// A port is the point where a route meets a state.
type port struct {
	state    *layoutNode
	adjacent *layoutNode // the next node along the route
	angle    float64     // in radians above the horizontal
}

// pointAt returns the point on the port's ray that is distance outside the state's circle.
func (p port) pointAt(distance vg.Length) vg.Point {
	sin, cos := math.Sincos(p.angle)
	direction := vg.Point{X: vg.Length(cos) * p.state.directionTo(p.adjacent), Y: vg.Length(sin)}
	return p.state.center().Add(direction.Scale(p.state.width/2 + distance))
}

func newLayout(g Graph) (*layout, error) {
	if err := validateGraph(g); err != nil {
		return nil, err
	}
	l := arrangeBands(g)
	l.reserveNotes()
	l.assignPorts()
	return l, nil
}

func validateGraph(g Graph) error {
	if len(g.Nodes) > MaxStates || len(g.Edges) > MaxEdges {
		return fmt.Errorf("the machine has %d states and %d edges: a diagram holds up to %d states and %d edges", len(g.Nodes), len(g.Edges), MaxStates, MaxEdges)
	}
	states := []int{g.Initial}
	for _, edge := range g.Edges {
		states = append(states, edge.From, edge.To)
	}
	for _, u := range states {
		if u < 0 || u >= len(g.Nodes) {
			return fmt.Errorf("the graph refers to state %d, but has %d nodes", u, len(g.Nodes))
		}
	}
	return nil
}

// The targets of routes that do not end at a state.
const (
	endOfEpisode = -1 // for terminal edges
	jumpTargets  = -2 // for jumps, whose caption names their targets
)

// buildRoutes returns a route for each ordered pair of states that edges join by a curve,
// one for the terminal edges of each state, and one for its jumps.
func buildRoutes(g Graph, edges []Edge, isCurve curvePolicy) (routes []*route) {
	type statePair struct{ from, to int }
	var pairs []statePair // in order of first appearance
	edgesByPair, jumpsByState := map[statePair][]Edge{}, map[int]*route{}
	for _, edge := range edges {
		pair := statePair{edge.From, edge.To}
		if edge.Terminal {
			pair.to = endOfEpisode
		}
		if edgesByPair[pair] = append(edgesByPair[pair], edge); len(edgesByPair[pair]) == 1 {
			pairs = append(pairs, pair)
		}
	}
	for _, pair := range pairs {
		caption := formatCaption(edgesByPair[pair])
		if pair.to == endOfEpisode || isCurve(pair.from, pair.to) {
			routes = append(routes, &route{from: pair.from, to: pair.to, caption: caption})
			continue
		}
		jumps := jumpsByState[pair.from]
		if jumps == nil {
			jumps = &route{from: pair.from, to: jumpTargets}
			jumpsByState[pair.from], routes = jumps, append(routes, jumps)
		}
		for _, line := range caption {
			jumps.caption = append(jumps.caption, line+"  → "+canvas.Truncate(g.Nodes[pair.to].Name, maxNameLength))
		}
	}
	return routes
}

// formatCaption returns a line for each term of the edges. If that exceeds maxCaptionLines,
// the edges take turns to keep a term, so that a long formula does not hide the others.
func formatCaption(edges []Edge) (lines []string) {
	termCount := 0
	for _, edge := range edges {
		termCount += len(edge.Terms)
	}
	shownCount := termCount
	if termCount > maxCaptionLines {
		shownCount = maxCaptionLines - 1
	}
	keptCounts := make([]int, len(edges))
	for i, remaining := 0, shownCount; remaining > 0; i = (i + 1) % len(edges) {
		if keptCounts[i] < len(edges[i].Terms) {
			keptCounts[i], remaining = keptCounts[i]+1, remaining-1
		}
	}
	for i, edge := range edges {
		for _, term := range edge.Terms[:keptCounts[i]] {
			lines = append(lines, canvas.Truncate(strings.ReplaceAll(" "+term, " !", " ¬")[1:], maxTermLength)+formatReward(edge))
		}
	}
	if shownCount < termCount {
		lines = append(lines, fmt.Sprintf("and %d more", termCount-shownCount))
	}
	return lines
}

func formatReward(edge Edge) string {
	switch {
	case edge.RewardSpread != 0:
		return fmt.Sprintf("  / %+.3g to %+.3g", edge.Reward, edge.Reward+edge.RewardSpread)
	case edge.Reward != 0:
		return fmt.Sprintf("  / %+.3g", edge.Reward)
	}
	return ""
}

func (l *layout) addState(u, column int) {
	diameter := max(32, stateNameStyle.Width(canvas.Truncate(l.graph.Nodes[u].Name, maxNameLength))+14)
	l.states[u] = l.addNode(column, diameter, diameter+10)
}

func (l *layout) addNode(column int, width, height vg.Length) *layoutNode {
	for len(l.columns) <= column {
		l.columns = append(l.columns, nil)
	}
	node := &layoutNode{column: column, row: len(l.columns[column]), width: width, height: height}
	l.columns[column] = append(l.columns[column], node)
	return node
}

// insertDummyNodes sets r.nodes: a caption in the column next to the source state, and a dummy
// node in each further column before the target. A route of jumps ends at its caption. Each route
// of terminal edges gets a target of its own, since routes to a shared one would cross the whole diagram.
func (l *layout) insertDummyNodes(r *route) {
	var textWidth vg.Length
	for _, line := range r.caption {
		textWidth = max(textWidth, captionStyle.Width(line))
	}
	source, direction := l.states[r.from], 1
	if r.to >= 0 && l.states[r.to].column < source.column {
		direction = -1
	}
	r.nodes = []*layoutNode{source, l.addNode(source.column+direction, textWidth+10, lineHeight*vg.Length(len(r.caption))+4)}
	if r.to == endOfEpisode {
		r.nodes = append(r.nodes, l.addNode(source.column+2, endNodeDiameter, endNodeDiameter))
	} else if r.to != jumpTargets {
		target := l.states[r.to]
		for column := source.column + 2*direction; (target.column-column)*direction > 0; column += direction {
			r.nodes = append(r.nodes, l.addNode(column, 0, 0))
		}
		r.nodes = append(r.nodes, target)
	}
	for i, node := range r.nodes[1:] {
		previous := r.nodes[i]
		node.neighbors, previous.neighbors = append(node.neighbors, previous), append(previous.neighbors, node)
	}
}

// reserveNotes enlarges the layout, so that the graph's notes fit below its nodes.
func (l *layout) reserveNotes() {
	if len(l.graph.Notes) == 0 {
		return
	}
	l.reserveBottom(lineHeight * vg.Length(len(l.graph.Notes)+1))
	for _, note := range l.graph.Notes {
		l.width = max(l.width, captionStyle.Width(canvas.Truncate(note, maxNoteLength)))
	}
}

// assignPorts gives distinct angles to the routes on each side of a state, so that their arrowheads do not overlap.
func (l *layout) assignPorts() {
	type stateSide struct {
		state     *layoutNode
		direction vg.Length
	}
	portsBySide := map[stateSide][]*port{}
	for _, r := range l.routes {
		last := len(r.nodes) - 1
		r.tail, r.head = port{state: r.nodes[0], adjacent: r.nodes[1]}, port{state: r.nodes[last], adjacent: r.nodes[last-1]}
		for _, p := range []*port{&r.tail, &r.head} {
			side := stateSide{p.state, p.state.directionTo(p.adjacent)}
			portsBySide[side] = append(portsBySide[side], p)
		}
	}
	for _, ports := range portsBySide {
		slices.SortStableFunc(ports, func(a, b *port) int { return cmp.Compare(a.adjacent.y, b.adjacent.y) })
		spacing := min(0.6, 2.6/float64(len(ports)))
		for i, p := range ports {
			p.angle = spacing * (float64(i) - float64(len(ports)-1)/2)
		}
	}
}
