package formats

import (
	"errors"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

var errVotingFilter = errors.New("its label filter corrects labels by their observations, which only JSON can hold; " +
	"write JSON, or remove the filter with lrm convert -drop-filter or WithLabelFilter(nil)")

var errDetectors = errors.New("its propositions are defined by entries of the observation, and only JSON and Python can hold the definitions; " +
	"write one of those, or keep only the propositions' names with lrm convert -drop-filter or WithLabelFilter(nil)")

// listPropositions returns the sorted propositions of a table's inputs and rules and
// of alphabet, except for those that its filter ignores.
func (m MachineJSON) listPropositions(alphabet []lrm.Label) []string {
	words, ignored := slices.Concat(m.listInputs(alphabet), listRulePropositions(m.Rules)), m.Filter.Ignored()
	return slices.DeleteFunc(lrm.NewLabel(words...).Propositions(), func(p string) bool { return slices.Contains(ignored, p) })
}

func listRulePropositions(rules []lrm.Rule) (propositions []string) {
	for _, rule := range rules {
		for _, literal := range slices.Concat(rule.Formula...) {
			propositions = append(propositions, literal.Proposition)
		}
	}
	return propositions
}

// convertTableToRules returns a machine with formulas that behaves as m does, after its filter, on every set
// of the propositions. The [lrm.Machine.Overrides] come first, and then m's own rules. The terminal
// transitions lead to an added terminal state.
func convertTableToRules(m *lrm.Machine, propositions []string) (lrm.RuleMachineSpec, error) {
	spec, filter := lrm.RuleMachineSpec{States: m.States(), ReadsFirstLabel: m.ReadsFirstLabel()}, m.LabelFilter()
	if len(filter.Voted()) > 0 {
		return spec, errVotingFilter
	}
	if len(filter.Detectors()) > 0 {
		return spec, errDetectors
	}
	var size formulaSize
	var startRules []lrm.Rule // the rules of state 0, without rewards or termination
	needsStartState := false
	addRule := func(rule lrm.Rule, isTerminal bool) {
		if rule.From == 0 {
			startRules = append(startRules, lrm.Rule{Formula: rule.Formula, To: rule.To})
			needsStartState = needsStartState || isTerminal && spec.ReadsFirstLabel
		}
		if isTerminal {
			rule.To, spec.States, spec.Terminal = m.States(), m.States()+1, []int{m.States()}
		}
		spec.Rules = append(spec.Rules, rule)
	}
	for _, t := range m.Overrides() {
		if filter.Apply(nil, t.Label) != t.Label {
			continue // the machine never reads this label
		}
		formula := convertLabelToFormula(t.Label, propositions)
		if err := size.add(formula); err != nil {
			return spec, err
		}
		addRule(lrm.Rule{From: t.From, Formula: formula, To: t.To, Reward: t.Reward}, t.Terminal)
	}
	for _, rule := range m.Rules() {
		rule.Formula = rule.Formula.AssumeFalse(filter.Ignored()...)
		addRule(rule, false)
	}
	if needsStartState { // the first label never ends the task, so it needs a state of its own
		spec.Initial, spec.States = spec.States, spec.States+1
		for _, rule := range append(startRules, lrm.Rule{Formula: trueFormula}) {
			rule.From = spec.Initial
			spec.Rules = append(spec.Rules, rule)
		}
	}
	return spec, nil
}

var trueFormula = lrm.Formula{{}}

// convertLabelToFormula returns the formula that label satisfies, and no other set of the propositions.
func convertLabelToFormula(label lrm.Label, propositions []string) lrm.Formula {
	conjunction := make([]lrm.Literal, len(propositions))
	for i, proposition := range propositions {
		conjunction[i] = lrm.Literal{Proposition: proposition, Negated: !label.Has(proposition)}
	}
	return lrm.Formula{conjunction}
}
