package rulesearch

import "slices"

// A move changes m, which is a copy of the current machine.
type move func(a *annealer, m *machine)

// moves lists each move as often as it is sampled.
var moves = slices.Concat(
	slices.Repeat([]move{(*annealer).addRule}, 5),
	slices.Repeat([]move{(*annealer).addRuleToClone}, 3),
	[]move{(*annealer).addRuleEverywhere, (*annealer).insertState, (*annealer).multiplyByFlag},
	slices.Repeat([]move{(*annealer).removeRule, (*annealer).changeGuard, (*annealer).retargetRule, (*annealer).mergeStates}, 2),
	[]move{(*annealer).countEntry, (*annealer).splitTarget, (*annealer).changeInitialState},
)

// addRule adds a rule on a transition that the traces take.
func (a *annealer) addRule(m *machine) {
	u, g := a.sampleTransition()
	m.rules = append(m.rules, rule{u, g, a.sampleState(m)})
}

// addRuleToClone adds a rule that leads to a new state: a copy of its source or of any other.
func (a *annealer) addRuleToClone(m *machine) {
	u, g := a.sampleTransition()
	original := u
	if a.rng.IntN(3) == 0 {
		original = a.sampleState(m)
	}
	clone := m.cloneState(original)
	m.rules = append(m.rules, rule{u, g, clone})
	if a.rng.IntN(3) == 0 { // and one that leads back
		m.rules = append(m.rules, rule{clone, a.sampleGuard(), u})
	}
}

// addRuleEverywhere makes one guard lead to the same state from all.
func (a *annealer) addRuleEverywhere(m *machine) {
	g, to := a.sampleGuard(), a.sampleState(m)
	if a.rng.IntN(3) == 0 {
		to = m.cloneState(to)
	}
	for u := range m.stateCount {
		if u != to {
			m.rules = append(m.rules, rule{u, g, to})
		}
	}
}

// insertState makes a guard a prerequisite of the rules of a state, or of one of them.
func (a *annealer) insertState(m *machine) {
	u, g := a.sampleTransition()
	clone, keepsSome := m.cloneState(u), a.rng.IntN(2) == 0
	m.rules = slices.DeleteFunc(m.rules, func(r rule) bool { return r.from == u && (!keepsSome || a.rng.IntN(2) == 0) })
	m.rules = append(m.rules, rule{u, g, clone})
}

// countEntry makes a rule on one literal count a further occurrence: the literal must hold, and then not hold.
func (a *annealer) countEntry(m *machine) {
	if len(m.rules) == 0 {
		return
	}
	i := a.rng.IntN(len(m.rules))
	r, negation := m.rules[i], a.pool.negateGuard(m.rules[i].guard)
	if negation == noGuard {
		return
	}
	if a.rng.IntN(2) == 0 { // after the rule
		after := m.cloneState(r.to)
		again := m.cloneState(r.to)
		m.rules = slices.DeleteFunc(m.rules, func(other rule) bool { return other.from == r.to && other.guard == r.guard })
		m.rules = append(m.rules, rule{r.to, negation, after}, rule{after, r.guard, again})
		return
	}
	during, after := m.cloneState(r.from), m.cloneState(r.from)
	m.rules[i].to = during
	m.rules = slices.DeleteFunc(m.rules, func(other rule) bool { return other.from == during && other.guard == r.guard })
	m.rules = append(m.rules, rule{during, negation, after})
}

// multiplyByFlag copies some states, so that they remember whether a guard has held. Another guard may clear the flag.
func (a *annealer) multiplyByFlag(m *machine) {
	first, set := a.sampleTransition()
	if a.rng.IntN(2) == 0 {
		first = 0
	}
	// The states are those that a breadth-first search reaches first.
	states, limit := []int32{first}, 1+a.rng.IntN(int(m.stateCount))
	for i := 0; i < len(states); i++ {
		for _, r := range m.rules {
			if r.from == states[i] && len(states) < limit && !slices.Contains(states, r.to) {
				states = append(states, r.to)
			}
		}
	}
	firstClone, originalCount := m.stateCount, len(m.rules)
	for _, u := range states {
		m.cloneState(u)
	}
	isRequired := a.rng.IntN(2) == 0 // only the copies can leave the set of states
	for i, r := range m.rules[originalCount:] {
		if index := slices.Index(states, r.to); index >= 0 {
			m.rules[originalCount+i].to = firstClone + int32(index)
		}
	}
	if isRequired {
		m.rules = slices.DeleteFunc(m.rules, func(r rule) bool { return slices.Contains(states, r.from) && !slices.Contains(states, r.to) })
	}
	clearGuard, isCleared := a.sampleGuard(), a.rng.IntN(3) == 0
	for i, u := range states {
		if m.rules = append(m.rules, rule{u, set, firstClone + int32(i)}); isCleared {
			m.rules = append(m.rules, rule{firstClone + int32(i), clearGuard, u})
		}
	}
}

func (a *annealer) removeRule(m *machine) {
	if len(m.rules) == 0 {
		return
	}
	i := a.rng.IntN(len(m.rules))
	if removed := m.rules[i]; a.rng.IntN(4) == 0 {
		m.rules = slices.DeleteFunc(m.rules, func(r rule) bool { return r.guard == removed.guard })
	} else {
		m.rules = slices.Delete(m.rules, i, i+1)
	}
}

// changeGuard replaces the guard of one rule, or of all that share it, usually by one that overlaps it.
func (a *annealer) changeGuard(m *machine) {
	if len(m.rules) == 0 {
		return
	}
	i, g := a.rng.IntN(len(m.rules)), a.sampleGuard()
	previous, changesAll := m.rules[i].guard, a.rng.IntN(3) == 0
	if labels := a.pool.guards[previous].labels; a.rng.IntN(3) > 0 {
		g = a.pool.sampleGuard(labels[a.rng.IntN(len(labels))], a.rng)
	}
	for j := range m.rules {
		if j == i || changesAll && m.rules[j].guard == previous {
			m.rules[j].guard = g
		}
	}
}

func (a *annealer) retargetRule(m *machine) {
	if len(m.rules) > 0 {
		m.rules[a.rng.IntN(len(m.rules))].to = a.sampleState(m)
	}
}

// splitTarget gives one rule its own copy of its target.
func (a *annealer) splitTarget(m *machine) {
	if len(m.rules) > 0 {
		i := a.rng.IntN(len(m.rules))
		clone := m.cloneState(m.rules[i].to)
		m.rules[i].to = clone
	}
}

// mergeStates replaces one state by another, often its neighbour. That may inherit its rules.
func (a *annealer) mergeStates(m *machine) {
	kept, removed := a.sampleState(m), a.sampleState(m)
	if len(m.rules) > 0 && a.rng.IntN(2) == 0 {
		r := m.rules[a.rng.IntN(len(m.rules))]
		if kept, removed = r.from, r.to; a.rng.IntN(2) == 0 {
			kept, removed = removed, kept
		}
	}
	if kept == removed {
		return
	}
	if a.rng.IntN(2) == 0 {
		m.rules = slices.DeleteFunc(m.rules, func(r rule) bool { return r.from == removed })
	}
	merged := min(kept, removed) // so that state 0 remains
	m.renameStates(func(u int32) int32 {
		if u == kept || u == removed {
			return merged
		}
		return u
	})
}

// changeInitialState starts in another state, or in a copy of one.
func (a *annealer) changeInitialState(m *machine) {
	u := a.sampleState(m)
	if a.rng.IntN(2) == 0 {
		u = m.cloneState(u)
	}
	m.swapStates(0, u)
}
