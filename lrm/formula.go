package lrm

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Formula is a disjunction of conjunctions of literals. With no conjunction
// it is false; an empty conjunction is true.
type Formula [][]Literal

// A Literal is a proposition or its negation.
type Literal struct {
	Proposition string
	Negated     bool
}

// MaxFormula is the maximum length of a formula's text, in bytes.
const MaxFormula = 1 << 16

// reservedCharacters are percent-encoded in the propositions of a formula.
const reservedCharacters = `&|!()'"\%`

// ParseFormula reads a formula such as "coffee & !plant | mail", "True" or
// "False". Within a proposition, the characters & | ! ( ) ' " \ % are
// percent-encoded, as in a URL: %26 for &.
func ParseFormula(text string) (Formula, error) {
	if len(text) > MaxFormula {
		return nil, fmt.Errorf("a formula has %d bytes, and the limit is %d", len(text), MaxFormula)
	}
	var formula Formula
	for disjunct := range strings.SplitSeq(text, "|") {
		conjunction, satisfiable := []Literal{}, true
		for operand := range strings.SplitSeq(disjunct, "&") {
			operand = strings.TrimSpace(operand)
			name := strings.TrimLeft(operand, "! ")
			negated := strings.Count(operand[:len(operand)-len(name)], "!")%2 == 1
			if name == "True" || name == "False" {
				satisfiable = satisfiable && (name == "True") != negated
				continue
			}
			proposition, err := parseProposition(name)
			if err != nil {
				return nil, fmt.Errorf("formula %.80q: %w", text, err)
			}
			conjunction = append(conjunction, Literal{proposition, negated})
		}
		if satisfiable {
			formula = append(formula, conjunction)
		}
	}
	return formula, nil
}

func parseProposition(name string) (string, error) {
	proposition, err := url.PathUnescape(name)
	switch {
	case name == "":
		return "", errors.New("a proposition is missing")
	case strings.ContainsAny(name, "()"):
		return "", errors.New("parentheses are not supported: use disjunctive normal form, as in a&b|a&c")
	case err != nil || strings.ContainsAny(name, `!'"\`) || strings.ContainsFunc(proposition, unicode.IsSpace) || !utf8.ValidString(proposition):
		return "", fmt.Errorf("%.80q is not one proposition: join propositions with & or |", name)
	}
	return proposition, nil
}

// Holds reports whether the label satisfies the formula.
func (f Formula) Holds(l Label) bool {
	isViolated := func(literal Literal) bool { return l.Has(literal.Proposition) == literal.Negated }
	return slices.ContainsFunc(f, func(conjunction []Literal) bool { return !slices.ContainsFunc(conjunction, isViolated) })
}

// AssumeFalse returns the formula that does not name the propositions, and equals f where they are all false.
func (f Formula) AssumeFalse(propositions ...string) (reduced Formula) {
	isAssumed := func(l Literal) bool { return slices.Contains(propositions, l.Proposition) }
	for _, conjunction := range f {
		if !slices.ContainsFunc(conjunction, func(l Literal) bool { return isAssumed(l) && !l.Negated }) {
			reduced = append(reduced, slices.DeleteFunc(slices.Clone(conjunction), isAssumed))
		}
	}
	return reduced
}

// MayOverlap reports whether the formulas have a pair of conjunctions that do not
// contradict each other. If it returns false, no label satisfies both formulas.
func (f Formula) MayOverlap(other Formula) bool {
	return slices.ContainsFunc(f, func(a []Literal) bool {
		return slices.ContainsFunc(other, func(b []Literal) bool { return !contradicts(a, b) })
	})
}

// contradicts reports whether a literal of one conjunction is the negation of a literal of the other.
func contradicts(a, b []Literal) bool {
	return slices.ContainsFunc(a, func(l Literal) bool { return slices.Contains(b, Literal{l.Proposition, !l.Negated}) })
}

// String returns the formula in the syntax of [ParseFormula].
func (f Formula) String() string {
	if len(f) == 0 {
		return "False"
	}
	disjuncts := make([]string, len(f))
	for i, conjunction := range f {
		operands := make([]string, len(conjunction))
		for j, literal := range conjunction {
			operands[j] = literal.String()
		}
		if disjuncts[i] = strings.Join(operands, "&"); len(operands) == 0 {
			disjuncts[i] = "True"
		}
	}
	return strings.Join(disjuncts, "|")
}

// String returns the literal in the syntax of [ParseFormula].
func (l Literal) String() string {
	var text strings.Builder
	if l.Negated {
		text.WriteByte('!')
	}
	isKeyword := l.Proposition == "True" || l.Proposition == "False"
	for i, r := range l.Proposition {
		if strings.ContainsRune(reservedCharacters, r) || r < ' ' || isKeyword && i == 0 {
			fmt.Fprintf(&text, "%%%02X", r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// MarshalText returns [Formula.String].
func (f Formula) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText calls [ParseFormula].
func (f *Formula) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFormula(string(text))
	return err
}
