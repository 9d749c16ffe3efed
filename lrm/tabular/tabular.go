// Package tabular offers agents that keep their values in a table. They run the
// same algorithms as the networks of package nets, faster and with no
// approximation error. If a table fails too, the cause is the machine and not the network.
package tabular

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
	"github.com/lrm-go/rewardmachines/lrm/qlearning/qagent"
)

// QRM makes the tabular counterpart of DQRM: experience is shared between machine states.
func QRM(task lrm.Task) (lrm.Agent, error) { return qagent.New(task, qlearning.Shared, newTable) }

// Q makes the tabular counterpart of DDQN: each machine state learns from its own experience.
func Q(task lrm.Task) (lrm.Agent, error) { return qagent.New(task, qlearning.Own, newTable) }

// replayRate is the learning rate for the targets of single transitions. A counted target is a mean, so its rate is 1.
const replayRate = 0.1

type table struct {
	entries         []float32 // by observation ID, state and action
	states, actions int
	rate            float32
	result          []float32 // reused between calls of Values
}

func newTable(task lrm.Task, states int, _ uint64) (qlearning.Function, error) {
	t := &table{states: states, actions: task.Actions, rate: replayRate}
	if task.Settings.Counted {
		t.rate = 1
	}
	return t, nil
}

func (t *table) Notice(o qlearning.IndexedObservation) {
	size := t.states * t.actions
	t.entries = qlearning.Extend(t.entries, (o.ID+1)*size)
	clear(t.entries[o.ID*size:][:size])
}

func (t *table) at(q qlearning.Query) []float32 {
	return t.entries[(q.ID*t.states+q.State)*t.actions:][:t.actions]
}

func (t *table) Values(queries []qlearning.Query) ([]float32, error) {
	t.result = t.result[:0]
	for _, query := range queries {
		t.result = append(t.result, t.at(query)...)
	}
	return t.result, nil
}

func (t *table) Fit(targets []qlearning.Target) error {
	for _, target := range targets {
		value := &t.at(target.Query)[target.Action]
		*value += t.rate * (target.Value - *value)
	}
	return nil
}

func (t *table) Freeze() (qlearning.Values, error) {
	return &table{entries: slices.Clone(t.entries), states: t.states, actions: t.actions}, nil
}
