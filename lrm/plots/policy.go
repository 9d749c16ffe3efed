package plots

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

const policyTitle = "The greedy policy in each machine state"

// Policy draws the greedy action of [train.Run.Policy] by position, with one panel for each machine state.
// The observation at a position depends on where the objects are, so observations are sampled by a mostly random policy.
//
// On a map, each cell has an arrow for its most frequent observation, and is coloured by that action's value. The
// actions must be up, right, down and left. A cell that the sample does not reach in a state is grey.
//
// With no map, positions are binned, and each bin has the colour of its most frequent greedy action.
func Policy(newEnv lrm.EnvFactory, run *train.Run) (*plot.Plot, error) {
	env := newEnv()
	defer lrm.CloseEnv(env)
	world, isLocated := env.(locatedEnv)
	mapped, isMapped := env.(lrm.Mapped)
	_, hasValues := run.Agent.(lrm.ActionValuer)
	switch {
	case !isLocated:
		return nil, fmt.Errorf("%s: %T must implement lrm.Located", noPositionsMessage, env)
	case isMapped && env.Actions() != len(actionDirections):
		return nil, fmt.Errorf("the environment has %d actions: a policy plot on a map needs up, right, down and left", env.Actions())
	case !hasValues:
		return nil, fmt.Errorf("run.Agent (%T) does not implement lrm.ActionValuer", run.Agent)
	case run.Machine == nil:
		return nil, errors.New("run.Machine is nil: the run stopped during the warm-up")
	}
	if err := checkEnvMatches(env, run); err != nil {
		return nil, err
	}
	policy, err := run.Policy()
	if err != nil {
		return nil, err
	}
	stepCount := planeSampleSteps
	if isMapped {
		stepCount = mapSampleSteps
	}
	samples, err := sampleGreedyActions(world, policy.Machine, policy.Agent().(lrm.ActionValuer), stepCount)
	if err != nil {
		return nil, err
	}
	if isMapped {
		return newMapPolicyPlot(mapped.Map(), policy.Machine.States(), findMostFrequent(samples)), nil
	}
	return newPlanePolicyPlot(samples, policy.Machine.States(), run.ActionNames()), nil
}

// A stateCell is a machine state and a cell of the map.
type stateCell struct {
	state int
	cell  cellIndex
}

// findMostFrequent returns the sample of the most frequent observation in each stateCell.
func findMostFrequent(samples []*policySample) map[stateCell]*policySample {
	mostFrequent := map[stateCell]*policySample{}
	for _, sample := range samples {
		key := stateCell{sample.state, roundToCell(sample.position)}
		if best := mostFrequent[key]; best == nil || sample.visitCount > best.visitCount {
			mostFrequent[key] = sample
		}
	}
	return mostFrequent
}

func newMapPolicyPlot(m lrm.Map, stateCount int, actions map[stateCell]*policySample) *plot.Plot {
	minValue, maxValue := math.Inf(1), math.Inf(-1)
	for _, greedy := range actions {
		minValue, maxValue = min(minValue, greedy.value), max(maxValue, greedy.value)
	}

	var panels []*plot.Plot
	for u := range min(stateCount, maxPanels) {
		g := newGridPlot(fmt.Sprint("u", u), m, mediumCellSize, func(cell lrm.Position) color.Color {
			if greedy := actions[stateCell{u, roundToCell(cell)}]; greedy != nil {
				return blues.colorAt((greedy.value - minValue) / (maxValue - minValue))
			}
			return canvas.Grey
		})
		g.addLayer(func(c gridCanvas) {
			for cell := range floorCells(g.Map) {
				if greedy := actions[stateCell{u, roundToCell(cell)}]; greedy != nil {
					c.drawActionArrow(cell, greedy.action)
				}
			}
		})
		panels = append(panels, g.Plot)
	}
	colorbar := newColorbar(blues, "value of the greedy action", []plot.Tick{
		{Value: 0, Label: fmt.Sprintf("%.2g", minValue)},
		{Value: 1, Label: fmt.Sprintf("%.2g", maxValue)},
	})
	return Grid(policyTitle, 1, Grid("", 4, panels...), colorbar)
}

// actionDirections holds the unit vectors of up, right, down and left on a canvas.
var actionDirections = []vg.Point{{Y: 1}, {X: 1}, {Y: -1}, {X: -1}}

func (c gridCanvas) drawActionArrow(cell lrm.Position, action int) {
	center, offset := c.toPoint(cell), actionDirections[action].Scale(0.38*c.unit)
	tail, tip := center.Sub(offset), center.Add(offset)
	c.StrokeLines(draw.LineStyle{Color: canvas.ForegroundColor, Width: 0.07 * c.unit}, []vg.Point{tail, center})
	canvas.DrawArrowhead(c.Canvas, tail, tip, 0.45*c.unit, canvas.ForegroundColor)
}

func newPlanePolicyPlot(samples []*policySample, stateCount int, actionNames []string) *plot.Plot {
	const maxBins = 12
	bins := newBinGrid(maxBins, func(yield func(lrm.Position) bool) {
		for _, sample := range samples {
			if !yield(sample.position) {
				return
			}
		}
	})
	if bins == nil {
		return NewMessagePlot(policyTitle, noPositionsMessage)
	}
	var panels []*plot.Plot
	for u := range min(stateCount, maxPanels) {
		votes := map[int][]int{} // by bin and action
		for _, sample := range samples {
			if bin := bins.binIndex(sample.position); sample.state == u {
				if votes[bin] == nil {
					votes[bin] = make([]int, len(actionNames))
				}
				votes[bin][sample.action] += sample.visitCount
			}
		}
		panels = append(panels, shrinkToPanel(bins.drawBins(func(bin int) color.Color {
			if votes[bin] == nil {
				return nil
			}
			return Color(slices.Index(votes[bin], slices.Max(votes[bin])))
		}), fmt.Sprint("u", u)))
	}
	entries := make([]colorEntry, len(actionNames))
	for action, name := range actionNames {
		entries[action] = colorEntry{name, Color(action)}
	}
	return Grid(policyTitle, 1, Grid("", 4, panels...), newColorLegend("most frequent greedy action", entries))
}
