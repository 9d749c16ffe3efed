package plots

import (
	"image/color"
	"iter"
	"math"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm"
)

// The most bins on each axis.
const (
	maxPlotBins  = 60
	maxPanelBins = 24 // in a panel of a grid
)

// Density draws a two-dimensional histogram of the positions in traces, with no map. Y increases upward.
func Density(title string, traces *lrm.Traces) *plot.Plot {
	return newDensityPlot(title, func(yield func(lrm.Position) bool) {
		for _, trace := range traces.List {
			for _, position := range trace.Positions {
				if !yield(position) {
					return
				}
			}
		}
	})
}

// newDensityPlot iterates over positions twice: to find their range, and to count them.
func newDensityPlot(title string, positions iter.Seq[lrm.Position]) *plot.Plot {
	h := newHistograms(maxPlotBins, positions)
	if h == nil {
		return NewMessagePlot(title, noPositionsMessage)
	}
	return Grid(title, 1, h.newPlot(0), h.newColorbar())
}

// histograms are two-dimensional histograms with the same bins and the same colour scale.
// The scale is logarithmic, from half the lowest nonzero count to the highest count.
type histograms struct {
	*binGrid
	counts             [][]float64 // by histogram and bin
	scaleMin, scaleMax float64
}

// newHistograms returns a histogram for each of positionSets, or nil if they are all empty or their range is not finite.
func newHistograms(maxBins int, positionSets ...iter.Seq[lrm.Position]) *histograms {
	h := &histograms{binGrid: newBinGrid(maxBins, positionSets...), scaleMin: math.Inf(1)}
	if h.binGrid == nil {
		return nil
	}
	for _, positions := range positionSets {
		counts := make([]float64, h.countBins())
		for position := range positions {
			counts[h.binIndex(position)]++
		}
		for _, count := range counts {
			if count > 0 {
				h.scaleMin, h.scaleMax = min(h.scaleMin, count/2), max(h.scaleMax, count)
			}
		}
		h.counts = append(h.counts, counts)
	}
	return h
}

func (h *histograms) normalize(count float64) float64 {
	return math.Log(count/h.scaleMin) / math.Log(h.scaleMax/h.scaleMin)
}

// newPlot draws the histogram at index.
func (h *histograms) newPlot(index int) *plot.Plot {
	return h.drawBins(func(bin int) color.Color {
		if count := h.counts[index][bin]; count > 0 {
			return reds.colorAt(h.normalize(count))
		}
		return nil
	})
}

func (h *histograms) newColorbar() *plot.Plot {
	var ticks []plot.Tick
	for power := 1.0; power <= h.scaleMax; power *= 10 {
		for _, count := range []float64{power, 3 * power} {
			if h.scaleMin < count && count <= h.scaleMax && (count == power || h.scaleMax < 10_000*h.scaleMin) {
				ticks = append(ticks, plot.Tick{Value: h.normalize(count), Label: formatNumber(count)})
			}
		}
	}
	return newColorbar(reds, "steps spent in a bin", ticks)
}
