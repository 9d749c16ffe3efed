package plots

import (
	"image/color"
	"iter"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// A binGrid divides a rectangle of the plane into bins, which are indexed in row-major order.
type binGrid struct{ x, y *binAxis }

// newBinGrid returns a grid that covers all of positionSets, with at most maxBins bins
// on each axis. It returns nil if there are no positions, or their range is not finite.
func newBinGrid(maxBins int, positionSets ...iter.Seq[lrm.Position]) *binGrid {
	g, sampleCount := &binGrid{newBinAxis(), newBinAxis()}, 0
	for _, positions := range positionSets {
		for position := range positions {
			g.x.extendRange(position.X)
			g.y.extendRange(position.Y)
			sampleCount++
		}
	}
	if sampleCount == 0 || !g.x.chooseBins(sampleCount, maxBins) || !g.y.chooseBins(sampleCount, maxBins) {
		return nil
	}
	return g
}

func (g *binGrid) countBins() int { return g.x.binCount * g.y.binCount }

func (g *binGrid) binIndex(position lrm.Position) int {
	return g.y.binIndex(position.Y)*g.x.binCount + g.x.binIndex(position.X)
}

// drawBins returns a plot that fills each bin with its colour, unless that is nil.
func (g *binGrid) drawBins(colorOf func(bin int) color.Color) *plot.Plot {
	p := New("", "x", "y")
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = g.x.low, g.x.high, g.y.low, g.y.high
	p.Add(plotterFunc(func(c draw.Canvas, p *plot.Plot) {
		toX, toY := p.Transforms(&c)
		corner := func(column, row int) vg.Point { return vg.Point{X: toX(g.x.binEdge(column)), Y: toY(g.y.binEdge(row))} }
		for bin := range g.countBins() {
			if fill := colorOf(bin); fill != nil {
				row, column := bin/g.x.binCount, bin%g.x.binCount
				rectangle := vg.Rectangle{Min: corner(column, row), Max: corner(column+1, row+1)}
				// The outline covers the gaps that antialiasing leaves between bins.
				canvas.DrawShape(c, rectangle.Path(), fill, draw.LineStyle{Color: fill, Width: 0.4})
			}
		}
	}))
	width, height := sizeForRanges(g.x.high-g.x.low, g.y.high-g.y.low)
	SetSize(p, width, height)
	return p
}

// A binAxis divides [low, high] into bins of equal width.
type binAxis struct {
	low, high   float64
	allIntegers bool // the bins then have an integer width
	binCount    int
}

func newBinAxis() *binAxis { return &binAxis{low: math.Inf(1), high: math.Inf(-1), allIntegers: true} }

func (a *binAxis) extendRange(x float64) {
	a.low, a.high, a.allIntegers = min(a.low, x), max(a.high, x), a.allIntegers && x == math.Trunc(x)
}

// chooseBins sets binCount for sampleCount values, and reports whether their range is finite.
func (a *binAxis) chooseBins(sampleCount, maxBins int) bool {
	a.binCount = min(max(int(math.Sqrt(float64(sampleCount))/2), 10), maxBins)
	if a.allIntegers || a.low == a.high {
		integerCount := math.Round(a.high-a.low) + 1
		binWidth := math.Ceil(integerCount / float64(maxBins))
		binCount := math.Ceil(integerCount / binWidth)
		a.binCount, a.low, a.high = int(binCount), a.low-0.5, a.low-0.5+binCount*binWidth
	}
	return a.high-a.low > 0 && !math.IsInf(a.high-a.low, 0)
}

func (a *binAxis) binIndex(x float64) int {
	return min(int((x-a.low)/(a.high-a.low)*float64(a.binCount)), a.binCount-1)
}

// binEdge returns the lower limit of bin i.
func (a *binAxis) binEdge(i int) float64 {
	return a.low + (a.high-a.low)*(float64(i)/float64(a.binCount))
}
