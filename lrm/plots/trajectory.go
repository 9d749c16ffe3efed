package plots

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// Still draws film.Frames[index]. The agent has the colour of the machine's state.
func Still(title string, film *Film, index int) *plot.Plot {
	if index < 0 || index >= len(film.Frames) {
		return NewMessagePlot(title, noDataMessage)
	}
	if !film.hasPositions() {
		return NewMessagePlot(title, noPositionsMessage)
	} else if !film.hasMap() {
		return newPlanePlot(title, film, index, index)
	}
	// The layout depends on the whole film, so that it is the same in every frame.
	frame, allObjects := film.Frames[index], film.collectObjects()
	g := newGridPlot(title, film.Map, largeCellSize, whiteFloor)
	g.setLegend(g.addRoomNames(listPositions(allObjects)))
	g.addObjects(frame.Objects, assignBadges(allObjects))
	g.addAgent(frame.Position, Color(frame.State), frame.Objects)
	return g.Plot
}

// Trajectory draws the agent's path, coloured by machine state. It ends at a dot, or at a ring around an object.
// For a film with no map it is a [Path], and for one with no positions, a [Timeline].
func Trajectory(title string, film *Film) *plot.Plot {
	if !film.hasPositions() {
		return newFilmTimeline(title, film)
	} else if !film.hasMap() {
		return newPathPlot(title, film.Trace(), film.states, true)
	}
	panel := newTrajectoryPanel("", film, 1.3*largeCellSize, assignBadges(film.collectObjects()))
	return addTrajectoryLegend(title, panel, film)
}

// Stages draws a trajectory in at most maxStages panels. Each but the last ends where the machine changes state.
func Stages(title string, film *Film, maxStages int) *plot.Plot {
	if !film.hasPositions() {
		return NewMessagePlot(title, noPositionsMessage)
	}
	var panels []*plot.Plot
	badges := assignBadges(film.collectObjects())
	for start, t := 0, 1; t < len(film.Frames); t++ {
		if t == len(film.Frames)-1 || film.Frames[t].State != film.Frames[t-1].State && len(panels) < maxStages-1 {
			panelTitle := "steps " + formatStepRange(film.Frames[start].Time, film.Frames[t].Time)
			if film.hasMap() {
				panels = append(panels, newTrajectoryPanel(panelTitle, film.Cut(start, t), mediumCellSize, badges))
			} else {
				panels = append(panels, shrinkToPanel(newPlanePlot("", film, start, t), panelTitle))
			}
			start = t
		}
	}
	return addTrajectoryLegend(title, Grid("", 4, panels...), film)
}

func newFilmTimeline(title string, film *Film) *plot.Plot {
	if len(film.Frames) == 0 {
		return NewMessagePlot(title, noDataMessage)
	}
	return newTimelinePlot(title, film.Trace(), film.states, film.Frames[0].Time)
}

// addTrajectoryLegend returns p with the title above it, and the film's objects and states listed below it.
func addTrajectoryLegend(title string, p *plot.Plot, film *Film) *plot.Plot {
	objects := film.collectObjects()
	entries := append([]string{"● or ○ end"}, assignBadges(objects).legendEntries(objects)...)
	width, _ := Size(p)
	return Grid(title, 1, p, newTextLegend(entries, width), newStateLegend(film))
}

func newTrajectoryPanel(title string, film *Film, cellSize vg.Length, badges badgeSet) *plot.Plot {
	frames := film.Frames
	if len(frames) == 0 {
		return NewMessagePlot(title, noDataMessage)
	}
	g := newGridPlot(title, film.Map, cellSize, whiteFloor)
	g.addLayer(func(c gridCanvas) {
		// The offset within a cell grows with time, so that two passes through the cell do not coincide.
		pointAt := func(t int) vg.Point {
			offset := 0.6 * c.unit * (vg.Length(t)/vg.Length(len(frames)) - 0.5)
			return c.toPoint(frames[t].Position).Add(vg.Point{X: offset, Y: -offset})
		}
		for t := 1; t < len(frames); t++ {
			if stateColor := Color(frames[t-1].State); frames[t].Position != frames[t-1].Position {
				c.StrokeLines(draw.LineStyle{Color: stateColor, Width: 0.09 * c.unit}, []vg.Point{pointAt(t - 1), pointAt(t)})
				canvas.DrawArrowhead(c.Canvas, pointAt(t-1), pointAt(t), 0.36*c.unit, stateColor)
			}
		}
	})
	objects, last := film.collectObjects(), frames[len(frames)-1]
	g.addObjects(objects, badges)
	g.addAgent(last.Position, Color(last.State), objects)
	return g.Plot
}

// collectObjects returns the distinct objects of all frames, in order of appearance.
func (f *Film) collectObjects() (objects []lrm.Object) {
	var previous []lrm.Object
	for _, frame := range f.Frames {
		if slices.Equal(frame.Objects, previous) {
			continue
		}
		for _, object := range frame.Objects {
			if !slices.Contains(objects, object) {
				objects = append(objects, object)
			}
		}
		previous = frame.Objects
	}
	return objects
}
