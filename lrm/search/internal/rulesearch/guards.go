package rulesearch

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A guard is a conjunction of literals, with the labels that satisfy it.
type guard struct {
	literals []lrm.Literal
	labels   []int32 // ascending indices
}

// The kinds of guard, which moves sample with different weights.
const (
	propositionGuard = iota
	pairGuard
	longGuard
	negationGuard
	guardKindCount
)

// A guardPool holds the candidate guards. It has one, the shortest, for each set of labels.
type guardPool struct {
	labels   []lrm.Label
	guards   []guard
	indices  map[string]int32          // by the set of labels
	byLabel  [][guardKindCount][]int32 // the guards that a label satisfies
	exact    map[int32]int32           // memoizes findExactGuard
	always   guard
	literals []guard
}

// maxConjunctions bounds the number of guards that are enumerated with two or three literals.
const maxConjunctions = 2000

// newGuardPool enumerates the literals and their conjunctions of up to three.
func newGuardPool(labels []lrm.Label, propositions []string) *guardPool {
	pool := &guardPool{labels: labels, indices: map[string]int32{}, exact: map[int32]int32{}, byLabel: make([][guardKindCount][]int32, len(labels))}
	holding := map[string][]int32{}
	for l, label := range labels {
		pool.always.labels = append(pool.always.labels, int32(l))
		for _, p := range label.Propositions() {
			holding[p] = append(holding[p], int32(l))
		}
	}
	for _, p := range propositions {
		pool.literals = append(pool.literals, guard{[]lrm.Literal{{Proposition: p}}, holding[p]})
	}
	for _, positive := range slices.Clone(pool.literals) {
		negated := lrm.Literal{Proposition: positive.literals[0].Proposition, Negated: true}
		pool.literals = append(pool.literals, guard{[]lrm.Literal{negated}, slices.DeleteFunc(slices.Clone(pool.always.labels), positive.holds)})
	}
	for _, g := range pool.literals {
		pool.internGuard(g)
	}
	for i, limit := 0, len(pool.guards)+maxConjunctions; i < len(pool.guards) && len(pool.guards) < limit; i++ {
		if g := pool.guards[i]; len(g.literals) < 3 && !g.literals[0].Negated && len(g.labels) > 1 {
			for _, literal := range pool.literals {
				pool.internGuard(intersectGuards(g, literal))
			}
		}
	}
	return pool
}

// findExactGuard returns a guard that only label satisfies, by greedy set cover.
func (pool *guardPool) findExactGuard(label int32) int32 {
	if index, found := pool.exact[label]; found {
		return index
	}
	g := pool.always
	for len(g.labels) > 1 {
		best := g
		for _, literal := range pool.literals {
			if len(best.labels) > 1 && literal.holds(label) {
				if narrowed := intersectGuards(g, literal); len(narrowed.labels) < len(best.labels) {
					best = narrowed
				}
			}
		}
		g = best
	}
	pool.exact[label] = pool.internGuard(g)
	return pool.exact[label]
}

func (g guard) holds(label int32) bool {
	_, found := slices.BinarySearch(g.labels, label)
	return found
}

func intersectGuards(a, b guard) guard {
	both := guard{literals: slices.Concat(a.literals, b.literals)}
	if len(a.labels) > len(b.labels) {
		a, b = b, a
	}
	for _, l := range a.labels {
		if b.holds(l) {
			both.labels = append(both.labels, l)
		}
	}
	return both
}

// noGuard is the index of a guard that no label satisfies.
const noGuard = -1

// internGuard returns the index of the guard that has the labels of g, and adds g if there is none.
func (pool *guardPool) internGuard(g guard) int32 {
	if len(g.labels) == 0 {
		return noGuard
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, g.labels) // it accepts any []int32
	key := string(encoded)
	index, found := pool.indices[key]
	if found {
		return index
	}
	index = int32(len(pool.guards))
	pool.guards, pool.indices[key] = append(pool.guards, g), index
	kind := min(max(len(g.literals), 1)-1, longGuard)
	if len(g.literals) == 1 && g.literals[0].Negated {
		kind = negationGuard
	}
	for _, l := range g.labels {
		pool.byLabel[l][kind] = append(pool.byLabel[l][kind], index)
	}
	return index
}

// internConjunction is internGuard for the literals of a rule from another search.
func (pool *guardPool) internConjunction(literals []lrm.Literal) int32 {
	g := guard{literals: literals}
	for l, label := range pool.labels {
		if (lrm.Formula{literals}).Holds(label) {
			g.labels = append(g.labels, int32(l))
		}
	}
	return pool.internGuard(g)
}

// negateGuard returns the negation of a guard that is one literal, and otherwise noGuard.
func (pool *guardPool) negateGuard(g int32) int32 {
	literals := pool.guards[g].literals
	if len(literals) != 1 {
		return noGuard
	}
	return pool.findLiteral(lrm.Literal{Proposition: literals[0].Proposition, Negated: !literals[0].Negated})
}

// findLiteral returns the guard of one literal, or noGuard.
func (pool *guardPool) findLiteral(literal lrm.Literal) int32 {
	i := slices.IndexFunc(pool.literals, func(g guard) bool { return g.literals[0] == literal })
	if i < 0 {
		return noGuard
	}
	return pool.internGuard(pool.literals[i])
}

// guardKindSamples lists each kind as often as it is sampled.
var guardKindSamples = [...]int{
	propositionGuard, propositionGuard, propositionGuard, propositionGuard, propositionGuard, propositionGuard,
	pairGuard, pairGuard, pairGuard, pairGuard, longGuard, negationGuard,
}

// sampleGuard returns a random guard that label satisfies.
func (pool *guardPool) sampleGuard(label int32, rng *rand.Rand) int32 {
	for range 4 {
		if guards := pool.byLabel[label][guardKindSamples[rng.IntN(len(guardKindSamples))]]; len(guards) > 0 {
			return guards[rng.IntN(len(guards))]
		}
	}
	return pool.findExactGuard(label)
}
