package search

import (
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A codeLengthScorer is the fast path of the terms Rewards and Labels of [lrm.CodeLength].
type codeLengthScorer struct {
	objective                lrm.CodeLengthObjective
	counter                  *eventCounter
	rewards, changes, labels *contingencyTable

	pooledRewardLengths []float64 // by context
	pooledLabelLength   float64

	// These are indexed by a count n.
	logs              []float64   // ln n, and 0 for n = 0
	logFactorials     []float64   // ln n!
	outcomeLogRisings []float64   // ln α(α+1)…(α+n-1), for α = lrm.RewardPseudocount
	contextLogRisings [][]float64 // for each context of rewards, the same with α times its number of outcomes
}

func newCodeLengthScorer(space *searchSpace, counter *eventCounter) *codeLengthScorer {
	counter.countEvents(space.newOneStateTable())
	type rewardContext struct {
		label, action  int
		isDeduplicated bool
	}
	objective := space.problem.Objective.(lrm.CodeLengthObjective)
	isTraceEnd := make([]bool, len(space.labels))
	for l, label := range space.labels {
		isTraceEnd[l] = label.Has(lrm.TraceEnd)
	}
	s := &codeLengthScorer{
		objective: objective,
		counter:   counter,
		rewards: newContingencyTable(space.events, counter, func(e event) (context rewardContext, outcome int) {
			return rewardContext{e.nextLabel, e.action, objective.PersistentLabels && e.nextLabel == e.label}, e.rewardClass
		}),
		changes: newContingencyTable(space.events, counter, func(e event) (context [2]int, outcome int) {
			if isTraceEnd[e.nextLabel] {
				outcome = noOutcome
			} else if e.nextLabel != e.label {
				outcome = 1
			}
			return [2]int{e.label, e.action}, outcome
		}),
		labels: newContingencyTable(space.events, counter, func(e event) (context [2]int, outcome int) {
			if e.nextLabel == e.label || isTraceEnd[e.nextLabel] {
				return context, noOutcome
			}
			return [2]int{e.label, e.action}, e.nextLabel
		}),
	}
	var maxCount int32
	for _, context := range slices.Concat(s.rewards.contexts, s.changes.contexts, s.labels.contexts) {
		maxCount = max(maxCount, context.total)
	}
	s.logs = tabulate(maxCount, func(n float64) float64 { return math.Log(max(n, 1)) })
	s.logFactorials = tabulateLogRising(1, int32(len(space.labels)))
	s.outcomeLogRisings = tabulateLogRising(lrm.RewardPseudocount, maxCount)
	s.rewards.update(counter, 1)
	for i, context := range s.rewards.contexts {
		s.contextLogRisings = append(s.contextLogRisings, tabulateLogRising(lrm.RewardPseudocount*float64(context.end-context.start), context.total))
		s.pooledRewardLengths = append(s.pooledRewardLengths, s.measureRewardsByState(i, 1))
	}
	for _, table := range []*contingencyTable{s.changes, s.labels} {
		for _, context := range table.contexts {
			for _, count := range table.pooledCounts[context.start:context.end] {
				s.pooledLabelLength += s.measureEvents(count, count, context.total)
			}
		}
	}
	return s
}

// measureTraces returns the code length of the traces, given the machine that the counter ran last.
func (s *codeLengthScorer) measureTraces(stateCount int) float64 {
	s.rewards.update(s.counter, stateCount)
	length, indexLength := s.pooledLabelLength, math.Log(float64(len(s.rewards.contexts)))
	for i, pooledLength := range s.pooledRewardLengths {
		length += min(pooledLength, indexLength+s.measureRewardsByState(i, stateCount))
	}
	length -= lrm.LabelChangeWeight * s.sumExclusionSavings(s.changes, stateCount, lrm.ExceptionPenalty)
	return length - s.sumExclusionSavings(s.labels, stateCount, int64(s.objective.LabelExceptionPenalty()))
}

// measureRewardsByState returns the Dirichlet-multinomial code length of a context's rewards, separately in each state.
func (s *codeLengthScorer) measureRewardsByState(contextIndex, stateCount int) (length float64) {
	rows, totals := s.rewards.sumByState(s.rewards.contexts[contextIndex], stateCount)
	for _, total := range totals {
		length += s.contextLogRisings[contextIndex][total]
	}
	for _, count := range rows {
		length -= s.outcomeLogRisings[count]
	}
	return length
}

// sumExclusionSavings returns what the states save in the contexts of table by naming their impossible outcomes.
func (s *codeLengthScorer) sumExclusionSavings(table *contingencyTable, stateCount int, exceptionPenalty int64) (sum float64) {
	table.update(s.counter, stateCount)
	indexLength := math.Log(float64(len(table.contexts)))
	for _, context := range table.contexts {
		rows, totals := table.sumByState(context, stateCount)
		pooledCounts := table.pooledCounts[context.start:context.end]
		outcomeCount := len(pooledCounts)
		for u, total := range totals {
			if total == 0 || total == context.total {
				continue
			}
			var excludedCount, exceptionCount, pooledExcluded int32
			for i, pooledCount := range pooledCounts {
				if count := rows[i*stateCount+u]; exceptionPenalty*int64(count)*int64(context.total) < int64(total)*int64(pooledCount) {
					excludedCount, exceptionCount, pooledExcluded = excludedCount+1, exceptionCount+count, pooledExcluded+pooledCount
				}
			}
			saving := s.measureEvents(total-exceptionCount, context.total-pooledExcluded, context.total) - float64(exceptionPenalty*int64(exceptionCount))
			if saving > indexLength {
				logBinomial := s.logFactorials[outcomeCount] - s.logFactorials[excludedCount] - s.logFactorials[outcomeCount-int(excludedCount)]
				sum += max(0, saving-(indexLength+s.logs[outcomeCount-1]+logBinomial))
			}
		}
	}
	return sum
}

// measureEvents returns the code length of count events that each have probability numerator / denominator.
func (s *codeLengthScorer) measureEvents(count, numerator, denominator int32) float64 {
	return float64(count) * (s.logs[denominator] - s.logs[numerator])
}

// tabulate returns f(n) for n from 0 to maxCount.
func tabulate(maxCount int32, f func(n float64) float64) []float64 {
	values := make([]float64, maxCount+1)
	for n := range values {
		values[n] = f(float64(n))
	}
	return values
}

// tabulateLogRising returns ln x(x+1)…(x+n-1) for n from 0 to maxCount.
func tabulateLogRising(x float64, maxCount int32) []float64 {
	lower, _ := math.Lgamma(x)
	return tabulate(maxCount, func(n float64) float64 {
		upper, _ := math.Lgamma(x + n)
		return upper - lower
	})
}
