package qnet

import (
	"iter"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A layout is the shape of a network's inputs and outputs.
type layout struct {
	heads    int // stacked networks: one for each machine state, or one in all
	oneHot   int // inputs for the machine state, after the observation's; 0 if each state has a head
	features int
	actions  int
}

// key identifies the input of a query.
func (l *layout) key(q qlearning.Query) int {
	if l.oneHot > 0 {
		return q.ID*l.oneHot + q.State
	}
	return q.ID
}

// groupValues yields the value of each input group for a query. It may omit zeros.
func (l *layout) groupValues(groups *inputGroups, q qlearning.Query) iter.Seq2[int, float32] {
	return func(yield func(int, float32) bool) {
		if q.Observation == nil {
			for i, frame := range q.Frames {
				groupOf, previous := groups.groupOf[i*l.features/len(q.Frames):], zeroGroup
				for _, e := range frame {
					g := groupOf[e.Index]
					if g != previous && !yield(g, e.Value) { // adjacent entries mostly share a group
						return
					}
					previous = g
				}
			}
			return
		}
		for g, i := range groups.firstInput {
			var x float32
			if i < l.features {
				x = q.Observation[i]
			} else if i-l.features == q.State {
				x = 1
			}
			if !yield(g, x) {
				return
			}
		}
	}
}

// A batch lists the distinct inputs of some queries.
type batch struct {
	layout
	inputs     []qlearning.Query
	indexByKey []int // 1 + the index in inputs, or 0
}

func (b *batch) reset() {
	for _, input := range b.inputs {
		b.indexByKey[b.key(input)] = 0
	}
	b.inputs = b.inputs[:0]
}

func (b *batch) contains(q qlearning.Query) bool {
	key := b.key(q)
	return key < len(b.indexByKey) && b.indexByKey[key] > 0
}

func (b *batch) containsObservation(id int) bool {
	return slices.ContainsFunc(b.inputs, func(q qlearning.Query) bool { return q.ID == id })
}

// index returns the position of a query's input in the batch.
func (b *batch) index(q qlearning.Query) int { return b.indexByKey[b.key(q)] - 1 }

func (b *batch) add(q qlearning.Query) {
	key := b.key(q)
	if key >= len(b.indexByKey) {
		b.indexByKey = qlearning.Extend(b.indexByKey, key+1)
	}
	if b.indexByKey[key] == 0 {
		b.inputs = append(b.inputs, q)
		b.indexByKey[key] = len(b.inputs)
	}
}

// matches reports whether the batch is the one that adding the targets in order would build.
func (b *batch) matches(targets []qlearning.Target) bool {
	seen := 0
	for _, t := range targets {
		if !b.contains(t.Query) || b.index(t.Query) > seen {
			return false
		}
		seen = max(seen, b.index(t.Query)+1)
	}
	return seen == len(b.inputs)
}

// rowCount is the number of inputs, rounded up so that few shapes are compiled. The
// rounding is finest up to the paper's 32 observations, their 32 successors and one to act on.
func (b *batch) rowCount() int {
	switch n := len(b.inputs); {
	case n <= 1:
		return 1
	case n <= 68:
		return roundUp(n, 4)
	default:
		return roundUp(n, 32)
	}
}

// offset returns where a query's actions start in an array [heads, rows, actions].
func (b *batch) offset(q qlearning.Query, rows int) int {
	if b.oneHot > 0 {
		return b.index(q) * b.actions
	}
	return (q.State*rows + b.index(q)) * b.actions
}

// aggregateTargets writes the mean and the number of the targets of each value
// into zeroed arrays [heads, rows, actions]. Those give the same gradient as the targets.
func (b *batch) aggregateTargets(means, counts []float32, targets []qlearning.Target, rows int) {
	for _, t := range targets {
		i := b.offset(t.Query, rows) + t.Action
		counts[i]++
		means[i] += (t.Value - means[i]) / counts[i]
	}
}
