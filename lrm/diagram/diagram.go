package diagram

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
	"github.com/lrm-go/rewardmachines/lrm/plots"
)

// The size limits of a graph, beyond which its diagram would be illegible.
const (
	MaxStates = 100
	MaxEdges  = 1000
)

// Machine draws m. Given the labels that can occur, it puts short formulas on
// the edges: see [GraphOf]. If [Draw] returns an error, the plot shows its message.
func Machine(m lrm.Automaton, labels ...lrm.Label) *plot.Plot {
	if m == nil {
		return plots.NewMessagePlot("", "there is no machine")
	}
	p, err := Draw(GraphOf(m, labels...))
	if err != nil {
		return plots.NewMessagePlot("", err.Error())
	}
	return p
}

// Draw draws a graph of at most [MaxStates] states and [MaxEdges] edges.
func Draw(g Graph) (*plot.Plot, error) {
	l, err := newLayout(g)
	if err != nil {
		return nil, err
	}
	title := fmt.Sprintf("A reward machine with %d states", len(g.Nodes))
	if len(g.Nodes) == 1 {
		title = "A reward machine with one state"
	}
	return l.newPlot(title, noState), nil
}

// noState is the current state of a machine that is not running.
const noState = -1

const arrowheadLength = 7

var (
	captionStyle   = canvas.TextStyle(9, canvas.ForegroundColor)
	stateNameStyle = canvas.TextStyle(11, canvas.ForegroundColor)
)

// newPlot draws the layout with currentState highlighted.
func (l *layout) newPlot(title string, currentState int) *plot.Plot {
	return plots.NewCanvasPlot(title, l.width, l.height, func(c draw.Canvas) {
		for _, r := range l.routes {
			r.drawCurve(c)
		}
		for _, r := range l.routes {
			if r.drawCaption(c); r.to == endOfEpisode {
				drawEndNode(c, r.head.state)
			}
		}
		for i, note := range l.graph.Notes {
			y := lineHeight * (vg.Length(len(l.graph.Notes)-i) - 0.5)
			c.FillText(captionStyle, vg.Point{X: l.width / 2, Y: y}, canvas.Truncate(note, maxNoteLength))
		}
		for u := range l.states {
			l.drawState(c, u, u == currentState)
		}
	})
}

func (l *layout) drawState(c draw.Canvas, u int, highlighted bool) {
	center, radius, stateColor := l.states[u].center(), l.states[u].width/2, plots.Color(u)
	outline, fill, style := draw.LineStyle{Color: stateColor, Width: 1.6}, canvas.Tint(stateColor), stateNameStyle
	if highlighted {
		outline, fill, style.Color = draw.LineStyle{Color: canvas.ForegroundColor, Width: 2.5}, stateColor, canvas.Tint(stateColor)
	}
	canvas.DrawShape(c, canvas.Circle(center, radius), fill, outline)
	if l.graph.Nodes[u].Terminal {
		canvas.DrawShape(c, canvas.Circle(center, radius-3), fill, outline)
	}
	c.FillText(style, center.Add(vg.Point{Y: 1}), canvas.Truncate(l.graph.Nodes[u].Name, maxNameLength))
	if u == l.graph.Initial {
		l.drawInitialArrow(c, center.Sub(vg.Point{X: radius + 1}))
	}
}

// drawEndNode draws the terminal node at the end of a route of terminal edges.
func drawEndNode(c draw.Canvas, node *layoutNode) {
	for _, radius := range []vg.Length{node.width / 2, node.width/2 - 2.5} {
		canvas.DrawShape(c, canvas.Circle(node.center(), radius), color.White, draw.LineStyle{Color: canvas.ForegroundColor, Width: 0.8})
	}
	c.FillText(captionStyle, node.center().Add(vg.Point{Y: 1}), "end")
}

// initialArrowLength returns the length of the arrow to the initial state, which may have a caption.
func (l *layout) initialArrowLength() vg.Length {
	if l.graph.ReadsFirstLabel {
		return captionedArrowLength
	}
	return plainArrowLength
}

func (l *layout) drawInitialArrow(c draw.Canvas, tip vg.Point) {
	tail, shaftEnd := tip.Sub(vg.Point{X: l.initialArrowLength()}), tip.X-arrowheadLength
	c.StrokeLine2(draw.LineStyle{Color: canvas.ForegroundColor, Width: 1.2}, tail.X, tail.Y, shaftEnd, tip.Y)
	canvas.DrawArrowhead(c, tail, tip, arrowheadLength, canvas.ForegroundColor)
	if l.graph.ReadsFirstLabel {
		middle := (tail.X + shaftEnd) / 2
		c.FillText(captionStyle, vg.Point{X: middle, Y: tip.Y + 0.7*lineHeight}, "reads the")
		c.FillText(captionStyle, vg.Point{X: middle, Y: tip.Y - 0.6*lineHeight}, "first label")
	}
}

// drawCurve joins the route's nodes with cubic Bézier curves, and crosses each inner node's column horizontally.
func (r *route) drawCurve(c draw.Canvas) {
	var path vg.Path
	path.Move(r.tail.pointAt(0))
	control := r.tail.pointAt(columnGap / 3)
	for i := 1; i < len(r.nodes)-1; i++ {
		node := r.nodes[i]
		entrySide, exitSide := node.directionTo(r.nodes[i-1]), node.directionTo(r.nodes[i+1])
		var offset vg.Length // separates the entry from the exit if they are on the same side
		if entrySide == exitSide {
			offset = vg.Length(math.Copysign(4, float64(r.tail.pointAt(0).Y-r.head.pointAt(0).Y)))
		}
		entry := vg.Point{X: node.x + entrySide*node.columnWidth/2, Y: node.y + offset}
		exit := vg.Point{X: node.x + exitSide*node.columnWidth/2, Y: node.y - offset}
		path.CubeTo(control, entry.Add(vg.Point{X: entrySide * columnGap / 2}), entry)
		path.Line(vg.Point{X: node.x, Y: entry.Y})
		path.Line(vg.Point{X: node.x, Y: exit.Y})
		path.Line(exit)
		control = exit.Add(vg.Point{X: exitSide * columnGap / 2})
	}
	path.CubeTo(control, r.head.pointAt(arrowheadLength+columnGap/4), r.head.pointAt(arrowheadLength))
	c.SetLineStyle(draw.LineStyle{Color: plots.Color(r.from), Width: 1.1})
	c.Stroke(path)
	canvas.DrawArrowhead(c, r.head.pointAt(arrowheadLength), r.head.pointAt(0.5), arrowheadLength, plots.Color(r.from))
}

func (r *route) drawCaption(c draw.Canvas) {
	node, stateColor := r.nodes[1], plots.Color(r.from)
	halfSize := vg.Point{X: node.width / 2, Y: node.height / 2}
	box := vg.Rectangle{Min: node.center().Sub(halfSize), Max: node.center().Add(halfSize)}
	canvas.DrawShape(c, box.Path(), canvas.Tint(stateColor), draw.LineStyle{Color: stateColor, Width: 0.5})
	for i, line := range r.caption {
		c.FillText(captionStyle, vg.Point{X: node.x, Y: box.Max.Y - 1 - lineHeight*(vg.Length(i)+0.5)}, line)
	}
}
