package envs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lrm-go/rewardmachines/lrm"
)

// The limits of a text map. [ParseMap] returns an error beyond them.
const (
	MaxMapText = 1 << 20 // bytes
	MaxMapSide = 256     // rows, and columns
	MaxSymbols = 128     // symbols defined in the legend
)

// The symbols that need no entry in the legend.
const (
	wallSymbol     = '#'
	startSymbol    = '@'
	doorwaySymbol  = '+'
	builtInSymbols = "#@+. "
)

// ParseMap returns the grid world that text describes: a grid, a blank line and a legend.
//
//	#########
//	#k.+@.D*#
//	#########
//
//	k = key red
//	D = door gate needs=red
//	* = goal coffee reward=1
//
// The grid is a rectangle, in which # is a wall, a dot or a space is floor, @ is
// the start and + is a doorway. Walls, doorways and doors enclose rooms, and the
// agent observes only the room that it is in. The legend gives every other symbol
// a kind and a name, which is also a proposition:
//
//	room    names the room that contains the symbol; NAME holds in that room
//	place   gives reward= on arrival; NAME holds while the agent is on it
//	goal    a place that ends the episode; its default reward is 1
//	key     is picked up on arrival; NAME holds while it is visible, has-NAME while it is carried
//	button  opens the doors that need it; NAME holds while the agent is on it
//	door    needs= a key, which it consumes, or a button; NAME holds while it is closed and visible
//	passage is a gap in a wall that takes no step to cross; it has no proposition
//
// With count=N, each episode has N of the objects with that symbol, drawn at random.
// The legend may also have these settings:
//
//	slip    the probability that a move fails; default 0
//	steps   the step at which an episode is cut off; default 1000
//	carry   the maximum number of keys carried; default unlimited
//	hide    propositions to omit from labels and observations
//	observe room, the default, or position: only the agent's row and column, each one-hot
//	task    places to visit, as in (coffee | mail) > office
//
// In a task, x > y means x and then y, x | y means both in any order, and > binds more
// tightly. A visit out of order is ignored. Completing the task gives reward 1 and ends
// the episode, and nothing shows its progress. The environment is an [lrm.Solved] if it
// has a task, no keys, doors, count= or other rewards, and labels that identify the task's places.
func ParseMap(text string) (lrm.EnvFactory, error) {
	if len(text) > MaxMapText {
		return nil, fmt.Errorf("the map exceeds the limit of %d bytes", MaxMapText)
	}
	m := &textMap{legend: newLegend(), itemIndexAt: map[cell]int{}}
	if err := m.parseLines(text); err != nil {
		return nil, err
	}
	if err := m.buildLayout(); err != nil {
		return nil, err
	}
	return m.newEnv, nil
}

// ReadMap calls [ParseMap] on the contents of the file at path.
func ReadMap(path string) (lrm.EnvFactory, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), MaxMapText+1))
	if err != nil {
		return nil, err
	}
	newEnv, err := ParseMap(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return newEnv, nil
}

// A textMap is a parsed map. It is immutable after buildLayout, so its environments share it.
type textMap struct {
	*legend
	grid        [][]rune
	firstLine   int // the line number of grid[0]
	indent      int // the number of leading spaces and tabs that were removed from each row
	width       int // of the widest row, without trailing whitespace
	layout      *gridLayout
	items       []item
	itemIndexAt map[cell]int

	// The solution of the task, if solveTask has computed one.
	perfectMachine *lrm.Machine
	optimalActions [][]int8
}

// An item is one occurrence in the grid of a symbol that the legend defines.
type item struct {
	*legendEntry
	position cell
}

func (m *textMap) newEnv() lrm.Env {
	world := newGridWorld(m.layout, textMapState{textMap: m})
	switch {
	case m.task == nil:
		return world
	case m.perfectMachine == nil:
		return &taskWorld{gridWorld: world}
	}
	return solvedTaskWorld{&taskWorld{gridWorld: world}}
}

