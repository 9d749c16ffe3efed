// Package rulesearch minimises [lrm.LikelihoodObjective] by simulated annealing on machines with guarded edges.
//
// It reduces the traces to a prefix tree of the steps that matter (dataset.go), enumerates
// the candidate guards (guards.go), and anneals (annealer.go, moves.go) from one state, and from
// the best of the start machine and the shift registers. If labels may be
// noisy, it does so with and without a filter, and the score decides.
package rulesearch

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Learn returns the best machine that it finds in about moveBudget moves.
func Learn(ctx context.Context, problem lrm.Problem, moveBudget int) (*lrm.Result, error) {
	if err := problem.Validate(); err != nil {
		return nil, err
	}
	s := &search{problem: problem, index: lrm.IndexOutcomes(problem.Traces), rng: rand.New(rand.NewPCG(problem.Seed, 0))}
	s.propositionCount = lrm.LikelihoodObjective{}.CountPropositions(problem.Traces)
	best, err := s.searchFilters(ctx, moveBudget)
	if err != nil {
		return nil, err
	}
	result := problem.Result(best)
	result.Stop, result.History = lrm.StopReasonFromContext(ctx), s.history
	return result, nil
}

// searchFilters returns the best machine over up to three filters, each of which trusts more
// readings than the one before. So a label that tells more than the observation is not erased.
func (s *search) searchFilters(ctx context.Context, moveBudget int) (*lrm.Machine, error) {
	traces, score := s.problem.Traces, s.problem.Objective.Score
	if len(traces.Propositions()) == 0 {
		return s.searchDetectors(ctx, moveBudget)
	}
	votes := lrm.CountLabelVotes(traces)
	strictest := votes.NewFilter(votes.Noisy, votes.Unexplained)
	best, err := s.annealFiltered(ctx, strictest, moveBudget, s.problem.Start)
	if err != nil || strictest == nil {
		return best, err
	}
	var others []*lrm.LabelFilter
	if len(votes.Unexplained) > 0 {
		others = append(others, votes.NewFilter(votes.Noisy, nil))
	}
	if len(votes.Noisy) > 0 {
		others = append(others, nil)
	}
	oneStateScore, bestScore := score(lrm.OneState(), traces), score(best, traces)
	for _, filter := range others {
		// If the readings that this filter trusts cost the machine a quarter of its saving, they are noise.
		if ctx.Err() != nil || score(best.WithLabelFilter(filter), traces) > bestScore+max(0, oneStateScore-bestScore)/4+unfilteredMargin {
			continue
		}
		found, err := s.annealFiltered(ctx, filter, moveBudget/3, s.problem.Start, best)
		if err != nil {
			return nil, err
		}
		if foundScore := score(found, traces); foundScore < bestScore-unfilteredMargin {
			best, bestScore = found, foundScore
		}
	}

	// An unexplained proposition that no rule names is irrelevant.
	ignored := slices.DeleteFunc(votes.Unexplained, func(p string) bool { return namesProposition(best.Rules(), p) })
	return s.replaceFilter(best, votes.NewFilter(best.LabelFilter().Voted(), ignored))
}

// replaceFilter returns the machine with the rules of m, whose table lists the labels that filter gives.
func (s *search) replaceFilter(m *lrm.Machine, filter *lrm.LabelFilter) (*lrm.Machine, error) {
	relabelled, err := lrm.NewGuardedMachine(m.States(), filter.ApplyToTraces(s.problem.Traces).Labels(), m.Rules()...)
	if err != nil {
		return nil, err
	}
	return relabelled.WithFirstLabel(m.ReadsFirstLabel()).WithLabelFilter(filter), nil
}

// unfilteredMargin is the number of nats by which a machine on less filtered labels must score lower.
const unfilteredMargin = 10

func namesProposition(rules []lrm.Rule, proposition string) bool {
	return slices.ContainsFunc(rules, func(r lrm.Rule) bool {
		return slices.ContainsFunc(slices.Concat(r.Formula...), func(l lrm.Literal) bool { return l.Proposition == proposition })
	})
}

