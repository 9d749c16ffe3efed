package lrm

// The interfaces in this file are optional. Plots use them; no learner or agent does.

// A Position is a point in the plane. On a [Map], X is the column and Y the row, from the top left.
type Position struct{ X, Y float64 }

// Located is an environment that reports its agent's position.
type Located interface{ Position() Position }

// Wall marks the cells of [Map.Rooms] that belong to no room.
const Wall = -1

// A Map is a snapshot of a grid world.
type Map struct {
	Rooms     [][]int // the room of each cell, by row and column, or Wall
	RoomNames []string
	Objects   []Object
}

// An Object is a named item in a cell of a [Map].
type Object struct {
	Name        string
	Row, Column int
}

// Mapped is a grid world that reports its current state, including the objects that the agent cannot observe.
type Mapped interface{ Map() Map }

// A Matrix is one binary layer of a grid world's observation.
type Matrix struct {
	Name string
	Set  []Position // the cells that hold a 1
}

// Layered is a grid world that reports its latest observation as matrices over its [Map].
type Layered interface{ Matrices() []Matrix }
