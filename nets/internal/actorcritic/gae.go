package actorcritic

import (
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
)

// estimateAdvantages gives each step but the last its generalised advantage
// estimate, Σ (γλ)ᵏ (r + γV' − V) to the end of its episode or of the rollout.
// For λ = 1, that is the bootstrapped return minus the value.
func estimateAdvantages(rollout sequence, γ, λ float32) {
	var next float32
	for t := len(rollout) - 2; t >= 0; t-- {
		switch s := &rollout[t]; {
		case s.action == lrm.NoAction:
			next = 0
		case s.terminal:
			next = s.reward - s.value
		default:
			next = s.reward + γ*rollout[t+1].value - s.value + γ*λ*next
		}
		rollout[t].advantage = next
	}
}

// advantagesAndReturns returns those two columns for a batch.
func advantagesAndReturns(batch []sequence) (advantages, returns *tensors.Tensor) {
	return stackSteps(batch, 1, func(s *rolloutStep, row []float32) { row[0] = s.advantage }),
		stackSteps(batch, 1, func(s *rolloutStep, row []float32) { row[0] = s.advantage + s.value })
}

// loss combines the policy objective, an entropy bonus and the critic's squared
// error. The arguments are columns, with a row for each step.
func (p prediction) loss(objective *graph.Node, entropyWeight float64, valueError *graph.Node) *graph.Node {
	const criticWeight = 0.5
	objective = graph.Add(objective, graph.MulScalar(p.entropy(), entropyWeight))
	return p.mean(graph.Sub(graph.MulScalar(graph.Square(valueError), criticWeight/2), objective))
}
