package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// A Series is a named list of points.
type Series struct {
	Name   string
	Points plotter.XYs
}

// Data holds the series of a chart. The zero value is ready to use.
type Data []Series

// Add appends a point to the series with the given name. It skips a point that is NaN or infinite.
func (d *Data) Add[X, Y int | float64](name string, x X, y Y) {
	i := slices.IndexFunc(*d, func(s Series) bool { return s.Name == name })
	if i < 0 {
		i, *d = len(*d), append(*d, Series{Name: name})
	}
	if plotter.CheckFloats(float64(x), float64(y)) == nil {
		(*d)[i].Points = append((*d)[i].Points, plotter.XY{X: float64(x), Y: float64(y)})
	}
}

// Lines draws each series as a line, with markers if it has at most 16 points.
func Lines(data Data, title, xLabel, yLabel string) *plot.Plot {
	return newChart(title, xLabel, yLabel).addLines(data).build()
}

// Scatter draws each series as points.
func Scatter(data Data, title, xLabel, yLabel string) *plot.Plot {
	return newChart(title, xLabel, yLabel).addPoints(data).build()
}

// Versus draws a scatter plot of two measurements of one quantity, with the diagonal y = x.
func Versus(data Data, title, xLabel, yLabel string) *plot.Plot {
	c := newChart(title, xLabel, yLabel).addPoints(data)
	if low, high := min(c.X.Min, c.Y.Min), max(c.X.Max, c.Y.Max); low <= high {
		padding := (high - low) / 20
		c.addReferenceLine("equal", plotter.XY{X: low - padding, Y: low - padding}, plotter.XY{X: high + padding, Y: high + padding})
	}
	SetSize(c.build(), 230+c.legendWidth, 230)
	return c.Plot
}

// LogX makes the x axis of p logarithmic, if all its values are positive.
func LogX(p *plot.Plot) *plot.Plot { return setLogScale(p, &p.X) }

// LogY makes the y axis of p logarithmic, if all its values are positive.
func LogY(p *plot.Plot) *plot.Plot { return setLogScale(p, &p.Y) }

func setLogScale(p *plot.Plot, axis *plot.Axis) *plot.Plot {
	if axis.Min <= 0 || axis.Min >= axis.Max {
		return p
	}
	width, height := Size(p)
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	SetSize(p, width, height)
	return p
}

// A chart builds a plot whose legend is to the right of the data.
type chart struct {
	*plot.Plot
	legendWidth vg.Length
}

func newChart(title, xLabel, yLabel string) *chart {
	c := &chart{Plot: New(title, xLabel, yLabel)}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, canvas.Tint(canvas.Grey)
	c.Add(grid)
	return c
}

// addLegendEntry does nothing if name is empty.
func (c *chart) addLegendEntry(name string, thumbnails ...plot.Thumbnailer) {
	if name != "" {
		c.Legend.Add(name, thumbnails...)
		c.legendWidth = max(c.legendWidth, c.Legend.TextStyle.Width(name)+c.Legend.ThumbnailWidth+14)
	}
}

func newMarkers(seriesIndex int, points plotter.XYs) *plotter.Scatter {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}}
	return &plotter.Scatter{XYs: points, Color: Color(seriesIndex), Radius: 2.8, Shape: shapes[seriesIndex%len(shapes)]}
}

func (c *chart) addPoints(data Data) *chart {
	for i, series := range data {
		markers := newMarkers(i, series.Points)
		c.Add(markers)
		c.addLegendEntry(series.Name, markers)
	}
	return c
}

func (c *chart) addLines(data Data) *chart {
	const maxMarkers = 16
	for i, series := range data {
		line := &plotter.Line{XYs: series.Points, Color: Color(i), Width: 1.6}
		c.Add(line)
		if len(series.Points) > maxMarkers {
			c.addLegendEntry(series.Name, line)
		} else {
			markers := newMarkers(i, series.Points)
			c.Add(markers)
			c.addLegendEntry(series.Name, line, markers)
		}
	}
	return c
}

// addReferenceLine adds a dashed line to compare the data with.
func (c *chart) addReferenceLine(name string, from, to plotter.XY) {
	line := &plotter.Line{XYs: plotter.XYs{from, to}, Color: canvas.ForegroundColor, Width: 0.8, Dashes: plotutil.Dashes(1)}
	c.Add(line)
	c.addLegendEntry(name, line)
}

// build reserves space for the legend, and returns the finished plot.
func (c *chart) build() *plot.Plot {
	if math.IsInf(c.X.Min, 0) || math.IsInf(c.Y.Min, 0) { // gonum's initial range, which any point replaces
		c.Add(plotterFunc(func(area draw.Canvas, _ *plot.Plot) {
			area.FillText(canvas.TextStyle(11, canvas.Grey), area.Center(), noDataMessage)
		}))
	}
	c.Add(rightMargin(c.legendWidth))
	return c.Plot
}

// rightMargin is a plotter that draws nothing, and reserves its width to the right of the data.
type rightMargin vg.Length

func (rightMargin) Plot(draw.Canvas, *plot.Plot) {}

func (m rightMargin) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 1, Y: 0.5, Max: vg.Point{X: vg.Length(m)}}}
}
