package formats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lrm-go/rewardmachines/lrm"
)

// ReadMachine reads a machine from a file. It is a [*lrm.Machine] if the file
// holds a table of labels, and a [*lrm.RuleMachine] if it holds formulas.
func ReadMachine(path string) (lrm.Automaton, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return DecodeMachine(file, path)
}

// ParseMachine reads a machine from text, such as a string literal in a notebook cell.
func ParseMachine(text string) (lrm.Automaton, error) {
	return DecodeMachine(strings.NewReader(text), "machine")
}

// DecodeMachine reads a machine from r. Errors start with name.
func DecodeMachine(r io.Reader, name string) (lrm.Automaton, error) {
	m, err := decodeMachine(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func decodeMachine(r io.Reader) (lrm.Automaton, error) {
	decoded, err := openText(context.Background(), r, "", MaxMachineFile)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(decoded)
	if err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	lineNumber, firstLine := 0, "" // the first that is neither blank nor a comment
	for line := range strings.Lines(text) {
		if lineNumber++; !utf8.ValidString(line) {
			return nil, addLineNumber(lineNumber, errors.New("not UTF-8 text"))
		}
		if line = strings.TrimSpace(line); firstLine == "" && !strings.HasPrefix(line, "#") {
			firstLine = line
		}
	}
	switch {
	case firstLine == "":
		return nil, errors.New("the file is empty")
	case firstLine[0] == '{':
		return readMachineJSON(text)
	case firstLine[0] == '-' || isASCIIDigit(firstLine[0]):
		return readRM(text)
	}
	return readDOT(text)
}

func isASCIIDigit(c byte) bool { return '0' <= c && c <= '9' }

func isASCIIAlphanumeric(c byte) bool {
	return isASCIIDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// WriteMachine writes a machine to a file, in the format that the extension of
// path selects. See [EncodeMachine] for alphabet.
func WriteMachine(path string, m lrm.Automaton, alphabet ...lrm.Label) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return WriteFile(path, func(w io.Writer) error { return EncodeMachine(w, m, format, alphabet...) })
}

// EncodeMachine writes a [*lrm.Machine] or a [*lrm.RuleMachine] to w. If format
// cannot express the machine, it writes nothing and returns an error.
//
// alphabet lists the labels that a table may read besides those of its
// transitions, such as [lrm.Traces.Labels]. JSON and Python ignore it. A Mealy machine in DOT
// gets a self-loop for each of them, and a label that is written as a formula negates their
// other propositions.
func EncodeMachine(w io.Writer, m lrm.Automaton, format Format, alphabet ...lrm.Label) error {
	document, err := NewMachineJSON(m)
	if err != nil {
		return err
	}
	if err := document.checkReadable(); err != nil {
		return err
	}
	var text []byte
	switch format {
	case JSON:
		text, err = document.encode()
	case RewardMachines:
		text, err = encodeRM(m, document, alphabet)
	case Python:
		text, err = encodePython(m)
	case DOT:
		text, err = encodeDOT(m, document, alphabet)
	default:
		err = fmt.Errorf("a machine cannot be written as %s", format)
	}
	if err != nil {
		return err
	}
	if len(text) > MaxMachineFile {
		return errMachineTooLarge
	}
	_, err = w.Write(text)
	return err
}

// checkReadable fails for a machine that every reader would refuse.
func (m MachineJSON) checkReadable() error {
	for _, t := range m.Transitions {
		if math.IsNaN(t.Reward) || math.IsInf(t.Reward, 0) {
			return fmt.Errorf("the transition from %d on %v has the reward %v, which is not finite", t.From, t.Label, t.Reward)
		}
	}
	var size formulaSize
	for _, rule := range m.Rules {
		if err := size.add(rule.Formula); err != nil {
			return err
		}
	}
	return validateDetectors(m.Filter)
}

// validateDetectors fails for a detector that could never hold, or has an infinite bound.
func validateDetectors(filter *lrm.LabelFilter) error {
	for _, d := range filter.Detectors() {
		if isValid := d.Entry >= 0 && -math.MaxFloat32 <= d.Min && d.Min <= d.Max && d.Max <= math.MaxFloat32; !isValid {
			return fmt.Errorf("the detector of %.80q has entry %d, min %v and max %v: expected entry ≥ 0, and finite min ≤ max", d.Proposition, d.Entry, d.Min, d.Max)
		}
	}
	return nil
}

var (
	errMachineTooLarge = limitError{"bytes in a machine's file", MaxMachineFile}
	errFormulaTooLong  = limitError{"bytes in a formula", lrm.MaxFormula}
)

// A formulaSize is the total length of the propositions in a machine's formulas, in bytes.
type formulaSize int

// add fails if formula, or the total, exceeds its limit.
func (total *formulaSize) add(formula lrm.Formula) error {
	length := 0
	for _, conjunction := range formula {
		for _, literal := range conjunction {
			length += len(literal.Proposition)
		}
	}
	// Escapes at most triple a proposition, so most formulas need not be formatted.
	upperBound := 3*length + len("False|")*countLiterals(formula)
	if length > lrm.MaxFormula || upperBound > lrm.MaxFormula && len(formula.String()) > lrm.MaxFormula {
		return errFormulaTooLong
	}
	if *total += formulaSize(length); *total > MaxMachineFile {
		return errMachineTooLarge
	}
	return nil
}

// countLiterals counts each of the constants True and False as one literal.
func countLiterals(formula lrm.Formula) (count int) {
	for _, conjunction := range formula {
		count += max(len(conjunction), 1)
	}
	return max(count, 1)
}

// buildTable returns the table that m describes. A table starts in state 0, so an initial state
// with another number swaps numbers with state 0, in m's slices too.
func (m MachineJSON) buildTable() (lrm.Automaton, error) {
	// Building the machine before the swap makes errors name the file's own numbers.
	table, err := m.buildTableFromStateZero()
	switch {
	case err != nil:
		return nil, err
	case m.Initial < 0 || m.Initial >= m.States:
		return nil, fmt.Errorf("the initial state, %d, is out of range: the states are 0 to %d", m.Initial, m.States-1)
	case m.Initial == 0:
		return table, nil
	}
	renumber := func(u int) int {
		switch u {
		case m.Initial:
			return 0
		case 0:
			return m.Initial
		}
		return u
	}
	for i, t := range m.Transitions {
		m.Transitions[i].From, m.Transitions[i].To = renumber(t.From), renumber(t.To)
	}
	for i, rule := range m.Rules {
		m.Rules[i].From, m.Rules[i].To = renumber(rule.From), renumber(rule.To)
	}
	if outputs := m.StateOutputs; len(outputs) > 0 {
		outputs[0], outputs[m.Initial] = outputs[m.Initial], outputs[0]
	}
	if accepting := m.Accepting; len(accepting) > 0 {
		accepting[0], accepting[m.Initial] = accepting[m.Initial], accepting[0]
	}
	return m.buildTableFromStateZero()
}

func (m MachineJSON) buildTableFromStateZero() (*lrm.Machine, error) {
	table, err := lrm.NewGuardedMachine(m.States, nil, m.Rules...)
	if err == nil {
		table, err = table.WithTransitions(m.Transitions...)
	}
	if err != nil {
		return nil, err
	}
	annotations := lrm.Annotations{Inputs: m.Inputs, StateOutputs: m.StateOutputs, Accepting: m.Accepting}
	return table.WithFirstLabel(m.ReadsFirstLabel).WithLabelFilter(m.Filter).WithAnnotations(annotations)
}

// listInputs returns the sorted input symbols of a table: those in Inputs,
// and the text of every other label in its transitions or in alphabet.
func (m MachineJSON) listInputs(alphabet []lrm.Label) []string {
	inputs, isListed := slices.Clone(m.Inputs), map[lrm.Label]bool{}
	for _, input := range inputs {
		isListed[lrm.NewLabel(input)] = true
	}
	addLabel := func(label lrm.Label) {
		if !isListed[label] {
			inputs, isListed[label] = append(inputs, label.Text()), true
		}
	}
	for _, t := range m.Transitions {
		addLabel(t.Label)
	}
	for _, label := range alphabet {
		addLabel(label)
	}
	slices.Sort(inputs)
	return inputs
}

// listOutputs returns the outputs of a table's states and transitions.
func (m MachineJSON) listOutputs() []string {
	outputs := slices.Clone(m.StateOutputs)
	for _, t := range m.Transitions {
		if t.Output != "" {
			outputs = append(outputs, t.Output)
		}
	}
	return outputs
}
