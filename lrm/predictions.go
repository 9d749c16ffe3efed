package lrm

import (
	"maps"
	"math"
	"slices"
)

// Predictions are a machine's statistics on some traces: the prediction
// sets N(u, l), the mean rewards that estimate δr(u, l), and how often each pair ended an episode.
type Predictions struct {
	Automaton Automaton
	stats     map[stateLabel]*TransitionStats
}

// TransitionStats are the statistics of one pair (u, l).
type TransitionStats struct {
	State      int
	Label      Label
	Next       map[Label]int // how often each label followed l while in u
	VisitCount int           // how often l was read in u
	Reward     float64       // the mean reward of those visits

	TerminalCount int // how many of those visits were the last step of a terminal trace
}

func (t *TransitionStats) isTerminal() bool {
	return t.VisitCount > 0 && t.TerminalCount == t.VisitCount
}

// Stats returns a copy of p's statistics, sorted by state and label.
func (p *Predictions) Stats() []TransitionStats {
	var stats []TransitionStats
	for _, key := range slices.SortedFunc(maps.Keys(p.stats), stateLabel.compare) {
		t := *p.stats[key]
		t.Next = maps.Clone(t.Next)
		stats = append(stats, t)
	}
	return stats
}

// NewPredictions returns the predictions of m with the given statistics. Several
// for one pair (u, l) are merged, and may each hold some of its next labels.
func NewPredictions(m Automaton, stats ...TransitionStats) *Predictions {
	p := &Predictions{Automaton: m, stats: map[stateLabel]*TransitionStats{}}
	for _, t := range stats {
		merged := p.getOrCreateStats(t.State, t.Label)
		merged.VisitCount, merged.Reward, merged.TerminalCount = t.VisitCount, t.Reward, t.TerminalCount
		maps.Copy(merged.Next, t.Next)
	}
	return p
}

// Predict runs a machine over traces, after its [LabelFilter] if it has one, and returns its predictions.
func Predict(m Automaton, traces *Traces) *Predictions {
	p := NewPredictions(m)
	for _, trace := range FilterOf(m).ApplyToTraces(traces).List {
		p.AddTrace(trace)
	}
	return p
}

// AddTrace records every step of a trace, and whether it is [Trace.Terminal]. It applies no [LabelFilter].
func (p *Predictions) AddTrace(trace Trace) {
	// Most steps of a raw trace repeat their label and state, so a run of them needs one map lookup.
	var repeated *TransitionStats
	previous, repeats := 0, 0
	flushRepeats := func() {
		if repeats > 0 {
			repeated.Next[repeated.Label] += repeats
		}
		repeated, repeats = nil, 0
	}
	for t, u := range Walk(p.Automaton, trace) {
		switch step := trace.Steps[t]; {
		case t == 0:
		case u == previous && step.Label == trace.Steps[t-1].Label:
			if repeated == nil {
				repeated = p.getOrCreateStats(u, step.Label)
			}
			repeated.addVisit(step.Reward)
			repeats++
		default:
			flushRepeats()
			p.Add(previous, trace.Steps[t-1].Label, step)
		}
		if trace.Terminal && t > 0 && t == len(trace.Steps)-1 {
			p.getOrCreateStats(previous, trace.Steps[t].Label).TerminalCount++
		}
		previous = u
	}
	flushRepeats()
}

// Add records that a step followed l while the machine was in u.
func (p *Predictions) Add(u int, l Label, step Step) {
	p.getOrCreateStats(u, l).Next[step.Label]++
	p.getOrCreateStats(u, step.Label).addVisit(step.Reward)
}

func (t *TransitionStats) addVisit(reward float64) {
	t.VisitCount++
	if reward != t.Reward {
		t.Reward += (reward - t.Reward) / float64(t.VisitCount)
	}
}

func (p *Predictions) getOrCreateStats(u int, l Label) *TransitionStats {
	t := p.stats[stateLabel{u, l}]
	if t == nil {
		t = &TransitionStats{State: u, Label: l, Next: map[Label]int{}}
		p.stats[stateLabel{u, l}] = t
	}
	return t
}

// Set returns N(u, l), the labels that followed l while the machine was in u, sorted.
func (p *Predictions) Set(u int, l Label) []Label {
	if t := p.stats[stateLabel{u, l}]; t != nil {
		return slices.SortedFunc(maps.Keys(t.Next), Label.Compare)
	}
	return nil
}

// Count returns how often next followed l while the machine was in u.
func (p *Predictions) Count(u int, l, next Label) int {
	if t := p.stats[stateLabel{u, l}]; t != nil {
		return t.Next[next]
	}
	return 0
}

// Expects reports whether next is in N(u, l). A label may always repeat, since
// compression hides its repeats.
func (p *Predictions) Expects(u int, l, next Label) bool {
	return next == l || p.Count(u, l, next) > 0
}

// Reward returns the mean reward for reading l in u, or 0 if that never occurred.
func (p *Predictions) Reward(u int, l Label) float64 {
	if t := p.stats[stateLabel{u, l}]; t != nil {
		return t.Reward
	}
	return 0
}

// Cost is the LRM objective: the sum, over every step, of ln |N(u, l)|.
func (p *Predictions) Cost() float64 {
	stepCounts := map[int]int{} // by |N|; integer sums do not depend on map iteration order
	for _, t := range p.stats {
		for _, count := range t.Next {
			stepCounts[len(t.Next)] += count
		}
	}
	cost := 0.0
	for _, size := range slices.Sorted(maps.Keys(stepCounts)) {
		cost += float64(stepCounts[size]) * math.Log(float64(size))
	}
	return cost
}