// parseLines reads the grid and the legend. The grid ends at a blank line, or at a line that contains =.
func (m *textMap) parseLines(text string) error {
	inLegend := false
	for i, untrimmed := range splitLines(text) {
		var err error
		switch line := strings.TrimRight(untrimmed, " \t"); {
		case !utf8.ValidString(line):
			err = errors.New("invalid UTF-8")
		case line == "":
			inLegend = m.grid != nil
		case inLegend || m.grid != nil && strings.Contains(line, "="):
			inLegend, err = true, m.parseLine(i+1, line)
		case len(m.grid) == MaxMapSide || utf8.RuneCountInString(line) > MaxMapSide:
			err = fmt.Errorf("the grid exceeds the limit of %d rows and columns", MaxMapSide)
		default:
			m.firstLine, m.grid = i+1-len(m.grid), append(m.grid, []rune(untrimmed))
			m.width = max(m.width, utf8.RuneCountInString(line))
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

// splitLines splits text at each LF, CRLF or lone CR.
func splitLines(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, strings.Split(strings.TrimRight(line, "\r"), "\r")...)
	}
	return lines
}

// errorAt returns an error that starts with the line and column of c in the text.
func (m *textMap) errorAt(c cell, format string, args ...any) error {
	return fmt.Errorf("line %d, column %d: %s", m.firstLine+c.row, m.indent+c.column+1, fmt.Sprintf(format, args...))
}

// symbolAt returns the symbol at c, or wallSymbol if c is outside the grid.
func (m *textMap) symbolAt(c cell) rune {
	if c.row < 0 || c.row >= len(m.grid) || c.column < 0 || c.column >= len(m.grid[c.row]) {
		return wallSymbol
	}
	return m.grid[c.row][c.column]
}

// hasKind reports whether the legend gives that kind to the symbol at c.
func (m *textMap) hasKind(c cell, kind itemKind) bool {
	entry := m.entryBySymbol[m.symbolAt(c)]
	return entry != nil && entry.kind == kind
}

func (m *textMap) buildLayout() error {
	m.layout = &gridLayout{slipProbability: m.slipProbability, maxSteps: m.maxSteps, positionOnly: m.positionOnly}
	for _, stage := range []func() error{m.trimGrid, m.findItems, m.validateEntries, m.findPassages, m.findRooms, m.collectPropositions, m.solveTask} {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

// trimGrid removes the rows' common indentation, as in an indented Go string, and the
// whitespace beyond the widest row. It returns an error unless the result is a rectangle.
func (m *textMap) trimGrid() error {
	m.indent = m.width
	for _, row := range m.grid {
		m.indent = min(m.indent, slices.IndexFunc(row, func(symbol rune) bool { return symbol != ' ' && symbol != '\t' }))
	}
	for i, row := range m.grid {
		if m.grid[i] = row[m.indent:min(len(row), m.width)]; i > 0 && len(m.grid[i]) != len(m.grid[i-1]) {
			return fmt.Errorf("line %d has %d columns, but line %d has %d: all rows must have the same width, so pad the shorter ones with #",
				m.firstLine+i, len(m.grid[i]), m.firstLine+i-1, len(m.grid[i-1]))
		}
	}
	m.width -= m.indent
	return nil
}

// findItems sets m.items and the start.
func (m *textMap) findItems() error {
	hasStart := false
	for row := range m.grid {
		for column, symbol := range m.grid[row] {
			switch c, entry := (cell{row, column}), m.entryBySymbol[symbol]; {
			case entry != nil:
				m.itemIndexAt[c], entry.itemIndices = len(m.items), append(entry.itemIndices, len(m.items))
				m.items = append(m.items, item{entry, c})
			case symbol == startSymbol && hasStart:
				return m.errorAt(c, "the grid has a second start")
			case symbol == startSymbol:
				m.layout.start, hasStart = c, true
			case !strings.ContainsRune(builtInSymbols, symbol):
				return m.errorAt(c, "the legend does not define the symbol %q", symbol)
			}
		}
	}
	if !hasStart {
		return errors.New("the grid has no start: add an @")
	}
	return nil
}

// findPassages sets the layout's passages. The agent cannot turn in one, so each must be a gap in a wall.
func (m *textMap) findPassages() error {
	m.layout.passages = map[cell]bool{}
	for _, item := range m.items {
		if item.kind != passageKind {
			continue
		}
		hasWall := func(action int) bool { return m.symbolAt(item.position.neighbor(action)) == wallSymbol }
		if inWall := hasWall(Up) && hasWall(Down) || hasWall(Left) && hasWall(Right); !inWall {
			return m.errorAt(item.position, "a passage needs walls on two opposite sides")
		}
		m.layout.passages[item.position] = true
	}
	return nil
}

// findRooms flood-fills the grid from the start, one room at a time. A door is the
// last cell of the room before it, so that it is visible while closed. A doorway
// is the first cell of the room after it. Unreachable floor becomes wall.
func (m *textMap) findRooms() error {
	layout := m.layout
	for range m.grid {
		layout.rooms = append(layout.rooms, slices.Repeat([]int{lrm.Wall}, m.width))
	}
	for entrances := []cell{layout.start}; len(entrances) > 0; entrances = entrances[1:] {
		if layout.roomAt(entrances[0]) == lrm.Wall {
			entrances = append(entrances, m.fillRoom(entrances[0])...)
		}
	}
	for _, item := range m.items {
		switch room := layout.roomAt(item.position); {
		case room == lrm.Wall:
			return m.errorAt(item.position, "the %s %s is unreachable from the start", item.kind, item.name)
		case item.kind != roomKind:
		case layout.roomNames[room] != "" && layout.roomNames[room] != item.name:
			return m.errorAt(item.position, "%s and %s name the same room: separate them with a doorway, +", layout.roomNames[room], item.name)
		default:
			layout.roomNames[room] = item.name
		}
	}
	return nil
}

// fillRoom assigns a new room index to the floor connected to entrance, and returns the entrances of the adjacent rooms.
func (m *textMap) fillRoom(entrance cell) (nextEntrances []cell) {
	layout := m.layout
	room := len(layout.roomNames)
	layout.roomNames, layout.rooms[entrance.row][entrance.column] = append(layout.roomNames, ""), room
	for queue := []cell{entrance}; len(queue) > 0; queue = queue[1:] {
		atDoor, atDoorway := m.hasKind(queue[0], doorKind), m.symbolAt(queue[0]) == doorwaySymbol
		for action := range gridActionNames {
			switch next := queue[0].neighbor(action); {
			case m.symbolAt(next) == wallSymbol || layout.roomAt(next) != lrm.Wall:
			case atDoor && !m.hasKind(next, doorKind) || !atDoorway && m.symbolAt(next) == doorwaySymbol:
				nextEntrances = append(nextEntrances, next)
			default:
				layout.rooms[next.row][next.column], queue = room, append(queue, next)
			}
		}
	}
	return nextEntrances
}

// collectPropositions sets the layout's object names and propositions.
func (m *textMap) collectPropositions() error {
	var objectNames, propositions []string
	for _, entry := range m.entries {
		if entry.isObject() {
			objectNames, propositions = append(objectNames, entry.name), append(propositions, entry.name)
		}
		if entry.kind == keyKind {
			propositions = append(propositions, carriedPrefix+entry.name)
		}
	}
	propositions = sortedSet(propositions)
	for _, name := range m.hiddenPropositions {
		if !slices.Contains(propositions, name) {
			return fmt.Errorf("cannot hide %.40q: the objects' propositions are %v", name, propositions)
		}
	}
	m.layout.objectNames, m.layout.propositions = sortedSet(objectNames), m.removeHidden(propositions)
	return nil
}
