package envs

import "github.com/lrm-go/rewardmachines/lrm"

// The room indices of the paper's layout.
const (
	northRoom = iota
	hallway
	southRoom
	eastRoom
)

var (
	// doorways holds the cell at which the agent enters each room from the hallway.
	doorways = [...]cell{northRoom: {4, 2}, southRoom: {12, 2}, eastRoom: {8, 7}}
	// spawnPoints are the cells in which cookies and keys appear: two in the north room, then two in the south room.
	spawnPoints = [...]cell{{1, 1}, {1, 3}, {15, 1}, {15, 3}}
)

func roomOfSpawnPoint(index int) int { return [...]int{northRoom, southRoom}[index/2] }

// newPaperLayout returns the layout that the paper's three domains share.
func newPaperLayout(objectNames, propositions []string) *gridLayout {
	return &gridLayout{
		rooms: parseRoomIndices(
			"###############",
			"#000###########",
			"#000###########",
			"#000###########",
			"##0############",
			"##1############",
			"##1#####333333#",
			"##1#####333333#",
			"##111113333333#",
			"##1#####333333#",
			"##1#####333333#",
			"##1############",
			"##2############",
			"#222###########",
			"#222###########",
			"#222###########",
			"###############",
		),
		roomNames: []string{northRoom: "north", hallway: "hallway", southRoom: "south", eastRoom: "east"},
		start:     cell{8, 2}, objectNames: objectNames, propositions: propositions, slipProbability: 0.05, maxSteps: 5000,
	}
}

// parseRoomIndices converts rows of digits and # to room indices and lrm.Wall.
func parseRoomIndices(rows ...string) [][]int {
	rooms := make([][]int, len(rows))
	for row, line := range rows {
		for _, symbol := range line {
			room := int(symbol - '0')
			if symbol == wallSymbol {
				room = lrm.Wall
			}
			rooms[row] = append(rooms[row], room)
		}
	}
	return rooms
}

// findNearestDoorway returns the doorway of the north or the south room, whichever is closer to position.
func findNearestDoorway(position cell) cell {
	if position.column <= 3 && position.row > 8 {
		return doorways[southRoom]
	}
	return doorways[northRoom]
}
