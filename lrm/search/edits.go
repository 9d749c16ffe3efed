package search

// Each edit in this file preserves the constraints of the search space.

// allowsEdge reports whether the constraints allow an edge from u on l, and such an edge can affect the score.
func (s *searchSpace) allowsEdge(u, l int) bool {
	return (u > 0 || !s.isStartLabel[l]) && s.canAffectScore(l)
}

// canAffectScore reports whether the transitions on l can affect the score. The
// built-in objectives ignore the state after the last label of a trace.
func (s *searchSpace) canAffectScore(l int) bool { return s.hasSuccessor[l] || s.isCustomObjective }

// setTarget sets δu(u, l) = v, if an edge from u on l is allowed. Compressed traces
// require δu(·, l) to be idempotent, so v gets a self-loop on l, and the edges
// into u on l are redirected to v.
func (s *searchSpace) setTarget(table *transitionTable, u, l, v int) {
	if !s.allowsEdge(u, l) {
		return
	}
	row := table.row(l)
	table.stateCount = max(table.stateCount, v+1)
	if !s.isRaw && u != v {
		row[v] = uint8(v)
		for source, target := range row[:table.stateCount] {
			if int(target) == u {
				row[source] = uint8(v)
			}
		}
	}
	row[u] = uint8(v)
}

// splitState redirects the transition (u, l) to the unused state newState, which copies
// the outgoing edges of the previous target. A state without outgoing edges
// would lower the score only after several more moves.
func (s *searchSpace) splitState(table *transitionTable, u, l, newState int) {
	original := table.target(u, l)
	table.stateCount = max(table.stateCount, newState+1)
	for label := range s.labels {
		if v := table.target(original, label); v != original {
			table.row(label)[newState] = uint8(v)
		}
	}
	s.setTarget(table, u, l, newState)
}

// mergeStates redirects every edge into removed to kept. On labels where kept has
// a self-loop, it takes the edge of removed. That leaves removed unused.
func (s *searchSpace) mergeStates(table *transitionTable, removed, kept int) {
	for l := range s.labels {
		row := table.row(l)[:table.stateCount]
		if int(row[kept]) == kept && s.allowsEdge(kept, l) {
			row[kept] = row[removed]
		}
		for u, v := range row {
			if int(v) == removed {
				row[u] = uint8(kept)
			}
		}
		row[removed] = uint8(removed)
		if int(row[kept]) != kept {
			s.setTarget(table, kept, l, int(row[kept]))
		}
	}
}
