package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search/internal/rulesearch"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// Local is the recommended learner: simulated annealing on a population of
// machines, in which the worst is periodically replaced by the best found so
// far. Its moves change edges, merge states and split states.
//
// Its default objective is [lrm.CodeLengthObjective]. Under [lrm.LikelihoodObjective] its
// machines have guarded edges, and may have an [lrm.LabelFilter]. It runs on one core.
type Local struct {
	// Moves is the approximate number of candidate machines to score. 0 means [DefaultMoves].
	// [lrm.CodeLengthObjective] may need several runs, each with this budget; there 0 gives long traces fewer moves.
	// Under [lrm.LikelihoodObjective] it bounds the work, so long traces get fewer moves and short ones more.
	Moves int
}

// DefaultMoves returns the move budget of [Local] for objective when Local.Moves is 0.
func DefaultMoves(objective lrm.Objective) int { return newAnnealingConfig(objective).moveBudget }

const (
	populationSize = 8
	stageCount     = 21 // the temperature is constant within a stage
)

// Learn runs the search. Result.History has an entry for each temperature of each run. If
// problem.Start satisfies the problem's constraints, the result scores no higher.
func (local Local) Learn(ctx context.Context, problem lrm.Problem) (*lrm.Result, error) {
	if err := validate.AtLeast("Local.Moves", local.Moves, 0); err != nil {
		return nil, err
	}
	ctx, cancel := problem.Context(ctx)
	defer cancel()
	if _, isCodeLength := problem.Objective.(lrm.CodeLengthObjective); isCodeLength || problem.Objective == nil {
		return learnFromLog(ctx, problem, local.Moves)
	}
	if _, isLikelihood := problem.Objective.(lrm.LikelihoodObjective); isLikelihood {
		return rulesearch.Learn(ctx, problem, cmp.Or(local.Moves, DefaultMoves(problem.Objective)))
	}
	space, err := newSearchSpace(ctx, problem, nil)
	if err != nil {
		return nil, err
	}
	best, err := space.anneal(ctx, cmp.Or(local.Moves, DefaultMoves(problem.Objective)))
	if err != nil {
		return nil, err
	}
	return best.buildResult(lrm.StopReasonFromContext(ctx)), nil
}

// anneal runs three phases: greedy state splitting, annealing of the population,
// and hill climbing. Annealing takes 7/8 of moveBudget, and each greedy pass at most 1/8.
func (s *searchSpace) anneal(ctx context.Context, moveBudget int) (*incumbent, error) {
	a := s.newAnnealer()
	best := a.incumbent
	a.setCurrent(s.newStartTable())
	start := a.current.clone()
	a.setCurrent(s.newOneStateTable())
	if math.IsInf(best.bestScore, 0) || math.IsInf(a.score, 0) {
		return nil, fmt.Errorf("the objective %T must return a finite score for the one-state machine", s.problem.Objective)
	}
	best.appendHistory(0, best.bestTable, best.bestScore, 0)
	if s.problem.States == 1 {
		return best, nil
	}
	initialTemperature, finalTemperature := a.temperatureRange(a.score)
	greedyBudget, stageBudget := moveBudget/8, moveBudget*7/8/(stageCount*populationSize)+1
	a.splitGreedily(ctx, greedyBudget)

	initialTables := []*transitionTable{start, s.newOneStateTable(), start, a.current}
	population := make([]scoredTable, populationSize)
	for i := range population {
		population[i].table = initialTables[i%len(initialTables)].clone()
	}
	// updatePopulation runs improve from each member, and sorts the members by score.
	updatePopulation := func(improve func()) {
		for i := range population {
			if ctx.Err() == nil {
				a.setCurrent(population[i].table)
				improve()
				population[i].table.copyFrom(a.current)
				population[i].score = a.score
			}
		}
		slices.SortStableFunc(population, scoredTable.compare)
	}
	for stage := 0; stage < stageCount && ctx.Err() == nil; stage++ {
		temperature := initialTemperature * math.Pow(finalTemperature/initialTemperature, float64(stage)/(stageCount-1))
		a.edgePenalty = temperature * a.edgePenaltyRatio
		updatePopulation(func() { a.runMetropolis(ctx, stageBudget, temperature) })
		if ctx.Err() == nil {
			best.appendHistory(a.moveCount, population[0].table, population[0].score, 0)
		}
		if (stage+1)%a.replacementInterval == 0 {
			population[populationSize-1].table.copyFrom(best.bestTable)
		}
	}

	a.edgePenalty = 4 * tolerance // breaks ties in favour of fewer edges
	updatePopulation(func() { a.hillClimb(ctx, greedyBudget/populationSize) })
	a.setCurrent(best.bestTable)
	a.hillClimb(ctx, greedyBudget)
	best.bestTable.copyFrom(a.current)
	best.appendHistory(a.moveCount, a.current, a.score, 0)
	return best, nil
}
