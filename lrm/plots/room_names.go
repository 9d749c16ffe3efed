package plots

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
)

// The space before and after a room's name, in points.
const roomNameIndent, roomNameGap = 3, 1

// A roomLabel is the position of a room's name: on length wall cells, from start
// rightward. If length is 0, no wall fits the name, and start is a cell of the room.
type roomLabel struct {
	name   string
	start  lrm.Position
	length int
}

// addRoomNames writes the name of each room on an adjacent wall, clear of the
// occupied cells. A room with no space there gets a number, and one of legendEntries.
func (g gridPlot) addRoomNames(occupied []lrm.Position) (legendEntries []string) {
	nameStyle := canvas.TextStyle(min(9, 0.8*g.cellSize), canvas.White)
	nameStyle.XAlign = draw.XLeft
	countCells := func(name string) int {
		return int(math.Ceil(float64((roomNameIndent + nameStyle.Width(name) + roomNameGap) / g.cellSize)))
	}
	for _, label := range layOutRoomNames(g.Map, occupied, countCells) {
		if label.length > 0 {
			g.addLayer(func(c gridCanvas) {
				style := nameStyle
				style.Font.Size *= min(1, 1.01*c.cellSize.X/g.cellSize) // the plot may have been resized
				c.FillText(style, c.toPoint(label.start).Add(vg.Point{X: roomNameIndent - c.cellSize.X/2, Y: 1}), label.name)
			})
			continue
		}
		number := strconv.Itoa(len(legendEntries) + 1)
		legendEntries = append(legendEntries, fmt.Sprintf("room %s: %s", number, label.name))
		g.addLayer(func(c gridCanvas) {
			c.FillText(canvas.TextStyle(0.6*c.unit, canvas.ForegroundColor), c.toPoint(label.start).Add(vg.Point{Y: 0.08 * c.unit}), number)
		})
	}
	return legendEntries
}

// layOutRoomNames returns a label for each named room of m. No two labels have a
// cell in common, and none runs above or below another named room.
func layOutRoomNames(m lrm.Map, occupiedCells []lrm.Position, countCells func(name string) int) (labels []roomLabel) {
	layout := roomLayout{m, map[lrm.Position]bool{}}
	for _, cell := range occupiedCells {
		layout.occupied[cell] = true
	}
	cellsByRoom := map[int][]lrm.Position{}
	for cell, room := range floorCells(m) {
		cellsByRoom[room] = append(cellsByRoom[room], cell)
	}
	for room, name := range m.RoomNames {
		cells := cellsByRoom[room]
		if name == "" || len(cells) == 0 {
			continue
		}
		length := countCells(name)
		start, found := layout.reserveWall(room, cells, length)
		if !found {
			firstFree := slices.IndexFunc(cells, func(cell lrm.Position) bool { return !layout.occupied[cell] })
			start, length = cells[max(0, firstFree)], 0
		}
		labels = append(labels, roomLabel{name, start, length})
	}
	return labels
}

// A roomLayout is a map with the cells that labels may no longer use.
type roomLayout struct {
	lrm.Map
	occupied map[lrm.Position]bool
}

// reserveWall finds a row of length wall cells to the right of one of the room's
// cells, above one or below one. It marks them as occupied, and returns the first.
func (l roomLayout) reserveWall(room int, cells []lrm.Position, length int) (start lrm.Position, found bool) {
	for _, offset := range []lrm.Position{{X: 1}, {Y: -1}, {X: float64(1 - length), Y: -1}, {Y: 1}} {
		for _, cell := range cells {
			start = lrm.Position{X: cell.X + offset.X, Y: cell.Y + offset.Y}
			freeCount := 0
			for freeCount < length && l.isFreeWall(int(start.X)+freeCount, int(start.Y), room) {
				freeCount++
			}
			if freeCount == length {
				for i := range length {
					l.occupied[lrm.Position{X: start.X + float64(i), Y: start.Y}] = true
				}
				return start, true
			}
		}
	}
	return start, false
}

// isFreeWall reports whether the name of room may cover the cell at (x, y).
func (l roomLayout) isFreeWall(x, y, room int) bool {
	exists := func(y int) bool { return 0 <= y && y < len(l.Rooms) && 0 <= x && x < len(l.Rooms[y]) }
	isOtherNamedRoom := func(y int) bool {
		if !exists(y) {
			return false
		}
		other := l.Rooms[y][x]
		return other != room && 0 <= other && other < len(l.RoomNames) && l.RoomNames[other] != ""
	}
	return exists(y) && l.Rooms[y][x] == lrm.Wall && !l.occupied[lrm.Position{X: float64(x), Y: float64(y)}] &&
		!isOtherNamedRoom(y-1) && !isOtherNamedRoom(y+1)
}
