package milp

import (
	"maps"
	"math"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Literal builds the model as the supplement states it, over all K = 2^|P|
// subsets of the propositions that occur. It corrects the misprints: (12) holds
// once for each u and l, (13) for every u, and (15) once for each step; w
// exists for a trace's last step too; and (10)-(13) are omitted for a label
// that has no successor. Unless problem.Raw is set, it adds the compression constraints.
func Literal(problem lrm.Problem) (*Model, error) {
	if err := validateProblem(problem); err != nil {
		return nil, err
	}
	traces := problem.PrepareTraces(problem.Traces)
	propositions, hasSuccessor := map[string]bool{}, map[lrm.Label]bool{}
	for _, label := range traces.Labels() {
		for _, proposition := range label.Propositions() {
			propositions[proposition] = true
		}
	}
	for _, trace := range traces.List {
		for t := 1; t < len(trace.Steps); t++ {
			hasSuccessor[trace.Steps[t-1].Label] = true
		}
	}
	states, labels, steps := float64(problem.States), math.Exp2(float64(len(propositions))), float64(traces.Len())
	variableCount := labels*states*(states+2*float64(len(hasSuccessor))) + steps*(states+1)
	constraintCount := labels*states*states + steps*(states*states+2*states+1)
	constraintCount += steps * states * labels / 8 // each row of (10) has K terms, so it counts as K/8 rows
	if err := checkSize("literal", variableCount, constraintCount, "the tight model, exact search or local search"); err != nil {
		return nil, err
	}

	b := literalBuilder{Model: &Model{stateCount: problem.States, labels: enumerateLabels(slices.Collect(maps.Keys(propositions)))}}
	b.legend = []string{
		"Learning a reward machine: constraints (10)-(22) of the supplement to",
		"Toro Icarte et al., NeurIPS 2019.",
		transitionLegend,
		"w_iA_tB_uC = 1 if trace A is in state C at step B.",
		"p_lA_uB_lC = 1 if label C is in the prediction set N(B, A).",
		"y_uA_lB_nC = 1 if N(A, B) has C labels.",
		"z_iA_tB is the cost of step B of trace A.",
	}
	for i, trace := range traces.List {
		for t, step := range trace.Steps {
			l := b.labelIndex(step.Label)
			if t > 0 {
				b.steps[len(b.steps)-1].nextLabel = l
			}
			b.steps = append(b.steps, traceStep{traceIndex: i, stepIndex: t, label: l, nextLabel: -1})
		}
	}
	b.addStepCosts()
	b.addPredictionSets(hasSuccessor)
	b.addTransitions(problem, lrm.OneState())
	b.addStepStates()
	return b.Model, nil
}

// enumerateLabels returns the power set of propositions, sorted.
func enumerateLabels(propositions []string) []lrm.Label {
	labels := []lrm.Label{{}}
	for _, proposition := range propositions {
		for _, label := range labels {
			labels = append(labels, lrm.NewLabel(label.Text(), proposition))
		}
	}
	slices.SortFunc(labels, lrm.Label.Compare)
	return labels
}

type literalBuilder struct {
	*Model
	steps []traceStep // of all traces, in order
}

type traceStep struct {
	traceIndex, stepIndex int
	label, nextLabel      int // nextLabel is -1 at the last step of a trace
}

// stateVariable names the supplement's w, which is 1 if the machine is in u at this step.
func (s traceStep) stateVariable(u int) string {
	return formatName("w", "itu", s.traceIndex, s.stepIndex, u)
}

// predictionVariable names the supplement's p, which is 1 if nextLabel is in N(u, l).
func predictionVariable(l, u, nextLabel int) string { return formatName("p", "lul", l, u, nextLabel) }

func (b literalBuilder) addStepCosts() {
	b.beginSection("(10) In state u, a step costs at least ln |N(u, l)|.")
	maxStepCost := math.Log(float64(len(b.labels)))
	for _, step := range b.steps {
		if step.nextLabel < 0 {
			continue
		}
		costVariable := formatName("z", "it", step.traceIndex, step.stepIndex)
		b.addVariable(variable{name: costVariable, cost: 1})
		for u := range b.stateCount {
			terms := []term{{1, costVariable}}
			for size := 2; size <= len(b.labels); size++ { // ln 1 is 0
				terms = append(terms, term{-math.Log(float64(size)), setSizeVariable(u, step.label, size)})
			}
			b.addConstraint(append(terms, term{-maxStepCost, step.stateVariable(u)}), ">=", -maxStepCost)
		}
	}
}

func (b literalBuilder) addPredictionSets(hasSuccessor map[lrm.Label]bool) {
	labelCount := len(b.labels)
	forEachSet := func(addRows func(u, l int)) {
		for l, label := range b.labels {
			for u := 0; u < b.stateCount && hasSuccessor[label]; u++ {
				addRows(u, l)
			}
		}
	}
	b.beginSection("(11) Each prediction set has exactly one size.")
	forEachSet(func(u, l int) {
		for i := range labelCount {
			b.addVariable(variable{name: setSizeVariable(u, l, i+1), isBinary: true})
		}
		b.addConstraint(sumVariables(labelCount, func(i int) string { return setSizeVariable(u, l, i+1) }), "=", 1)
	})
	b.beginSection("(12) That size is the number of its labels.")
	forEachSet(func(u, l int) {
		terms := sumVariables(labelCount, func(nextLabel int) string { return predictionVariable(l, u, nextLabel) })
		for i := range labelCount {
			b.addVariable(variable{name: predictionVariable(l, u, i), isBinary: true})
			terms = append(terms, term{-float64(i + 1), setSizeVariable(u, l, i+1)})
		}
		b.addConstraint(terms, "=", 0)
	})
	b.beginSection("(13) A label that followed l in state u is in N(u, l).")
	for _, step := range b.steps {
		for u := 0; u < b.stateCount && step.nextLabel >= 0; u++ {
			b.addConstraint([]term{{1, predictionVariable(step.label, u, step.nextLabel)}, {-1, step.stateVariable(u)}}, ">=", 0)
		}
	}
}

func (b literalBuilder) addStepStates() {
	b.beginSection("(15) At each step the machine is in exactly one state.")
	for _, step := range b.steps {
		for u := range b.stateCount {
			b.addVariable(variable{name: step.stateVariable(u), isBinary: true})
		}
		b.addConstraint(sumVariables(b.stateCount, step.stateVariable), "=", 1)
	}
	b.beginSection("(16) Each trace starts in u0.")
	for _, step := range b.steps {
		if step.stepIndex == 0 {
			b.addConstraint([]term{{1, step.stateVariable(0)}}, "=", 1)
		}
	}
	b.beginSection("(17) The states follow the transitions.")
	for i, step := range b.steps {
		if step.stepIndex > 0 {
			b.addStepConstraints(b.steps[i-1].stateVariable, step.stateVariable, step.label)
		}
	}
}
