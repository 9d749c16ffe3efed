package actorcritic

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
)

// NewPPO is described at nets.PPO. A nil backend means the Go backend.
func NewPPO(backend compute.Backend, task lrm.Task) (lrm.Agent, error) {
	n, err := newActorCritic(backend, task, func(s lrm.BaselineSettings) algorithm {
		return algorithm{
			criticOutputs: 1, sequences: s.PPO.Minibatches * s.PPO.Sequences, length: s.PPO.Length, optimizerConfig: optim.Adam(s.Rate, 1e-5), maxGradientNorm: 0.5,
			loss: func(p prediction, lossInputs []*graph.Node) *graph.Node {
				advantage, returns, behaviour := lossInputs[0], lossInputs[1], lossInputs[2]
				ratio := graph.Div(p.at(p.policy), graph.MaxScalar(p.at(behaviour), epsilon))
				return p.loss(clippedObjective(ratio, advantage, s.PPO.Clip), s.Entropy, graph.Sub(p.critic, returns))
			},
		}
	})
	if err != nil {
		return nil, err
	}
	a := ppo{n}
	a.update = a.learn
	return a, nil
}

type ppo struct{ *actorCritic }

func (a ppo) learn(rollout sequence) error {
	s := a.settings.PPO
	estimateAdvantages(rollout, float32(a.task.Settings.Gamma), float32(s.Lambda))
	sequences := slices.Collect(slices.Chunk(rollout[:len(rollout)-1], s.Length))
	for range s.Epochs {
		a.rng.Shuffle(len(sequences), func(i, j int) { sequences[i], sequences[j] = sequences[j], sequences[i] })
		for batch := range slices.Chunk(sequences, s.Sequences) {
			advantages, returns := advantagesAndReturns(batch)
			if err := a.applyGradientStep(a.inputs(batch), advantages, returns, stackBehaviour(batch)); err != nil {
				return err
			}
		}
	}
	return nil
}

// clippedObjective is min(ratio × A, clip(ratio, 1 − ε, 1 + ε) × A).
func clippedObjective(ratio, advantage *graph.Node, ε float64) *graph.Node {
	plain, clipped := graph.Mul(ratio, advantage), graph.Mul(graph.StopGradient(graph.ClipScalar(ratio, 1-ε, 1+ε)), advantage)
	return graph.Where(graph.LessOrEqual(plain, clipped), plain, clipped)
}

func (a ppo) String() string {
	return fmt.Sprintf("%v, clip range %.2f", a.actorCritic, a.settings.PPO.Clip)
}
