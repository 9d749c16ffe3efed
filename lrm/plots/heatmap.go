package plots

import (
	"fmt"
	"image/color"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Every heatmap on a map has the same logarithmic scale, so that any two can be
// compared. These are its limits, as the fraction of steps that ended in a cell.
const minVisitFraction, maxVisitFraction = 0.001, 0.3

const heatmapTitle = "Where the agent was"

// Heatmap draws the agent's positions in run between the steps from and to: on the run's map, or if it
// has none, as a histogram. In every heatmap, a range that extends beyond the run is clamped to it.
func Heatmap(run *train.Run, from, to int) *plot.Plot {
	from, to, err := train.ClampStepRange(from, to, run.Steps)
	if err != nil {
		return NewMessagePlot(heatmapTitle, err.Error())
	}
	return newSingleHeatmap(heatmapTitle+", steps "+formatStepRange(from, to), run.Select().Window(from, to))
}

// Visits draws a [Heatmap] of the selected steps.
func Visits(selection train.Selection) *plot.Plot {
	if err := selection.Err(); err != nil {
		return NewMessagePlot(heatmapTitle, err.Error())
	}
	return newSingleHeatmap(heatmapTitle+": "+selection.String(), selection)
}

func newSingleHeatmap(title string, selection train.Selection) *plot.Plot {
	if !selection.Run().Located {
		return NewMessagePlot(title, noPositionsMessage)
	}
	switch visits := collectVisits("", selection); {
	case visits.total == 0:
		return NewMessagePlot(title, "no step is selected")
	case visits.gridMap == nil:
		return newDensityPlot(title, slices.Values(visits.positions))
	default:
		return addVisitColorbar(title, newHeatmapPanel(visits, largeCellSize))
	}
}

// Heatmaps draws a row of heatmaps for each run: one for every window steps between from and to.
func Heatmaps(runs Runs, from, to, window int) *plot.Plot {
	title := fmt.Sprintf("%s, per %s steps", heatmapTitle, formatNumber(float64(window)))
	if len(runs) == 0 {
		return NewMessagePlot(title, noDataMessage)
	}
	maxSteps := 0
	for _, run := range runs {
		if !run.Located {
			return NewMessagePlot(title, noPositionsMessage)
		}
		maxSteps = max(maxSteps, run.Steps)
	}
	from, to, err := train.ClampStepRange(from, to, maxSteps)
	if err != nil {
		return NewMessagePlot(title, err.Error())
	}
	if window < 1 || (to-from)/window*len(runs) > maxPanels {
		return NewMessagePlot(title, fmt.Sprintf("window is %d: it must give 1 to %d heatmaps", window, maxPanels))
	}
	window = min(window, to-from) // so that start+window cannot overflow
	var panels []*visitCounts
	for _, name := range runs.sortedNames() {
		run := runs[name]
		for start := from; start < to; start += window {
			if end := min(start+window, to, run.Steps); start < end {
				panels = append(panels, collectVisits(name+" "+formatStepRange(start, end), run.Select().Window(start, end)))
			} else {
				panels = append(panels, &visitCounts{message: fmt.Sprintf("%s ended at\nstep %d", name, run.Steps)})
			}
		}
	}
	return newHeatmapGrid(title, min(5, len(panels)/len(runs)), panels)
}

// HeatmapsByState draws a heatmap for each state of the run's last machine,
// between the steps from and to. It omits the steps taken with an earlier machine.
func HeatmapsByState(run *train.Run, from, to int) *plot.Plot {
	title := heatmapTitle + " in each machine state"
	if !run.Located {
		return NewMessagePlot(title, noPositionsMessage)
	}
	from, to, err := train.ClampStepRange(from, to, run.Steps)
	if err != nil {
		return NewMessagePlot(title, err.Error())
	}
	for _, relearning := range run.Relearnings {
		if relearning.Adopted {
			from = max(from, relearning.Step)
		}
	}
	if from >= to {
		return NewMessagePlot(title, fmt.Sprintf("the range ends at step %d, but the last machine was adopted at step %d", to, from))
	}
	title += ", steps " + formatStepRange(from, to)
	panels := make([]*visitCounts, min(len(run.Visits), maxPanels))
	for u := range panels {
		panels[u] = &visitCounts{gridMap: run.Map}
	}
	for _, record := range run.Select().Window(from, to).Steps() {
		if record.State < len(panels) {
			panels[record.State].add(record.Position)
		}
	}
	for u, visits := range panels {
		visits.title = fmt.Sprintf("u%d, %.0f%% of the time", u, 100*float64(visits.total)/float64(to-from))
	}
	return newHeatmapGrid(title, 4, panels)
}

// visitCounts is the data of one heatmap.
type visitCounts struct {
	title     string
	message   string // if set, it is shown in place of the heatmap
	gridMap   *lrm.Map
	byCell    map[cellIndex]int // the number of steps that ended in each cell of gridMap
	positions []lrm.Position    // of each step, if gridMap is nil
	total     int
}

// A cellIndex is the cell of a map that is nearest to a position.
type cellIndex struct{ column, row int32 }

func roundToCell(position lrm.Position) cellIndex {
	return cellIndex{int32(math.Floor(position.X + 0.5)), int32(math.Floor(position.Y + 0.5))}
}

func (v *visitCounts) add(position lrm.Position) {
	if v.total++; v.gridMap == nil {
		v.positions = append(v.positions, position)
		return
	}
	if v.byCell == nil {
		v.byCell = map[cellIndex]int{}
	}
	v.byCell[roundToCell(position)]++
}

func collectVisits(title string, selection train.Selection) *visitCounts {
	visits := &visitCounts{title: title, gridMap: selection.Run().Map}
	for _, record := range selection.Steps() {
		visits.add(record.Position)
	}
	return visits
}

// newHeatmapGrid draws small heatmaps with one colour bar. Either all of them have a map, or none has.
func newHeatmapGrid(title string, columns int, heatmaps []*visitCounts) *plot.Plot {
	var positionSets []iter.Seq[lrm.Position]
	hasMap, hasPositions := false, false
	for _, visits := range heatmaps {
		positionSets = append(positionSets, slices.Values(visits.positions))
		hasMap, hasPositions = hasMap || visits.gridMap != nil, hasPositions || visits.positions != nil
	}
	densities := newHistograms(maxPanelBins, positionSets...)
	switch {
	case hasMap && hasPositions:
		return NewMessagePlot(title, "some of the runs have a map, and others do not")
	case !hasMap && densities == nil:
		return NewMessagePlot(title, noPositionsMessage)
	}
	panels := make([]*plot.Plot, len(heatmaps))
	for i, visits := range heatmaps {
		switch {
		case visits.message != "":
			panels[i] = NewMessagePlot("", visits.message)
		case hasMap:
			panels[i] = newHeatmapPanel(visits, smallCellSize)
		default:
			panels[i] = shrinkToPanel(densities.newPlot(i), visits.title)
		}
	}
	if hasMap {
		return addVisitColorbar(title, Grid("", columns, panels...))
	}
	return Grid(title, 1, Grid("", columns, panels...), densities.newColorbar())
}

func newHeatmapPanel(visits *visitCounts, cellSize vg.Length) *plot.Plot {
	return newGridPlot(visits.title, *visits.gridMap, cellSize, func(cell lrm.Position) color.Color {
		return reds.colorAt(normalizeVisits(float64(visits.byCell[roundToCell(cell)]) / float64(max(1, visits.total))))
	}).Plot
}

// normalizeVisits maps [minVisitFraction, maxVisitFraction] logarithmically to [0, 1].
func normalizeVisits(fraction float64) float64 {
	return math.Log(fraction/minVisitFraction) / math.Log(maxVisitFraction/minVisitFraction)
}

// addVisitColorbar returns p with the title above it and the heatmaps' colour bar below it.
func addVisitColorbar(title string, p *plot.Plot) *plot.Plot {
	var ticks []plot.Tick
	for _, fraction := range []float64{minVisitFraction, 0.003, 0.01, 0.03, 0.1, maxVisitFraction} {
		ticks = append(ticks, plot.Tick{Value: normalizeVisits(fraction), Label: formatNumber(100*fraction) + "%"})
	}
	return Grid(title, 1, p, newColorbar(reds, "fraction of the time spent in a cell", ticks))
}
