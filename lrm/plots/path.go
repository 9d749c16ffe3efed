package plots

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// maxPathPoints is the number of points to which a longer path is subsampled.
const maxPathPoints = 20_000

// Path draws the positions of trace with no map, coloured by the states of m,
// which may be nil. Y increases upward.
func Path(title string, trace lrm.Trace, m lrm.Automaton) *plot.Plot {
	if m == nil {
		return newPathPlot(title, trace, lrm.Walk(lrm.OneState(), trace), false)
	}
	if lacksDetections(m, trace) {
		return Path(title+noDetectionsNote, trace, nil)
	}
	return newPathPlot(title, trace, lrm.Walk(m, filterTrace(m, trace)), true)
}

// newPathPlot is [Path] for the state at each step of trace, which the legend lists if hasMachine is set.
func newPathPlot(title string, trace lrm.Trace, states iter.Seq2[int, int], hasMachine bool) *plot.Plot {
	if len(trace.Positions) == 0 || len(trace.Positions) != len(trace.Steps) {
		return NewMessagePlot(title, noPositionsMessage)
	}
	c := newChart(title, "x", "y")
	pointAt := func(t int) plotter.XY { return plotter.XY(trace.Positions[t]) }
	stride, lastStep := 1+len(trace.Steps)/maxPathPoints, 0
	segmentsByState, rewardPoints := map[int][]plotter.XYs{}, plotter.XYs{}
	segment, segmentState := plotter.XYs{pointAt(0)}, 0
	for t, u := range states {
		if t == 0 {
			segmentState = u
		}
		if lastStep = t; t%stride == 0 {
			segment = append(segment, pointAt(t))
			if u != segmentState {
				segmentsByState[segmentState] = append(segmentsByState[segmentState], segment)
				segment, segmentState = plotter.XYs{pointAt(t)}, u
			}
		}
		if trace.Steps[t].Reward > 0 && len(rewardPoints) < maxPathPoints {
			rewardPoints = append(rewardPoints, pointAt(t))
		}
	}
	segmentsByState[segmentState] = append(segmentsByState[segmentState], append(segment, pointAt(lastStep)))
	for _, u := range slices.Sorted(maps.Keys(segmentsByState)) {
		for _, points := range segmentsByState[u] {
			c.Add(&plotter.Line{XYs: points, Color: Color(u), Width: 1.3})
		}
		if hasMachine {
			c.addLegendEntry(fmt.Sprint("state u", u), &plotter.Line{Color: Color(u), Width: 3})
		}
	}
	addMarkers := func(name string, points plotter.XYs, shape draw.GlyphDrawer) {
		if len(points) > 0 {
			markers := &plotter.Scatter{XYs: points, Color: canvas.ForegroundColor, Radius: 3.5, Shape: shape}
			c.Add(markers)
			c.addLegendEntry(name, markers)
		}
	}
	addMarkers("start", plotter.XYs{pointAt(0)}, draw.RingGlyph{})
	addMarkers("end", plotter.XYs{pointAt(lastStep)}, draw.CircleGlyph{})
	addMarkers("reward", rewardPoints, draw.CrossGlyph{})
	width, height := sizeForRanges(c.X.Max-c.X.Min, c.Y.Max-c.Y.Min)
	SetSize(c.build(), width+c.legendWidth, height)
	return c.Plot
}

// newPlanePlot draws the whole path of a film that has no map in grey, and its frames from to to
// over that, coloured by state. They end at a dot. The axes are the same for any range of frames.
func newPlanePlot(title string, film *Film, from, to int) *plot.Plot {
	points := make(plotter.XYs, len(film.Frames))
	for t, frame := range film.Frames {
		points[t] = plotter.XY(frame.Position)
	}
	p := New(title, "x", "y")
	p.Add(&plotter.Line{XYs: points, Color: canvas.Blend(canvas.White, canvas.Grey, 0.5), Width: 1})
	for t := from; t < to; t++ {
		p.Add(&plotter.Line{XYs: points[t : t+2], Color: Color(film.Frames[t].State), Width: 1.8})
	}
	if from <= to {
		p.Add(&plotter.Scatter{XYs: points[to : to+1], Color: Color(film.Frames[to].State), Radius: 4, Shape: draw.CircleGlyph{}})
	}
	width, height := sizeForRanges(p.X.Max-p.X.Min, p.Y.Max-p.Y.Min)
	// The padding leaves room for the dot, which would otherwise move the axes when it is on one.
	xPadding, yPadding := (p.X.Max-p.X.Min)/15, (p.Y.Max-p.Y.Min)/15
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = p.X.Min-xPadding, p.X.Max+xPadding, p.Y.Min-yPadding, p.Y.Max+yPadding
	SetSize(p, width, height)
	return p
}
