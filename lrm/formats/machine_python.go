package formats

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// pythonTemplate is a Python module whose last statement assigns MACHINE.
//
//go:embed lrm_wrapper.py
var pythonTemplate string

// encodePython returns pythonTemplate with m as its MACHINE. Only string and
// number literals depend on m. Outputs and annotations are omitted.
func encodePython(m lrm.Automaton) ([]byte, error) {
	filter := lrm.FilterOf(m)
	if len(filter.Voted()) > 0 {
		return nil, fmt.Errorf("a Python file cannot express this machine: %w", errVotingFilter)
	}
	code, _, _ := strings.CutLast(pythonTemplate, "MACHINE = ")
	text := fmt.Appendf([]byte(code), "MACHINE = Machine(\n    state_count=%d,\n    initial_state=%d,\n    reads_first_label=%s,\n",
		m.States(), m.Initial(), formatPythonBool(lrm.ReadsFirstLabel(m)))
	if ignored := filter.Ignored(); len(ignored) > 0 {
		text = fmt.Appendf(text, "    ignored_propositions=%s,\n", formatPythonList(ignored, quotePython))
	}
	if !lrm.NeedsLabels(m) {
		text = append(text, "    needs_labels=False,\n"...)
	}
	text = appendPythonDetectors(text, filter.Detectors())
	switch m := m.(type) {
	case *lrm.Machine:
		text = appendPythonTable(text, m.Transitions())
		text = appendPythonRules(text, m.States(), m.Rules())
	case *lrm.RuleMachine:
		spec := m.Spec()
		text = appendPythonRules(text, m.States(), spec.Rules)
		text = fmt.Appendf(text, "    terminal_states=%s,\n    terminates_on_no_match=%s,\n    gives_rewards=True,\n",
			formatPythonList(spec.Terminal, strconv.Itoa), formatPythonBool(spec.TerminateOnNoMatch))
	}
	return append(text, ")\n"...), nil
}

// appendPythonDetectors writes each bound as the float64 that equals it, so that Python's comparisons are exact.
func appendPythonDetectors(text []byte, detectors []lrm.Detector) []byte {
	if len(detectors) == 0 {
		return text
	}
	text = append(text, "    detectors=[\n"...)
	for _, d := range detectors {
		text = fmt.Appendf(text, "        Detector(%s, %d, %s, %s),\n",
			quotePython(d.Proposition), d.Entry, formatPythonFloat(float64(d.Min)), formatPythonFloat(float64(d.Max)))
	}
	return append(text, "    ],\n"...)
}

func appendPythonTable(text []byte, transitions []lrm.Transition) []byte {
	if len(transitions) == 0 {
		return text
	}
	text = append(text, "    table={\n"...)
	for _, t := range transitions {
		text = fmt.Appendf(text, "        (%d, %s): (%d, %s),\n", t.From, quotePython(t.Label.Text()), t.To, formatPythonFloat(t.Reward))
	}
	return append(text, "    },\n"...)
}

func appendPythonRules(text []byte, stateCount int, rules []lrm.Rule) []byte {
	if len(rules) == 0 {
		return text
	}
	linesByState := make([][]byte, stateCount)
	for _, rule := range rules {
		linesByState[rule.From] = fmt.Appendf(linesByState[rule.From], "            Rule(%s, %d, %s),\n",
			formatPythonList(rule.Formula, formatPythonConjunction), rule.To, formatPythonFloat(rule.Reward))
	}
	text = append(text, "    rules={\n"...)
	for u, lines := range linesByState {
		if lines != nil {
			text = fmt.Appendf(text, "        %d: [\n%s        ],\n", u, lines)
		}
	}
	return append(text, "    },\n"...)
}

func formatPythonConjunction(literals []lrm.Literal) string {
	var positive, negative []string
	for _, literal := range literals {
		if literal.Negated {
			negative = append(negative, literal.Proposition)
		} else {
			positive = append(positive, literal.Proposition)
		}
	}
	return fmt.Sprintf("Conjunction(%s, %s)", formatPythonList(positive, quotePython), formatPythonList(negative, quotePython))
}

func formatPythonList[T any](elements []T, format func(T) string) string {
	texts := make([]string, len(elements))
	for i, element := range elements {
		texts[i] = format(element)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// quotePython returns a string literal. Each escape that Go writes for valid UTF-8 means the same in Python.
func quotePython(text string) string { return strconv.Quote(text) }

func formatPythonFloat(x float64) string {
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func formatPythonBool(b bool) string {
	if b {
		return "True"
	}
	return "False"
}
