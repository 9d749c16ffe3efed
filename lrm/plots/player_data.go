package plots

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/lrm-go/rewardmachines/lrm"
)

// playerData is the input of player.js.
type playerData struct {
	Title       string         `json:"title"`
	View        string         `json:"view"` // player.html
	Diagram     *playerDiagram `json:"diagram"`
	Scene       *playerScene   `json:"scene"` // nil if the film has no positions
	StateColors []string       `json:"stateColors"`
	ActionNames []string       `json:"actionNames"`
	ValuesTitle string         `json:"valuesTitle"`
	FirstStep   int            `json:"firstStep"`

	// Each of these has an entry for each frame. Values and PolicyStates may be nil.
	Labels       indexedList[string] `json:"labels"`
	States       []int               `json:"states"`
	Actions      []int               `json:"actions"`
	Rewards      []float64           `json:"rewards"`
	Values       [][]float32         `json:"values"`
	PolicyStates []int               `json:"policyStates"`
}

// An indexedList stores each sequence of equal items once.
type indexedList[T any] struct {
	Items   []T   `json:"items"`
	Indexes []int `json:"indexes"`
}

// add appends an item, which it takes from newItem if isChanged is set, and otherwise repeats.
func (l *indexedList[T]) add(isChanged bool, newItem func() T) {
	if isChanged || len(l.Items) == 0 {
		l.Items = append(l.Items, newItem())
	}
	l.Indexes = append(l.Indexes, len(l.Items)-1)
}

// A playerImage is a plot that the script draws over.
type playerImage struct {
	URL  string     `json:"url"`
	Size imagePoint `json:"size"`
}

// An imagePoint is x and y in points, from the top left of a playerImage.
type imagePoint [2]float64

func newPlayerImage(p *plot.Plot) (playerImage, error) {
	width, height := pageSize(p)
	url, err := encodeDataURL(p)
	return playerImage{url, imagePoint{float64(width), float64(height)}}, err
}

// toImagePoint converts a point of a page, and rounds it to shorten its JSON.
func toImagePoint(point vg.Point, pageHeight vg.Length) imagePoint {
	return imagePoint{math.Round(10*float64(point.X)) / 10, math.Round(10*float64(pageHeight-point.Y)) / 10}
}

// A playerScene is an image of the map or the plane, with what moves over it.
type playerScene struct {
	Image    playerImage                `json:"image"`
	CellSize float64                    `json:"cellSize"`
	Agent    []imagePoint               `json:"agent"`
	Objects  indexedList[[]sceneObject] `json:"objects"`
}

type sceneObject struct {
	Badge  string     `json:"badge"`
	Center imagePoint `json:"center"`
}

// A playerDiagram is an image of a machine, with the circle of each state by its name.
type playerDiagram struct {
	Image   playerImage            `json:"image"`
	Circles map[string]stateCircle `json:"circles"`
}

type stateCircle struct {
	Center imagePoint `json:"center"`
	Radius float64    `json:"radius"`
}

