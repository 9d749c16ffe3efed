package actorcritic

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// NewACER is described at nets.ACER. A nil backend means the Go backend.
func NewACER(backend compute.Backend, task lrm.Task) (lrm.Agent, error) {
	n, err := newActorCritic(backend, task, func(s lrm.BaselineSettings) algorithm {
		return algorithm{
			criticOutputs: task.Actions, sequences: s.ACER.Sequences, length: s.ACER.Length, optimizerConfig: optim.RMSProp(s.Rate), maxGradientNorm: 10,
			loss: func(p prediction, lossInputs []*graph.Node) *graph.Node {
				return acerLoss(p, s, lossInputs[0], lossInputs[1], lossInputs[2], lossInputs[3])
			},
		}
	})
	if err != nil {
		return nil, err
	}
	a := &acer{actorCritic: n, average: tensorutil.CloneAll(n.parameters)}
	a.update = a.learn
	a.updateAverage, err = graph.NewExec(n.optimizer.Backend, func(both []*graph.Node) (averaged []*graph.Node) {
		for i, average := range both[:parameterCount] {
			averaged = append(averaged, graph.Add(average, graph.MulScalar(graph.Sub(both[parameterCount+i], average), 1-n.settings.ACER.Averaging)))
		}
		return averaged
	})
	return a, err
}

type acer struct {
	*actorCritic
	average       []*tensors.Tensor // the parameters of the average policy
	updateAverage *graph.Exec
	replay        []sequence // oldest first; each ends with a step that is only bootstrapped from
}

// learn makes one update on the new sequences, and then some on sequences from the buffer.
func (a *acer) learn(rollout sequence) error {
	s := a.settings.ACER
	batch := make([]sequence, s.Sequences)
	for i := range batch {
		batch[i] = slices.Clone(rollout[i*s.Length:][:s.Length+1])
		batch[i][s.Length].action, batch[i][s.Length].lstmState = lrm.NoAction, nil
	}
	a.replay = append(a.replay, batch...)
	a.replay = slices.Delete(a.replay, 0, max(0, len(a.replay)-s.Buffer/s.Length))
	err := a.learnBatch(batch)
	for replays := 0; err == nil && replays < s.Replays && len(a.replay)*s.Length >= s.Buffer/5; replays++ {
		for i := range batch {
			batch[i] = a.replay[a.rng.IntN(len(a.replay))]
		}
		err = a.learnBatch(batch)
	}
	return err
}

func (a *acer) learnBatch(batch []sequence) error {
	inputs := a.inputs(batch)
	averagePolicy, err := a.policies.Call1(tensorutil.Arguments(inputs, a.average)...)
	if err != nil {
		return err
	}
	rewards := stackSteps(batch, 1, func(s *rolloutStep, row []float32) { row[0] = s.reward })
	discounts := stackSteps(batch, 1, func(s *rolloutStep, row []float32) { row[0] = float32(a.task.Settings.Gamma) * indicator(!s.terminal) })
	if err := a.applyGradientStep(inputs, rewards, discounts, stackBehaviour(batch), averagePolicy); err != nil {
		return err
	}
	averaged, err := a.updateAverage.Call(tensorutil.Arguments(a.average, a.parameters)...)
	if err != nil {
		return err
	}
	tensorutil.Release(append(a.average, averagePolicy))
	a.average = averaged
	return nil
}

func (a *acer) String() string { return fmt.Sprintf("%v, δ %g", a.actorCritic, a.settings.ACER.Delta) }
