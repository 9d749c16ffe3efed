package boxes

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// viewIndex returns the index of a view: an element of O × U, here the
// observation in label and the machine state u.
func viewIndex(u int, label lrm.Label) int {
	return u*len(observationNames) + slices.IndexFunc(observationNames[:], label.Has)
}

// A transition is one step of a trace, between two views.
type transition struct {
	history  []lrm.Step // the earlier steps of the trace
	from, to int        // view indexes
	lrm.Step
}

func listTransitions(m lrm.Automaton, traces *lrm.Traces) (transitions []transition) {
	for _, trace := range traces.List {
		from := 0
		for t, u := range lrm.Walk(m, trace) {
			to := viewIndex(u, trace.Steps[t].Label)
			if t > 0 {
				transitions = append(transitions, transition{trace.Steps[:t], from, to, trace.Steps[t]})
			}
			from = to
		}
	}
	return transitions
}
