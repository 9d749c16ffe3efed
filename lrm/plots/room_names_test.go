package plots

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestMap_OneCellRooms(t *testing.T) {
	// Neither wall beside the middle room is wide enough for its name.
	newEnv := parseMap("################\n#.AD.+B+C.....@#\n################\n\nA = room den\nD = place desk\nB = room conservatory\nC = room hall\n")
	expectTexts(t, Map("", newEnv()), "den", "hall", "1", "● agent    D desk    room 1: conservatory")
}

func TestAddRoomNames_TextStaysOnWalls(t *testing.T) {
	// Some lengths nearly fill a whole number of cells.
	m := lrm.Map{Rooms: [][]int{{0, lrm.Wall, lrm.Wall, 1}}}
	for length := 1; length < 30; length++ {
		m.RoomNames = []string{strings.Repeat("l", length), ""}
		g := newGridPlot("", m, largeCellSize, func(lrm.Position) color.Color { return Color(0) })
		expected := Image(g.Plot)
		g.addRoomNames(nil)
		actual, floor := Image(g.Plot), findColorBounds(expected, Color(0))
		for y := floor.Min.Y; y < floor.Max.Y; y++ {
			for x := int((margin + 3*g.cellSize).Dots(dpi)) + 1; x < floor.Max.X; x++ {
				if actual.RGBAAt(x, y) != expected.RGBAAt(x, y) {
					t.Fatalf("a name of %d letters covers the next room at (%d, %d)", length, x, y)
				}
			}
		}
	}
}

func TestLayOutRoomNames_NoOverlaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		m := lrm.Map{Rooms: make([][]int, 1+rng.IntN(8))}
		for y := range m.Rooms {
			m.Rooms[y] = slices.Repeat([]int{lrm.Wall}, 12)
			for x := range m.Rooms[y] {
				if rng.IntN(6) == 0 { // a room of one cell
					m.Rooms[y][x], m.RoomNames = len(m.RoomNames), append(m.RoomNames, strings.Repeat("x", 1+rng.IntN(4)))
				}
			}
		}
		labels := layOutRoomNames(m, nil, func(name string) int { return len(name) })
		if len(labels) != len(m.RoomNames) {
			t.Fatalf("%d rooms have %d labels", len(m.RoomNames), len(labels))
		}
		covered := map[image.Point]bool{}
		for room, label := range labels {
			x, y := int(label.start.X), int(label.start.Y)
			if label.length == 0 && m.Rooms[y][x] != room {
				t.Fatalf("in %v, the number of room %d is outside it: %+v", m.Rooms, room, label)
			}
			for i := range label.length {
				if m.Rooms[y][x+i] != lrm.Wall || covered[image.Pt(x+i, y)] {
					t.Fatalf("in %v, %+v covers a room or another label", m.Rooms, label)
				}
				covered[image.Pt(x+i, y)] = true
			}
		}
	}
}
