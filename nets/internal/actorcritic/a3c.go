package actorcritic

import (
	"runtime"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// NewA3C is described at nets.A3C. A nil backend means the Go backend.
func NewA3C(backend compute.Backend, task lrm.Task) (lrm.Agent, error) {
	n, err := newActorCritic(backend, task, func(s lrm.BaselineSettings) algorithm {
		return algorithm{
			criticOutputs: 1, sequences: 1, length: s.A3C.Length, optimizerConfig: optim.RMSProp(s.Rate), maxGradientNorm: 0.5,
			loss: func(p prediction, lossInputs []*graph.Node) *graph.Node {
				advantage, returns := lossInputs[0], lossInputs[1]
				return p.loss(graph.Mul(p.at(p.logPolicy), advantage), s.Entropy, graph.Sub(p.critic, returns))
			},
		}
	})
	if err != nil {
		return nil, err
	}
	a := &a3c{actorCritic: n}
	a.update = func(rollout sequence) error { return a.learn(&a.actor, rollout) }
	return a, nil
}

type a3c struct {
	*actorCritic
	mutex sync.Mutex // guards the parameters and the optimizer
}

func (a *a3c) Workers() (workers []lrm.Worker) {
	for range a.settings.A3C.Workers {
		w := new(a.newActor(a.rng.Uint64()))
		w.parameters = tensorutil.CloneAll(a.parameters)
		w.update = func(rollout sequence) error {
			defer runtime.Gosched() // otherwise, with few cores, one worker would make many updates in a row
			return a.learn(w, rollout)
		}
		workers = append(workers, w)
	}
	return workers
}

// learn applies the gradients at a worker's weights to the shared weights, and copies those to the worker.
func (a *a3c) learn(w *actor, rollout sequence) error {
	estimateAdvantages(rollout, float32(a.task.Settings.Gamma), 1)
	batch := []sequence{rollout[:a.length]}
	advantages, returns := advantagesAndReturns(batch)
	gradients, err := a.gradientsAt(w.parameters, a.inputs(batch), advantages, returns)
	if err != nil {
		return err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if err := a.applyGradients(gradients); err != nil || w == &a.actor {
		return err
	}
	for i, p := range a.parameters {
		tensors.MustConstFlatData(p, func(shared []float32) {
			tensors.MustMutableFlatData(w.parameters[i], func(own []float32) { copy(own, shared) })
		})
	}
	return nil
}
