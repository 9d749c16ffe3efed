package dqn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/qlearning/dqn"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// randomFunction resamples all its values on each update, so that a value of
// the wrong update, state or observation cannot equal the expected one.
type randomFunction struct {
	qlearning.Function
	updateCount        uint64
	fitted, prefetched []qlearning.Target
}

func valueAfter(updateCount uint64, u int, o float32, action int) float32 {
	return rand.New(rand.NewPCG(updateCount, uint64(o)*100+uint64(10*u+action))).Float32()
}

func (*randomFunction) Notice(qlearning.IndexedObservation) {}

func (f *randomFunction) Values(queries []qlearning.Query) (values []float32, _ error) {
	for _, q := range queries {
		values = append(values, valueAfter(f.updateCount, q.State, q.Observation[0], 0), valueAfter(f.updateCount, q.State, q.Observation[0], 1))
	}
	return values, nil
}

func (f *randomFunction) Prefetch(targets []qlearning.Target, _ []qlearning.Query) error {
	f.prefetched = slices.Clone(targets)
	return nil
}

func (f *randomFunction) Fit(targets []qlearning.Target) error {
	f.updateCount, f.fitted = f.updateCount+1, targets
	return nil
}

func (f *randomFunction) Freeze() (qlearning.Values, error) {
	return &randomFunction{updateCount: f.updateCount}, nil
}

const gamma, syncEvery, bufferSize, batchSize, randomSteps = 0.9, 7, 20, 5, 10

// newAgent returns an agent whose machine, on the empty label, goes from state 0
// to 1 with reward 1, and stays in state 1 with reward 2.
func newAgent(q *randomFunction) lrm.Agent {
	machine := testkit.Must(lrm.NewMachine(2, lrm.Transition{From: 0, To: 1, Reward: 1}, lrm.Transition{From: 1, To: 1, Reward: 2}))
	agent := testkit.Must(dqn.New(lrm.Task{Features: 1, Actions: 2, MachinePays: true, Settings: lrm.AgentSettings{
		Gamma: gamma, Epsilon: 0.5, RandomSteps: randomSteps, Batch: batchSize, Buffer: bufferSize, SyncEvery: syncEvery,
	}}, qlearning.Shared, func(lrm.Task, int, uint64) (qlearning.Function, error) { return q, nil }))
	return testkit.Must(agent, agent.Adopt(machine, new(lrm.Traces)))
}

// newExperience returns a step from observation o to o + 1. The action and the status depend on o.
func newExperience(o int) lrm.Experience {
	return lrm.Experience{
		Observation: []float32{float32(o)}, NextObservation: []float32{float32(o + 1)},
		State: 1, NextState: 1, Action: o % 2, Status: lrm.Status(o % 3),
	}
}

func TestLearn_DoubleQTargets(t *testing.T) {
	for name, observationAt := range map[string]func(step int) int{
		"distinct observations":                  func(step int) int { return step },
		"repeated observations that get evicted": func(step int) int { return step/30 + step%3 },
	} {
		t.Run(name, func(t *testing.T) {
			q := new(randomFunction)
			agent := newAgent(q)
			lastSeen := map[int]int{}
			for step := range 200 {
				before := q.updateCount
				lastSeen[observationAt(step)] = step
				if err := agent.Learn(newExperience(observationAt(step))); err != nil {
					t.Fatal(err)
				}
				if expected := max(0, step+1-randomSteps); int(q.updateCount) != expected || expected > 0 && len(q.fitted) != 2*batchSize {
					t.Fatalf("after %d steps: %d updates, the last with %d targets", step+1, q.updateCount, len(q.fitted))
				}
				for _, target := range q.fitted {
					o, expected := int(target.Observation[0]), computeDoubleQ(target.Query, before)
					if math.Abs(float64(target.Value-expected)) > 1e-6 || target.Action != o%2 || lastSeen[o] <= step-bufferSize {
						t.Fatalf("at step %d: got %+v, expected the value %v", step, target, expected)
					}
				}
			}
		})
	}
}

// computeDoubleQ returns the target of the step from a query's observation, after updateCount updates.
func computeDoubleQ(q qlearning.Query, updateCount uint64) float32 {
	next, reward := q.Observation[0]+1, float32(1+q.State)
	if newExperience(int(q.Observation[0])).Status == lrm.Terminal {
		return reward
	}
	best := 0
	if valueAfter(updateCount, 1, next, 1) > valueAfter(updateCount, 1, next, 0) {
		best = 1
	}
	return reward + gamma*valueAfter(updateCount/syncEvery*syncEvery, 1, next, best)
}

func TestAct_PrefetchesNextBatch(t *testing.T) {
	q := new(randomFunction)
	agent := newAgent(q)
	// listObservations lists those of the agent's own state, except the newest step's and the one that it evicts.
	listObservations := func(targets []qlearning.Target, step int) (observations []int) {
		for _, target := range targets {
			if o := int(target.Observation[0]); target.State == 1 && o != step && o != step-bufferSize {
				observations = append(observations, o)
			}
		}
		return observations
	}
	for step := range 100 {
		testkit.Must(agent.Act(newExperience(step).Observation, 1))
		if err := agent.Learn(newExperience(step)); err != nil {
			t.Fatal(err)
		}
		if prefetched, fitted := listObservations(q.prefetched, step), listObservations(q.fitted, step); !slices.Equal(prefetched, fitted) {
			t.Fatalf("at step %d: prefetched %v, but fitted %v", step, prefetched, fitted)
		}
	}
}