// A search holds what the annealing runs of one problem share.
type search struct {
	problem          lrm.Problem
	index            *lrm.OutcomeIndex
	rng              *rand.Rand
	history          []lrm.Iteration
	moveCount        int
	propositionCount int
}

// maxRegisterLabels bounds the labels of a shift register, which has a rule for each in every state.
const maxRegisterLabels = 16

// minImprovement is the number of nats by which a round of annealing must lower the score,
// besides 1% of what the machine saves, for another to follow.
const minImprovement = 10

// workPerMove converts a budget of moves into one of work, so that a search on long traces makes fewer moves.
const workPerMove = 4000

// annealFiltered searches for a machine that reads the labels as filter corrects them.
func (s *search) annealFiltered(ctx context.Context, filter *lrm.LabelFilter, moveBudget int, starts ...*lrm.Machine) (*lrm.Machine, error) {
	c := newCorpus(filter.ApplyToTraces(s.problem.Traces), s.index)
	var initial []machine
	for _, start := range starts {
		initial = append(initial, importMachine(start, c.pool))
	}
	for length := 1; 1 < len(c.pool.labels) && len(c.pool.labels) <= maxRegisterLabels; length++ {
		register, ok := newShiftRegister(c.pool, length, s.problem.States)
		if !ok {
			break
		}
		initial = append(initial, register)
	}
	d := c.buildDataset(c.selectContexts(slices.Concat(initial, listFlagMachines(c.pool))))
	a := &annealer{
		scorer: newScorer(d, c.pool, s.propositionCount), rng: s.rng,
		maxStates: int32(s.problem.States), best: scoredMachine{machine: machine{stateCount: 1}},
	}
	if len(d.nodes) > 1 && s.problem.States > 1 {
		for _, m := range initial {
			a.setCurrent(m)
		}
		// On long traces a round has few moves, so rounds continue while they improve the machine.
		for previous := math.Inf(1); a.best.score < previous-minImprovement+a.best.score/100 && a.moveCount < moveBudget && ctx.Err() == nil; {
			previous = a.best.score
			a.anneal(ctx, moveBudget*workPerMove, func() { s.appendHistory(a, c, filter) })
		}
	}
	s.moveCount += a.moveCount
	return c.exportMachine(a.best.machine, filter)
}

// appendHistory records the annealer's current machine.
func (s *search) appendHistory(a *annealer, c *corpus, filter *lrm.LabelFilter) {
	oneStateScore := c.measurePooled()
	entry := lrm.Iteration{Step: s.moveCount + a.moveCount, Score: oneStateScore + a.current.score, Best: oneStateScore + a.best.score}
	if len(s.history) > 0 {
		entry.Best = min(entry.Best, s.history[len(s.history)-1].Best)
	}
	entry.Machine, _ = c.exportMachine(a.current.machine, filter) // the error recurs for the result
	if s.history = append(s.history, entry); s.problem.Progress != nil {
		s.problem.Progress(entry)
	}
}

// exportMachine returns found with formulas. It reads the first label only if that ever changes its state.
func (c *corpus) exportMachine(found machine, filter *lrm.LabelFilter) (*lrm.Machine, error) {
	m, err := lrm.NewGuardedMachine(int(found.stateCount), c.pool.labels, found.listRules(c.pool)...)
	if err != nil {
		return nil, err
	}
	isMovedByFirstLabel := slices.ContainsFunc(c.firstLabels, func(l lrm.Label) bool { return m.FollowRules(0, l) != 0 })
	return m.WithFirstLabel(c.readsFirstLabel() && isMovedByFirstLabel).WithLabelFilter(filter), nil
}

// listFlagMachines returns, for each proposition, the machine that remembers whether it has held.
func listFlagMachines(pool *guardPool) (flags []machine) {
	for g, guard := range pool.guards {
		if len(guard.literals) == 1 && !guard.literals[0].Negated {
			flags = append(flags, machine{2, []rule{{0, int32(g), 1}}})
		}
	}
	return flags
}
