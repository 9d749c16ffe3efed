package rmtabular

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/counterfactual"
)

// An hrmAgent runs HRM. A row holds the action values of each option, and then the controller's value of each option.
type hrmAgent struct {
	learner
	options      []counterfactual.Option // in ascending order of From
	firstOptions []int                   // the options of state u have the indices firstOptions[u] to firstOptions[u+1] - 1
	frequencies  []float64               // by option: a moving average of how often its state selects it
	active       *activeOption           // nil between options
}

// An activeOption is the option that the agent is following.
type activeOption struct {
	index, startObservationID int
	reward                    float64 // the discounted sum since the start
	discount                  float64 // γ to the power of the number of steps since the start
}

// frequencyRate is the weight of the latest selection in hrmAgent.frequencies.
const frequencyRate = 0.05

func newHRMAgent(task lrm.Task, settings Settings) (lrm.Agent, error) {
	l, err := newLearner(task, settings, hrm)
	if err != nil {
		return nil, err
	}
	return &hrmAgent{learner: l}, nil
}

func (a *hrmAgent) Adopt(m lrm.Automaton, _ *lrm.Traces) error {
	optionsByState, err := counterfactual.ListOptions(m)
	if err != nil {
		return err
	}
	a.options, a.firstOptions = nil, []int{0}
	for _, options := range optionsByState {
		a.options = append(a.options, options...)
		a.firstOptions = append(a.firstOptions, len(a.options))
	}
	a.frequencies, a.active = make([]float64, len(a.options)), nil
	return a.reset(m, len(a.options)*(a.task.Actions+1))
}

// controllerValues returns the part of a row that belongs to the controller, by option.
func (a *hrmAgent) controllerValues(row []float64) []float64 {
	return row[len(a.options)*a.task.Actions:]
}

// restrictToState returns the elements of byOption that belong to the options of state u.
func (a *hrmAgent) restrictToState(byOption []float64, u int) []float64 {
	return byOption[a.firstOptions[u]:a.firstOptions[u+1]]
}

func (a *hrmAgent) Act(o lrm.Observation, u int) (int, error) {
	id, err := a.internObservation(o)
	if err != nil {
		return 0, err
	}
	if a.active == nil {
		a.startOption(id, u)
	}
	return a.sampleEpsilonGreedy(a.actionValues(a.rows[id], a.active.index)), nil
}

func (a *hrmAgent) startOption(observationID, u int) {
	selected := a.sampleEpsilonGreedy(a.restrictToState(a.controllerValues(a.rows[observationID]), u))
	a.active = &activeOption{index: a.firstOptions[u] + selected, startObservationID: observationID, discount: 1}
	frequencies := a.restrictToState(a.frequencies, u)
	for i := range frequencies {
		frequencies[i] *= 1 - frequencyRate
	}
	frequencies[selected] += frequencyRate
}

func (a *hrmAgent) Learn(e lrm.Experience) error {
	if a.machine == nil {
		return nil
	}
	row, nextRow, err := a.internRows(e)
	if err != nil {
		return err
	}
	for _, t := range a.listCounterfactuals(e) {
		for i := a.firstOptions[t.From]; i < a.firstOptions[t.From+1]; i++ {
			target := a.options[i].Relabel(t, a.settings.OptionReward).Target(a.task.Settings.Gamma, slices.Max(a.actionValues(nextRow, i)))
			a.updateValue(&a.actionValues(row, i)[e.Action], target+a.shaping.ComputeBonus(t))
		}
	}
	if a.active != nil {
		a.updateController(e, nextRow)
	}
	return nil
}

// updateController adds a step to the active option. If that ends it, the controller learns from the whole option.
func (a *hrmAgent) updateController(e lrm.Experience, nextRow []float64) {
	t, active := counterfactual.ActualTransition(e), a.active
	active.reward += active.discount * (t.Reward + a.shaping.ComputeBonus(t))
	active.discount *= a.task.Settings.Gamma
	if e.Status == lrm.Running && !a.options[active.index].Relabel(t, 0).Terminal {
		return
	}
	t.Reward = active.reward
	target := t.Target(active.discount, slices.Max(a.restrictToState(a.controllerValues(nextRow), t.To)))
	a.updateValue(&a.controllerValues(a.rows[active.startObservationID])[active.index], target)
	a.active = nil
}

// Values returns the action values of the option that the controller has lately selected most often in u.
// The controller cannot be asked at o, since it has values only at the observations where options start.
func (a *hrmAgent) Values(o lrm.Observation, u int) ([]float64, error) {
	row, err := a.findRow(o, u)
	if err != nil {
		return nil, err
	}
	frequencies := a.restrictToState(a.frequencies, u)
	return slices.Clone(a.actionValues(row, a.firstOptions[u]+slices.Index(frequencies, slices.Max(frequencies)))), nil
}
