package lrm

import "slices"

// LabelVotes are the readings of each proposition at each observation of some traces.
type LabelVotes struct {
	// Noisy lists the propositions that the observation nearly determines. Their other readings may be noise.
	Noisy []string
	// Unexplained lists those that depend neither on the observation nor on the reward. They may be irrelevant.
	Unexplained []string

	traces   *Traces
	majority map[string][]bool // by proposition and observation ID
	visits   []int             // by observation ID
}

// CountLabelVotes classifies the propositions of raw traces. One that the observation determines
// exactly is in neither list. Without observation IDs, both lists are empty.
func CountLabelVotes(traces *Traces) *LabelVotes {
	type rewarded struct {
		label       Label
		rewardClass int
	}
	v := &LabelVotes{traces: traces, majority: map[string][]bool{}}
	readings, rewards := map[reading]int{}, map[rewarded]int{}
	classify, classCount := CodeLengthObjective{}.RewardClasses(traces), 0
	for _, trace := range traces.List {
		for t, step := range trace.Steps {
			if id := trace.ObservationID(t); id != NoObservation {
				v.visits = append(v.visits, make([]int, max(0, int(id)+1-len(v.visits)))...)
				v.visits[id]++
				readings[reading{id, step.Label}]++
			}
			if t > 0 {
				class := classify(step.Reward)
				rewards[rewarded{step.Label, class}]++
				classCount = max(classCount, class+1)
			}
		}
	}
	for _, p := range traces.Propositions() {
		trueCounts := make([]int, len(v.visits))
		for r, count := range readings {
			if r.label.Has(p) {
				trueCounts[r.observationID] += count
			}
		}
		rewardCounts := map[bool][]int{false: make([]int, classCount), true: make([]int, classCount)}
		for r, count := range rewards {
			rewardCounts[r.label.Has(p)][r.rewardClass] += count
		}
		switch isExact, isPredictable := v.countMajority(p, trueCounts); {
		case isExact:
		case isPredictable && traces.Observations != nil:
			v.Noisy = append(v.Noisy, p)
		case !isPredictable && !differInDistribution(rewardCounts[false], rewardCounts[true]):
			v.Unexplained = append(v.Unexplained, p)
		}
	}
	return v
}

// countMajority records the majority value of p at each observation. p is exact if all readings agree with
// it, and predictable if a reading is true three times in four where the other readings' majority is true.
func (v *LabelVotes) countMajority(p string, trueCounts []int) (isExact, isPredictable bool) {
	isExact, v.majority[p] = true, make([]bool, len(v.visits))
	hitCount, missCount := 0, 0
	for id, trueCount := range trueCounts {
		falseCount := v.visits[id] - trueCount
		v.majority[p][id] = trueCount > falseCount
		isExact = isExact && min(trueCount, falseCount) == 0
		if trueCount-1 > falseCount {
			hitCount += trueCount
		}
		if trueCount > falseCount-1 && trueCount > 0 {
			missCount += falseCount
		}
	}
	return isExact, hitCount > 3*missCount
}

// differInDistribution reports whether two histograms have a shorter code apart than pooled, by a margin of 10 nats.
func differInDistribution(a, b []int) bool {
	pooled := slices.Clone(a)
	for k := range b {
		pooled[k] += b[k]
	}
	return MeasureCounts(a...)+MeasureCounts(b...)+10 < MeasureCounts(pooled...)
}

// NewFilter returns the filter that votes on some of the traces' propositions and ignores others, or nil if both lists are empty.
func (v *LabelVotes) NewFilter(voted, ignored []string) *LabelFilter {
	if len(voted)+len(ignored) == 0 {
		return nil
	}
	f := &LabelFilter{voted: append([]string(nil), voted...), ignored: append([]string(nil), ignored...), votes: map[string]Label{}}
	for id, visitCount := range v.visits {
		if o := v.traces.observation(int32(id)); o != nil && visitCount > 0 && len(voted) > 0 {
			holding := slices.DeleteFunc(slices.Clone(voted), func(p string) bool { return !v.majority[p][id] })
			f.votes[string(AppendObservationKey(nil, o))] = NewLabel(holding...)
		}
	}
	return f
}
