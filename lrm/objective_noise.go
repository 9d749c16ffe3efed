package lrm

import (
	"maps"
	"slices"
)

// countLabelChanges counts how often each label was followed by each different label.
func (ts *Traces) countLabelChanges() map[[2]Label]int {
	counts := map[[2]Label]int{}
	for _, trace := range ts.List {
		for t := 1; t < len(trace.Steps); t++ {
			if from, to := trace.Steps[t-1].Label, trace.Steps[t].Label; from != to {
				counts[[2]Label{from, to}]++
			}
		}
	}
	return counts
}

// findRareChanges returns the entries of counts whose change, from l to g, is ten times rarer than the
// most frequent change from l, and three times rarer than the most frequent change to g.
func findRareChanges(counts map[[2]Label]int) map[[2]Label]int {
	maxFrom, maxTo := map[Label]int{}, map[Label]int{}
	for pair, count := range counts {
		maxFrom[pair[0]], maxTo[pair[1]] = max(maxFrom[pair[0]], count), max(maxTo[pair[1]], count)
	}
	rareCounts := maps.Clone(counts)
	maps.DeleteFunc(rareCounts, func(pair [2]Label, count int) bool {
		return 10*count > maxFrom[pair[0]] || 3*count > maxTo[pair[1]]
	})
	return rareCounts
}

// RemoveLabelNoise returns the traces with each noisy l g l reduced to l. The g is noise
// if the change from l to g is ten times rarer than the most frequent change from l,
// and three times rarer than the most frequent change to g. So a rare change is
// kept if it is how g is usually reached.
func (ts *Traces) RemoveLabelNoise() *Traces {
	return ts.removeExcursions(findRareChanges(ts.countLabelChanges()))
}

// HasLabelNoise reports whether labels are persistent, and at least 5 are noise by a stricter test than that
// of [Traces.RemoveLabelNoise]. It excludes l g l if the change from g to l is over three times as
// frequent as that from l to g, as when an agent steps back through a door by accident.
func (ts *Traces) HasLabelNoise() bool {
	if !ts.HasPersistentLabels() {
		return false
	}
	counts := ts.countLabelChanges()
	rareCounts := findRareChanges(counts)
	maps.DeleteFunc(rareCounts, func(pair [2]Label, count int) bool { return counts[[2]Label{pair[1], pair[0]}] > 3*count })
	return (ts.Len()-ts.removeExcursions(rareCounts).Len())/2 >= 5
}

// removeExcursions returns the traces with l g l reduced to l, for each pair (l, g) in counts.
func (ts *Traces) removeExcursions(counts map[[2]Label]int) *Traces {
	denoised := &Traces{List: slices.Clone(ts.List), Actions: ts.Actions}
	for i, trace := range ts.List {
		steps, kept := trace.Steps, []Step(nil)
		copied := 0 // the steps before this index are in kept, or removed
		for t := 1; t+1 < len(steps); t++ {
			l, g := steps[t-1].Label, steps[t].Label
			if l != g && steps[t+1].Label == l && counts[[2]Label{l, g}] > 0 {
				kept = append(kept, steps[copied:t]...)
				t++
				copied = t + 1
			}
		}
		if copied > 0 {
			denoised.List[i].Steps, denoised.List[i].Positions = append(kept, steps[copied:]...), nil
		}
	}
	return denoised
}

// RewardClasses returns a function that maps a reward to its class; rewards of one class are
// the same outcome. If changes of label have at most 16 distinct rewards, each is a
// class. Otherwise the rewards are treated as noisy, and classes are separated
// only by gaps wider than a tenth of their range. Neither rule depends on the
// rewards' scale.
func (ts *Traces) RewardClasses() func(reward float64) int {
	distinct := map[float64]bool{}
	for _, trace := range ts.List {
		for t := 1; t < len(trace.Steps); t++ {
			if trace.Steps[t].Label != trace.Steps[t-1].Label {
				distinct[trace.Steps[t].Reward] = true
			}
		}
	}
	rewards := slices.Sorted(maps.Keys(distinct))
	minGap := 0.0
	if len(rewards) > 16 {
		const tenth = 0.1 + 1e-9 // so that rounding does not affect a gap of exactly a tenth
		minGap = tenth * (rewards[len(rewards)-1] - rewards[0])
	}
	var upperBounds []float64 // the highest reward of each class except the last
	for i := 1; i < len(rewards); i++ {
		if rewards[i]-rewards[i-1] > minGap {
			upperBounds = append(upperBounds, rewards[i-1])
		}
	}
	return func(reward float64) int {
		class, _ := slices.BinarySearch(upperBounds, reward)
		return class
	}
}
