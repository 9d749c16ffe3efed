package lrm

import (
	"math"
	"slices"
)

// LikelihoodObjective is the objective of the Default training preset. A perfect machine
// makes the next observation and reward depend only on the observation, the machine's
// state and the action. The objective measures exactly that, on every step:
//
//   - A context is an observation and an action. Its outcome is the next observation, the
//     class of the reward, and whether the episode terminated.
//   - A context costs the code length of its outcomes under a Dirichlet prior: pooled or,
//     at the cost of naming the context, separately in each state, whichever is less.
//   - The machine costs [LikelihoodObjective.MeasureMachine].
//
// Labels are only the machine's inputs, so it gains nothing by remembering what the
// observation shows, and machines with different [LabelFilter]s have comparable scores.
// Where a step has no observation ID, its label stands for the observation.
type LikelihoodObjective struct{}

// Score returns the code length, in nats, of m and of the outcomes of the raw traces given m.
func (o LikelihoodObjective) Score(m *Machine, traces *Traces) float64 {
	index, states := IndexOutcomes(traces), m.States()
	counts := make([]int, len(index.Outcomes)*states)
	for i, trace := range m.filter.ApplyToTraces(traces).List {
		for t, u := range Walk(m, trace) {
			if outcome := index.ByStep[i][t]; outcome != NoOutcome {
				counts[int(outcome)*states+u]++
			}
		}
	}
	score := o.measureEdges(m, o.CountPropositions(traces))
	for _, context := range index.Contexts {
		pooled, splitLength := make([]int, context.End-context.Start), index.SplitPenalty()
		own := make([]int, len(pooled))
		for u := range states {
			for k := range own {
				own[k] = counts[(context.Start+k)*states+u]
				pooled[k] += own[k]
			}
			splitLength += MeasureCounts(own...)
		}
		score += min(MeasureCounts(pooled...), splitLength)
	}
	return score
}

// CountPropositions returns the number of propositions that a literal is chosen from: those of the
// traces or, if they have none, one for each entry of the observations.
func (LikelihoodObjective) CountPropositions(traces *Traces) int {
	if count := len(traces.Propositions()); count > 0 {
		return count
	}
	return traces.EntryCount()
}

// measureEdges returns the code length of the rules of m. In a machine that has none, each edge counts as a rule.
func (o LikelihoodObjective) measureEdges(m *Machine, propositionCount int) float64 {
	rules, literalCounts := m.Rules(), map[string]int{}
	for _, rule := range rules {
		literalCounts[rule.Formula.String()] = len(slices.Concat(rule.Formula...))
	}
	ruleCount, literalCount := len(rules), 0
	if ruleCount == 0 {
		for _, edge := range m.Edges() {
			ruleCount, literalCounts[edge.Label.Text()] = ruleCount+1, max(1, len(edge.Label.Propositions()))
		}
	}
	for _, count := range literalCounts {
		literalCount += count
	}
	return o.MeasureMachine(m.States(), ruleCount, literalCount, propositionCount)
}

// MeasureMachine returns the code length of a machine: 3 for each state but the first, 1 + ln(states)
// for each rule, and ln(2 × propositions) for each literal of its distinct formulas.
func (LikelihoodObjective) MeasureMachine(stateCount, ruleCount, literalCount, propositionCount int) float64 {
	return 3*float64(stateCount-1) + float64(ruleCount)*(1+math.Log(float64(stateCount))) +
		float64(literalCount)*math.Log(2*float64(max(1, propositionCount)))
}

// MeasureCounts returns the Dirichlet-multinomial code length, in nats, of a
// sequence in which outcome k occurs counts[k] times. The prior is [RewardPseudocount].
func MeasureCounts(counts ...int) float64 {
	total, length := 0, 0.0
	for _, count := range counts {
		if count > 0 {
			total, length = total+count, length-LogRisingFactorial(RewardPseudocount, count)
		}
	}
	if total == 0 {
		return 0
	}
	return length + LogRisingFactorial(RewardPseudocount*float64(len(counts)), total)
}

// LogRisingFactorial returns ln(x (x+1) … (x+n−1)).
func LogRisingFactorial(x float64, n int) float64 { return logGamma(x+float64(n)) - logGamma(x) }
