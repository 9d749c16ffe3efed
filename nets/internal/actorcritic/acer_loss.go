package actorcritic

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/lrm-go/rewardmachines/lrm"
)

// acerLoss is a loss whose gradient is ACER's update.
func acerLoss(p prediction, s lrm.BaselineSettings, rewards, discounts, behaviour, averagePolicy *graph.Node) *graph.Node {
	π, q := graph.AddScalar(graph.StopGradient(p.policy), epsilon), graph.StopGradient(p.critic)
	ρ := graph.Div(π, graph.AddScalar(behaviour, epsilon))
	value := rowSums(graph.Mul(π, q))
	target := retrace(rewards, discounts, p.at(q), value, graph.MinScalar(p.at(ρ), 1), p.sequences)

	g := correctedGradient(p.actionMask, π, ρ, graph.Sub(target, value), graph.Sub(q, value), s.ACER.Truncation)
	g = graph.Sub(g, graph.MulScalar(graph.OnePlus(graph.Log(π)), s.Entropy)) // the entropy's gradient is constrained by the trust region too
	z := trustRegion(g, graph.Neg(graph.Div(averagePolicy, π)), s.ACER.Delta)
	return p.loss(rowSums(graph.Mul(z, p.policy)), 0, graph.Sub(p.at(p.critic), target))
}

// retrace returns Qʳᵉᵗ = r + γ (ρ̄' (Qʳᵉᵗ' − Q') + V'), where ' is the next step.
// Where no action was taken, as in each sequence's last step, ρ̄ must be 0.
func retrace(rewards, discounts, q, value, truncated *graph.Node, sequences int) *graph.Node {
	offsets := graph.Sub(value, graph.Mul(truncated, q))
	targets := make([]*graph.Node, rewards.Shape().Dim(0)/sequences)
	next := graph.ZerosLike(rowsAt(rewards, 0, sequences))
	for t := len(targets) - 1; t >= 0; t-- {
		targets[t] = graph.Add(rowsAt(rewards, t, sequences), graph.Mul(rowsAt(discounts, t, sequences), next))
		next = graph.Add(graph.Mul(rowsAt(truncated, t, sequences), targets[t]), rowsAt(offsets, t, sequences))
	}
	return graph.Concatenate(targets, 0)
}

// correctedGradient is the gradient for the probabilities π. The action
// taken has min(c, ρ) (Qʳᵉᵗ − V) / π, and every action has the bias correction [1 − c/ρ]₊ (Q − V).
func correctedGradient(actionMask, π, ρ, retraced, advantages *graph.Node, c float64) *graph.Node {
	sampled := graph.Mul(graph.Mul(actionMask, retraced), graph.Div(graph.MinScalar(ρ, c), π))
	correctionWeight := graph.MaxScalar(graph.OneMinus(graph.MulScalar(graph.Reciprocal(ρ), c)), 0)
	return graph.Add(sampled, graph.Mul(correctionWeight, advantages))
}

// trustRegion returns, for each row, the z closest to g with k·z ≤ δ, where k is the gradient of the divergence from the average policy.
func trustRegion(g, k *graph.Node, δ float64) *graph.Node {
	excess := graph.MaxScalar(graph.AddScalar(rowSums(graph.Mul(k, g)), -δ), 0)
	return graph.Sub(g, graph.Mul(k, graph.Div(excess, graph.AddScalar(rowSums(graph.Square(k)), epsilon))))
}
