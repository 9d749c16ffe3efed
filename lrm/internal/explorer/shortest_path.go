package explorer

import (
	"container/heap"
	"math/rand/v2"
)

// findPath sets e.path to a least-cost path to the goal, by Dijkstra's algorithm. It is empty if there is none.
func (e *Explorer) findPath(start int32, rng *rand.Rand) {
	const unreached = 0                             // costs start at 1
	goalCell := int32(len(e.edges) / e.actionCount) // a further cell, to which every goal leads
	e.costs, e.parents = append(e.costs[:0], make([]float32, goalCell+1)...), append(e.parents[:0], make([]move, goalCell+1)...)
	e.path, e.queue, e.costs[start] = e.path[:0], append(e.queue[:0], queueEntry{start, 1}), 1
	relax := func(from move, to int32, cost float32) {
		if cost += e.costs[from.cell]; e.costs[to] == unreached || cost < e.costs[to] {
			e.costs[to], e.parents[to] = cost, from
			e.queue = append(e.queue, queueEntry{to, cost})
			heap.Fix(&e.queue, len(e.queue)-1)
		}
	}
	firstAction := rng.IntN(e.actionCount) // breaks ties
	for len(e.queue) > 0 && e.queue[0].cell != goalCell {
		nearest := e.queue[0]
		if heap.Pop(&e.queue); nearest.cost > e.costs[nearest.cell] {
			continue
		}
		for offset := range e.actionCount {
			action := (firstAction + offset) % e.actionCount
			from, edges, total := move{nearest.cell, int32(action)}, e.edgesOf(nearest.cell, action), int32(0)
			if e.goal.kind == untriedGoal && e.isUntried(nearest.cell, action) {
				relax(from, goalCell, 1)
			}
			for _, next := range edges {
				total += next.count
			}
			for _, next := range edges {
				if cost := float32(total) / float32(next.count); e.goal.isReachedBy(next.nextCell, e.labels[next.labelID].label) {
					relax(from, goalCell, cost)
				} else if next.terminalCount < next.count {
					relax(from, next.nextCell, cost)
				}
			}
		}
	}
	if len(e.queue) == 0 {
		return
	}
	for cell := goalCell; cell != start; cell = e.parents[cell].cell {
		e.path = append(e.path, e.parents[cell])
	}
}

type queueEntry struct {
	cell int32
	cost float32
}

// A priorityQueue is a [heap.Interface]. Its entries are appended and read directly, since Push and Pop would allocate.
type priorityQueue []queueEntry

func (q *priorityQueue) Len() int           { return len(*q) }
func (q *priorityQueue) Less(i, j int) bool { return (*q)[i].cost < (*q)[j].cost }
func (q *priorityQueue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *priorityQueue) Push(entry any)     { *q = append(*q, entry.(queueEntry)) }

func (q *priorityQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
