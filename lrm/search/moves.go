package search

// A move applies a random change to the annealer's candidate. It returns false
// if the change that it sampled does not apply, and the candidate must then be reset.
type move func(*annealer) bool

// proposeMove samples a move from the configured distribution, and applies it.
func (a *annealer) proposeMove() bool {
	if i := a.rng.IntN(len(a.moves) + a.edgeChangeWeight); i < len(a.moves) && len(a.edges) > 0 {
		return a.moves[i](a)
	}
	return a.proposeEdgeChange()
}

func (a *annealer) sampleTransition() stateLabel {
	return a.transitions[a.rng.IntN(len(a.transitions))]
}

func (a *annealer) sampleEdge() stateLabel { return a.edges[a.rng.IntN(len(a.edges))] }

// proposeEdgeChange adds, removes or redirects an edge.
func (a *annealer) proposeEdgeChange() bool {
	transition := a.sampleTransition()
	if a.preferRareTransitions {
		other := a.sampleTransition()
		if a.visitCount(other.state, other.label) <= a.visitCount(transition.state, transition.label) {
			transition = other
		}
	}
	return a.redirectTransition(transition, a.rng.IntN(a.candidate.targetCount()))
}

// proposeEdgeRemoval replaces an edge by a self-loop.
func (a *annealer) proposeEdgeRemoval() bool {
	edge := a.sampleEdge()
	return a.redirectTransition(edge, edge.state)
}

// redirectTransition makes v the target of transition, and returns false if it
// already was. The redirected traces may contain labels that v has never read,
// so with probability 3/4, v copies the previous target's edges on those labels.
func (a *annealer) redirectTransition(transition stateLabel, v int) bool {
	table := a.candidate
	previousTarget := table.target(transition.state, transition.label)
	if v == previousTarget {
		return false
	}
	if a.rng.IntN(4) > 0 {
		for l := range a.labels {
			if successor := table.target(previousTarget, l); successor != previousTarget && a.visitCount(v, l) == 0 {
				a.setTarget(table, v, l, successor)
			}
		}
	}
	a.setTarget(table, transition.state, transition.label, v)
	return true
}

// proposeGroupRedirect redirects an edge, and every other edge with the same label and target.
func (a *annealer) proposeGroupRedirect() bool {
	table := a.candidate
	edge, v := a.sampleEdge(), a.rng.IntN(table.stateCount)
	previousTarget := table.target(edge.state, edge.label)
	if !a.redirectTransition(edge, v) {
		return false
	}
	for u := range table.stateCount {
		if u != previousTarget && table.target(u, edge.label) == previousTarget {
			a.setTarget(table, u, edge.label, v)
		}
	}
	return true
}

// proposeEdgeRelabel changes the label of an edge.
func (a *annealer) proposeEdgeRelabel() bool {
	edge, newLabel := a.sampleEdge(), a.sampleTransition().label
	v := a.candidate.target(edge.state, edge.label)
	a.setTarget(a.candidate, edge.state, edge.label, edge.state)
	a.setTarget(a.candidate, edge.state, newLabel, v)
	return newLabel != edge.label
}

// proposeStateMerge merges two states.
func (a *annealer) proposeStateMerge() bool {
	_, ok := a.mergeRandomStates()
	return ok
}

// mergeRandomStates merges two states of the candidate, and returns the one that
// becomes unused. It returns false if the sampled pair cannot be merged.
func (a *annealer) mergeRandomStates() (removed int, ok bool) {
	table := a.candidate
	removed, kept := a.rng.IntN(table.stateCount), a.rng.IntN(table.stateCount)
	if a.rng.IntN(2) == 0 { // adjacent states are the most likely to be equivalent
		edge := a.sampleEdge()
		removed, kept = table.target(edge.state, edge.label), edge.state
	}
	if removed == 0 || removed == kept {
		return 0, false
	}
	if a.rng.IntN(2) == 0 { // on each label, keep the transition of the more visited state
		for l := range a.labels {
			lessVisited := removed
			if a.visitCount(removed, l) > a.visitCount(kept, l) {
				lessVisited = kept
			}
			table.row(l)[lessVisited] = uint8(lessVisited)
		}
	}
	a.mergeStates(table, removed, kept)
	return removed, true
}

// proposeStateSplit redirects a transition to a copy of its target. At the state
// limit it first merges two states. With probability 1/3 each, the copy also
// gets a transition back to the original's successor, or a second incoming edge.
func (a *annealer) proposeStateSplit() bool {
	table := a.candidate
	transition, otherLabel := a.sampleTransition(), a.sampleTransition().label
	newState := table.stateCount
	if newState == table.maxStates {
		removed, ok := a.mergeRandomStates()
		if !ok || removed == transition.state {
			return false
		}
		newState = removed
	}
	original := table.target(transition.state, transition.label)
	a.splitState(table, transition.state, transition.label, newState)
	switch a.rng.IntN(3) {
	case 0:
		a.setTarget(table, newState, otherLabel, table.target(original, otherLabel))
	case 1:
		a.setTarget(table, transition.state, otherLabel, newState)
	}
	return true
}
