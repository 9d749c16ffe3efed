package search

import (
	"math"

	"github.com/lrm-go/rewardmachines/lrm"
)

// An annealingConfig holds the cooling schedule and the move distribution of [Local] for one objective.
type annealingConfig struct {
	moveBudget int // the default of Local.Moves

	// temperatureRange returns the temperatures of the first and last stages. Cooling between them is geometric.
	temperatureRange func(oneStateScore float64) (initial, final float64)
	// edgePenaltyRatio is annealer.edgePenalty divided by the temperature. Without
	// that penalty, edges that do not affect the score accumulate and block other moves.
	edgePenaltyRatio float64
	// replacementInterval is the number of stages between replacements of the population's worst member.
	replacementInterval int

	moves                 []move // sampled with a weight of 1 for each entry
	edgeChangeWeight      int    // the sampling weight of [annealer.proposeEdgeChange]
	preferRareTransitions bool   // proposeEdgeChange samples two transitions, and changes the less visited
}

func newAnnealingConfig(objective lrm.Objective) annealingConfig {
	remove, relabel := (*annealer).proposeEdgeRemoval, (*annealer).proposeEdgeRelabel
	redirect := (*annealer).proposeGroupRedirect
	merge, split := (*annealer).proposeStateMerge, (*annealer).proposeStateSplit
	config := annealingConfig{
		moveBudget:          80_000,
		temperatureRange:    func(score float64) (initial, final float64) { return max(3, score/1000), 1.2 }, // nats
		edgePenaltyRatio:    0.25,
		replacementInterval: 3,
		moves:               []move{remove, relabel, merge, split, split, split},
		edgeChangeWeight:    12,
	}
	switch objective.(type) {
	case lrm.DefaultObjective, lrm.LikelihoodObjective:
	case nil, lrm.CodeLengthObjective:
		config.temperatureRange = func(score float64) (initial, final float64) { return max(3, score/3000), 1.2 }
	case lrm.PaperObjective:
		// The paper's cost has no size penalty, so spurious patterns occupy every state and create many local minima.
		config = annealingConfig{
			moveBudget:            100_000,
			temperatureRange:      func(score float64) (initial, final float64) { return max(3, score/1400), 1.4 },
			edgePenaltyRatio:      0.1,
			replacementInterval:   2,
			moves:                 []move{remove, relabel, redirect, redirect, redirect, merge, merge, merge, split, split, split, split},
			edgeChangeWeight:      18,
			preferRareTransitions: true,
		}
	default:
		// A custom objective has an unknown scale, and each move calls its Score method.
		config.moveBudget = 8_000
		config.temperatureRange = func(score float64) (initial, final float64) {
			scale := max(math.Abs(score), tolerance)
			return scale / 200, scale / 2000
		}
	}
	return config
}
