package search

import (
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A scorer is the fast path of the three objectives of package lrm,
// which does not allocate. For any other objective it calls Score. It is not
// safe for concurrent use.
type scorer struct {
	*searchSpace
	counter    *eventCounter
	codeLength *codeLengthScorer // nil under the other objectives

	// These describe the most recently pruned machine.
	visitCounts        []int32 // how often the traces take each transition, indexed like transitionTable.targets
	edgeCount          int
	penalizedEdgeCount int // excludes the edges on a label that has the same target in every state that reads it
	resetLabelCount    int // the number of such labels that have an edge

	outlierCounts []int32 // a buffer for minimizeContextCost
}

func (s *searchSpace) newScorer() *scorer {
	created := &scorer{
		searchSpace: s,
		counter:     newEventCounter(s.grammar, s.events, s.problem.States),
		visitCounts: make([]int32, len(s.labels)*s.problem.States),
	}
	if s.isCodeLengthObjective {
		created.codeLength = newCodeLengthScorer(s, created.counter)
	}
	return created
}

// pruneAndScore removes the unused edges and states of table, and returns its score.
// If the score exceeds maxScore, it may instead return +Inf and leave table unchanged.
func (s *scorer) pruneAndScore(table *transitionTable, maxScore float64) float64 {
	s.counter.countEvents(table)
	if s.isCustomObjective {
		s.pruneUnused(table)
		return s.problem.Objective.Score(table.toMachine(s.labels), s.traces)
	}
	if s.isCodeLengthObjective {
		return s.pruneAndMeasure(table, maxScore)
	}
	score := s.sumPredictionCosts(table.stateCount)
	if s.isDefaultObjective() && score <= maxScore {
		score += s.penalties.StateLabelPenalty * float64(s.countStateLabels(table.stateCount))
	}
	if score > maxScore {
		return math.Inf(1)
	}
	s.pruneUnused(table)
	return score + s.penalties.EdgePrice*float64(s.penalizedEdgeCount)
}

// pruneAndMeasure is pruneAndScore for [lrm.CodeLengthObjective]. The counter must hold the counts of table.
func (s *scorer) pruneAndMeasure(table *transitionTable, maxScore float64) float64 {
	length := s.codeLength.measureTraces(table.stateCount)
	if length > maxScore {
		return math.Inf(1)
	}
	pairCount := s.countStateLabels(table.stateCount)
	s.pruneUnused(table)
	return length + s.codeLength.objective.MeasureMachine(lrm.MachineSize{
		States: table.stateCount, Labels: len(s.labels), ResetLabels: s.resetLabelCount, Edges: s.penalizedEdgeCount,
		StateLabels: int(pairCount), ReadsFirstLabel: s.readsFirstLabel,
	})
}

// countStateLabels returns the number of pairs (u, l) in which an event occurred.
func (s *scorer) countStateLabels(stateCount int) (pairCount int32) {
	stride := s.counter.stride
	for _, events := range s.labelRanges {
		counts := s.counter.counts[events.start*stride : events.end*stride]
		for u := range stateCount {
			var union int32
			for i := u; i < len(counts); i += stride {
				union |= counts[i]
			}
			pairCount += oneIfPositive(union)
		}
	}
	return pairCount
}

// oneIfPositive returns min(count, 1) for count ≥ 0, without a branch.
func oneIfPositive(count int32) int32 { return int32(uint32(-count) >> 31) }

// sumPredictionCosts returns Σ ln |N| over all steps.
func (s *scorer) sumPredictionCosts(stateCount int) float64 {
	stride, sum := s.counter.stride, 0.0
	for _, events := range s.contextRanges {
		counts := s.counter.counts[events.start*stride : events.end*stride]
		for u := range stateCount {
			var stepCount, setSize int32
			for i := u; i < len(counts); i += stride {
				stepCount += counts[i]
				setSize += oneIfPositive(counts[i])
			}
			cost := float64(stepCount) * s.logSizes[setSize]
			if cost > s.penalties.OutlierPenalty {
				cost = s.minimizeContextCost(counts[u:], stepCount, setSize, cost)
			}
			sum += cost
		}
	}
	return sum
}

// minimizeContextCost returns the lowest cost of one context when its rarest outcomes
// may be excluded from N as outliers. cost is the cost with none excluded.
func (s *scorer) minimizeContextCost(counts []int32, stepCount, setSize int32, cost float64) float64 {
	s.outlierCounts = s.outlierCounts[:0]
	for i := 0; i < len(counts); i += s.counter.stride {
		if count := counts[i]; count > 0 && float64(count)*s.penalties.OutlierPenalty < cost {
			s.outlierCounts = append(s.outlierCounts, count)
		}
	}
	slices.Sort(s.outlierCounts)
	var excludedSteps int32
	for _, count := range s.outlierCounts[:min(len(s.outlierCounts), int(setSize)-1)] {
		excludedSteps += count
		setSize--
		cost = min(cost, float64(stepCount-excludedSteps)*s.logSizes[setSize]+float64(excludedSteps)*s.penalties.OutlierPenalty)
	}
	return cost
}

// pruneUnused removes the edges and states of table that the traces do not
// visit. The counter must hold the counts of table.
func (s *scorer) pruneUnused(table *transitionTable) {
	stride := table.maxStates
	clear(s.visitCounts)
	for e := range s.events {
		visits := s.visitCounts[s.events[e].nextLabel*stride:][:table.stateCount]
		for u, count := range s.counter.counts[e*stride:][:table.stateCount] {
			visits[u] += count
		}
	}
	var isReached [MaxStates + 1]bool
	s.edgeCount, s.penalizedEdgeCount, s.resetLabelCount = 0, 0, 0
	for l := range s.labels {
		row, visits := table.row(l)[:table.stateCount], s.visitCounts[l*stride:][:table.stateCount]
		edgeCount, previousTarget, hasSingleTarget := 0, -1, true
		for u, v := range row {
			if visits[u] == 0 {
				row[u] = uint8(u)
				continue
			}
			hasSingleTarget = hasSingleTarget && (previousTarget < 0 || previousTarget == int(v))
			previousTarget = int(v)
			if int(v) != u {
				isReached[v] = true
				edgeCount++
			}
		}
		s.edgeCount += edgeCount
		if !hasSingleTarget {
			s.penalizedEdgeCount += edgeCount
		} else if edgeCount > 0 {
			s.resetLabelCount++
		}
	}
	for u := table.stateCount - 1; u > 0; u-- {
		if !isReached[u] {
			table.removeState(u)
			for offset := 0; offset < len(s.visitCounts); offset += stride {
				s.visitCounts[offset+u], s.visitCounts[offset+table.stateCount] = s.visitCounts[offset+table.stateCount], 0
			}
		}
	}
}
