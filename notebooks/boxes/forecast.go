package boxes

import "github.com/lrm-go/rewardmachines/lrm"

// A Forecast holds two estimates of the probability that an action finds the prize, by a glint or a reward.
type Forecast struct {
	FromView    float64 // from all steps with the same observation, machine state and action
	FromHistory float64 // from the steps with the same whole history and action
}

// Forecasts returns a forecast for each history and action that occur at least 300 times in traces.
// If m is perfect, the two estimates differ only by sampling error.
func Forecasts(m lrm.Automaton, traces *lrm.Traces) []Forecast {
	const minTrials = 300
	type condition struct {
		history      string // empty to pool all histories
		view, action int
	}
	trials, successes := map[condition]float64{}, map[condition]float64{}
	var frequent []condition
	for _, t := range listTransitions(m, traces) {
		exact := condition{lrm.Trace{Steps: t.history}.String(), t.from, t.Action}
		for _, c := range []condition{exact, {"", t.from, t.Action}} {
			if trials[c]++; t.Reward > 0 || t.Label.Has(observationNames[glint]) {
				successes[c]++
			}
		}
		if trials[exact] == minTrials {
			frequent = append(frequent, exact)
		}
	}
	forecasts := make([]Forecast, len(frequent))
	for i, exact := range frequent {
		pooled := condition{"", exact.view, exact.action}
		forecasts[i] = Forecast{successes[pooled] / trials[pooled], successes[exact] / trials[exact]}
	}
	return forecasts
}
