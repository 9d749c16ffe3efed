package formats

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// MachineVersion is the latest version of the JSON format of machines. A machine is written as version 2 only if it reads
// the first label, or is a table with rules or a label filter, so that a release which would misread it refuses it.
const MachineVersion = 2

// MachineJSON is the JSON form of a machine: a table has Transitions and may have Rules, and any
// other machine has only Rules. Readers ignore unknown fields, so the JSON of a struct
// that embeds MachineJSON is a machine too.
type MachineJSON struct {
	Version int `json:"version"`
	States  int `json:"states"`
	Initial int `json:"initial"`

	// The fields of a table. See [lrm.Annotations] for the first three.
	Inputs       []string         `json:"inputs,omitzero"`
	StateOutputs []string         `json:"state_outputs,omitzero"`
	Accepting    []bool           `json:"is_accepting,omitzero"`
	Transitions  []lrm.Transition `json:"transitions,omitzero"`
	Filter       *lrm.LabelFilter `json:"label_filter,omitzero"`

	// ReadsFirstLabel is [lrm.ReadsFirstLabel].
	ReadsFirstLabel bool `json:"reads_first_label,omitzero"`

	// The fields of a machine with rules.
	Terminal  []int      `json:"terminal,omitempty"`
	Unmatched string     `json:"unmatched,omitzero"` // the effect of a label that matches no rule: "stay" or "end"
	Rules     []lrm.Rule `json:"rules,omitzero"`
}

// NewMachineJSON returns the JSON form of a [*lrm.Machine] or a [*lrm.RuleMachine].
func NewMachineJSON(m lrm.Automaton) (document MachineJSON, err error) {
	switch m := m.(type) {
	case *lrm.Machine:
		annotations := m.Annotations()
		document = MachineJSON{
			States: m.States(), Transitions: m.Transitions(), Rules: m.Rules(), Filter: m.LabelFilter(),
			Inputs: annotations.Inputs, StateOutputs: annotations.StateOutputs, Accepting: annotations.Accepting,
		}
	case *lrm.RuleMachine:
		spec := m.Spec()
		document = MachineJSON{
			States: spec.States, Initial: spec.Initial,
			Terminal: spec.Terminal, Unmatched: formatUnmatched(spec.TerminateOnNoMatch), Rules: append([]lrm.Rule{}, spec.Rules...),
		}
	default:
		return document, fmt.Errorf("a machine of type %T has no file format", m)
	}
	document.Version, document.ReadsFirstLabel = 1, lrm.ReadsFirstLabel(m)
	if document.ReadsFirstLabel || document.Filter != nil || document.Transitions != nil && document.Rules != nil {
		document.Version = 2
	}
	return document, nil
}

