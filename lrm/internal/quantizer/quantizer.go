// Package quantizer numbers observations, and clusters them if they do not repeat.
package quantizer

import (
	"cmp"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// A Quantizer maps observations to cells, so that experience can be counted even
// if no observation repeats. Below the limit, each distinct observation is a
// cell. Beyond it, a cell is a cluster: the observations within a radius of its
// centroid in the maximum norm, with the radius just large enough for cells to
// repeat. That averages noise out, and tiles a continuous space.
type Quantizer struct {
	centroids      qlearning.ObservationIndex
	visitCounts    []int
	radius         float32 // 0 until two cells have merged
	maxRadiusTried float32
}

// The radius grows geometrically between two fractions of the range of the
// observations' entries. The maximum keeps the two values of a binary entry apart.
const (
	minRadiusFraction = 1.0 / 256
	maxRadiusFraction = 0.45
	radiusGrowth      = 1.4
)

// maxNovelty is the probability of a new cell below which observations count as repeating.
const maxNovelty = 0.02

// Find returns the cell of an observation, if it has one.
func (q *Quantizer) Find(o lrm.Observation) (qlearning.IndexedObservation, bool) {
	if q.radius == 0 {
		return q.centroids.Find(o)
	}
	if id := findNearest(q.centroids.Observations, o, q.radius); id >= 0 {
		return q.centroids.At(id), true
	}
	return qlearning.IndexedObservation{ID: len(q.centroids.Observations), Observation: o}, false
}

// findNearest returns the index of the centroid nearest to o in the maximum norm, or -1 if none is within radius.
func findNearest(centroids []lrm.Observation, o lrm.Observation, radius float32) int {
	nearest := -1
search:
	for id, centroid := range centroids {
		if centroid == nil {
			continue
		}
		distance := uint32(0) // without the sign bit, the bits of floats have the order of the floats
		limit := math.Float32bits(radius)
		for i, x := range o[:len(centroid)] {
			if distance = max(distance, math.Float32bits(x-centroid[i])&^(1<<31)); distance > limit {
				continue search
			}
		}
		nearest, radius = id, math.Float32frombits(distance)
	}
	return nearest
}

// Cells returns the centroid of each cell, by ID. That of a free ID is nil.
func (q *Quantizer) Cells() []lrm.Observation { return q.centroids.Observations }

// At returns the cell with an ID.
func (q *Quantizer) At(id int) qlearning.IndexedObservation { return q.centroids.At(id) }

// IsExact reports whether each cell is still one observation.
func (q *Quantizer) IsExact() bool { return q.radius == 0 }

// Visit counts an observation, and returns its cell and whether that is new. At limit cells it
// first halves their number, and then also returns the new ID of each old one, or [Evicted].
func (q *Quantizer) Visit(o lrm.Observation, limit int) (cell qlearning.IndexedObservation, created bool, newIDs []int32) {
	if q.centroids.Len() >= limit {
		newIDs = q.compactClusters(limit / 2)
	}
	cell, created = q.add(o)
	return cell, created, newIDs
}

// add counts an observation, and returns its cell and whether that is new.
func (q *Quantizer) add(o lrm.Observation) (cell qlearning.IndexedObservation, created bool) {
	cell, found := q.Find(o)
	if !found {
		cell = q.centroids.Add(o)
		q.visitCounts = qlearning.Extend(q.visitCounts, cell.ID+1)
	}
	q.updateCentroid(cell.ID, o, 1)
	return cell, !found
}

func (q *Quantizer) updateCentroid(id int, o lrm.Observation, visitCount int) {
	q.visitCounts[id] += visitCount
	if q.radius > 0 {
		centroid, weight := q.centroids.Observations[id], float32(visitCount)/float32(q.visitCounts[id])
		for i, x := range o {
			centroid[i] += weight * (x - centroid[i])
		}
	}
}

// Evicted is the new ID of a cell that could not be merged with another.
const Evicted = lrm.NoObservation

// compactClusters leaves at most limit cells, and returns the new ID of each old
// one. It merges what it can, and then evicts the least visited.
func (q *Quantizer) compactClusters(limit int) []int32 {
	low, high := float32(math.Inf(1)), float32(math.Inf(-1))
	newIDs := make([]int32, len(q.centroids.Observations))
	for id, centroid := range q.centroids.Observations {
		if newIDs[id] = int32(id); centroid != nil {
			low, high = min(low, slices.Min(centroid)), max(high, slices.Max(centroid))
		}
	}
	// The radius grows once more than is needed, so that noise almost never creates a cell.
	for sufficient := false; !sufficient && q.maxRadiusTried < maxRadiusFraction*(high-low); {
		sufficient = q.centroids.Len() <= limit && q.estimateNovelty() < maxNovelty
		q.maxRadiusTried = min(max(q.maxRadiusTried*radiusGrowth, minRadiusFraction*(high-low)), maxRadiusFraction*(high-low))
		q.mergeClusters(newIDs)
	}
	for _, id := range q.sortByVisits()[min(limit, q.centroids.Len()):] {
		q.removeCell(id, newIDs, Evicted)
	}
	for id := range newIDs {
		for to := newIDs[id]; to != Evicted && newIDs[to] != to; to = newIDs[id] {
			newIDs[id] = newIDs[to]
		}
	}
	return newIDs
}

// estimateNovelty is the Good–Turing estimate of the probability that the next
// observation is new: the fraction of visits that went to a cell visited once.
func (q *Quantizer) estimateNovelty() float64 {
	singletons, total := 0, 0
	for _, count := range q.visitCounts {
		if total += count; count == 1 {
			singletons++
		}
	}
	return float64(singletons) / float64(total)
}

// mergeClusters merges each cell into the nearest more visited one within maxRadiusTried.
func (q *Quantizer) mergeClusters(newIDs []int32) {
	var keptIDs []int
	var keptCentroids []lrm.Observation
	for _, id := range q.sortByVisits() {
		o := q.centroids.Observations[id]
		if i := findNearest(keptCentroids, o, q.maxRadiusTried); i >= 0 {
			q.radius = q.maxRadiusTried
			q.centroids.InvalidateHashes()
			q.updateCentroid(keptIDs[i], o, q.visitCounts[id])
			q.removeCell(id, newIDs, int32(keptIDs[i]))
		} else {
			keptIDs, keptCentroids = append(keptIDs, id), append(keptCentroids, o)
		}
	}
	if q.radius > 0 {
		q.radius = q.maxRadiusTried
	}
}

func (q *Quantizer) removeCell(id int, newIDs []int32, newID int32) {
	q.centroids.Remove(id)
	newIDs[id], q.visitCounts[id] = newID, 0
}

// sortByVisits returns the IDs of the cells, the most visited first.
func (q *Quantizer) sortByVisits() (ids []int) {
	for id, centroid := range q.centroids.Observations {
		if centroid != nil {
			ids = append(ids, id)
		}
	}
	slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(q.visitCounts[b], q.visitCounts[a]) })
	return ids
}
