package rulesearch

import (
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A scorer is the fast path of [lrm.LikelihoodObjective]. Its scores are relative to that of one state.
type scorer struct {
	*dataset
	pool             *guardPool
	propositionCount int
	countLengths     []float64 // by count: the term of one outcome in [lrm.MeasureCounts]

	// These describe the machine that was last counted. A transition has the index label × states + state.
	targets     []int32 // by transition
	ruleIndices []int32 // by transition: 1 + the index of its rule, or 0
	isTaken     []bool  // by transition
	counts      []int32 // by outcome and state
	nodeStates  []int32

	isRuleUsed, isGuardUsed []bool
	newStates               []int32
	work                    int // the number of nodes and counts processed, which measures time reproducibly
}

func newScorer(d *dataset, pool *guardPool, propositionCount int) *scorer {
	maxCount := 0
	for _, c := range d.contexts {
		maxCount = max(maxCount, len(c.totalLengths))
	}
	return &scorer{
		dataset: d, pool: pool, propositionCount: propositionCount,
		countLengths: extendLengthTable(nil, 1, maxCount), nodeStates: make([]int32, len(d.nodes)),
	}
}

// resize returns a slice of length zeros, which reuses s if it can.
func resize[T any](s []T, length int) []T {
	s = slices.Grow(s[:0], length)[:length]
	clear(s)
	return s
}

// countOutcomes runs m over the dataset.
func (s *scorer) countOutcomes(m machine) {
	stride := m.stateCount
	transitionCount := s.labelCount * int(stride)
	s.targets, s.ruleIndices, s.isTaken = resize(s.targets, transitionCount), resize(s.ruleIndices, transitionCount), resize(s.isTaken, transitionCount)
	s.counts = resize(s.counts, s.outcomeCount*int(stride))
	targets := s.targets
	for row := range slices.Chunk(targets, int(stride)) {
		for u := range row {
			row[u] = int32(u)
		}
	}
	for i, r := range m.rules {
		for _, l := range s.pool.guards[r.guard].labels {
			targets[l*stride+r.from], s.ruleIndices[l*stride+r.from] = r.to, int32(i+1)
		}
	}
	s.work += s.walkTree(stride) + len(s.counts) + 2*transitionCount + 10*len(m.rules)
}

// walkTree fills counts and isTaken, and returns the number of steps that it took.
func (s *scorer) walkTree(stride int32) (stepCount int) {
	nodes, targets, counts := s.nodes, s.targets, s.counts
	isTaken, nodeStates := s.isTaken[:len(targets)], s.nodeStates[:len(nodes)]
	u := int32(0)
	for i := 1; i < len(nodes); i++ {
		n := &nodes[i]
		if int(n.parent) != i-1 {
			u = nodeStates[n.parent]
		}
		counts[n.outcome*stride+u] += n.weight
		row := n.label * stride
		isTaken[row+u] = true
		u = targets[row+u]
		if targets[row+u] != u {
			for repeat := n.repeatCount; repeat > 0 && targets[row+u] != u; repeat-- {
				isTaken[row+u] = true
				u = targets[row+u]
				stepCount++
			}
		}
		nodeStates[i] = u
	}
	return stepCount + len(nodes)
}

// measureSaving returns how much shorter the code of a context is if it is split by state, or 0.
func (s *scorer) measureSaving(c *contextRange, stateCount int) float64 {
	counts, length := s.counts[c.start*stateCount:c.end*stateCount], s.splitPenalty
	for u := range stateCount {
		total, sum := int32(0), 0.0
		for i := u; i < len(counts); i += stateCount {
			total += counts[i]
			sum += s.countLengths[counts[i]]
		}
		length += c.totalLengths[total] - sum
	}
	return max(0, c.pooledLength-length)
}

func (s *scorer) sumSavings(stateCount int32) (sum float64) {
	for i := range s.contexts {
		sum += s.measureSaving(&s.contexts[i], int(stateCount))
	}
	return sum
}

// pruneAndScore removes the rules and states of m that the traces do not use, and returns its
// score. If the score exceeds maxScore, it may instead return +Inf and leave m unchanged.
func (s *scorer) pruneAndScore(m *machine, maxScore float64) float64 {
	m.rules = slices.DeleteFunc(m.rules, func(r rule) bool { return r.from == r.to })
	s.countOutcomes(*m)
	score := -s.sumSavings(m.stateCount)
	if score > maxScore {
		return math.Inf(1)
	}
	s.pruneUnused(m)
	literalCount := 0
	s.isGuardUsed = slices.Grow(s.isGuardUsed[:0], len(s.pool.guards))[:len(s.pool.guards)]
	for _, r := range m.rules {
		if !s.isGuardUsed[r.guard] {
			s.isGuardUsed[r.guard], literalCount = true, literalCount+len(s.pool.guards[r.guard].literals)
		}
	}
	for _, r := range m.rules {
		s.isGuardUsed[r.guard] = false
	}
	return score + lrm.LikelihoodObjective{}.MeasureMachine(int(m.stateCount), len(m.rules), literalCount, s.propositionCount)
}

// pruneUnused removes the rules that were never taken and the states that were never reached. m must be the machine last counted.
func (s *scorer) pruneUnused(m *machine) {
	s.isRuleUsed, s.newStates = resize(s.isRuleUsed, len(m.rules)+1), resize(s.newStates, int(m.stateCount))
	for transition, isTaken := range s.isTaken {
		if isTaken {
			s.isRuleUsed[s.ruleIndices[transition]] = true
		}
	}
	used := m.rules[:0]
	for i, r := range m.rules {
		if s.isRuleUsed[i+1] {
			used, s.newStates[r.to] = append(used, r), 1
		}
	}
	m.rules, m.stateCount, s.newStates[0] = used, 0, 1
	for u, isReached := range s.newStates {
		s.newStates[u] = m.stateCount
		m.stateCount += isReached
	}
	m.renameStates(func(u int32) int32 { return s.newStates[u] })
}

// A transition is a label that is read in a state.
type transition struct{ state, label int32 }

// appendTaken appends the transitions that the traces take in the machine that was last pruned.
func (s *scorer) appendTaken(taken []transition) []transition {
	for i, isTaken := range s.isTaken {
		if isTaken {
			taken = append(taken, transition{s.newStates[i%len(s.newStates)], int32(i / len(s.newStates))})
		}
	}
	return taken
}
