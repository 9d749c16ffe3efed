package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"iter"
	"maps"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

const (
	maxLanes        = 24  // for labels, and again for states; the rarer ones are merged into one more lane
	maxLaneName     = 40  // in runes
	maxTimeBins     = 600 // a longer trace has several steps in each bin, which is about a pixel wide
	laneHeight      = 13  // in points
	rewardLaneCount = 3   // the height of the reward chart
)

// filterTrace returns trace without the propositions that m ignores. A trace
// alone holds no observations, so the votes of m's label filter do not apply.
func filterTrace(m lrm.Automaton, trace lrm.Trace) lrm.Trace {
	return lrm.FilterOf(m).ApplyToTraces(lrm.NewTraces(trace)).List[0]
}

// lacksDetections reports whether m has detectors, and trace has none of their propositions. A trace
// alone holds no observations, so the states of m are then unknown.
func lacksDetections(m lrm.Automaton, trace lrm.Trace) bool {
	filter := lrm.FilterOf(m)
	return len(filter.Detectors()) > 0 && !slices.ContainsFunc(lrm.NewTraces(trace).Propositions(), filter.Detects)
}

// noDetectionsNote follows the title of a plot that omits the states because of lacksDetections.
const noDetectionsNote = "\nNo states: the trace has no detected proposition; see LabelFilter.ApplyToTraces"

// Timeline draws the labels of trace, the states of m and the rewards against time. The machine m may be nil.
func Timeline(title string, trace lrm.Trace, m lrm.Automaton) *plot.Plot {
	if m == nil {
		return newTimelinePlot(title, trace, nil, 0)
	}
	if lacksDetections(m, trace) {
		return Timeline(title+noDetectionsNote, trace, nil)
	}
	return newTimelinePlot(title, trace, lrm.Walk(m, filterTrace(m, trace)), 0)
}

// newTimelinePlot is [Timeline] for the state at each step of trace, or nil. Its step axis starts at firstStep.
func newTimelinePlot(title string, trace lrm.Trace, states iter.Seq2[int, int], firstStep int) *plot.Plot {
	if len(trace.Steps) == 0 {
		return NewMessagePlot(title, noDataMessage)
	}
	tl := &timeline{Plot: New(title, "step", ""), firstStep: firstStep, stepCount: len(trace.Steps), binCount: min(len(trace.Steps), maxTimeBins)}
	labels := laneSet[lrm.Label]{}
	for t, step := range trace.Steps {
		labels.record(step.Label, tl.binIndex(t))
	}
	tl.addLanes(labels, lrm.Label.Compare, lrm.Label.String, func(lrm.Label) color.NRGBA { return wallColor })
	if states != nil {
		stateLanes := laneSet[int]{}
		for t, u := range states {
			stateLanes.record(u, tl.binIndex(t))
		}
		tl.addLanes(stateLanes, cmp.Compare, func(u int) string { return fmt.Sprint("state u", u) }, Color)
	}
	tl.addRewards(trace)

	tl.X.Min, tl.X.Max, tl.Y.Min, tl.Y.Max = float64(firstStep)-0.5, float64(firstStep+tl.stepCount)-0.5, tl.bottom, 0.7
	tl.X.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		return slices.DeleteFunc(linearTicks(low, high), func(tick plot.Tick) bool { return tick.Value != float64(int(tick.Value)) })
	})
	tl.Y.Tick.Marker, tl.Y.Tick.Length, tl.Y.Width = plot.ConstantTicks(tl.yTicks), 0, 0
	SetSize(tl.Plot, defaultWidth, laneHeight*vg.Length(1-tl.bottom)+60)
	return tl.Plot
}

// A lane records when one label or state was active.
type lane struct {
	active    [maxTimeBins]bool
	stepCount int
}

// A laneSet holds a lane for each label, or for each state.
type laneSet[K comparable] map[K]*lane

func (s laneSet[K]) record(key K, bin int) {
	l := s[key]
	if l == nil {
		l = new(lane)
		s[key] = l
	}
	l.active[bin] = true
	l.stepCount++
}

// A timeline builds a plot of lanes, each one unit high, downward from y = 0.
type timeline struct {
	*plot.Plot
	firstStep           int
	stepCount, binCount int
	bottom              float64 // the y of the next lane
	yTicks              []plot.Tick
}

