package plots

import (
	"image/color"
	"iter"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// The side of a cell in points, on a map as large as the paper's.
const (
	largeCellSize  = 14 // in a plot of one map
	mediumCellSize = 10.5
	smallCellSize  = 8 // in a panel of a grid
)

var wallColor = canvas.RGB(0x59616b)

// Map draws the current state of a grid world, with the objects of every room.
// In every plot on a map, x is the column and y is the row.
func Map(title string, env lrm.Env) *plot.Plot {
	mapped, ok := env.(lrm.Mapped)
	if !ok {
		return NewMessagePlot(title, noMapMessage)
	}
	m := mapped.Map()
	g, badges, occupied := newGridPlot(title, m, largeCellSize, nil), assignBadges(m.Objects), listPositions(m.Objects)
	located, isLocated := env.(lrm.Located)
	if isLocated {
		occupied = append(occupied, located.Position())
	}
	roomEntries := g.addRoomNames(occupied)
	g.addObjects(m.Objects, badges)
	if isLocated {
		g.addAgent(located.Position(), canvas.ForegroundColor, m.Objects)
	}
	g.setLegend(slices.Concat([]string{"● agent"}, badges.legendEntries(m.Objects), roomEntries))
	return g.Plot
}

// Observation draws the agent's current observation: one panel for each binary matrix, with its ones in blue.
func Observation(env lrm.Env) *plot.Plot {
	world, ok := env.(interface {
		lrm.Mapped
		lrm.Layered
	})
	if !ok {
		return NewMessagePlot("", noMapMessage)
	}
	var panels []*plot.Plot
	for _, matrix := range world.Matrices() {
		g := newGridPlot(matrix.Name, world.Map(), smallCellSize, whiteFloor)
		g.addLayer(func(c gridCanvas) {
			for _, cell := range matrix.Set {
				c.fillCell(cell, Color(5))
			}
		})
		panels = append(panels, g.Plot)
	}
	return Grid("What the agent sees when the label is "+env.Label().String(), 5, panels...)
}

// A gridPlot builds a plot of a grid world, layer by layer.
type gridPlot struct {
	*plot.Plot
	lrm.Map
	cellSize vg.Length // at the plot's preferred size
}

// newGridPlot draws the walls and the floor of m. If floorColor is nil, each room has its own colour.
func newGridPlot(title string, m lrm.Map, cellSize vg.Length, floorColor func(lrm.Position) color.Color) gridPlot {
	g := gridPlot{Plot: newAxislessPlot(title), Map: m}
	if cellSize < largeCellSize {
		g.Title.TextStyle.Font.Size, g.Title.Padding = 10, 2
	}
	rowCount, columnCount := max(1, len(m.Rooms)), 1
	for _, row := range m.Rooms {
		columnCount = max(columnCount, len(row))
	}
	g.X.Min, g.X.Max, g.Y.Min, g.Y.Max = -0.5, float64(columnCount)-0.5, -0.5, float64(rowCount)-0.5
	g.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	// Cells grow on a map of under 17 cells a side, and shrink on one of over 34.
	side := vg.Length(max(rowCount, columnCount))
	g.cellSize = cellSize * max(min(17/side, 1.8), min(1, 34/side))
	SetSize(g.Plot, g.cellSize*vg.Length(columnCount), g.cellSize*vg.Length(rowCount)+titleHeight(g.Plot))

	g.addLayer(func(c gridCanvas) {
		canvas.DrawShape(c.Canvas, c.Path(), wallColor, draw.LineStyle{})
		for cell, room := range floorCells(m) {
			if floorColor != nil {
				c.fillCell(cell, floorColor(cell))
			} else {
				c.fillCell(cell, canvas.Tint(Color(room)))
			}
		}
	})
	return g
}

func whiteFloor(lrm.Position) color.Color { return canvas.White }

// floorCells yields each cell of m that is not a wall, with its room, in row-major order.
func floorCells(m lrm.Map) iter.Seq2[lrm.Position, int] {
	return func(yield func(lrm.Position, int) bool) {
		for y, row := range m.Rooms {
			for x, room := range row {
				if room != lrm.Wall && !yield(lrm.Position{X: float64(x), Y: float64(y)}, room) {
					return
				}
			}
		}
	}
}

// A gridCanvas is the canvas of a gridPlot, with its transform from positions to points.
type gridCanvas struct {
	draw.Canvas
	toPoint  func(lrm.Position) vg.Point
	cellSize vg.Point
	unit     vg.Length // the shorter side of a cell
}

// addLayer draws render over the earlier layers.
func (g gridPlot) addLayer(render func(gridCanvas)) {
	g.Add(plotterFunc(func(c draw.Canvas, p *plot.Plot) {
		toX, toY := p.Transforms(&c)
		toPoint := func(position lrm.Position) vg.Point { return vg.Point{X: toX(position.X), Y: toY(position.Y)} }
		cellSize := vg.Point{X: toX(1) - toX(0), Y: toY(0) - toY(1)}
		render(gridCanvas{c, toPoint, cellSize, min(cellSize.X, cellSize.Y)})
	}))
}

func (c gridCanvas) fillCell(cell lrm.Position, fill color.Color) {
	center, halfSize := c.toPoint(cell), c.cellSize.Scale(0.48)
	canvas.DrawShape(c.Canvas, vg.Rectangle{Min: center.Sub(halfSize), Max: center.Add(halfSize)}.Path(), fill, draw.LineStyle{})
}
