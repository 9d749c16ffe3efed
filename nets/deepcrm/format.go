package deepcrm

import (
	"encoding/gob"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/nets/internal/optim"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// A saved agent is a storedAgent and then, once there is a machine, its model.
// Gob matches fields by name, so a field may be added, but never renamed or retyped.

type storedAgent struct {
	Generator *rand.PCG
	Learner   *storedLearner // nil during a warm-up
}

type storedLearner struct {
	StepCount            int
	MinReward, MaxReward float64
	Parameters, Averaged []tensorutil.Stored
	Optimizer            optim.StoredState
	Normalizer           storedNormalizer
	Records              []storedRecord
}

type storedNormalizer struct {
	Count              float64
	Means, SquaredSums []float64
	Offsets, Factors   []float32
}

type storedRecord struct {
	Observation   []float32
	Label         lrm.Label
	Action, State int
	Reward        float64
	Status        lrm.Status
}

func (a *agent) Save(w io.Writer) error {
	to := gob.NewEncoder(w)
	if a.learner == nil {
		return to.Encode(storedAgent{Generator: a.source})
	}
	n := a.normalizer
	stored := &storedLearner{
		StepCount: a.stepCount, MinReward: a.minReward, MaxReward: a.maxReward,
		Parameters: tensorutil.Encode(a.network.parameters), Averaged: tensorutil.Encode(a.network.averaged),
		Optimizer:  a.network.optimizer.State().Encode(),
		Normalizer: storedNormalizer{n.count, n.means, n.squaredSums, n.offsets, n.factors},
	}
	for _, r := range a.buffer {
		stored.Records = append(stored.Records, storedRecord{r.observation, r.Label, r.Action, r.state, r.Reward, r.status})
	}
	return errors.Join(to.Encode(storedAgent{a.source, stored}), a.model.Save(to))
}

func (a *agent) Load(r io.Reader, m lrm.Automaton) error {
	from := gob.NewDecoder(r)
	var stored storedAgent
	if err := from.Decode(&stored); err != nil {
		return err
	}
	if stored.Generator == nil || (stored.Learner == nil) != (m == nil) {
		return errMismatch
	}
	if m != nil {
		if err := a.Adopt(m, nil); err != nil {
			return err
		}
		if err := errors.Join(a.restore(stored.Learner), a.model.Load(from)); err != nil {
			return err
		}
	}
	*a.source = *stored.Generator
	return nil
}

var errMismatch = errors.New("the saved agent is not a deep CRM agent with this task, machine, Layers and Width")

func (l *learner) restore(stored *storedLearner) error {
	hasShape := func(s tensorutil.Stored, t *tensors.Tensor) bool {
		return slices.Equal(s.Dimensions, t.Shape().Dimensions) && len(s.Floats) == t.Size()
	}
	if !slices.EqualFunc(stored.Parameters, l.network.parameters, hasShape) || !slices.EqualFunc(stored.Averaged, l.network.averaged, hasShape) {
		return errMismatch
	}
	n := stored.Normalizer
	l.normalizer = normalizer{n.Count, n.Means, n.SquaredSums, n.Offsets, n.Factors}
	l.stepCount, l.minReward, l.maxReward = stored.StepCount, stored.MinReward, stored.MaxReward
	for _, r := range stored.Records {
		l.buffer = append(l.buffer, record{r.Observation, lrm.Step{Label: r.Label, Action: r.Action, Reward: r.Reward}, r.State, r.Status})
	}
	l.network.parameters, l.network.averaged = tensorutil.Decode(stored.Parameters), tensorutil.Decode(stored.Averaged)
	return l.network.optimizer.Reset(l.network.parameters, stored.Optimizer.Decode())
}
