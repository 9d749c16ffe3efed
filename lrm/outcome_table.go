package lrm

import (
	"iter"
	"maps"
	"math"
	"slices"
)

// A stepContext is a context of [CodeLengthObjective].
type stepContext struct {
	label          Label
	action         int
	isDeduplicated bool // see CodeLengthObjective.PersistentLabels
}

// A histogram counts outcomes.
type histogram[Outcome comparable] map[Outcome]int

func (h histogram[Outcome]) total() (total int) {
	for _, count := range h {
		total += count
	}
	return total
}

// An outcomeTable holds a histogram for each context and state.
type outcomeTable[Outcome comparable] map[stepContext]map[int]histogram[Outcome]

func (table outcomeTable[Outcome]) add(context stepContext, u int, outcome Outcome) {
	byState := table[context]
	if byState == nil {
		byState = map[int]histogram[Outcome]{}
		table[context] = byState
	}
	if byState[u] == nil {
		byState[u] = histogram[Outcome]{}
	}
	byState[u][outcome]++
}

// poolStates returns the sum of a context's histograms.
func poolStates[Outcome comparable](byState map[int]histogram[Outcome]) histogram[Outcome] {
	pooled := histogram[Outcome]{}
	for _, h := range byState {
		for outcome, count := range h {
			pooled[outcome] += count
		}
	}
	return pooled
}

// contextCounts are the histograms of one context: over all states, and in each state.
type contextCounts[Outcome comparable] struct {
	pooled  histogram[Outcome]
	byState []histogram[Outcome]
}

// sumContexts sums measure over the contexts that have several outcomes. indexLength
// is the code length of the index of one such context.
func (table outcomeTable[Outcome]) sumContexts(measure func(counts contextCounts[Outcome], indexLength float64) float64) float64 {
	var contexts []contextCounts[Outcome]
	for _, byState := range table {
		counts := contextCounts[Outcome]{poolStates(byState), slices.Collect(maps.Values(byState))}
		if len(counts.pooled) > 1 {
			contexts = append(contexts, counts)
		}
	}
	return sumOver(slices.Values(contexts), func(counts contextCounts[Outcome]) float64 {
		return measure(counts, math.Log(float64(len(contexts))))
	})
}

// measureRewards returns the Dirichlet-multinomial code length of the rewards of
// one context: pooled or, at the cost of the context's index, separately in each state.
func measureRewards(counts contextCounts[int], indexLength float64) float64 {
	measure := func(h histogram[int]) float64 {
		prior := RewardPseudocount * float64(len(counts.pooled))
		return logGamma(prior+float64(h.total())) - logGamma(prior) - sumOver(maps.Values(h), func(count int) float64 {
			return logGamma(RewardPseudocount+float64(count)) - logGamma(RewardPseudocount)
		})
	}
	return min(measure(counts.pooled), indexLength+sumOver(slices.Values(counts.byState), measure))
}

// measureWithExclusions returns the code length of the outcomes under the pooled frequencies of their contexts,
// minus weight times what each state saves by naming a set of outcomes that are impossible in it. The
// others keep their proportions. An excluded outcome that occurs nevertheless costs exceptionPenalty
// more than pooled, so the set holds those that are exceptionPenalty times rarer than expected.
func (table outcomeTable[Outcome]) measureWithExclusions(exceptionPenalty int, weight float64) float64 {
	return table.sumContexts(func(counts contextCounts[Outcome], indexLength float64) float64 {
		pooledTotal, outcomeCount := counts.pooled.total(), len(counts.pooled)
		pooledLength := sumOver(maps.Values(counts.pooled), func(count int) float64 { return measureEvents(count, count, pooledTotal) })
		return pooledLength - weight*sumOver(slices.Values(counts.byState), func(h histogram[Outcome]) float64 {
			total, excludedCount, exceptionCount, pooledExcluded := h.total(), 0, 0, 0
			for outcome, pooledCount := range counts.pooled {
				if exceptionPenalty*h[outcome]*pooledTotal < total*pooledCount {
					excludedCount, exceptionCount, pooledExcluded = excludedCount+1, exceptionCount+h[outcome], pooledExcluded+pooledCount
				}
			}
			saving := measureEvents(total-exceptionCount, pooledTotal-pooledExcluded, pooledTotal) - float64(exceptionPenalty*exceptionCount)
			setLength := indexLength + math.Log(float64(outcomeCount-1)) + logBinomial(outcomeCount, excludedCount)
			return max(0, saving-setLength)
		})
	})
}

// measureEvents returns the code length of count events that each have probability numerator / denominator.
func measureEvents(count, numerator, denominator int) float64 {
	return float64(count) * math.Log(float64(denominator)/float64(numerator))
}

// sumOver returns Σ term(value). It adds in ascending order, so that the order of values cannot change the rounding.
func sumOver[T any](values iter.Seq[T], term func(T) float64) (sum float64) {
	var terms []float64
	for value := range values {
		terms = append(terms, term(value))
	}
	slices.Sort(terms)
	for _, term := range terms {
		sum += term
	}
	return sum
}

func logGamma(x float64) float64 {
	result, _ := math.Lgamma(x)
	return result
}

// logBinomial returns ln C(n, k).
func logBinomial(n, k int) float64 {
	return logGamma(float64(n+1)) - logGamma(float64(k+1)) - logGamma(float64(n-k+1))
}
