package search

import "slices"

// An eventCounter runs a machine over a grammar, and counts how often each event
// occurs in each state. Nearly all of a search's time is spent here.
//
// endStates and counts have a row for each grammar symbol and a column for each
// state. A symbol is represented by its offset: the index at which its row starts.
type eventCounter struct {
	stride       int // the length of a row: u_max
	allSymbols   symbolSet
	dirtySymbols symbolSet           // those whose endStates countEvents recomputes: all, except under restrictToLabel
	sequence     [][laneCount]uint32 // grammar.sequence, as offsets

	endStates []uint8 // the state after reading the symbol from each state
	counts    []int32 // how often the symbol is read in each state
}

// A symbolSet is a subset of a grammar's symbols.
type symbolSet struct {
	terminals []terminal
	rules     []rule // in dependency order
}

// A terminal is an event, with the label that the machine reads at it.
type terminal struct{ offset, label int }

// A rule holds the offsets of the production parent → left right.
type rule struct{ left, right, parent uint32 }

func newEventCounter(g *grammar, events []event, maxStates int) *eventCounter {
	offsetOf := func(symbol int32) uint32 { return uint32(symbol) * uint32(maxStates) }
	c := &eventCounter{
		stride:    maxStates,
		sequence:  make([][laneCount]uint32, len(g.sequence)),
		endStates: make([]uint8, g.symbolCount()*maxStates),
		counts:    make([]int32, g.symbolCount()*maxStates),
	}
	for e := range events {
		c.allSymbols.terminals = append(c.allSymbols.terminals, terminal{e * maxStates, events[e].nextLabel})
	}
	for i, pair := range g.productions {
		parent := g.resetSymbol + 1 + int32(i)
		c.allSymbols.rules = append(c.allSymbols.rules, rule{offsetOf(pair.left), offsetOf(pair.right), offsetOf(parent)})
	}
	c.dirtySymbols = c.allSymbols
	for t, symbols := range g.sequence {
		for lane, symbol := range symbols {
			c.sequence[t][lane] = offsetOf(symbol)
		}
	}
	return c
}

// countEvents fills c.counts for table.
func (c *eventCounter) countEvents(table *transitionTable) {
	c.dirtySymbols.computeEndStates(c.endStates, table)
	clear(c.counts)
	countSymbols(c.sequence, c.endStates, c.counts)
	propagateCounts(c.allSymbols.rules, c.endStates, c.counts, table.stateCount)
}

// restrictToLabel makes countEvents recompute only the symbols that contain l.
// Until restore is called, every machine counted must differ from table only on l.
func (c *eventCounter) restrictToLabel(table *transitionTable, l int) (restore func()) {
	c.allSymbols.computeEndStates(c.endStates, &transitionTable{table.targetCount(), table.maxStates, table.targets})
	containsLabel := make([]bool, len(c.endStates)/c.stride)
	symbolAt := func(offset uint32) uint32 { return offset / uint32(c.stride) }
	c.dirtySymbols = symbolSet{rules: make([]rule, 0, len(c.allSymbols.rules))}
	for e, terminal := range c.allSymbols.terminals {
		if terminal.label == l {
			containsLabel[e] = true
			c.dirtySymbols.terminals = append(c.dirtySymbols.terminals, terminal)
		}
	}
	for _, rule := range c.allSymbols.rules {
		if containsLabel[symbolAt(rule.left)] || containsLabel[symbolAt(rule.right)] {
			containsLabel[symbolAt(rule.parent)] = true
			c.dirtySymbols.rules = append(c.dirtySymbols.rules, rule)
		}
	}
	return func() { c.dirtySymbols = c.allSymbols }
}

// readsRestrictedLabel reports whether the last machine counted reads the label given to restrictToLabel in state u.
func (c *eventCounter) readsRestrictedLabel(u int) bool {
	return slices.ContainsFunc(c.dirtySymbols.terminals, func(t terminal) bool { return c.counts[t.offset+u] > 0 })
}

func (s symbolSet) computeEndStates(endStates []uint8, table *transitionTable) {
	for _, terminal := range s.terminals {
		copy(endStates[terminal.offset:], table.targets[terminal.label*table.maxStates:][:table.stateCount])
	}
	composeEndStates(s.rules, endStates, table.stateCount)
}

// composeEndStates computes the end states of each rule's parent from those of its children.
// It and propagateCounts are faster when not inlined, because the callers add register pressure.
//
//go:noinline
func composeEndStates(rules []rule, endStates []uint8, stateCount int) {
	for _, r := range rules {
		left, right, parent := endStates[r.left:][:stateCount], endStates[r.right:], endStates[r.parent:][:stateCount]
		for u, v := range left {
			parent[u] = right[v]
		}
	}
}

// countSymbols runs the machine along each lane of sequence, and counts the symbols by the state that reads them.
func countSymbols(sequence [][laneCount]uint32, endStates []uint8, counts []int32) {
	counts = counts[:len(endStates)]
	var u0, u1, u2, u3, u4, u5 uint8 // the state in each lane
	step := func(offset uint32, u uint8) uint8 {
		index := offset + uint32(u)
		counts[index]++
		return endStates[index]
	}
	for t := range sequence {
		offsets := &sequence[t]
		u0, u1, u2 = step(offsets[0], u0), step(offsets[1], u1), step(offsets[2], u2)
		u3, u4, u5 = step(offsets[3], u3), step(offsets[4], u4), step(offsets[5], u5)
	}
}

// propagateCounts adds the counts of each rule's parent to its children's, top down, so that they reach the events.
//
//go:noinline
func propagateCounts(rules []rule, endStates []uint8, counts []int32, stateCount int) {
	for i := range rules {
		r := rules[len(rules)-1-i]
		afterLeft, left, right := endStates[r.left:][:stateCount], counts[r.left:][:stateCount], counts[r.right:]
		for u, count := range counts[r.parent:][:stateCount] {
			left[u] += count // skipping zero counts would be slower
			right[afterLeft[u]] += count
		}
	}
}
