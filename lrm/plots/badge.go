package plots

import (
	"cmp"
	"image/color"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

var (
	badgeColor   = canvas.RGB(0xf0e442)
	badgeSymbols = map[string]string{"arrow-north": "↑", "arrow-south": "↓"}
)

// A badgeSet maps the name of each object to the text that represents it on a map.
type badgeSet map[string]string

// assignBadges gives each name a distinct badge: its initial and, if other names
// have the same initial, a later letter or a number.
func assignBadges(objects []lrm.Object) badgeSet {
	namesByInitial := map[string][]string{}
	for _, name := range listNames(objects) {
		initial := cmp.Or(badgeSymbols[name], strings.ToUpper(string([]rune(name + "?")[0])))
		namesByInitial[initial] = append(namesByInitial[initial], name)
	}
	badges := badgeSet{}
	for initial, names := range namesByInitial {
		if len(names) == 1 {
			badges[names[0]] = initial
			continue
		}
		slices.Sort(names)
		// After the common prefix, key-blue and key-red are Kb and Kr.
		prefixLength, used := max(1, commonPrefixLength(names[0], names[len(names)-1])), map[string]bool{}
		for _, name := range names {
			suffix := chooseSuffix([]rune(name + "?")[prefixLength:], used)
			badges[name], used[suffix] = initial+suffix, true
		}
	}
	return badges
}

// chooseSuffix returns the first letter or digit of candidates that is not used, or else the lowest unused number.
func chooseSuffix(candidates []rune, used map[string]bool) string {
	for _, r := range candidates {
		if (unicode.IsLetter(r) || unicode.IsDigit(r)) && !used[string(r)] {
			return string(r)
		}
	}
	for number := 1; ; number++ {
		if suffix := strconv.Itoa(number); !used[suffix] {
			return suffix
		}
	}
}

// commonPrefixLength counts runes.
func commonPrefixLength(a, b string) (length int) {
	for x, y := []rune(a), []rune(b); length < min(len(x), len(y)) && x[length] == y[length]; {
		length++
	}
	return length
}

// listNames returns the distinct names of objects, in order of appearance.
func listNames(objects []lrm.Object) (names []string) {
	for _, object := range objects {
		if !slices.Contains(names, object.Name) {
			names = append(names, object.Name)
		}
	}
	return names
}

// legendEntries returns an entry for each name of objects, unless the badge is that name.
func (b badgeSet) legendEntries(objects []lrm.Object) (entries []string) {
	for _, name := range listNames(objects) {
		if !strings.EqualFold(b[name], name) {
			entries = append(entries, b[name]+" "+name)
		}
	}
	return entries
}

func positionOf(object lrm.Object) lrm.Position {
	return lrm.Position{X: float64(object.Column), Y: float64(object.Row)}
}

func listPositions(objects []lrm.Object) (positions []lrm.Position) {
	for _, object := range objects {
		positions = append(positions, positionOf(object))
	}
	return positions
}

func (g gridPlot) addObjects(objects []lrm.Object, badges badgeSet) {
	g.addLayer(func(c gridCanvas) {
		for _, object := range objects {
			center, text := c.toPoint(positionOf(object)), badges[object.Name]
			canvas.DrawShape(c.Canvas, canvas.Circle(center, 0.44*c.unit), badgeColor, draw.LineStyle{Color: canvas.ForegroundColor, Width: 0.5})
			style := canvas.TextStyle(0.66*c.unit, canvas.ForegroundColor)
			scale := min(1, 0.64*c.unit/style.Width(text)) // to fit the circle
			style.Font.Size *= scale
			c.FillText(style, center.Add(vg.Point{Y: 0.09 * c.unit * scale}), text)
		}
	})
}

// addAgent draws the agent as a dot. On one of objects it draws a ring instead, which leaves the badge visible.
func (g gridPlot) addAgent(position lrm.Position, fill color.Color, objects []lrm.Object) {
	isOnObject := slices.Contains(listPositions(objects), position)
	g.addLayer(func(c gridCanvas) {
		if center := c.toPoint(position); isOnObject {
			c.SetLineStyle(draw.LineStyle{Color: fill, Width: 0.2 * c.unit})
			c.Stroke(canvas.Circle(center, 0.54*c.unit))
		} else {
			canvas.DrawShape(c.Canvas, canvas.Circle(center, 0.32*c.unit), fill, draw.LineStyle{Color: canvas.White, Width: 0.8})
		}
	})
}
