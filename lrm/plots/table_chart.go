package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm/dataframe"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// The limits of a chart of a table, beyond which it would be illegible.
const (
	maxSeries     = 20
	maxBars       = 60
	maxLinePoints = 10_000
)

// LineChart draws a table with the columns x and y as a line. If it has three
// columns, it draws a line for each value of the first. So a grouped table needs no further arguments:
//
//	plots.LineChart(run.Select().EpisodeTable().Bin("end step", 20_000).GroupBy("end step").Mean("length"))
func LineChart(table dataframe.Table) *plot.Plot {
	d, err := readChartData(table, maxLinePoints, false)
	if err != nil {
		return NewMessagePlot("", err.Error())
	}
	for _, series := range d.series {
		slices.SortStableFunc(series.Points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
	}
	return Lines(d.series, d.title, d.xLabel, d.yLabel)
}

// ScatterChart is [LineChart] with points. Of a series' points that nearly coincide, it draws one.
func ScatterChart(table dataframe.Table) *plot.Plot {
	d, err := readChartData(table, math.MaxInt, false)
	if err != nil {
		return NewMessagePlot("", err.Error())
	}
	c := newChart(d.title, d.xLabel, d.yLabel)
	for i, series := range d.series {
		markers := thinnedMarkers{newMarkers(i, series.Points)}
		c.Add(markers)
		c.addLegendEntry(series.Name, markers)
	}
	return c.build()
}

// thinnedMarkers draws at most one marker in each square of a grid, so that its time is bounded by the plot's area.
type thinnedMarkers struct{ *plotter.Scatter }

func (m thinnedMarkers) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	isOccupied := map[cellIndex]bool{}
	for _, xy := range m.XYs {
		point := vg.Point{X: toX(xy.X), Y: toY(xy.Y)}
		if cell := (cellIndex{int32(point.X / m.Radius), int32(point.Y / m.Radius)}); !isOccupied[cell] {
			isOccupied[cell] = true
			c.DrawGlyph(m.GlyphStyle, point)
		}
	}
}

// GlyphBoxes reserves no space, since the axes' padding is wider than a marker.
func (thinnedMarkers) GlyphBoxes(*plot.Plot) []plot.GlyphBox { return nil }

// BarChart draws a table with the columns category and value as horizontal bars,
// in the order of its rows. If it has three columns, the first gives each bar its colour.
func BarChart(table dataframe.Table) *plot.Plot {
	const barHeight, groupGap = 10, 6
	d, err := readChartData(table, maxBars, true)
	if err != nil {
		return NewMessagePlot("", err.Error())
	}
	if len(d.categories) == 0 {
		return NewMessagePlot(d.title, noDataMessage)
	}
	c := &chart{Plot: New(d.title, d.yLabel, d.xLabel)}
	groupHeight := float64(barHeight*len(d.series) + groupGap) // a unit of y, in points
	thickness := barHeight / groupHeight
	for i, series := range d.series {
		for _, point := range series.Points {
			top := -point.X + thickness*(float64(len(d.series))/2-float64(i))
			bar := plotter.XYs{{Y: top}, {X: point.Y, Y: top}, {X: point.Y, Y: top - thickness}, {Y: top - thickness}}
			c.Add(&plotter.Polygon{XYs: []plotter.XYs{bar}, Color: Color(i)})
		}
		c.addLegendEntry(series.Name, &plotter.Line{Color: Color(i), Width: 6})
	}
	var ticks plot.ConstantTicks
	for i, category := range d.categories {
		ticks = append(ticks, plot.Tick{Value: float64(-i), Label: canvas.Truncate(category, maxLaneName)})
	}
	c.Y.Tick.Marker, c.Y.Tick.Length, c.Y.Min, c.Y.Max = ticks, 0, 0.5-float64(len(ticks)), 0.5
	SetSize(c.build(), 440+c.legendWidth, max(vg.Length(groupHeight)*vg.Length(len(ticks)), 14*vg.Length(len(d.series)), 50)+55)
	return c.Plot
}

// chartData is a table in the form that a chart draws.
type chartData struct {
	title, xLabel, yLabel string
	series                Data
	categories            []string // if x is categorical, its values, which a point's X indexes
}

// readChartData reads at most maxRows rows with the columns x and y, or series, x and y.
func readChartData(table dataframe.Table, maxRows int, isCategorical bool) (*chartData, error) {
	columns := table.Columns()
	if err := table.Err(); err != nil {
		return nil, err
	}
	if len(columns) != 2 && len(columns) != 3 {
		return nil, fmt.Errorf("a chart needs the columns x and y, or series, x and y: choose them with Select or GroupBy, from %s", strings.Join(columns, ", "))
	}
	xIndex, yIndex := len(columns)-2, len(columns)-1
	d := &chartData{xLabel: columns[xIndex], yLabel: columns[yIndex]}
	d.title = capitalize(d.yLabel + " by " + d.xLabel)
	if table.Title != "" {
		d.title += ": " + table.Title
	}
	seriesNames, rowCount := map[dataframe.Value]string{}, 0
	for row := range table.Rows() {
		if rowCount++; rowCount > maxRows {
			return nil, fmt.Errorf("the table has over %d rows: shorten it with Head, or with Bin and GroupBy", maxRows)
		}
		for _, index := range []int{xIndex, yIndex} {
			if row[index].IsText() && (index == yIndex || !isCategorical) {
				return nil, fmt.Errorf("the column %q holds text such as %q: expected numbers", columns[index], row[index].Text)
			}
		}
		name, x := "", row[xIndex].Number
		if xIndex > 0 {
			if name = seriesNames[row[0]]; name == "" {
				name = formatSeriesName(columns[0], row[0])
				seriesNames[row[0]] = name
			}
		}
		if isCategorical {
			x = float64(d.findOrAddCategory(row[xIndex].String()))
		}
		if d.series.Add(name, x, row[yIndex].Number); len(d.series) > maxSeries {
			return nil, fmt.Errorf("the column %q has over %d values, and each would be a series", columns[0], maxSeries)
		}
	}
	return d, nil
}

// formatSeriesName returns a text value alone, and a number after the name of its column.
func formatSeriesName(column string, value dataframe.Value) string {
	if value.IsText() {
		return value.Text
	}
	return column + " " + value.String()
}

func (d *chartData) findOrAddCategory(category string) (index int) {
	if index = slices.Index(d.categories, category); index < 0 {
		index, d.categories = len(d.categories), append(d.categories, category)
	}
	return index
}
