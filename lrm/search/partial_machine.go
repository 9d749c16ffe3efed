package search

import (
	"math"
	"math/bits"
	"slices"
)

// unassigned is the target of a transition that branch and bound has not decided.
const unassigned = -1

// A stateSet is a bit set of states.
type stateSet = uint64

// A partialMachine is a machine in which some transitions are unassigned. After
// one of those, a trace's state is known only to be in a set, which later labels may
// narrow. The subset construction turns those sets into the states of a
// deterministic machine, which an eventCounter can run.
type partialMachine struct {
	*searchSpace
	maxStates  int
	stateCount int     // u0 and the targets of assigned transitions
	targets    [][]int // by label and state: δu, or unassigned

	subsets     []stateSet       // the singletons first, and the full set last
	subsetIndex []uint8          // by stateSet: its index in subsets; nil if maxStates > maxPowerSetStates
	subsetTable *transitionTable // its states are indices into subsets
	counter     *eventCounter

	// These are buffers for evaluateNode.
	setSizes      []int32   // by state: |N| in one context
	stepCosts     []float64 // by state: a lower bound on the cost of one event
	branchWeights []float64 // by label and state: the weighted number of steps that may take the transition
}

// maxPowerSetStates is the highest u_max for which every subset is tracked. Above it, the
// tighter bounds do not offset the extra work, so only the singletons and the full set are.
const maxPowerSetStates = 5

func (s *searchSpace) newPartialMachine() *partialMachine {
	maxStates := s.problem.States
	p := &partialMachine{
		searchSpace:   s,
		maxStates:     maxStates,
		stateCount:    1,
		setSizes:      make([]int32, maxStates),
		stepCosts:     make([]float64, maxStates),
		branchWeights: make([]float64, maxStates*len(s.labels)),
	}
	for u := range maxStates {
		p.subsets = append(p.subsets, 1<<u)
	}
	if fullSet := stateSet(math.MaxUint64) >> (64 - maxStates); maxStates > maxPowerSetStates {
		p.subsets = append(p.subsets, fullSet)
	} else {
		p.subsetIndex = make([]uint8, fullSet+1)
		for subset := stateSet(1); subset <= fullSet; subset++ {
			if bits.OnesCount64(subset) > 1 {
				p.subsets = append(p.subsets, subset)
			}
			p.subsetIndex[subset] = uint8(slices.Index(p.subsets, subset))
		}
	}
	p.subsetTable = newTransitionTable(len(s.labels), len(p.subsets))
	p.subsetTable.stateCount = len(p.subsets)
	p.counter = newEventCounter(s.grammar, s.events, len(p.subsets))
	for l := range s.labels {
		p.targets = append(p.targets, make([]int, maxStates))
		for u := range maxStates {
			p.targets[l][u] = u
			if s.allowsEdge(u, l) {
				p.targets[l][u] = unassigned
			}
		}
		p.updateSubsetRow(l)
	}
	return p
}

// allowsTarget reports whether the constraints allow an unassigned transition on l to lead to v.
func (p *partialMachine) allowsTarget(l, v int) bool {
	return p.problem.Raw || p.targets[l][v] == unassigned || p.targets[l][v] == v
}

// An undoRecord holds the values that [partialMachine.assignTarget] overwrote.
type undoRecord struct {
	stateLabel
	target             int
	previousSuccessor  int // δu(target, label)
	previousStateCount int
}

// assignTarget makes v the target of an unassigned transition. For compressed
// traces it also gives v a self-loop on that label.
func (p *partialMachine) assignTarget(transition stateLabel, v int) undoRecord {
	row := p.targets[transition.label]
	undo := undoRecord{transition, v, row[v], p.stateCount}
	row[transition.state] = v
	if !p.problem.Raw {
		row[v] = v
	}
	p.stateCount = max(p.stateCount, v+1)
	p.updateSubsetRow(transition.label)
	return undo
}

func (p *partialMachine) undoAssignment(undo undoRecord) {
	row := p.targets[undo.label]
	row[undo.target], row[undo.state] = undo.previousSuccessor, unassigned
	p.stateCount = undo.previousStateCount
	p.updateSubsetRow(undo.label)
}

