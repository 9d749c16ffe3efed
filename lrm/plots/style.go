package plots

import (
	"image/color"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// palette has six of Okabe and Ito's colours, which colour-blind readers can distinguish, and four of Paul Tol's.
var palette = []uint32{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x332288, 0x999933, 0x882255, 0x777777}

// Color returns the colour of series i, or of machine state i. The colours repeat after ten.
func Color(i int) color.NRGBA { return canvas.RGB(palette[uint(i)%uint(len(palette))]) }

// New returns an empty plot in the package's style.
func New(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, xLabel, yLabel
	p.TextHandler, p.Title.Padding = canvas.TextHandler, 6
	p.Legend.Top, p.Legend.Padding = true, 2
	canvas.SetFont(&p.Title.TextStyle, 12)
	canvas.SetFont(&p.Legend.TextStyle, 9)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		canvas.SetFont(&axis.Label.TextStyle, 10)
		canvas.SetFont(&axis.Tick.Label, 9)
		axis.Tick.Marker, axis.Tick.Length, axis.Label.Padding = plot.TickerFunc(linearTicks), 4, 3
	}
	return p
}

// newAxislessPlot returns an empty plot with no axes and a transparent background.
func newAxislessPlot(title string) *plot.Plot {
	p := New(title, "", "")
	p.HideAxes()
	p.X.Padding, p.Y.Padding, p.BackgroundColor = 0, 0, nil
	return p
}
