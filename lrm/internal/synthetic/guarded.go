package synthetic

import (
	"math/rand/v2"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// ListSubsets returns the label of every subset of propositions.
func ListSubsets(propositions ...string) []lrm.Label {
	labels := []lrm.Label{{}}
	for _, proposition := range propositions {
		for _, label := range labels {
			labels = append(labels, lrm.NewLabel(label.Text(), proposition))
		}
	}
	return labels
}

// SampleRules returns up to three rules for each state. Each is a conjunction of one to three literals.
func SampleRules(rng *rand.Rand, stateCount int, propositions []string) (rules []lrm.Rule) {
	for u := range stateCount {
		for range rng.IntN(4) {
			var conjunction []lrm.Literal
			for _, p := range rng.Perm(len(propositions))[:1+rng.IntN(3)] {
				conjunction = append(conjunction, lrm.Literal{Proposition: propositions[p], Negated: rng.IntN(3) == 0})
			}
			rules = append(rules, lrm.Rule{From: u, Formula: lrm.Formula{conjunction}, To: rng.IntN(stateCount)})
		}
	}
	return rules
}

// SampleGuardedMachine returns a table with rules, and the labels that it has seen, which are about half of the
// subsets of propositions. Some of its transitions have rewards, are terminal, or override the rules.
func SampleGuardedMachine(rng *rand.Rand, propositions []string) (m *lrm.Machine, seen []lrm.Label, err error) {
	seen = slices.DeleteFunc(ListSubsets(propositions...), func(lrm.Label) bool { return rng.IntN(2) == 0 })
	stateCount := 1 + rng.IntN(5)
	if m, err = lrm.NewGuardedMachine(stateCount, seen, SampleRules(rng, stateCount, propositions)...); err != nil {
		return nil, nil, err
	}
	var transitions []lrm.Transition
	for u := range stateCount {
		for _, label := range seen {
			t := lrm.Transition{From: u, Label: label, To: m.FollowRules(u, label), Terminal: rng.IntN(8) == 0}
			if rng.IntN(4) == 0 {
				t.Reward = float64(rng.IntN(3) - 1)
			}
			if rng.IntN(20) == 0 {
				t.To = rng.IntN(stateCount)
			}
			transitions = append(transitions, t)
		}
	}
	m, err = m.WithTransitions(transitions...)
	return m, seen, err
}
