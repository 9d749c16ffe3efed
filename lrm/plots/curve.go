package plots

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Curve draws the learning curve of run from step 0 to run.Settings.Steps, and
// marks each relearning. The optimal line is drawn at the reward optimal, as
// [train.Optimal] returns it, unless that is 0.
func Curve(run *train.Run, optimal float64) *plot.Plot {
	c := newRunsChart("Reward while learning", Runs{"reward": run}, optimal)
	adopted := &plotter.Scatter{Color: Color(4), Radius: 4, Shape: draw.PyramidGlyph{}}
	rejected := &plotter.Scatter{Color: canvas.Grey, Radius: 2.5, Shape: draw.RingGlyph{}}
	for _, relearning := range run.Relearnings {
		point := plotter.XY{X: float64(relearning.Step), Y: c.Y.Min}
		if !relearning.Adopted {
			rejected.XYs = append(rejected.XYs, point)
			continue
		}
		adopted.XYs = append(adopted.XYs, point)
		c.Add(&plotter.Line{XYs: plotter.XYs{point, {X: point.X, Y: c.Y.Max}}, Color: canvas.Blend(canvas.White, Color(4), 0.5), Width: 0.6})
	}
	c.Add(rejected, adopted)
	if len(run.Relearnings) > 0 {
		c.addLegendEntry("new machine", adopted)
	}
	if len(rejected.XYs) > 0 {
		c.addLegendEntry("no improvement", rejected)
	}
	return c.build()
}

// Curves draws the learning curves of runs, and the optimal line unless optimal is 0.
func Curves(title string, runs Runs, optimal float64) *plot.Plot {
	return newRunsChart(title, runs, optimal).build()
}

func newRunsChart(title string, runs Runs, optimal float64) *chart {
	var data Data
	stepCount := 1
	for _, name := range runs.sortedNames() {
		stepCount = max(stepCount, runs[name].Settings.Steps)
		for _, point := range runs[name].Curve {
			data.Add(name, point.Step, point.Reward)
		}
	}
	return newRewardChart(title).addLines(data).fitRewardAxes(stepCount, optimal)
}

func newRewardChart(title string) *chart {
	return newChart(title, "training steps", "reward per 10,000 steps")
}

// fitRewardAxes adds the optimal line, sets the x range to [0, stepCount], and extends the y range to include 0.
func (c *chart) fitRewardAxes(stepCount int, optimal float64) *chart {
	if optimal != 0 {
		c.addReferenceLine("optimal", plotter.XY{Y: optimal}, plotter.XY{X: float64(stepCount), Y: optimal})
	}
	c.X.Min, c.X.Max = 0, float64(stepCount)
	c.Y.Min, c.Y.Max = min(c.Y.Min, 0), max(c.Y.Max*1.05, 0)
	return c
}