func (tl *timeline) binIndex(step int) int { return step * tl.binCount / tl.stepCount }

// addLanes adds the maxLanes most frequent lanes in the order of compare, and one lane for all the others.
func (tl *timeline) addLanes[K comparable](lanes laneSet[K], compare func(a, b K) int, nameOf func(K) string, colorOf func(K) color.NRGBA) {
	keys := slices.SortedFunc(maps.Keys(lanes), func(a, b K) int { return cmp.Or(lanes[b].stepCount-lanes[a].stepCount, compare(a, b)) })
	frequent, rare := keys[:min(len(keys), maxLanes)], keys[min(len(keys), maxLanes):]
	slices.SortFunc(frequent, compare)
	for _, key := range frequent {
		tl.addLane(nameOf(key), colorOf(key), lanes[key])
	}
	if len(rare) > 0 {
		merged := new(lane)
		for _, key := range rare {
			for bin, active := range lanes[key].active {
				merged.active[bin] = merged.active[bin] || active
			}
		}
		tl.addLane(fmt.Sprintf("%d more", len(rare)), canvas.Grey, merged)
	}
	tl.bottom -= 0.6
}

func (tl *timeline) addLane(name string, fill color.Color, l *lane) {
	y := tl.bottom
	tl.yTicks, tl.bottom = append(tl.yTicks, plot.Tick{Value: y, Label: canvas.Truncate(name, maxLaneName)}), y-1
	tl.addBars(canvas.RGB(0xf3f3f3), func(int) (float64, float64) { return y - 0.4, y + 0.4 })
	tl.addBars(fill, func(bin int) (float64, float64) {
		if l.active[bin] {
			return y - 0.4, y + 0.4
		}
		return y, y
	})
}

// addRewards adds a bar chart of the lowest and highest reward in each bin, unless all rewards are 0.
func (tl *timeline) addRewards(trace lrm.Trace) {
	minima, maxima := make([]float64, tl.binCount), make([]float64, tl.binCount)
	for t, step := range trace.Steps {
		bin := tl.binIndex(t)
		minima[bin], maxima[bin] = min(minima[bin], step.Reward), max(maxima[bin], step.Reward)
	}
	low, high := slices.Min(minima), slices.Max(maxima)
	if low == high {
		return
	}
	tl.bottom -= rewardLaneCount
	bottom := tl.bottom
	// Halving keeps the differences finite.
	toY := func(reward float64) float64 { return bottom + rewardLaneCount*(reward/2-low/2)/(high/2-low/2) }
	for _, reward := range []float64{low, high} {
		tl.yTicks = append(tl.yTicks, plot.Tick{Value: toY(reward), Label: "reward " + formatNumber(reward)})
	}
	tl.addBars(canvas.Grey, func(int) (float64, float64) { return toY(0) - 0.02, toY(0) + 0.02 })
	tl.addBars(canvas.ForegroundColor, func(bin int) (float64, float64) { return toY(minima[bin]), toY(maxima[bin]) })
	tl.bottom -= 0.3
}

// addBars draws one bar for each sequence of bins that have the same yRange.
func (tl *timeline) addBars(fill color.Color, yRange func(bin int) (low, high float64)) {
	tl.Add(plotterFunc(func(c draw.Canvas, p *plot.Plot) {
		toX, toY := p.Transforms(&c)
		binEdge := func(bin int) vg.Length {
			return toX(float64(tl.firstStep) + float64(bin*tl.stepCount)/float64(tl.binCount) - 0.5)
		}
		for start, end := 0, 1; end <= tl.binCount; end++ {
			low, high := yRange(start)
			if end < tl.binCount {
				if nextLow, nextHigh := yRange(end); nextLow == low && nextHigh == high {
					continue
				}
			}
			if low < high {
				bar := vg.Rectangle{Min: vg.Point{X: binEdge(start), Y: toY(low)}, Max: vg.Point{X: binEdge(end), Y: toY(high)}}
				canvas.DrawShape(c, bar.Path(), fill, draw.LineStyle{})
			}
			start = end
		}
	}))
}