func (p *Player) encode(machineDiagram *plot.Plot) (*playerData, error) {
	diagramImage, err := newPlayerImage(machineDiagram)
	if err != nil {
		return nil, err
	}
	frames := p.Film.Frames
	data := &playerData{Title: p.Title, View: playerView, ActionNames: p.actionNames, FirstStep: frames[0].Time}
	data.Diagram = &playerDiagram{diagramImage, findNamedCircles(machineDiagram)}
	for u := range palette {
		c := Color(u)
		data.StateColors = append(data.StateColors, fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
	}
	for t, frame := range frames {
		data.Labels.add(t > 0 && frame.Label != frames[t-1].Label, frame.Label.String)
		data.States, data.Actions, data.Rewards = append(data.States, frame.State), append(data.Actions, frame.Action), append(data.Rewards, frame.Reward)
	}
	if err := p.encodeValues(data); err != nil {
		data.ValuesTitle, data.Values, data.PolicyStates = "No action values: "+err.Error(), nil, nil
	}
	if p.Film.hasPositions() {
		data.Scene, err = newPlayerScene(p.Film)
	}
	return data, err
}

// encodeValues sets the action values of data, and the policy's states if they differ from the episode's.
func (p *Player) encodeValues(data *playerData) error {
	if p.valuesErr != nil {
		return p.valuesErr
	}
	if data.ValuesTitle = valuesTitle; !slices.Equal(p.policyStates, data.States) {
		data.PolicyStates = p.policyStates
	}
	for t, values := range p.values {
		data.Values = append(data.Values, make([]float32, len(values)))
		for action, value := range values {
			if data.Values[t][action] = float32(value); !(math.Abs(value) <= math.MaxFloat32) {
				return fmt.Errorf("at step %d, they are %v", p.Film.Frames[t].Time, values)
			}
		}
	}
	return nil
}

func newPlayerScene(film *Film) (scene *playerScene, err error) {
	objects := film.collectObjects()
	badges := assignBadges(objects)
	var background *plot.Plot
	if scene = (&playerScene{CellSize: largeCellSize}); film.hasMap() {
		g := newGridPlot("", film.Map, largeCellSize, whiteFloor)
		g.setLegend(slices.Concat([]string{"● agent"}, badges.legendEntries(objects), g.addRoomNames(listPositions(objects))))
		background, scene.CellSize = g.Plot, float64(g.cellSize)
	} else {
		background = newPlanePlot("", film, 0, -1)
	}
	_, height := pageSize(background)
	// The transform from positions to points is known only while the plot is drawn.
	background.Add(plotterFunc(func(c draw.Canvas, p *plot.Plot) {
		toX, toY := p.Transforms(&c)
		toPoint := func(position lrm.Position) imagePoint {
			return toImagePoint(vg.Point{X: toX(position.X), Y: toY(position.Y)}, height)
		}
		for t, frame := range film.Frames {
			scene.Agent = append(scene.Agent, toPoint(frame.Position))
			scene.Objects.add(t > 0 && !slices.Equal(frame.Objects, film.Frames[t-1].Objects), func() []sceneObject {
				visible := []sceneObject{}
				for _, object := range frame.Objects {
					visible = append(visible, sceneObject{badges[object.Name], toPoint(positionOf(object))})
				}
				return visible
			})
		}
	}))
	scene.Image, err = newPlayerImage(background)
	return scene, err
}

// findNamedCircles records the drawing of p, and returns each circle by the text that is drawn directly after it.
func findNamedCircles(p *plot.Plot) map[string]stateCircle {
	type transform struct {
		offset vg.Point
		scale  vg.Length
	}
	var recording recorder.Canvas
	width, height := pageSize(p)
	drawCentered(p, &recording, vg.Rectangle{Max: vg.Point{X: width, Y: height}})
	circles, stack := map[string]stateCircle{}, []transform{{scale: 1}}
	var latest *stateCircle // if the latest filled shape is a circle
	for _, action := range recording.Actions {
		switch current := &stack[len(stack)-1]; action := action.(type) {
		case *recorder.Push:
			stack = append(stack, *current)
		case *recorder.Pop:
			stack = stack[:len(stack)-1]
		case *recorder.Translate:
			current.offset = current.offset.Add(action.Point.Scale(current.scale))
		case *recorder.Scale:
			current.scale *= vg.Length(action.X)
		case *recorder.Fill:
			latest = nil
			if i := slices.IndexFunc(action.Path, func(c vg.PathComp) bool { return c.Type == vg.ArcComp }); i >= 0 {
				arc := action.Path[i]
				latest = &stateCircle{toImagePoint(current.offset.Add(arc.Pos.Scale(current.scale)), height), float64(arc.Radius * current.scale)}
			}
		case *recorder.FillString:
			if latest != nil {
				circles[action.String], latest = *latest, nil
			}
		}
	}
	return circles
}
