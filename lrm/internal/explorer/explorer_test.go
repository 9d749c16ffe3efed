package explorer_test

import (
	"bytes"
	"encoding/gob"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/explorer"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

const (
	rowCount, columnCount = 3, 40
	cellCount             = rowCount * columnCount
)

// A walk is a sequence of episodes on a grid, in which one move in five goes in a random direction.
type walk struct {
	rng       *rand.Rand
	labels    map[int32]lrm.Label // by cell
	fatalCell int32               // entering it ends the episode; -1 if there is none
	cell      int32
}

func newWalk(seed uint64) *walk { return &walk{rng: rand.New(rand.NewPCG(seed, 0)), fatalCell: -1} }

// step lets e act, or takes a random action if e is nil. It returns the cell that is reached.
func (w *walk) step(e *explorer.Explorer) int32 {
	action := w.rng.IntN(4)
	if e != nil {
		action = e.Act(w.cell, 0, w.rng)
	}
	direction := action
	if w.rng.IntN(5) == 0 {
		direction = w.rng.IntN(4)
	}
	row := min(max(w.cell/columnCount+[]int32{-1, 0, 1, 0}[direction], 0), rowCount-1)
	column := min(max(w.cell%columnCount+[]int32{0, 1, 0, -1}[direction], 0), columnCount-1)
	from, to := w.cell, row*columnCount+column
	experience := lrm.Experience{Action: action, NextLabel: w.labels[to]}
	if w.cell = to; to == w.fatalCell {
		w.cell, experience.Status = 0, lrm.Terminal
	}
	if e != nil {
		e.Observe(from, to, experience)
	}
	return to
}

func (w *walk) takeSteps(e *explorer.Explorer, stepCount int) (cells []int32) {
	for range stepCount {
		cells = append(cells, w.step(e))
	}
	return cells
}

// countStepsToCover returns the number of steps until every cell is visited, or a timeout: the
// explorer does not seek a cell if each move toward it slipped to another on its first attempt.
func countStepsToCover(w *walk, e *explorer.Explorer) (stepCount int) {
	for visited := map[int32]bool{}; len(visited) < cellCount && stepCount < 50_000; stepCount++ {
		visited[w.step(e)] = true
	}
	return stepCount
}

func TestAct_CoversSlipperyGridFasterThanRandom(t *testing.T) {
	var directedCounts, randomCounts []int
	for seed := range uint64(11) {
		directedCounts = append(directedCounts, countStepsToCover(newWalk(seed), explorer.New(4)))
		randomCounts = append(randomCounts, countStepsToCover(newWalk(seed), nil))
	}
	slices.Sort(directedCounts)
	slices.Sort(randomCounts)
	if directedMedian, randomMedian := directedCounts[5], randomCounts[5]; 3*directedMedian > randomMedian {
		t.Errorf("the median is %d directed steps and %d random ones, expected under a third", directedMedian, randomMedian)
	}
}

func TestAct_AlternatesBetweenDistantLabels(t *testing.T) {
	countAlternations := func(e *explorer.Explorer) int {
		w := newWalk(1)
		w.labels = map[int32]lrm.Label{0: lrm.NewLabel("west"), cellCount - 1: lrm.NewLabel("east")}
		return len(slices.Compact(slices.DeleteFunc(w.takeSteps(e, 30_000), func(cell int32) bool { return w.labels[cell] == lrm.Label{} })))
	}
	if directedCount, randomCount := countAlternations(explorer.New(4)), countAlternations(nil); directedCount < 10*randomCount {
		t.Errorf("the explorer alternates %d times, and a random policy %d times", directedCount, randomCount)
	}
}

func TestAct_AvoidsLabelThatEndsEpisodes(t *testing.T) {
	w := newWalk(1)
	w.labels, w.fatalCell = map[int32]lrm.Label{0: lrm.NewLabel("home"), columnCount - 1: lrm.NewLabel("pit"), cellCount - 1: lrm.NewLabel("exit")}, columnCount-1
	visitCounts := map[int32]int{}
	for _, cell := range slices.Compact(w.takeSteps(explorer.New(4), 30_000)) {
		visitCounts[cell]++
	}
	if pitCount, exitCount := visitCounts[w.fatalCell], visitCounts[cellCount-1]; pitCount == 0 || 3*pitCount > exitCount {
		t.Errorf("the explorer entered the pit %d times, and the equally distant exit %d times", pitCount, exitCount)
	}
}

func TestDecode_ContinuesAsOriginal(t *testing.T) {
	walks := [2]*walk{newWalk(1), newWalk(1)}
	for _, w := range walks {
		w.labels, w.fatalCell = map[int32]lrm.Label{3: lrm.NewLabel("a"), 50: lrm.NewLabel("b"), 90: lrm.NewLabel("pit")}, 90
	}
	original, restored := explorer.New(4), explorer.New(4)
	for i := range 100 {
		var file bytes.Buffer
		var stored explorer.Stored
		testkit.Must(0, gob.NewEncoder(&file).Encode(restored.Encode()))
		testkit.Must(0, gob.NewDecoder(&file).Decode(&stored))
		restored = stored.Decode()
		if actual, expected := walks[0].takeSteps(restored, 37), walks[1].takeSteps(original, 37); !slices.Equal(actual, expected) {
			t.Fatalf("after %d steps the decoded explorer visits %v, and the original %v", 37*i, actual, expected)
		}
	}
}
