package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// A colormap maps [0, 1] to colours, by interpolating between evenly spaced
// stops. Its lightness decreases throughout, so it is also legible in greyscale.
type colormap []uint32

var (
	reds  = colormap{0xffffff, 0xfee391, 0xfe9929, 0xe31a1c, 0x67000d}
	blues = colormap{0xffffff, 0xc6dbef, 0x5aa2d0}
)

// colorAt clamps value to [0, 1], with NaN as 0, and returns its colour.
func (m colormap) colorAt(value float64) color.NRGBA {
	if !(value > 0) {
		return canvas.RGB(m[0])
	}
	index, fraction := math.Modf(min(value, 1) * float64(len(m)-1))
	return canvas.Blend(canvas.RGB(m[int(index)]), canvas.RGB(m[min(int(index)+1, len(m)-1)]), fraction)
}

// newColorbar draws m as a horizontal bar. The values of ticks are in [0, 1].
func newColorbar(m colormap, label string, ticks []plot.Tick) *plot.Plot {
	const left, width, bottom, top, segmentCount = 20, 200, 25, 34, 50
	barFrom := func(x vg.Length) vg.Path {
		return vg.Rectangle{Min: vg.Point{X: x, Y: bottom}, Max: vg.Point{X: left + width, Y: top}}.Path()
	}
	style := canvas.TextStyle(9, canvas.ForegroundColor)
	return NewCanvasPlot("", width+2*left, top, func(c draw.Canvas) {
		for i := range segmentCount { // each extends under the later ones, so antialiasing leaves no gaps
			canvas.DrawShape(c, barFrom(left+width*vg.Length(i)/segmentCount), m.colorAt((float64(i)+0.5)/segmentCount), draw.LineStyle{})
		}
		c.SetLineStyle(draw.LineStyle{Color: canvas.Grey, Width: 0.5})
		c.Stroke(barFrom(left))
		for _, tick := range ticks {
			c.FillText(style, vg.Point{X: left + width*vg.Length(tick.Value), Y: bottom - 6}, tick.Label)
		}
		c.FillText(style, vg.Point{X: left + width/2, Y: 6}, label)
	})
}
