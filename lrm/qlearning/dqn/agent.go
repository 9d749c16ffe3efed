// Package dqn is the paper's Q-learning algorithm: double DQN (van Hasselt et
// al., 2016), with one update for each step, on a batch sampled uniformly from a replay buffer.
package dqn

import (
	"math/rand/v2"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

type agent struct {
	*qlearning.Policy
	buffer replayBuffer
	target targetNetwork

	// The current batch. The slices are reused between updates.
	targets      []qlearning.Target
	nextQueries  []qlearning.Query // (o', u') of the transitions that bootstrap
	bootstrapped []int             // for each of nextQueries, the index of its target
	sourceCopy   rand.PCG
}

// New returns an ε-greedy agent that trains the functions that newFunction makes.
func New(task lrm.Task, sharing qlearning.Sharing, newFunction qlearning.FunctionFactory) (lrm.Agent, error) {
	policy, err := qlearning.NewPolicy(task, sharing, newFunction)
	if err != nil {
		return nil, err
	}
	return &agent{Policy: policy}, nil
}

// Adopt discards the policy and the replay buffer, as the paper does when the machine changes.
func (a *agent) Adopt(m lrm.Automaton, traces *lrm.Traces) error {
	a.buffer, a.target = replayBuffer{}, targetNetwork{states: m.States(), actions: a.Task.Actions}
	if err := a.Reset(m, traces); err != nil {
		return err
	}
	return a.syncTarget()
}

func (a *agent) Act(o lrm.Observation, u int) (int, error) {
	if a.ShouldExplore() {
		action := a.SampleAction()
		return action, a.prefetchBatch()
	}
	queries := []qlearning.Query{{State: u, IndexedObservation: a.internObservation(o)}}
	if err := a.prefetchBatch(queries...); err != nil {
		return 0, err
	}
	values, err := qlearning.Evaluate(a.Q, queries)
	if err != nil {
		return 0, err
	}
	return qlearning.Argmax(values), nil
}

func (a *agent) Learn(e lrm.Experience) error {
	if a.Machine == nil {
		return nil
	}
	e.Label, e.NextLabel = a.Machine.Filter.Apply(e.Observation, e.Label), a.Machine.Filter.Apply(e.NextObservation, e.NextLabel)
	a.Machine.AddExperience(e)
	a.storeTransition(e)
	a.StepCount++
	updateCount := a.StepCount - a.Task.Settings.RandomSteps
	if updateCount <= 0 {
		return nil
	}
	if err := a.update(); err != nil || updateCount%a.Task.Settings.SyncEvery != 0 {
		return err
	}
	return a.syncTarget()
}

// update moves q_u(o, a) toward r + γ q⁻_u'(o', argmax q_u'(o', ·)) on one batch.
func (a *agent) update() error {
	a.resetBatch()
	for _, t := range a.buffer.sample(a.RNG, a.Task.Settings.Batch, len(a.buffer.transitions)) {
		label, nextLabel := a.buffer.labels.Labels[t.label], a.buffer.labels.Labels[t.nextLabel]
		edges := a.Machine.Edges(nextLabel)
		if a.Sharing == qlearning.Own {
			edge := edges[t.state]
			edge.Reward = t.reward
			a.appendTarget(t, int(t.state), edge)
			continue
		}
		for u, predicted := range a.Machine.IsPredicted(label, nextLabel) {
			if predicted {
				a.appendTarget(t, u, edges[u])
			}
		}
	}
	online, err := qlearning.Evaluate(a.Q, a.nextQueries)
	if err != nil {
		return err
	}
	if err := a.target.cacheValues(a.nextQueries); err != nil {
		return err
	}
	actions := a.Task.Actions
	for i, query := range a.nextQueries {
		best := qlearning.Argmax(online[i*actions:][:actions])
		a.targets[a.bootstrapped[i]].Value += float32(a.Task.Settings.Gamma) * a.target.cachedValue(query, best)
	}
	return a.Fit(a.targets)
}

func (a *agent) resetBatch() {
	a.targets, a.nextQueries, a.bootstrapped = a.targets[:0], a.nextQueries[:0], a.bootstrapped[:0]
}

// appendTarget adds a target for a transition as it would have happened in state u.
// Its value starts as the reward. A cut-off bootstraps like any other step.
func (a *agent) appendTarget(t transition, u int, edge qlearning.Edge) {
	observations := &a.buffer.observations
	if !t.terminal && !edge.Terminal {
		a.nextQueries = append(a.nextQueries, qlearning.Query{State: edge.Next, IndexedObservation: observations.At(int(t.nextObservation))})
		a.bootstrapped = append(a.bootstrapped, len(a.targets))
	}
	a.targets = append(a.targets, qlearning.Target{
		State: u, IndexedObservation: observations.At(int(t.observation)), Action: int(t.action), Value: edge.Reward,
	})
}

// prefetchBatch announces the queries and the next update to the function, so
// that one forward pass serves both. A copy of the generator samples the batch in advance.
func (a *agent) prefetchBatch(queries ...qlearning.Query) error {
	settings := &a.Task.Settings
	q, prefetches := a.Q.(qlearning.Prefetcher)
	if !prefetches || a.StepCount < settings.RandomSteps {
		return nil
	}
	a.resetBatch()
	a.sourceCopy, a.nextQueries = *a.Source, append(a.nextQueries, queries...)
	for _, t := range a.buffer.sample(rand.New(&a.sourceCopy), settings.Batch, min(len(a.buffer.transitions)+1, settings.Buffer)) {
		a.appendTarget(t, int(t.state), a.Machine.Edges(a.buffer.labels.Labels[t.nextLabel])[t.state])
	}
	return q.Prefetch(a.targets, a.nextQueries)
}

func (a *agent) storeTransition(e lrm.Experience) {
	a.buffer.add(transition{
		observation: int32(a.internObservation(e.Observation).ID), nextObservation: int32(a.internObservation(e.NextObservation).ID),
		label: a.buffer.labels.Intern(e.Label), nextLabel: a.buffer.labels.Intern(e.NextLabel),
		state: int32(e.State), action: int32(e.Action), reward: float32(e.Reward), terminal: a.Machine.IsEnvTerminal(e),
	}, a.StepCount, a.Task.Settings.Buffer)
}

// internObservation returns an observation with its ID, and adds it if it is new.
func (a *agent) internObservation(o lrm.Observation) qlearning.IndexedObservation {
	indexed, found := a.buffer.observations.Find(o)
	if !found {
		indexed = a.buffer.addObservation(o)
		a.Notice(indexed)
		a.target.addObservation(indexed)
	}
	return indexed
}

// syncTarget copies the online function to the target network.
func (a *agent) syncTarget() error {
	target, owned, err := a.copyFunction()
	if err != nil {
		return err
	}
	a.target.reset(target)
	// If the batches before the next sync will need nearly every value, one large evaluation is faster.
	sampleCount := a.Task.Settings.SyncEvery * a.Task.Settings.Batch
	if owned || a.Sharing == qlearning.Own || 4*len(a.buffer.observations.Observations) > sampleCount {
		return nil
	}
	return a.target.precomputeValues(&a.buffer.observations)
}

// copyFunction returns a copy of the online function, and whether the function owns that copy.
func (a *agent) copyFunction() (target qlearning.Values, owned bool, err error) {
	if owner, ok := a.Q.(qlearning.TargetOwner); ok {
		return owner.SyncTarget(), true, nil
	}
	target, err = a.Q.Freeze()
	return target, false, err
}

func (a *agent) Values(o lrm.Observation, u int) ([]float64, error) {
	values, err := a.ActionValues(o, u, a.buffer.observations.Find)
	return qlearning.Scale(values, 1), err
}
