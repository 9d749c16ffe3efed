package diagram

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/plot/vg"
)

// minimizeCrossings orders the nodes of each column so that few edges cross. It
// applies the barycenter heuristic and then adjacent swaps, with random restarts.
func (l *layout) minimizeCrossings() {
	nodeCount := len(slices.Concat(l.columns...))
	rng := rand.New(rand.NewPCG(0, 0))
	bestColumns, minCrossings := l.columns, -1
	for range min(200, 1+500_000/(nodeCount*nodeCount)) {
		for _, direction := range []int{1, -1, 1, -1} {
			l.sortByBarycenter(direction)
		}
		if nodeCount < 1000 {
			for l.swapAdjacentNodes() {
			}
		}
		if crossings := l.countCrossings(); minCrossings < 0 || crossings < minCrossings {
			bestColumns, minCrossings = nil, crossings
			for _, column := range l.columns {
				bestColumns = append(bestColumns, slices.Clone(column))
			}
		}
		if minCrossings == 0 {
			break
		}
		for _, column := range l.columns {
			rng.Shuffle(len(column), func(i, j int) { column[i], column[j] = column[j], column[i] })
			renumberRows(column)
		}
	}
	l.columns = bestColumns
	for _, column := range l.columns {
		renumberRows(column)
	}
}

func renumberRows(column []*layoutNode) {
	for row, node := range column {
		node.row = row
	}
}

// sortByBarycenter sorts each column by the weighted mean row of its nodes'
// neighbours. It visits the columns rightward if direction is 1, and leftward if it is -1.
func (l *layout) sortByBarycenter(direction int) {
	columns := slices.All(l.columns)
	if direction < 0 {
		columns = slices.Backward(l.columns)
	}
	for _, column := range columns {
		for _, node := range column {
			// The node's own row has a small weight, which breaks ties.
			sum, totalWeight := vg.Length(node.row)/vg.Length(len(column))/100, vg.Length(0.01)
			for _, neighbor := range node.neighbors {
				weight := vg.Length(1)
				if neighbor.column != node.column-direction {
					weight = 0.3 // its column is not sorted yet
				}
				sum += weight * (vg.Length(neighbor.row) + 0.5) / vg.Length(len(l.columns[neighbor.column]))
				totalWeight += weight
			}
			node.y = sum / totalWeight
		}
		slices.SortStableFunc(column, func(a, b *layoutNode) int { return cmp.Compare(a.y, b.y) })
		renumberRows(column)
	}
}

// swapAdjacentNodes swaps adjacent nodes wherever that removes crossings, and reports whether it swapped any.
func (l *layout) swapAdjacentNodes() (swapped bool) {
	for _, column := range l.columns {
		for i := 1; i < len(column); i++ {
			if a, b := column[i-1], column[i]; countPairCrossings(b, a) < countPairCrossings(a, b) {
				column[i-1], column[i] = b, a
				a.row, b.row, swapped = i, i-1, true
			}
		}
	}
	return swapped
}

// countPairCrossings counts the crossings between the edges of two nodes of one column, with upper above lower.
func countPairCrossings(upper, lower *layoutNode) (count int) {
	for _, a := range upper.neighbors {
		for _, b := range lower.neighbors {
			if a.column == b.column && a.row > b.row {
				count++
			}
		}
	}
	return count
}

func (l *layout) countCrossings() (count int) {
	for _, column := range l.columns {
		for i, upper := range column {
			for _, lower := range column[i+1:] {
				count += countPairCrossings(upper, lower)
			}
		}
	}
	return count
}
