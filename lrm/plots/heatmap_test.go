package plots

import (
	"image/color"
	"math"
	"testing"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestNewHeatmapPanel_CellColors(t *testing.T) {
	start, corner, unvisited := lrm.Position{X: 2, Y: 8}, lrm.Position{X: 3, Y: 1}, lrm.Position{X: 3, Y: 15}
	visits := &visitCounts{gridMap: new(envs.Keys().(lrm.Mapped).Map())}
	visits.add(corner)
	for range 99 {
		visits.add(start)
	}
	img := Image(newHeatmapPanel(visits, largeCellSize))
	toPixel := func(coordinate float64) int { return int((margin + (coordinate+0.5)*largeCellSize) * dpi / 72) }
	for cell, value := range map[lrm.Position]float64{start: 1, corner: math.Log(10) / math.Log(300), unvisited: 0} {
		if actual, expected := img.RGBAAt(toPixel(cell.X), toPixel(cell.Y)), color.RGBA(reds.colorAt(value)); actual != expected {
			t.Errorf("cell %v has colour %v, expected %v", cell, actual, expected)
		}
	}
}

func TestHeatmap_EmptyRange(t *testing.T) {
	run := trainKeys(t, 100)
	for steps, expected := range map[[2]int]string{
		{100, 600}: "steps 100 to 600 are outside the run, which has 100 steps",
		{-50, 0}:   "steps -50 to 0 are outside the run, which has 100 steps",
		{60, 50}:   "from (60) must be less than to (50)",
		{50, 50}:   "from (50) must be less than to (50)",
	} {
		from, to := steps[0], steps[1]
		for _, p := range []*plot.Plot{Heatmap(run, from, to), Heatmaps(Runs{"": run}, from, to, 10), HeatmapsByState(run, from, to)} {
			expectTexts(t, p, expected)
		}
	}
	run.Relearnings = []train.Relearning{{Step: 80, Adopted: true}}
	expectTexts(t, HeatmapsByState(run, 0, 50), "the range ends at step 50, but the last machine was adopted at step 80")
}

func TestHeatmap_ClampedRange(t *testing.T) {
	long, short := trainKeys(t, 100), trainKeys(t, 30)
	expectTexts(t, Heatmap(long, -50, 600), "Where the agent was, steps 0–100")
	expectTexts(t, Heatmaps(Runs{"a": long}, 10, math.MaxInt, math.MaxInt), "a 10–100")
	expectTexts(t, Heatmaps(Runs{"a": long, "b": short}, 0, 600, 60), "a 0–60", "a 60–100", "b 0–30", "b ended at", "step 30")
}

func BenchmarkHeatmaps(b *testing.B) {
	runs := Runs{"QRM": trainKeys(b, 500_000)}
	for b.Loop() {
		Image(Heatmaps(runs, 0, 500_000, 50_000))
	}
}
