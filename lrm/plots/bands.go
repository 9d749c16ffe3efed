package plots

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// A Band is a learning curve with an interval around each point.
type Band struct {
	Name   string
	Color  int // the argument to [Color]
	Points []Spread
}

// A Spread summarizes the rewards of several runs at one step, as their quartiles do.
type Spread struct {
	Step              int
	Low, Middle, High float64
}

// Bands draws each band as a line over a shaded interval, and the optimal line unless optimal is 0.
func Bands(title string, bands []Band, optimal float64) *plot.Plot {
	c, stepCount := newRewardChart(title), 1
	var lines []plot.Plotter // added last, so that no shading covers them
	for _, band := range bands {
		var lower, middle, upper plotter.XYs
		for _, point := range band.Points {
			x := float64(point.Step)
			lower = append(lower, plotter.XY{X: x, Y: point.Low})
			middle = append(middle, plotter.XY{X: x, Y: point.Middle})
			upper = append(upper, plotter.XY{X: x, Y: point.High})
			stepCount = max(stepCount, point.Step)
		}
		slices.Reverse(upper)
		fill := Color(band.Color)
		fill.A = 0x38
		if len(middle) > 0 {
			c.Add(&plotter.Polygon{XYs: []plotter.XYs{append(lower, upper...)}, Color: fill})
		}
		dashes := plotutil.Dashes(2 * (band.Color / len(palette))) // solid until the colours repeat
		line := &plotter.Line{XYs: middle, Color: Color(band.Color), Width: 1.4, Dashes: dashes}
		if lines = append(lines, line); len(middle) == 1 {
			lines = append(lines, newMarkers(band.Color, middle))
		}
		c.addLegendEntry(band.Name, line)
	}
	c.Add(lines...)
	SetSize(c.fitRewardAxes(stepCount, optimal).build(), 420+c.legendWidth, max(210, 50+14*vg.Length(len(bands))))
	return c.Plot
}
