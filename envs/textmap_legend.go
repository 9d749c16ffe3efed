package envs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// An itemKind determines the behaviour of a symbol in a text map.
type itemKind string

const (
	roomKind    itemKind = "room"
	placeKind   itemKind = "place"
	goalKind    itemKind = "goal"
	keyKind     itemKind = "key"
	doorKind    itemKind = "door"
	buttonKind  itemKind = "button"
	passageKind itemKind = "passage"
)

var optionsByKind = map[itemKind][]string{
	roomKind:    {},
	placeKind:   {"count", "reward"},
	goalKind:    {"count", "reward"},
	keyKind:     {"count", "reward"},
	doorKind:    {"count", "needs"},
	buttonKind:  {"count"},
	passageKind: {},
}

// A legendEntry is the definition of one symbol, such as "D = door gate needs=red".
type legendEntry struct {
	kind        itemKind
	name        string
	reward      float64
	needs       string // the name of the key or button that opens a door
	count       int    // the number of its items that are present in an episode; 0 means all
	line        int
	itemIndices []int // in textMap.items
}

// isObject reports whether the entry's items appear in observations and on the map.
func (e *legendEntry) isObject() bool { return e.kind != roomKind && e.kind != passageKind }

// A legend holds the symbol definitions and the settings of a text map.
type legend struct {
	entries       []*legendEntry // in the order of the text
	entryBySymbol map[rune]*legendEntry

	slipProbability    float64
	maxSteps           int
	maxCarriedKeys     int
	hiddenPropositions []string
	positionOnly       bool
	task               *orderedTask // or nil
	taskLine           int
}

func newLegend() *legend {
	return &legend{entryBySymbol: map[rune]*legendEntry{}, maxSteps: 1000, maxCarriedKeys: math.MaxInt}
}

// parseLine reads one setting or symbol definition.
func (l *legend) parseLine(line int, text string) (err error) {
	key, value, _ := strings.Cut(text, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	switch key {
	case "slip":
		l.slipProbability, err = parseFloatInRange(key, value, 0, 1)
	case "steps":
		l.maxSteps, err = parsePositiveInt(key, value)
	case "carry":
		l.maxCarriedKeys, err = parsePositiveInt(key, value)
	case "hide":
		l.hiddenPropositions = append(l.hiddenPropositions, strings.Fields(value)...)
	case "observe":
		if l.positionOnly = value == "position"; !l.positionOnly && value != "room" {
			err = fmt.Errorf("observe must be room or position, not %.40q", value)
		}
	case "task":
		if l.task != nil {
			return fmt.Errorf("line %d already sets the task: join the two with > or |", l.taskLine)
		}
		l.taskLine = line
		l.task, err = parseOrderedTask(value)
	default:
		symbol, size := utf8.DecodeRuneInString(key)
		switch {
		case size == 0 || size != len(key) || value == "":
			return fmt.Errorf(`expected a symbol's definition, as in "k = key red", or slip, steps, carry, hide, observe or task, but found %.40q`, text)
		case strings.ContainsRune(builtInSymbols, symbol) || l.entryBySymbol[symbol] != nil:
			return fmt.Errorf("the symbol %q is already defined", symbol)
		case len(l.entries) == MaxSymbols:
			return fmt.Errorf("the legend exceeds the limit of %d symbols", MaxSymbols)
		}
		entry := &legendEntry{line: line}
		l.entryBySymbol[symbol], l.entries = entry, append(l.entries, entry)
		return entry.parseFields(strings.Fields(value))
	}
	return err
}

// parseFields reads KIND [NAME] [OPTION=VALUE]….
func (e *legendEntry) parseFields(fields []string) (err error) {
	e.kind, e.name = itemKind(fields[0]), fields[0]
	options, isKnown := optionsByKind[e.kind]
	if !isKnown {
		return fmt.Errorf("the kind must be room, place, goal, key, door, button or passage, not %.40q", fields[0])
	}
	if fields = fields[1:]; len(fields) > 0 && !strings.Contains(fields[0], "=") {
		e.name, fields = fields[0], fields[1:]
	}
	switch e.kind {
	case goalKind:
		e.reward = 1
	case doorKind:
		e.needs = string(keyKind)
	}
	for _, field := range fields {
		switch option, value, _ := strings.Cut(field, "="); {
		case !slices.Contains(options, option):
			err = fmt.Errorf("a %s takes a one-word name and the options %v, not %.40q", e.kind, options, field)
		case option == "needs":
			e.needs = value
		case option == "count":
			e.count, err = parsePositiveInt(option, value)
		default:
			e.reward, err = parseFloatInRange(option, value, -math.MaxFloat32, math.MaxFloat32)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parseFloatInRange(name, text string, low, high float64) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("%s must be a number, not %.40q", name, text)
	}
	return value, validate.InRange(name, value, low, high)
}

func parsePositiveInt(name, text string) (int, error) {
	value, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%s must be an integer, not %.40q", name, text)
	}
	return value, validate.AtLeast(name, value, 1)
}

// validateEntries returns an error for the first entry that is inconsistent with the grid or with the other entries.
func (l *legend) validateEntries() error {
	for _, entry := range l.entries {
		opensDoor := func(other *legendEntry) bool {
			return other.name == entry.needs && (other.kind == keyKind || other.kind == buttonKind)
		}
		var err error
		switch {
		case len(entry.itemIndices) == 0:
			err = errors.New("its symbol is not in the grid")
		case entry.count > len(entry.itemIndices):
			err = fmt.Errorf("count is %d, but the grid has its symbol %d times", entry.count, len(entry.itemIndices))
		case entry.kind == doorKind && !slices.ContainsFunc(l.entries, opensDoor):
			err = fmt.Errorf("it needs %q, but no key or button has that name", entry.needs)
		}
		if err != nil {
			return fmt.Errorf("line %d: %s %s: %w", entry.line, entry.kind, entry.name, err)
		}
	}
	return nil
}

// removeHidden deletes the hidden propositions from propositions, in place.
func (l *legend) removeHidden(propositions []string) []string {
	return slices.DeleteFunc(propositions, func(name string) bool { return slices.Contains(l.hiddenPropositions, name) })
}
