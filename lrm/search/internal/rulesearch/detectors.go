package rulesearch

import (
	"cmp"
	"context"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Annealing on all candidate propositions would be slow, since every step would change the label.
// So each round offers it those that the machine names, and a few more.
const (
	detectorRoundCount                       = 3
	rankedDetectorCount, randomDetectorCount = 12, 12
	maxRankedSample                          = 128
)

// searchDetectors returns a machine for traces that have no propositions, with a filter that detects those which it needs.
func (s *search) searchDetectors(ctx context.Context, moveBudget int) (best *lrm.Machine, err error) {
	if len(s.index.Contexts) == 0 { // as when no observation repeats
		return lrm.OneState(), nil
	}
	candidates := lrm.ListDetectors(s.problem.Traces)
	shuffle := func(d []lrm.Detector) { s.rng.Shuffle(len(d), func(i, j int) { d[i], d[j] = d[j], d[i] }) }
	best = cmp.Or(s.problem.Start, lrm.OneState())
	for round := 0; round == 0 || round < detectorRoundCount && ctx.Err() == nil; round++ {
		offered := listNamedDetectors(best)
		others := slices.DeleteFunc(slices.Clone(candidates), func(d lrm.Detector) bool { return slices.Contains(offered, d) })
		isComplete := len(others) <= rankedDetectorCount+randomDetectorCount
		if !isComplete {
			shuffle(others)
			s.rankDetectors(best, offered, others[:min(len(others), maxRankedSample)])
			shuffle(others[rankedDetectorCount:])
			others = others[:rankedDetectorCount+randomDetectorCount]
		}
		if best, err = s.annealFiltered(ctx, new(lrm.LabelFilter).WithDetectors(append(offered, others...)...), moveBudget, best); err != nil {
			return nil, err
		}
		if isComplete {
			break
		}
	}
	return s.replaceFilter(best, new(lrm.LabelFilter).WithDetectors(listNamedDetectors(best)...))
}

func listNamedDetectors(m *lrm.Machine) []lrm.Detector {
	rules := m.Rules()
	return slices.DeleteFunc(m.LabelFilter().Detectors(), func(d lrm.Detector) bool { return !namesProposition(rules, d.Proposition) })
}

// rankDetectors sorts others by how much m would gain if it also remembered whether each had held. m names only those of named.
func (s *search) rankDetectors(m *lrm.Machine, named, others []lrm.Detector) {
	c := newCorpus(new(lrm.LabelFilter).WithDetectors(slices.Concat(named, others)...).ApplyToTraces(s.problem.Traces), s.index)
	base, scorer := importMachine(m, c.pool), c.newProbeScorer()
	savings := map[lrm.Detector]float64{}
	for _, d := range others {
		g := c.pool.findLiteral(lrm.Literal{Proposition: d.Proposition})
		if g == noGuard {
			continue
		}
		product := machine{stateCount: 2 * base.stateCount}
		for u := range base.stateCount {
			product.rules = append(product.rules, rule{u, g, base.stateCount + u})
		}
		for _, r := range base.rules {
			product.rules = append(product.rules, r, rule{base.stateCount + r.from, r.guard, base.stateCount + r.to})
		}
		scorer.countOutcomes(product)
		savings[d] = scorer.sumSavings(product.stateCount)
	}
	slices.SortStableFunc(others, func(a, b lrm.Detector) int { return cmp.Compare(savings[b], savings[a]) })
}
