package diagram

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// assignCoordinates sets the size of the layout and the x and y of each node,
// which is as close to its neighbours' y as the order of its column allows.
func (l *layout) assignCoordinates() {
	const padding, iterationCount = 2, 30
	l.width = l.initialArrowLength() + padding - columnGap
	for _, column := range l.columns {
		var columnWidth vg.Length
		for _, node := range column {
			columnWidth, node.y = max(columnWidth, node.width), 0
		}
		for _, node := range column {
			node.x, node.columnWidth = l.width+columnGap+columnWidth/2, columnWidth
		}
		l.width += columnGap + columnWidth
	}
	l.width += padding

	for range iterationCount {
		for _, column := range l.columns {
			alignWithNeighbors(column)
		}
	}
	var top, bottom vg.Length
	nodes := slices.Concat(l.columns...)
	for _, node := range nodes {
		top, bottom = min(top, node.y-node.height/2-padding), max(bottom, node.y+node.height/2+padding)
	}
	for _, node := range nodes {
		node.y = bottom - node.y // rows increase downward, and a canvas's y increases upward
	}
	l.height = bottom - top
}

// alignWithNeighbors minimizes the squared distance of each node's y from the
// barycenter of its neighbours, such that no nodes overlap. That is an isotonic
// regression, which it solves by pooling adjacent violators.
func alignWithNeighbors(column []*layoutNode) {
	type block struct {
		sum       vg.Length
		nodeCount int
	}
	mean := func(b block) vg.Length { return b.sum / vg.Length(b.nodeCount) }
	var blocks []block
	offsets := make([]vg.Length, len(column)) // from the first node, with no slack between nodes
	for i, node := range column {
		if i > 0 {
			offsets[i] = offsets[i-1] + (column[i-1].height+node.height)/2 + rowGap
		}
		var barycenter vg.Length
		for _, neighbor := range node.neighbors {
			barycenter += neighbor.y / vg.Length(len(node.neighbors))
		}
		b := block{barycenter - offsets[i], 1}
		for n := len(blocks); n > 0 && mean(blocks[n-1]) > mean(b); n-- {
			b, blocks = block{b.sum + blocks[n-1].sum, b.nodeCount + blocks[n-1].nodeCount}, blocks[:n-1]
		}
		blocks = append(blocks, b)
	}
	i := 0
	for _, b := range blocks {
		for range b.nodeCount {
			column[i].y = mean(b) + offsets[i]
			i++
		}
	}
}
