package envs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A registryEntry is a task without parameters, or a family of tasks with one integer parameter.
type registryEntry struct {
	factory lrm.EnvFactory // nil for a family

	newFactory    func(parameter int) (lrm.EnvFactory, error)
	parameterName string
	defaultValue  int
}

var registry = map[string]registryEntry{
	"cookie":     {factory: Cookie},
	"gravity":    {factory: Gravity},
	"keys":       {factory: Keys},
	"symbol":     {factory: Symbol},
	"three-keys": {factory: ThreeKeys},
	"tiger":      {factory: Tiger},

	"craft":           {newFactory: func(task int) (lrm.EnvFactory, error) { return Craft(task, 0) }, parameterName: "TASK", defaultValue: 10},
	"memory-corridor": {newFactory: MemoryCorridor, parameterName: "PERCENT", defaultValue: 10},
	"memory-length":   {newFactory: MemoryLength, parameterName: "LENGTH", defaultValue: 10},
	"office":          {newFactory: Office, parameterName: "TASK", defaultValue: 3},
	"repeat-first":    {newFactory: RepeatFirst, parameterName: "DECKS", defaultValue: 1},
	"repeat-previous": {newFactory: RepeatPrevious, parameterName: "K", defaultValue: 4},
	"tmaze":           {newFactory: TMaze, parameterName: "LENGTH", defaultValue: 5},
	"water":           {newFactory: func(task int) (lrm.EnvFactory, error) { return Water(task, 0) }, parameterName: "TASK", defaultValue: 10},
	"water-random":    {newFactory: RandomStartWater, parameterName: "TASK", defaultValue: 1},
}

// Names returns the names of the built-in tasks in ascending order, without parameters.
func Names() []string { return slices.Sorted(maps.Keys(registry)) }

// NamePatterns returns [Names] with their optional parameters, as in tmaze[-LENGTH], for usage messages.
func NamePatterns() []string {
	patterns := Names()
	for i, name := range patterns {
		if parameterName := registry[name].parameterName; parameterName != "" {
			patterns[i] += "[-" + parameterName + "]"
		}
	}
	return patterns
}

// Named returns the built-in task called name. A task's parameter follows a hyphen,
// as in tmaze-30. The defaults are craft-10 (always with mapSeed 0), memory-corridor-10,
// memory-length-10, office-3, repeat-first-1, repeat-previous-4, tmaze-5, water-10 (always
// with startSeed 0) and water-random-1.
func Named(name string) (lrm.EnvFactory, error) {
	if entry, found := registry[name]; found {
		if entry.factory != nil {
			return entry.factory, nil
		}
		return entry.newFactory(entry.defaultValue)
	}
	family, suffix, _ := strings.CutLast(name, "-")
	if parameter, err := strconv.Atoi(suffix); err == nil && registry[family].newFactory != nil {
		return registry[family].newFactory(parameter)
	}
	return nil, fmt.Errorf("unknown domain %q: choose from %s", name, strings.Join(NamePatterns(), ", "))
}
