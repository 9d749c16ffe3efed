package lrm

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// An Objective scores a machine on traces; lower is better. It receives the traces from
// [Problem.PrepareTraces]. A search may number the states in any order, so the
// score should not depend on their numbers.
type Objective interface {
	Score(m *Machine, traces *Traces) float64
}

// PaperObjective is [Cost].
type PaperObjective struct{}

// Score returns the paper's cost.
func (PaperObjective) Score(m *Machine, traces *Traces) float64 { return Cost(m, traces) }

// DefaultObjective scores labels alone, unlike the Default preset's [LikelihoodObjective]. It keeps
// the form of the paper's cost, and overfits less:
//
//	Σ ln |N(u, l, a)|  +  2 × edges  +  pairs (u, l)
//
// The sum is over changes of label, and a is the action that made the change,
// so a machine gains nothing by predicting where the agent will go. An outcome in
// N is the next label with the class of its reward ([Traces.RewardClasses]).
//
// Rare outcomes are discounted twice. The machine is run on
// [Traces.RemoveLabelNoise]. And any outcome may be excluded from N as an outlier,
// at a penalty of 10 for each occurrence; every N is chosen to minimise its cost.
//
// The other terms favour a short description length. Edges have no penalty on
// a label that leads to the same state wherever it is read. A pair (u, l) counts
// if a change of label occurred in it: there are fewest when each state has one
// meaning, and the machine makes each transition as early as possible.
//
// Where label noise was detected, more went undetected, and a machine should not
// fit it. So each noisy label, up to 100, adds 1% to a factor that multiplies
// EdgePrice and StateLabelPenalty, and divides OutlierPenalty.
//
// Each field is a penalty in nats, and 0 means the default. To disable a term,
// make its penalty very small, or OutlierPenalty very large.
type DefaultObjective struct {
	EdgePrice         float64 // for each edge: 2
	StateLabelPenalty float64 // for each pair (u, l): 1
	OutlierPenalty    float64 // for each occurrence of an outlier: 10
}

// Prepare returns the penalties that apply to traces, and the denoised traces that are scored.
func (o DefaultObjective) Prepare(traces *Traces) (penalties DefaultObjective, denoised *Traces) {
	denoised = traces.RemoveLabelNoise()
	noiseCount := (traces.Len() - denoised.Len()) / 2
	noiseFactor := 1 + min(1, float64(noiseCount)/100)
	return DefaultObjective{
		EdgePrice:         cmp.Or(o.EdgePrice, 2) * noiseFactor,
		StateLabelPenalty: cmp.Or(o.StateLabelPenalty, 1) * noiseFactor,
		OutlierPenalty:    cmp.Or(o.OutlierPenalty, 10) / noiseFactor,
	}, denoised
}

// Score returns the objective's value.
func (o DefaultObjective) Score(m *Machine, traces *Traces) float64 {
	type context struct {
		stateLabel
		action int
	}
	type outcome struct {
		label       Label
		rewardClass int
	}
	outcomeCounts := map[context]map[outcome]int{}
	stateLabels := map[stateLabel]bool{}
	o, traces = o.Prepare(traces)
	classify := traces.RewardClasses()
	for _, trace := range traces.List {
		for t, u := range Walk(m, trace) {
			if t+1 == len(trace.Steps) || trace.Steps[t+1].Label == trace.Steps[t].Label {
				continue
			}
			next := trace.Steps[t+1]
			key := context{stateLabel{u, trace.Steps[t].Label}, next.Action}
			if outcomeCounts[key] == nil {
				outcomeCounts[key] = map[outcome]int{}
				stateLabels[key.stateLabel] = true
			}
			outcomeCounts[key][outcome{next.Label, classify(next.Reward)}]++
		}
	}

	costs := make([]float64, 0, len(outcomeCounts))
	for _, outcomes := range outcomeCounts {
		costs = append(costs, minContextCost(slices.Sorted(maps.Values(outcomes)), o.OutlierPenalty))
	}
	slices.Sort(costs) // so that map iteration order cannot change the rounding
	edgeCount, _ := countPenalizedEdges(m, traces)
	score := o.EdgePrice*float64(edgeCount) + o.StateLabelPenalty*float64(len(stateLabels))
	for _, cost := range costs {
		score += cost
	}
	return score
}

// countPenalizedEdges counts a machine's edges, except those that the traces take on a
// label which always leads to the same state. It also counts the labels of those exceptions.
func countPenalizedEdges(m *Machine, traces *Traces) (edgeCount, resetLabelCount int) {
	nextStates := map[stateLabel]int{} // maps to the next state
	for _, trace := range traces.List {
		previous := 0
		for t, u := range Walk(m, trace) {
			if t > 0 || m.ReadsFirstLabel() {
				nextStates[stateLabel{previous, trace.Steps[t].Label}] = u
			}
			previous = u
		}
	}
	target, hasManyTargets := map[Label]int{}, map[Label]bool{}
	for key, v := range nextStates {
		if other, ok := target[key.label]; ok && other != v {
			hasManyTargets[key.label] = true
		}
		target[key.label] = v
	}
	resetLabels := map[Label]bool{}
	for _, edge := range m.Edges() {
		if _, isTaken := nextStates[stateLabel{edge.From, edge.Label}]; !isTaken || hasManyTargets[edge.Label] {
			edgeCount++
		} else {
			resetLabels[edge.Label] = true
		}
	}
	return edgeCount, len(resetLabels)
}

// minContextCost returns the minimum cost of one context over all prediction sets,
// given the counts of its outcomes in ascending order.
func minContextCost(counts []int, outlierPenalty float64) float64 {
	inlierCount := 0
	for _, count := range counts {
		inlierCount += count
	}
	minCost, outlierCost := math.Inf(1), 0.0
	for i, count := range counts {
		minCost = min(minCost, float64(inlierCount)*math.Log(float64(len(counts)-i))+outlierCost)
		inlierCount -= count
		outlierCost += float64(count) * outlierPenalty
	}
	return minCost
}