// updateSubsetRow recomputes the transitions of subsetTable on l.
func (p *partialMachine) updateSubsetRow(l int) {
	var allowedTargets stateSet
	for v := range p.maxStates {
		if p.allowsTarget(l, v) {
			allowedTargets |= 1 << v
		}
	}
	row := p.subsetTable.row(l)
	for i, subset := range p.subsets {
		var image stateSet
		for ; subset != 0; subset &= subset - 1 {
			if v := p.targets[l][bits.TrailingZeros64(subset)]; v == unassigned {
				image |= allowedTargets
			} else {
				image |= 1 << v
			}
		}
		switch {
		case p.subsetIndex != nil:
			row[i] = p.subsetIndex[image]
		case bits.OnesCount64(image) == 1:
			row[i] = uint8(bits.TrailingZeros64(image))
		default:
			row[i] = uint8(len(p.subsets) - 1)
		}
	}
}

// completeWithSelfLoops returns the machine in which every unassigned transition is a self-loop.
func (p *partialMachine) completeWithSelfLoops() *transitionTable {
	table := p.newOneStateTable()
	table.stateCount = p.stateCount
	for l, row := range p.targets {
		for u, v := range row {
			if v != unassigned {
				table.row(l)[u] = uint8(v)
			}
		}
	}
	return table
}

// A node is the evaluation of a partial machine in the search tree.
type node struct {
	lowerBound float64    // on the cost of every completion
	isLeaf     bool       // the traces take no unassigned transition, so lowerBound is the cost
	branchOn   stateLabel // otherwise, the unassigned transition with the highest weight
}

func (p *partialMachine) evaluateNode() node {
	p.counter.countEvents(p.subsetTable)
	result := node{lowerBound: p.computeLowerBound(), isLeaf: true}
	clear(p.branchWeights)
	for e := range p.events {
		weights := p.branchWeights[p.events[e].nextLabel*p.maxStates:][:p.maxStates]
		for i, count := range p.counter.counts[e*len(p.subsets):][:len(p.subsets)] {
			if count == 0 {
				continue
			}
			weight := float64(count)
			if i >= p.maxStates { // an assignment tightens the bound much less where the state is uncertain
				weight /= 20 * float64(bits.OnesCount64(p.subsets[i]))
			}
			for subset := p.subsets[i]; subset != 0; subset &= subset - 1 {
				weights[bits.TrailingZeros64(subset)] += weight
			}
		}
	}
	maxWeight := 0.0
	for l, row := range p.targets {
		for u, v := range row[:p.stateCount] {
			if weight := p.branchWeights[l*p.maxStates+u]; v == unassigned && weight > maxWeight {
				maxWeight, result.branchOn, result.isLeaf = weight, stateLabel{u, l}, false
			}
		}
	}
	return result
}

// computeLowerBound sums a lower bound on the cost of each step. The steps whose state is
// known determine a subset of each prediction set, and further assignments only add to it.
// Any other step costs at least the minimum over its possible states.
func (p *partialMachine) computeLowerBound() float64 {
	stride, sum := len(p.subsets), 0.0
	for _, events := range p.contextRanges {
		counts := p.counter.counts[events.start*stride : events.end*stride]
		clear(p.setSizes)
		for row := range slices.Chunk(counts, stride) {
			for u := range p.setSizes {
				p.setSizes[u] += oneIfPositive(row[u])
			}
		}
		for row := range slices.Chunk(counts, stride) {
			for u, setSize := range p.setSizes {
				p.stepCosts[u] = p.logSizes[setSize+1-oneIfPositive(row[u])]
			}
			for i, count := range row {
				if count == 0 {
					continue
				}
				minCost := math.Inf(1)
				for subset := p.subsets[i]; subset != 0; subset &= subset - 1 {
					if cost := p.stepCosts[bits.TrailingZeros64(subset)]; cost < minCost {
						minCost = cost
					}
				}
				sum += float64(count) * minCost
			}
		}
	}
	return sum
}