func (m MachineJSON) encode() ([]byte, error) {
	text, err := json.Marshal(m, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// formatUnmatched returns the value of "unmatched" in JSON and DOT.
func formatUnmatched(terminateOnNoMatch bool) string {
	if terminateOnNoMatch {
		return "end"
	}
	return "stay"
}

// parseUnmatched is the inverse of formatUnmatched. An empty value means "stay".
func parseUnmatched(value string) (terminateOnNoMatch bool, err error) {
	if value != "" && value != "stay" && value != "end" {
		return false, fmt.Errorf(`"unmatched" must be "stay" or "end", not %.40q`, value)
	}
	return value == "end", nil
}

// jsonMachineFile is the decoded form of [MachineJSON]. Its pointers distinguish a missing field from a zero.
type jsonMachineFile struct {
	Version      int        `json:"version"`
	States       *int       `json:"states"`
	Initial      int        `json:"initial"`
	Inputs       []string   `json:"inputs"`
	StateOutputs []string   `json:"state_outputs"`
	Accepting    []bool     `json:"is_accepting"`
	Transitions  []jsonEdge `json:"transitions"`
	Terminal     []int      `json:"terminal"`
	Unmatched    string     `json:"unmatched"`
	Rules        []jsonEdge `json:"rules"`

	ReadsFirstLabel bool             `json:"reads_first_label"`
	Filter          *lrm.LabelFilter `json:"label_filter"`
}

// A jsonEdge is a transition or a rule.
type jsonEdge struct {
	From     *int         `json:"from"`
	To       *int         `json:"to"`
	Label    *lrm.Label   `json:"label"`
	Formula  *lrm.Formula `json:"formula"`
	Reward   float64      `json:"reward"`
	Output   string       `json:"output"`
	Terminal bool         `json:"terminal"`
}

func readMachineJSON(text string) (lrm.Automaton, error) {
	var file jsonMachineFile
	err := json.Unmarshal([]byte(text), &file)
	if file.Version > MachineVersion {
		return nil, fmt.Errorf("the machine has format version %d, and this release reads up to %d", file.Version, MachineVersion)
	}
	if err != nil {
		return nil, locateMachineJSONError(text, err)
	}
	terminateOnNoMatch, err := parseUnmatched(file.Unmatched)
	switch {
	case file.Transitions == nil && file.Rules == nil:
		return nil, errors.New(`a machine needs either "transitions" or "rules"`)
	case err != nil:
		return nil, err
	case file.Transitions == nil && file.Filter != nil:
		return nil, errors.New(`"label_filter" needs "transitions": only a table has a label filter`)
	case file.Transitions != nil && (len(file.Terminal) > 0 || terminateOnNoMatch):
		return nil, errors.New(`only a machine with "rules" and no "transitions" can end the task`)
	}
	if err := validateDetectors(file.Filter); err != nil {
		return nil, err
	}
	document := MachineJSON{
		Initial: file.Initial, ReadsFirstLabel: file.ReadsFirstLabel, Filter: file.Filter,
		Inputs: file.Inputs, StateOutputs: file.StateOutputs, Accepting: file.Accepting,
	}
	if document.Transitions, err = decodeTransitions(file.Transitions); err != nil {
		return nil, err
	}
	if document.Rules, err = decodeRules(file.Rules); err != nil {
		return nil, err
	}
	if document.States = file.countStates(); file.Transitions != nil {
		return document.buildTable()
	}
	return lrm.NewRuleMachine(lrm.RuleMachineSpec{
		States: document.States, Initial: file.Initial, Terminal: file.Terminal, Rules: document.Rules,
		TerminateOnNoMatch: terminateOnNoMatch, ReadsFirstLabel: file.ReadsFirstLabel,
	})
}

func decodeTransitions(edges []jsonEdge) (transitions []lrm.Transition, err error) {
	for i, edge := range edges {
		if edge.From == nil || edge.To == nil || edge.Label == nil {
			return nil, fmt.Errorf(`transition %d needs "from", "label" and "to"`, i+1)
		}
		transitions = append(transitions, lrm.Transition{
			From: *edge.From, Label: *edge.Label, To: *edge.To, Reward: edge.Reward, Output: edge.Output, Terminal: edge.Terminal,
		})
	}
	return transitions, nil
}

func decodeRules(edges []jsonEdge) (rules []lrm.Rule, err error) {
	for i, edge := range edges {
		switch {
		case edge.From == nil || edge.To == nil || edge.Formula == nil:
			return nil, fmt.Errorf(`rule %d needs "from", "formula" and "to"`, i+1)
		case edge.Terminal:
			return nil, fmt.Errorf(`rule %d cannot be "terminal": only a transition or a state can`, i+1)
		}
		rules = append(rules, lrm.Rule{From: *edge.From, Formula: *edge.Formula, To: *edge.To, Reward: edge.Reward})
	}
	return rules, nil
}

// countStates returns "states" or, if it is missing, one more than the highest state in use.
func (file jsonMachineFile) countStates() int {
	if file.States != nil {
		return *file.States
	}
	highest := file.Initial
	for _, edge := range slices.Concat(file.Transitions, file.Rules) {
		highest = max(highest, *edge.From, *edge.To)
	}
	return highest + 1
}

// locateMachineJSONError adds the line number and the field to an error of the JSON decoder.
func locateMachineJSONError(text string, err error) error {
	offset := int64(len(text))
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntaxError.ByteOffset, fmt.Errorf("not JSON: %w", syntaxError.Err)
	} else if semanticError, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, err = semanticError.ByteOffset, semanticError.Err
		if semanticError.GoType == reflect.TypeFor[int]() {
			err = errors.New("expected an integer, without quotes or a decimal point")
		} else if err == nil {
			err = errors.New("the value has the wrong type")
		}
		err = fmt.Errorf("%s: %w", strings.TrimPrefix(string(semanticError.JSONPointer), "/"), err)
	}
	return addLineNumber(1+strings.Count(text[:min(offset, int64(len(text)))], "\n"), err)
}
