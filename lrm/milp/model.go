package milp

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/lrm-go/rewardmachines/lrm"
)

// MaxSize is the limit on the total number of a model's variables and constraints.
const MaxSize = 500_000

// A Size is the number of variables and constraints in a model.
type Size struct{ Variables, Constraints int }

// String returns both counts.
func (s Size) String() string {
	return fmt.Sprintf("%d variables and %d constraints", s.Variables, s.Constraints)
}

// checkSize returns an error, which suggests alternatives, if the estimated counts exceed MaxSize.
func checkSize(modelName string, variableCount, constraintCount float64, alternatives string) error {
	if variableCount+constraintCount <= MaxSize {
		return nil
	}
	return fmt.Errorf("the %s MILP would have about %.3g variables and %.3g constraints, more than the limit of %d in total: use %s",
		modelName, variableCount, constraintCount, MaxSize, alternatives)
}

func validateProblem(problem lrm.Problem) error {
	return cmp.Or(problem.Validate(), problem.RequirePaperObjective("the MILP"))
}

// A Model is a MILP whose optimum is the minimum cost of a problem.
type Model struct {
	stateCount int
	labels     []lrm.Label // sorted; variable names refer to a label by its index

	legend          []string // comment lines that explain the variables
	variables       []variable
	constraintText  bytes.Buffer // in the LP format
	constraintCount int
}

// labelIndex returns the index of label, which must be in m.labels.
func (m *Model) labelIndex(label lrm.Label) int {
	l, _ := slices.BinarySearchFunc(m.labels, label, lrm.Label.Compare)
	return l
}

func (m *Model) addVariable(v variable) { m.variables = append(m.variables, v) }

// beginSection starts a group of constraints with a comment.
func (m *Model) beginSection(comment string) { fmt.Fprintf(&m.constraintText, "\n\\ %s\n", comment) }

// addConstraint adds the row "terms relation constant". relation is <=, = or >=.
func (m *Model) addConstraint(terms []term, relation string, constant float64) {
	m.constraintCount++
	fmt.Fprintf(&m.constraintText, " c%d:", m.constraintCount)
	writeTerms(&m.constraintText, terms)
	fmt.Fprintf(&m.constraintText, " %s %s\n", relation, formatFloat(constant))
}

// formatFloat returns the shortest exact representation of x. Adding 0 converts -0 to 0.
func formatFloat(x float64) string { return strconv.FormatFloat(x+0, 'g', -1, 64) }

// writeTerms writes a linear expression. It wraps lines, because some solvers limit their length.
func writeTerms(w *bytes.Buffer, terms []term) {
	const termsPerLine = 5
	for i, t := range terms {
		prefix := " + "
		if t.coefficient < 0 {
			prefix, t.coefficient = " - ", -t.coefficient
		} else if i == 0 {
			prefix = " "
		}
		if i > 0 && i%termsPerLine == 0 {
			prefix = "\n    " + prefix
		}
		if t.coefficient != 1 {
			prefix += formatFloat(t.coefficient) + " "
		}
		w.WriteString(prefix + t.variableName)
	}
}

// Size returns the number of variables and constraints.
func (m *Model) Size() Size { return Size{len(m.variables), m.constraintCount} }

// WriteLP writes the model in the CPLEX LP format, with comments that explain its
// variables and constraints. The text of a label appears only in a comment.
func (m *Model) WriteLP(w io.Writer) error {
	_, err := m.formatLP().WriteTo(w)
	return err
}

// String returns the text that [Model.WriteLP] writes.
func (m *Model) String() string { return m.formatLP().String() }

func (m *Model) formatLP() *bytes.Buffer {
	const namesPerLine = 6
	text := new(bytes.Buffer)
	for _, line := range m.legend {
		fmt.Fprintf(text, "\\ %s\n", line)
	}
	for l, label := range m.labels {
		fmt.Fprintf(text, "\\ l%d is %+.60q\n", l, label.String())
	}
	var objective []term
	for _, v := range m.variables {
		if v.cost != 0 {
			objective = append(objective, term{v.cost, v.name})
		}
	}
	if objective == nil { // the format requires at least one term
		objective = []term{{0, m.variables[0].name}}
	}
	text.WriteString("\nMinimize\n cost:")
	writeTerms(text, objective)
	text.WriteString("\n\nSubject To\n")
	text.Write(m.constraintText.Bytes())
	text.WriteString("\n\\ (18)-(22) These variables are 0 or 1. Any others are at least 0.\nBinary")
	binaryCount := 0
	for _, v := range m.variables {
		if v.isBinary {
			if binaryCount%namesPerLine == 0 {
				text.WriteString("\n")
			}
			text.WriteString(" " + v.name)
			binaryCount++
		}
	}
	text.WriteString("\nEnd\n")
	return text
}
