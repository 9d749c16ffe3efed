package lrm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Verdict is one finding of a [Diagnosis].
type Verdict string

// The verdicts, in the order in which a [Diagnosis] lists them.
const (
	StoppedEarly      Verdict = "stopped early"       // see [Result.Stop]
	StateLimitReached Verdict = "state limit reached" // see [Result.AtStateLimit]
	TooLittleData     Verdict = "too little data"     // see [Diagnosis.SparsePairs]
	LabelsNoisy       Verdict = "labels noisy"        // see [Diagnosis.NoisyLabelCount]
	NoMemoryNeeded    Verdict = "no memory needed"    // a finished search found one state, and most steps are in pairs with enough data
	NoRewardSeen      Verdict = "no reward seen"      // every reward is 0
)

// A Diagnosis says how far a learned machine can be trusted.
type Diagnosis struct {
	Verdicts []Verdict `json:"verdicts"` // empty if no problem was found
	// SparsePairs are the pairs with too little data: first in one state, and then in all, by the frequency of the label.
	SparsePairs []SparsePair `json:"sparse_pairs,omitempty"`
	// NoisyLabelCount is the number of labels that [Traces.RemoveLabelNoise] removes, or 0 unless [Traces.HasLabelNoise].
	NoisyLabelCount int `json:"noisy_labels"`
}

// Diagnose examines a learner's result and the raw traces that it was learned from.
func Diagnose(result *Result, traces *Traces) *Diagnosis {
	d := &Diagnosis{SparsePairs: traces.SparsePairs()}
	if traces.HasLabelNoise() {
		d.NoisyLabelCount = (traces.Len() - traces.RemoveLabelNoise().Len()) / 2
	}
	sparseStepCount := 0
	for _, pair := range d.SparsePairs {
		sparseStepCount += pair.Count
	}
	d.SparsePairs = append(findAvoidedPairs(result.Machine, traces), d.SparsePairs...)
	hasEnoughData := 2*sparseStepCount < traces.Len()-len(traces.List)
	hasStoppedEarly := result.Stop == TimeLimit || result.Stop == Cancelled
	hasReward := slices.ContainsFunc(traces.List, func(trace Trace) bool {
		return slices.ContainsFunc(trace.Steps, func(step Step) bool { return step.Reward != 0 })
	})
	addIf := func(holds bool, verdict Verdict) {
		if holds {
			d.Verdicts = append(d.Verdicts, verdict)
		}
	}
	addIf(hasStoppedEarly, StoppedEarly)
	addIf(result.AtStateLimit, StateLimitReached)
	addIf(len(d.SparsePairs) > 0 || !hasEnoughData, TooLittleData)
	addIf(d.NoisyLabelCount > 0, LabelsNoisy)
	addIf(result.Machine.States() == 1 && !hasStoppedEarly && !result.AtStateLimit && hasEnoughData, NoMemoryNeeded)
	addIf(!hasReward, NoRewardSeen)
	return d
}

// String returns a line for each verdict, with its evidence or remedy.
func (d *Diagnosis) String() string {
	if len(d.Verdicts) == 0 {
		return "verdict: no problem found"
	}
	details := map[Verdict]string{
		StoppedEarly:      "a longer search may find a better machine",
		StateLimitReached: "the machine has as many states as the limit allows",
		TooLittleData:     FormatSparsePairs(d.SparsePairs),
		LabelsNoisy:       fmt.Sprintf("%d labels last one step and are rare where they occur", d.NoisyLabelCount),
		NoMemoryNeeded:    "no machine that was tried scores lower than one state",
		NoRewardSeen:      "the machine predicts labels only",
	}
	var lines []string
	for _, verdict := range d.Verdicts {
		lines = append(lines, fmt.Sprintf("verdict: %s: %s", verdict, details[verdict]))
	}
	return strings.Join(lines, "\n")
}

// FormatSparsePairs lists the first few pairs, and counts the rest.
func FormatSparsePairs(pairs []SparsePair) string {
	const maxListed = 6
	var listed []string
	for _, pair := range pairs[:min(len(pairs), maxListed)] {
		listed = append(listed, pair.String())
	}
	if unlistedCount := len(pairs) - maxListed; unlistedCount > 0 {
		listed = append(listed, formatCount(unlistedCount, "more pair"))
	}
	return cmp.Or(strings.Join(listed, ", "), "no trace has a second step")
}
