package rmtabular

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/counterfactual"
	"github.com/lrm-go/rewardmachines/lrm/qlearning"
)

// An algorithm names an agent. Its values are stored in saved agents.
type algorithm string

const (
	qLearning algorithm = "Q-learning"
	crm       algorithm = "CRM"
	hrm       algorithm = "HRM"
)

// maxTableEntries limits the number of values and observation entries that an agent stores.
const maxTableEntries = 1 << 26

// A learner is what the agents share: a table with one row of values for each distinct observation.
type learner struct {
	algorithm algorithm
	task      lrm.Task
	settings  Settings
	source    *rand.PCG
	rng       *rand.Rand // reads source

	machine     lrm.Automaton // nil during a warm-up
	model       *counterfactual.Model
	shaping     counterfactual.Shaping
	transitions []counterfactual.Transition // reused between steps

	observations qlearning.ObservationIndex
	rows         [][]float64 // by observation ID
	initialRow   []float64
}

func newLearner(task lrm.Task, settings Settings, algorithm algorithm) (learner, error) {
	source := rand.NewPCG(task.Seed, 0)
	return learner{algorithm: algorithm, task: task, settings: settings, source: source, rng: rand.New(source)},
		cmp.Or(task.Settings.Validate(), settings.Validate())
}

// reset starts an empty table for m, with rows of rowLength values.
func (l *learner) reset(m lrm.Automaton, rowLength int) (err error) {
	l.machine, l.model = m, counterfactual.NewModel(m)
	l.observations, l.rows = qlearning.ObservationIndex{}, nil
	l.initialRow = slices.Repeat([]float64{l.settings.InitialValue}, rowLength)
	if l.settings.Shaping {
		l.shaping, err = counterfactual.NewShaping(m, l.task.Settings.Gamma, l.settings.ShapingDiscount)
	}
	return err
}

// internObservation returns the ID of o, and adds a row if o is new.
func (l *learner) internObservation(o lrm.Observation) (int, error) {
	if indexed, found := l.observations.Find(o); found {
		return indexed.ID, nil
	}
	if len(l.rows)*(len(l.initialRow)+len(o)) > maxTableEntries {
		return 0, fmt.Errorf("tabular %s has reached its limit of %d distinct observations: observations that rarely repeat need a network", l.algorithm, len(l.rows))
	}
	l.rows = append(l.rows, slices.Clone(l.initialRow))
	return l.observations.Add(o).ID, nil
}

// internRows returns the rows of e's observation and next observation.
func (l *learner) internRows(e lrm.Experience) (row, nextRow []float64, err error) {
	id, err := l.internObservation(e.Observation)
	nextID, nextErr := l.internObservation(e.NextObservation)
	if err := cmp.Or(err, nextErr); err != nil {
		return nil, nil, err
	}
	return l.rows[id], l.rows[nextID], nil
}

// findRow validates the arguments of [lrm.ActionValuer], and returns the row of o without adding one.
func (l *learner) findRow(o lrm.Observation, u int) ([]float64, error) {
	if err := qlearning.CheckQuery(l.task, l.machine, o, u); err != nil {
		return nil, err
	}
	if indexed, found := l.observations.Find(o); found {
		return l.rows[indexed.ID], nil
	}
	return l.initialRow, nil
}

// actionValues returns the part of a row that belongs to one policy: a machine state's, or an option's.
func (l *learner) actionValues(row []float64, policyIndex int) []float64 {
	return row[policyIndex*l.task.Actions:][:l.task.Actions]
}

// listCounterfactuals records e, and returns its transition in each machine state. The result is valid until the next call.
func (l *learner) listCounterfactuals(e lrm.Experience) []counterfactual.Transition {
	l.model.AddExperience(e)
	l.transitions = l.model.AppendTransitions(l.transitions[:0], e)
	return l.transitions
}

// updateValue moves value toward target.
func (l *learner) updateValue(value *float64, target float64) {
	*value += l.settings.StepSize * (target - *value)
}

// sampleEpsilonGreedy returns a random index of values with probability ε, and otherwise a random index of their maximum.
func (l *learner) sampleEpsilonGreedy(values []float64) (index int) {
	if l.rng.Float64() < l.task.Settings.Epsilon {
		return l.rng.IntN(len(values))
	}
	maxValue, tieCount := slices.Max(values), 0
	for i, value := range values {
		if value == maxValue {
			if tieCount++; l.rng.IntN(tieCount) == 0 {
				index = i
			}
		}
	}
	return index
}
