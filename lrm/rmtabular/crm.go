package rmtabular

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/counterfactual"
)

// A qAgent runs Q-learning or CRM. A row holds the action values of each machine state.
type qAgent struct{ learner }

func newQAgent(task lrm.Task, settings Settings, algorithm algorithm) (lrm.Agent, error) {
	l, err := newLearner(task, settings, algorithm)
	if err != nil {
		return nil, err
	}
	return &qAgent{l}, nil
}

func (a *qAgent) Adopt(m lrm.Automaton, _ *lrm.Traces) error {
	return a.reset(m, m.States()*a.task.Actions)
}

func (a *qAgent) Act(o lrm.Observation, u int) (int, error) {
	id, err := a.internObservation(o)
	if err != nil {
		return 0, err
	}
	return a.sampleEpsilonGreedy(a.actionValues(a.rows[id], u)), nil
}

func (a *qAgent) Learn(e lrm.Experience) error {
	if a.machine == nil {
		return nil
	}
	row, nextRow, err := a.internRows(e)
	if err != nil {
		return err
	}
	transitions := []counterfactual.Transition{counterfactual.ActualTransition(e)}
	if a.algorithm == crm {
		transitions = a.listCounterfactuals(e)
	}
	for _, t := range transitions {
		target := t.Target(a.task.Settings.Gamma, slices.Max(a.actionValues(nextRow, t.To)))
		a.updateValue(&a.actionValues(row, t.From)[e.Action], target+a.shaping.ComputeBonus(t))
	}
	return nil
}

// Values returns the action values, which are those of the shaped rewards if Shaping is set.
func (a *qAgent) Values(o lrm.Observation, u int) ([]float64, error) {
	row, err := a.findRow(o, u)
	if err != nil {
		return nil, err
	}
	return slices.Clone(a.actionValues(row, u)), nil
}
