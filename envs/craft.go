package envs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

var craftTasks = [...]string{
	"a > b",
	"a > c",
	"d > e",
	"d > b",
	"(a | f) > e",
	"(a > b | d) > c",
	"(a > c | f) > b",
	"(a | f) > c",
	"(a | f) > e > g",
	"(a > c | f) > b > h",
}

// Craft returns one of the tasks 1 to 10 of the Craft world (Toro Icarte et al., ICML 2018).
// The agent starts in the middle of an open 39 × 39 grid, and must visit objects in an
// order. mapSeed determines the objects' cells, which are the same in every episode.
// Completing the task gives reward 1 and ends the episode. The agent observes its position,
// but not the task's progress. Moves are deterministic, and an episode is cut off after 1,000 steps.
//
// The propositions are a to h: the object in the agent's cell.
func Craft(task int, mapSeed uint64) (lrm.EnvFactory, error) {
	if err := validate.InRange("the Craft task", task, 1, len(craftTasks)); err != nil {
		return nil, err
	}
	return ParseMap(generateCraftMap(mapSeed) + "task = " + craftTasks[task-1])
}

// generateCraftMap returns a text map, without a task, whose objects are in uniformly random cells.
func generateCraftMap(seed uint64) string {
	const (
		side    = 39
		objects = "aaaaabbccdddddeefffffgghh"
	)
	cells := []byte(objects + strings.Repeat(".", side*side-len(objects)-1))
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	cells = slices.Insert(cells, len(cells)/2, startSymbol)

	var text strings.Builder
	border := strings.Repeat("#", side+2)
	fmt.Fprintln(&text, border)
	for row := range slices.Chunk(cells, side) {
		fmt.Fprintf(&text, "#%s#\n", row)
	}
	fmt.Fprintln(&text, border)
	for _, name := range slices.Compact([]rune(objects)) {
		fmt.Fprintf(&text, "%c = place %[1]c\n", name)
	}
	fmt.Fprintln(&text, "observe = position")
	return text.String()
}
