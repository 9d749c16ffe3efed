package plots

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths are in points.
const (
	defaultWidth  = 520
	defaultHeight = 260
	margin        = 6 // around a saved plot, and around each panel of a grid
)

// A sizedScale is an axis scale that also stores the plot's length along that
// axis, because a gonum plot has no field for its size.
type sizedScale struct {
	plot.Normalizer
	length vg.Length
}

// SetSize sets the size at which p is shown and saved. Call it after changing an axis's Scale.
func SetSize(p *plot.Plot, width, height vg.Length) {
	p.X.Scale, p.Y.Scale = sizedScale{p.X.Scale, width}, sizedScale{p.Y.Scale, height}
}

// Size returns the size at which p is shown and saved.
func Size(p *plot.Plot) (width, height vg.Length) {
	width, height = defaultWidth, defaultHeight
	if scale, ok := p.X.Scale.(sizedScale); ok {
		width = scale.length
	}
	if scale, ok := p.Y.Scale.(sizedScale); ok {
		height = scale.length
	}
	return width, height
}

// pageSize returns the size of p with its margins. It widens the page for a
// title that is wider than p, which the caller may have set at any time.
func pageSize(p *plot.Plot) (width, height vg.Length) {
	width, height = Size(p)
	return max(width, p.Title.TextStyle.Width(p.Title.Text)) + 2*margin, height + 2*margin
}

// drawCentered draws p at its own size, in the centre of area.
func drawCentered(p *plot.Plot, c vg.Canvas, area vg.Rectangle) {
	width, height := Size(p)
	size := vg.Point{X: width, Y: height}
	corner := area.Min.Add(area.Size().Sub(size).Scale(0.5))
	p.Draw(draw.Canvas{Canvas: c, Min: corner, Max: corner.Add(size)})
}

// titleHeight returns the height of p's title with its padding, or 0 if it has none.
func titleHeight(p *plot.Plot) vg.Length {
	if p.Title.Text == "" {
		return 0
	}
	return p.Title.TextStyle.Rectangle(p.Title.Text).Size().Y + p.Title.Padding
}

// sizeForRanges returns a plot size at which a unit has about the same length
// on both axes. The aspect ratio of the data area is clamped to [0.5, 2.5].
func sizeForRanges(xRange, yRange float64) (width, height vg.Length) {
	aspectRatio := 1.0
	if xRange > 0 && yRange > 0 && !math.IsNaN(xRange/yRange) {
		aspectRatio = min(max(xRange/yRange, 0.5), 2.5)
	}
	dataHeight := min(230, 380/vg.Length(aspectRatio))
	return dataHeight*vg.Length(aspectRatio) + 45, dataHeight + 55
}

// shrinkToPanel makes a plot with axes small enough for a grid, and sets its title.
func shrinkToPanel(p *plot.Plot, title string) *plot.Plot {
	const scale = 0.62
	width, height := Size(p)
	p.Title.Text, p.Title.TextStyle.Font.Size, p.Title.Padding = title, 10, 2
	p.X.Tick.Label.Font.Size, p.Y.Tick.Label.Font.Size = 7, 7
	SetSize(p, scale*width, scale*height)
	return p
}
