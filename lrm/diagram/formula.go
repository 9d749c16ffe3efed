package diagram

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// coverLabels returns terms that accept the positive labels and no other label of the alphabet.
func coverLabels(positives, alphabet []lrm.Label) (terms []string) {
	uncovered := slices.Clone(positives)
	for _, conjunction := range findCover(positives, alphabet) {
		term, wholeLabel := formatConjunction(conjunction), uncovered[0].String()
		if len(filterLabels(uncovered, conjunction...)) == 1 && strings.Contains(term, "!") && len(wholeLabel) < len(term) {
			term = wholeLabel // {north} is shorter than north & !cookie & !eaten
		}
		terms = append(terms, term)
		uncovered = slices.DeleteFunc(uncovered, lrm.Formula{conjunction}.Holds)
	}
	return terms
}

// findCover returns a formula that accepts the positive labels and no other label of the alphabet. Each conjunction
// accepts the first positive that the earlier ones do not. It is a greedy set cover, so it is short but not always minimal.
func findCover(positives, alphabet []lrm.Label) (cover lrm.Formula) {
	negatives := slices.DeleteFunc(slices.Clone(alphabet), func(label lrm.Label) bool { return slices.Contains(positives, label) })
	var propositions []string
	for _, label := range alphabet {
		propositions = append(propositions, label.Propositions()...)
	}
	slices.Sort(propositions)
	propositions = slices.Compact(propositions)

	for uncovered := slices.Clone(positives); len(uncovered) > 0; {
		conjunction := findConjunction(uncovered, negatives, propositions)
		cover, uncovered = append(cover, conjunction), slices.DeleteFunc(uncovered, lrm.Formula{conjunction}.Holds)
	}
	return cover
}

// findConjunction returns literals that accept positives[0], as many other
// positives as a greedy choice allows, and none of the negatives.
func findConjunction(positives, negatives []lrm.Label, propositions []string) []lrm.Literal {
	var conjunction []lrm.Literal
	for falsePositives := negatives; len(falsePositives) > 0; {
		var best lrm.Literal
		bestScore := 0.0
		for _, proposition := range propositions {
			literal := lrm.Literal{Proposition: proposition, Negated: !positives[0].Has(proposition)}
			rejectedCount := len(falsePositives) - len(filterLabels(falsePositives, literal))
			score := float64(rejectedCount) * float64(len(filterLabels(positives, literal)))
			if !literal.Negated {
				score *= 1.5 // "north" is easier to read than "!south"
			}
			if score > bestScore {
				best, bestScore = literal, score
			}
		}
		conjunction = append(conjunction, best)
		positives, falsePositives = filterLabels(positives, best), filterLabels(falsePositives, best)
	}
	for i := range slices.Backward(conjunction) { // a later literal may have made an earlier one redundant
		if shorter := slices.Delete(slices.Clone(conjunction), i, i+1); len(filterLabels(negatives, shorter...)) == 0 {
			conjunction = shorter
		}
	}
	return conjunction
}

// filterLabels returns the labels that satisfy the conjunction.
func filterLabels(labels []lrm.Label, conjunction ...lrm.Literal) []lrm.Label {
	formula := lrm.Formula{conjunction}
	return slices.DeleteFunc(slices.Clone(labels), func(label lrm.Label) bool { return !formula.Holds(label) })
}

// formatConjunction returns a term of an [Edge]. Unlike [lrm.Formula.String], it escapes nothing.
func formatConjunction(conjunction []lrm.Literal) string {
	words := make([]string, len(conjunction))
	for i, literal := range conjunction {
		if words[i] = literal.Proposition; literal.Negated {
			words[i] = "!" + words[i]
		}
	}
	return cmp.Or(strings.Join(words, " & "), "true")
}
