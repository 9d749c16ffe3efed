package train

import (
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/search"
)

// Paper returns the published method with its published settings. The paper's
// runs last 3M steps on cookie, 2M on symbol and 4M on 2-keys.
func Paper() Config {
	return Config{
		Learner: search.Tabu{}, Objective: lrm.PaperObjective{},
		Steps: 3_000_000, States: 10, WarmUp: 200_000, TraceLimit: 1_000_000, CutOff: 10_000,
		EvaluateEvery: 50_000, EvaluationSteps: 1000,
		Agent: lrm.AgentSettings{
			Epsilon: 0.1, Gamma: 0.9, RandomSteps: 50_000,
			Layers: 4, Width: 64, Rate: 5e-5,
			Batch: 32, Buffer: 100_000, SyncEvery: 100,
			Baseline: lrm.BaselineSettings{
				Frames: 10, SampleHyperparameters: true, Entropy: 0.01,
				A3C:  lrm.A3CSettings{Workers: 8, Length: 20},
				ACER: lrm.ACERSettings{Length: 20, Sequences: 16, Replays: 4, Buffer: 50_000, Truncation: 10, Delta: lrm.Sampled, Averaging: 0.99},
				PPO:  lrm.PPOSettings{Length: 32, Sequences: 8, Minibatches: 4, Epochs: 4, Lambda: 0.95},
			},
		},
	}
}

// Default returns the recommended settings for every domain. Each line is
// a difference from the paper, with its reason.
func Default() Config {
	c := Paper()
	c.Steps = 500_000

	c.Objective = lrm.LikelihoodObjective{} // the paper's cost ignores observations and probabilities, and overfits
	c.Learner = search.Local{Moves: 10_000} // merging and splitting states escapes tabu search's plateaus
	c.States = 0                            // the objective chooses the number
	c.Exploration = 8000                    // random steps rarely complete a sequence of subgoals
	c.WarmUp = 2000                         // a search on too little evidence finds one state, which does no harm
	c.RelearnGap = 1000                     // an agent can exploit a wrong machine without any misprediction
	c.TraceLimit = 200_000                  // every episode is kept

	a := &c.Agent
	a.Gamma = 0.97       // at 0.9, a reward 65 steps away is discounted to 0.001
	a.DeadEnd = 40       // a wrong machine can hide every reward
	a.Counted = true     // a rare experience matters as much as a common one, and all outlast a change of machine
	a.RandomSteps = 0    // the warm-up's steps are kept, so a policy needs no random steps of its own
	a.Buffer = 1_000_000 // a counted step takes 20 bytes
	a.Cells = 4096       // counting must work when no observation repeats
	a.Lookahead = 200    // at this γ, a more distant reward has no effect
	a.Cautious = true    // the best path beside a cliff depends on ε
	a.Optimism = 3       // ε alone never tries what lies off the policy's path
	a.Layers = 2         // four are slower to learn
	a.Rate = 1e-3        // planned values have little noise to average away
	a.Updates = 20       // in one fit of the network to the plan
	a.Tolerance = 0.04   // once its policy is correct, further updates only cost time
	a.Squash = true      // its errors dominate small values
	a.Advantage = 20     // and the gaps between actions

	b := &a.Baseline // the paper samples these, with rates down to 1e-5, which learn little in a short run
	b.SampleHyperparameters, b.Hidden, b.Rate, b.ACER.Delta, b.PPO.Clip = false, 64, 1e-3, 1, 0.2

	return c
}
