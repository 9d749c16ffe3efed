package rulesearch

import (
	"cmp"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A rule is an edge whose guard is an index into a [guardPool].
type rule struct{ from, guard, to int32 }

// A machine starts in state 0. In each state, the last rule that matches is taken.
type machine struct {
	stateCount int32
	rules      []rule
}

func (m machine) clone() machine { return machine{m.stateCount, slices.Clone(m.rules)} }

func (m *machine) copyFrom(other machine) {
	m.stateCount, m.rules = other.stateCount, append(m.rules[:0], other.rules...)
}

// cloneState adds a state that has the rules of u, and returns it.
func (m *machine) cloneState(u int32) int32 {
	clone := m.stateCount
	m.stateCount++
	for _, r := range m.rules {
		if r.from == u {
			if r.from = clone; r.to == u {
				r.to = clone
			}
			m.rules = append(m.rules, r)
		}
	}
	return clone
}

// renameStates replaces each state u of the rules by rename(u).
func (m *machine) renameStates(rename func(u int32) int32) {
	for i, r := range m.rules {
		m.rules[i].from, m.rules[i].to = rename(r.from), rename(r.to)
	}
}

// swapStates exchanges the numbers of u and v.
func (m *machine) swapStates(u, v int32) {
	m.renameStates(func(w int32) int32 {
		switch w {
		case u:
			return v
		case v:
			return u
		}
		return w
	})
}

// listRules returns the rules in the order of [lrm.Rule]s, with the states numbered breadth first.
func (m machine) listRules(pool *guardPool) (rules []lrm.Rule) {
	order := []int32{0}
	for i := 0; i < len(order); i++ {
		for _, r := range slices.Backward(m.rules) {
			if r.from == order[i] {
				if !slices.Contains(order, r.to) {
					order = append(order, r.to)
				}
				rules = append(rules, lrm.Rule{From: i, Formula: lrm.Formula{pool.guards[r.guard].literals}, To: slices.Index(order, r.to)})
			}
		}
	}
	return rules
}

// importMachine returns start, which may be nil, as a machine over the pool's guards.
func importMachine(start *lrm.Machine, pool *guardPool) machine {
	start = cmp.Or(start, lrm.OneState())
	m := machine{stateCount: int32(start.States())}
	for _, r := range slices.Backward(start.Rules()) {
		for _, conjunction := range r.Formula {
			if g := pool.internConjunction(conjunction); g != noGuard {
				m.rules = append(m.rules, rule{int32(r.From), g, int32(r.To)})
			}
		}
	}
	if start.Rules() == nil {
		for _, edge := range start.Edges() {
			if l := slices.Index(pool.labels, edge.Label); l >= 0 {
				m.rules = append(m.rules, rule{int32(edge.From), pool.findExactGuard(int32(l)), int32(edge.To)})
			}
		}
	}
	return m
}

// newShiftRegister returns the machine whose state is the last length labels, or all of them while there
// are fewer. Its states are those of a complete tree, breadth first. It reports false if they exceed maxStates.
func newShiftRegister(pool *guardPool, length, maxStates int) (machine, bool) {
	labelCount, firstLeaf, leafCount := len(pool.labels), 0, 1
	for range length {
		if firstLeaf, leafCount = firstLeaf+leafCount, leafCount*labelCount; firstLeaf+leafCount > maxStates {
			return machine{}, false
		}
	}
	m := machine{stateCount: int32(firstLeaf + leafCount)}
	for u := range firstLeaf + leafCount {
		for l := range labelCount {
			to := labelCount*u + 1 + l
			if u >= firstLeaf { // drop the oldest label
				to = firstLeaf + (labelCount*(u-firstLeaf)+l)%leafCount
			}
			m.rules = append(m.rules, rule{int32(u), pool.findExactGuard(int32(l)), int32(to)})
		}
	}
	return m, true
}
