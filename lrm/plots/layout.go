package plots

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// maxPanels limits the grids that the package builds from a run.
const maxPanels = 100

// Messages that are shown in place of a plot.
const (
	noDataMessage      = "no data"
	noMapMessage       = "the environment has no map"
	noPositionsMessage = "there are no positions"
)

// Grid returns one plot that holds the panels, row by row, in the given number of columns.
func Grid(title string, columns int, panels ...*plot.Plot) *plot.Plot {
	if len(panels) == 0 {
		return NewMessagePlot(title, noDataMessage)
	}
	columns = max(1, min(columns, len(panels)))
	columnWidths, rowHeights := make([]vg.Length, columns), make([]vg.Length, (len(panels)+columns-1)/columns)
	for i, panel := range panels {
		row, column := i/columns, i%columns
		width, height := pageSize(panel)
		columnWidths[column], rowHeights[row] = max(columnWidths[column], width), max(rowHeights[row], height)
	}
	return NewCanvasPlot(title, sumLengths(columnWidths), sumLengths(rowHeights), func(c draw.Canvas) {
		for i, panel := range panels {
			row, column := i/columns, i%columns
			corner := vg.Point{X: sumLengths(columnWidths[:column]), Y: sumLengths(rowHeights[row+1:])}
			size := vg.Point{X: columnWidths[column], Y: rowHeights[row]}
			drawCentered(panel, c.Canvas, vg.Rectangle{Min: corner, Max: corner.Add(size)})
		}
	})
}

func sumLengths(lengths []vg.Length) (sum vg.Length) {
	for _, length := range lengths {
		sum += length
	}
	return sum
}

// NewCanvasPlot returns a plot with no axes. The render function draws it on a
// canvas of width × height points, whose origin is at the bottom left. The
// result is scaled to the size at which the plot is drawn.
func NewCanvasPlot(title string, width, height vg.Length, render func(draw.Canvas)) *plot.Plot {
	p := newAxislessPlot(title)
	p.Add(plotterFunc(func(c draw.Canvas, _ *plot.Plot) {
		scale := min(c.Size().X/width, c.Size().Y/height)
		c.Push()
		defer c.Pop()
		c.Translate(c.Center().Sub(vg.Point{X: width, Y: height}.Scale(scale / 2)))
		if scale < 0.99 || scale > 1.01 { // scaling blurs the text of a PNG
			c.Scale(float64(scale), float64(scale))
		}
		render(draw.Canvas{Canvas: c.Canvas, Max: vg.Point{X: width, Y: height}})
	}))
	SetSize(p, max(width, p.Title.TextStyle.Width(title)), height+titleHeight(p))
	return p
}

// NewMessagePlot returns a plot that shows only a message.
func NewMessagePlot(title, message string) *plot.Plot {
	style := canvas.TextStyle(11, canvas.ForegroundColor)
	message = wrapText(strings.Split(message, " "), " ", style, defaultWidth)
	return NewCanvasPlot(title, style.Width(message)+40, style.Height(message)+30, func(c draw.Canvas) {
		c.FillText(style, c.Center(), message)
	})
}

// plotterFunc adapts a function to [plot.Plotter].
type plotterFunc func(draw.Canvas, *plot.Plot)

func (f plotterFunc) Plot(c draw.Canvas, p *plot.Plot) { f(c, p) }
