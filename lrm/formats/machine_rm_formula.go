package formats

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// rmLetters are the characters that can name a proposition. reward_machines tests a
// proposition as a substring of the label, so a longer name would match wrongly.
const rmLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// An rmAlphabet gives each proposition of a machine a bit index and a letter.
type rmAlphabet struct {
	propositions []string // sorted
	letters      []string
}

// newRMAlphabet keeps the propositions that are one letter already. Each other
// gets the first unused letter of its name or, if there is none, of rmLetters.
func newRMAlphabet(propositions []string) (rmAlphabet, error) {
	slices.Sort(propositions)
	a := rmAlphabet{propositions: slices.Compact(propositions)}
	if len(a.propositions) > len(rmLetters) {
		return a, fmt.Errorf("it has %d propositions, and the format has %d letters and digits to name them", len(a.propositions), len(rmLetters))
	}
	a.letters = make([]string, len(a.propositions))
	for i, proposition := range a.propositions {
		if len(proposition) == 1 && isASCIIAlphanumeric(proposition[0]) {
			a.letters[i] = proposition
		}
	}
	for i, proposition := range a.propositions {
		for candidates := proposition + rmLetters; a.letters[i] == ""; candidates = candidates[1:] {
			if isASCIIAlphanumeric(candidates[0]) && !slices.Contains(a.letters, candidates[:1]) {
				a.letters[i] = candidates[:1]
			}
		}
	}
	return a, nil
}

// formatLegend returns the comment that defines the letters, or "" if no proposition was renamed.
func (a rmAlphabet) formatLegend() string {
	var pairs []string
	for i, proposition := range a.propositions {
		if a.letters[i] != proposition {
			pairs = append(pairs, a.letters[i]+"="+lrm.Literal{Proposition: proposition}.String())
		}
	}
	return formatRMComment(rmPropositionsMarker, pairs)
}

func formatRMComment(marker string, pairs []string) string {
	if len(pairs) == 0 {
		return ""
	}
	return "; " + marker + " " + strings.Join(pairs, " ")
}

// A cube is a conjunction of literals, as two bit sets of propositions. The zero cube is true.
type cube struct{ positive, negative uint64 }

func (a rmAlphabet) findBit(proposition string) uint64 {
	index, _ := slices.BinarySearch(a.propositions, proposition)
	return 1 << index
}

// convertFormula returns the cubes of the satisfiable conjunctions.
func (a rmAlphabet) convertFormula(formula lrm.Formula) (cubes []cube) {
	for _, conjunction := range formula {
		var c cube
		for _, literal := range conjunction {
			if literal.Negated {
				c.negative |= a.findBit(literal.Proposition)
			} else {
				c.positive |= a.findBit(literal.Proposition)
			}
		}
		if c.positive&c.negative == 0 {
			cubes = append(cubes, c)
		}
	}
	return cubes
}

// buildFormula returns the disjunction of cubes, with names[i] for bit i.
func buildFormula(cubes []cube, names []string) lrm.Formula {
	formula := make(lrm.Formula, len(cubes))
	for i, c := range cubes {
		formula[i] = make([]lrm.Literal, 0, bits.OnesCount64(c.positive|c.negative))
		for rest := c.positive | c.negative; rest != 0; rest &= rest - 1 {
			index := bits.TrailingZeros64(rest)
			formula[i] = append(formula[i], lrm.Literal{Proposition: names[index], Negated: c.negative>>index&1 == 1})
		}
	}
	return formula
}

// appendDifference appends disjoint cubes whose disjunction is c and not other.
func (c cube) appendDifference(cubes []cube, other cube) []cube {
	if c.positive&other.negative != 0 || c.negative&other.positive != 0 {
		return append(cubes, c)
	}
	// Each result agrees with other on the literals before one, and contradicts that one.
	for rest := (other.positive | other.negative) &^ (c.positive | c.negative); rest != 0; rest &= rest - 1 {
		bit := rest & -rest
		cubes = append(cubes, cube{c.positive | bit&other.negative, c.negative | bit&other.positive})
		c = cube{c.positive | bit&other.positive, c.negative | bit&other.negative}
	}
	return cubes
}

// A cubeSubtractor bounds the total work of its subtractions, whose results can grow exponentially.
type cubeSubtractor struct{ operationCount int }

const (
	maxCubeOperations = 1 << 27
	maxCubes          = 1 << 16 // in one result
)

var errFormulasTooComplex = errors.New("its formulas are too complex to make them mutually exclusive")

// subtract returns the cubes for the labels that satisfy cubes and no edge's condition.
func (s *cubeSubtractor) subtract(cubes []cube, edges []rmEdge) ([]cube, error) {
	cubes = slices.Clone(cubes)
	var buffer []cube
	for _, edge := range edges {
		s.operationCount++
		for _, other := range edge.condition {
			if s.operationCount += 1 + len(cubes); s.operationCount > maxCubeOperations || len(cubes) > maxCubes {
				return nil, errFormulasTooComplex
			}
			for _, c := range cubes {
				buffer = c.appendDifference(buffer, other)
			}
			cubes, buffer = buffer, cubes[:0]
		}
	}
	return cubes, nil
}
