package rulesearch

import (
	"cmp"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A dataset is a prefix tree of the traces, reduced to the steps that a score depends on.
type dataset struct {
	nodes        []node // a parent precedes its children; node 0 is the root
	contexts     []contextRange
	outcomeCount int // including unscored
	labelCount   int
	splitPenalty float64
}

// A node is one step, followed by repeats of its label that are not scored.
type node struct {
	step
	weight int32 // the number of traces that share it
}

type step struct{ parent, outcome, label, repeatCount int32 }

// unscored is the outcome of a step whose context is not in the dataset.
const unscored = 0

// A contextRange holds the outcomes of one context.
type contextRange struct {
	start, end   int
	pooledLength float64
	totalLengths []float64 // by the number of visits: the first term of [lrm.MeasureCounts]
}

// A corpus is traces with their labels and outcomes numbered.
type corpus struct {
	*lrm.OutcomeIndex
	labels       [][]int32 // by trace and step
	pool         *guardPool
	firstLabels  []lrm.Label // distinct
	counts       []int       // by outcome
	changeCounts []int       // by outcome: the steps on which the label changed
}

func newCorpus(traces *lrm.Traces, index *lrm.OutcomeIndex) *corpus {
	c := &corpus{
		OutcomeIndex: index, pool: newGuardPool(traces.Labels(), traces.Propositions()),
		counts: make([]int, len(index.Outcomes)), changeCounts: make([]int, len(index.Outcomes)),
	}
	labelIndices := map[lrm.Label]int32{}
	for l, label := range c.pool.labels {
		labelIndices[label] = int32(l)
	}
	for i, trace := range traces.List {
		labels := make([]int32, len(trace.Steps))
		for t, s := range trace.Steps {
			if t == 0 {
				if labels[t] = labelIndices[s.Label]; !slices.Contains(c.firstLabels, s.Label) {
					c.firstLabels = append(c.firstLabels, s.Label)
				}
				continue
			}
			isChange := s.Label != trace.Steps[t-1].Label
			if labels[t] = labels[t-1]; isChange {
				labels[t] = labelIndices[s.Label]
			}
			if outcome := index.ByStep[i][t-1]; outcome != lrm.NoOutcome {
				if c.counts[outcome]++; isChange {
					c.changeCounts[outcome]++
				}
			}
		}
		c.labels = append(c.labels, labels)
	}
	return c
}

// readsFirstLabel reports whether machines read the first label. One that never varies tells nothing.
func (c *corpus) readsFirstLabel() bool { return len(c.firstLabels) > 1 }

// measurePooled returns the score of the one-state machine.
func (c *corpus) measurePooled() (length float64) {
	for _, source := range c.Contexts {
		length += lrm.MeasureCounts(c.counts[source.Start:source.End]...)
	}
	return length
}

// buildDataset returns the dataset of the contexts for which isScored is true.
func (c *corpus) buildDataset(isScored []bool) *dataset {
	d := &dataset{nodes: make([]node, 1), outcomeCount: 1, labelCount: len(c.pool.labels), splitPenalty: c.SplitPenalty()}
	outcomes := make([]int32, len(c.Outcomes))
	lengthTables := map[int][]float64{}
	for i, source := range c.Contexts {
		if !isScored[i] {
			continue
		}
		counts := c.counts[source.Start:source.End]
		lengthTables[len(counts)] = extendLengthTable(lengthTables[len(counts)], len(counts), sumCounts(counts))
		d.contexts = append(d.contexts, contextRange{d.outcomeCount, d.outcomeCount + len(counts), lrm.MeasureCounts(counts...), lengthTables[len(counts)]})
		for outcome := source.Start; outcome < source.End; outcome++ {
			outcomes[outcome] = int32(d.outcomeCount)
			d.outcomeCount++
		}
	}

	children := map[step]int32{}
	var steps []step
	for i, labels := range c.labels {
		steps = steps[:0]
		scoredCount := 0 // later steps affect no score
		for t, label := range labels {
			outcome := int32(unscored)
			if t > 0 && c.ByStep[i][t-1] != lrm.NoOutcome {
				outcome = outcomes[c.ByStep[i][t-1]]
			}
			switch last := len(steps) - 1; {
			case t == 0 && !c.readsFirstLabel():
			case outcome == unscored && last >= 0 && steps[last].label == label:
				steps[last].repeatCount++
			default:
				if steps = append(steps, step{outcome: outcome, label: label}); outcome != unscored {
					scoredCount = len(steps)
				}
			}
		}
		parent, isShared := int32(0), true
		for _, s := range steps[:scoredCount] {
			s.parent = parent
			if isShared {
				parent, isShared = children[s]
			}
			if !isShared {
				parent, d.nodes = int32(len(d.nodes)), append(d.nodes, node{step: s})
				children[s] = parent
			}
			d.nodes[parent].weight++
		}
	}
	return d
}

// extendLengthTable extends table, whose element n is ln of the rising factorial of outcomeCount × α, to n = maxCount.
func extendLengthTable(table []float64, outcomeCount, maxCount int) []float64 {
	for n := len(table); n <= maxCount; n++ {
		table = append(table, lrm.LogRisingFactorial(lrm.RewardPseudocount*float64(outcomeCount), n))
	}
	return table
}

func sumCounts(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// newProbeScorer returns a scorer of every context, for measuring savings only.
func (c *corpus) newProbeScorer() *scorer {
	return newScorer(c.buildDataset(slices.Repeat([]bool{true}, len(c.Contexts))), c.pool, 0)
}

// selectContexts returns the contexts that a search scores. Most only reflect noise, such as moves that
// slip, and scoring those would take most of its time. A context is selected if:
//
//   - its outcomes differ in reward or termination;
//   - a probe machine shortens its code; or
//   - it can change the label, and adds few nodes to the tree, which has one for each change anyway.
func (c *corpus) selectContexts(probes []machine) []bool {
	isSelected := make([]bool, len(c.Contexts))
	s := c.newProbeScorer()
	for _, probe := range probes {
		s.countOutcomes(probe)
		for i := range s.contexts {
			isSelected[i] = isSelected[i] || s.measureSaving(&s.contexts[i], int(probe.stateCount)) > 0
		}
	}
	type candidate struct{ context, addedNodeCount int }
	var candidates []candidate
	nodeBudget := 0
	for i, source := range c.Contexts {
		outcomes := c.Outcomes[source.Start:source.End]
		isSelected[i] = isSelected[i] || slices.ContainsFunc(outcomes, func(o lrm.Outcome) bool {
			return o.RewardClass != outcomes[0].RewardClass || o.Terminal != outcomes[0].Terminal
		})
		if changeCount := sumCounts(c.changeCounts[source.Start:source.End]); changeCount > 0 {
			candidates = append(candidates, candidate{i, sumCounts(c.counts[source.Start:source.End]) - changeCount})
			nodeBudget += changeCount
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.addedNodeCount, b.addedNodeCount) })
	for _, next := range candidates {
		if nodeBudget -= next.addedNodeCount; nodeBudget >= 0 {
			isSelected[next.context] = true
		}
	}
	return isSelected
}
