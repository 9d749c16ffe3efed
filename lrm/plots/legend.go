package plots

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

var legendStyle = canvas.TextStyle(9, canvas.ForegroundColor)

// wrapEntries joins the entries of a legend into lines: see wrapText.
func wrapEntries(entries []string, maxWidth vg.Length) string {
	return wrapText(entries, "    ", legendStyle, maxWidth)
}

// wrapText joins parts into lines that are at most maxWidth wide, unless a single part is wider.
func wrapText(parts []string, separator string, style draw.TextStyle, maxWidth vg.Length) string {
	var lines []string
	for _, part := range parts {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+separator+part) <= maxWidth {
			lines[last] += separator + part
		} else {
			lines = append(lines, part)
		}
	}
	return strings.Join(lines, "\n")
}

// setLegend lists entries under the map, as the label of its hidden x axis.
func (g gridPlot) setLegend(entries []string) {
	if len(entries) == 0 {
		return
	}
	width, height := Size(g.Plot)
	g.X.Label.TextStyle.Font, g.X.Label.Text = legendStyle.Font, wrapEntries(entries, width)
	if textWidth := legendStyle.Width(g.X.Label.Text); textWidth > width { // gonum cannot lay out a label that is wider than its plot
		g.X.Label.TextStyle.Font.Size *= 0.99 * width / textWidth
	}
	SetSize(g.Plot, width, height+g.X.Label.TextStyle.Height(g.X.Label.Text)+5)
}

// newTextLegend draws entries as a plot of their own.
func newTextLegend(entries []string, maxWidth vg.Length) *plot.Plot {
	text := wrapEntries(entries, maxWidth)
	return NewCanvasPlot("", legendStyle.Width(text), legendStyle.Height(text), func(c draw.Canvas) {
		c.FillText(legendStyle, c.Center(), text)
	})
}

// newStateLegend draws the colour of each machine state that occurs in film.
func newStateLegend(film *Film) *plot.Plot {
	var states []int
	for _, frame := range film.Frames {
		states = append(states, frame.State)
	}
	slices.Sort(states)
	var entries []colorEntry
	for _, u := range slices.Compact(states) {
		entries = append(entries, colorEntry{fmt.Sprint("u", u), Color(u)})
	}
	return newColorLegend("machine state", entries)
}

// A colorEntry is the meaning of one colour.
type colorEntry struct {
	name  string
	color color.Color
}

// newColorLegend draws a heading and the entries in one row.
func newColorLegend(heading string, entries []colorEntry) *plot.Plot {
	const swatchWidth, textOffset, gap = 12, 16, 10
	style, offsets := legendStyle, []vg.Length{legendStyle.Width(heading) + gap}
	style.XAlign = draw.XLeft
	for i, entry := range entries {
		offsets = append(offsets, offsets[i]+textOffset+style.Width(entry.name)+gap)
	}
	return NewCanvasPlot("", offsets[len(entries)], 10, func(c draw.Canvas) {
		c.FillText(style, vg.Point{Y: 6}, heading)
		for i, entry := range entries {
			c.StrokeLine2(draw.LineStyle{Color: entry.color, Width: 4}, offsets[i], 5, offsets[i]+swatchWidth, 5)
			c.FillText(style, vg.Point{X: offsets[i] + textOffset, Y: 6}, entry.name)
		}
	})
}
