package formats

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// These markers start the comments in which the writer records what the reward_machines
// format cannot. That tool accepts a comment only at the end of a line of code.
const (
	rmPropositionsMarker = "lrm-propositions:" // after the initial state: letter=proposition ...
	rmCopiesMarker       = "lrm-copies:"       // after the terminal states: copy=original ...
)

// rmTerminalState is the number that reward_machines gives to all terminal states. It is terminal even if it is not listed.
const rmTerminalState = -1

// An rmFile is a machine in the reward_machines format, with the file's own numbers and letters.
type rmFile struct {
	lrm.RuleMachineSpec
	propositionOf map[string]string // by letter
	originalOf    map[int]int       // by copy
}

// readRM parses the lines that reward_machines evaluates as Python.
func readRM(text string) (lrm.Automaton, error) {
	file := rmFile{TerminateOnNoMatch: true}
	lineNumber, codeLineCount := 0, 0
	for line := range strings.Lines(text) {
		lineNumber++
		line = strings.TrimSpace(line)
		code, comment, _ := strings.Cut(line, "#")
		if code = strings.TrimSpace(code); code == "" {
			continue
		}
		var err error
		switch codeLineCount++; codeLineCount {
		case 1:
			err = file.parseInitialLine(code, comment)
		case 2:
			err = file.parseTerminalLine(code, comment)
		default:
			err = file.parseEdgeLine(line)
		}
		if err != nil {
			return nil, addLineNumber(lineNumber, err)
		}
	}
	if codeLineCount < 2 {
		return nil, addLineNumber(lineNumber, errors.New("the list of terminal states is missing; write [] if there are none"))
	}
	if slices.ContainsFunc(file.Rules, func(rule lrm.Rule) bool { return rule.To == rmTerminalState }) {
		file.Terminal = append(file.Terminal, rmTerminalState)
	}
	file.mergeCopies()
	if err := file.restorePropositions(); err != nil {
		return nil, err
	}
	file.renumberStates()
	return lrm.NewRuleMachine(file.RuleMachineSpec)
}

func (file *rmFile) parseInitialLine(code, comment string) (err error) {
	if file.Initial, err = strconv.Atoi(code); err != nil {
		return fmt.Errorf("the first line must be the number of the initial state, not %.60q", code)
	}
	file.propositionOf = map[string]string{}
	_, pairs, _ := strings.Cut(comment, rmPropositionsMarker)
	for pair := range strings.FieldsSeq(pairs) {
		letter, name, _ := strings.Cut(pair, "=")
		formula, err := lrm.ParseFormula(name)
		if err != nil || len(letter) != 1 || len(formula) != 1 || len(formula[0]) != 1 || formula[0][0].Negated {
			return fmt.Errorf("%s must be followed by pairs such as c=coffee, not %.60q", rmPropositionsMarker, pair)
		}
		if _, exists := file.propositionOf[letter]; exists {
			return fmt.Errorf("%s defines %s twice", rmPropositionsMarker, letter)
		}
		file.propositionOf[letter] = formula[0][0].Proposition
	}
	return nil
}

func (file *rmFile) parseTerminalLine(code, comment string) error {
	errInvalid := fmt.Errorf("the second line must list the terminal states, as in [2, 3], not %.60q", code)
	if !strings.HasPrefix(code, "[") || !strings.HasSuffix(code, "]") {
		return errInvalid
	}
	for field := range strings.FieldsSeq(strings.ReplaceAll(code[1:len(code)-1], ",", " ")) {
		u, err := strconv.Atoi(field)
		if err != nil {
			return errInvalid
		}
		file.Terminal = append(file.Terminal, u)
	}
	file.originalOf = map[int]int{}
	_, pairs, _ := strings.Cut(comment, rmCopiesMarker)
	for pair := range strings.FieldsSeq(pairs) {
		left, right, _ := strings.Cut(pair, "=")
		state, leftErr := strconv.Atoi(left)
		original, rightErr := strconv.Atoi(right)
		if leftErr != nil || rightErr != nil {
			return fmt.Errorf("%s must be followed by pairs of states such as 4=0, not %.60q", rmCopiesMarker, pair)
		}
		file.originalOf[state] = original
	}
	return nil
}

// rmEdgeFields are the parts of "(from, to, 'formula', rewardFunction(reward))".
type rmEdgeFields struct{ from, to, formula, rewardFunction, reward string }

func splitRMEdge(line string) (fields rmEdgeFields, ok bool) {
	ok = true
	cutField := func(delimiter string) string {
		field, rest, found := strings.Cut(line, delimiter)
		line, ok = strings.TrimSpace(rest), ok && found
		return strings.TrimSpace(field)
	}
	skip := func(token string) {
		if cutField(token) != "" {
			ok = false
		}
	}

	skip("(")
	fields.from, fields.to = cutField(","), cutField(",")
	quote := "'"
	if strings.HasPrefix(line, `"`) {
		quote = `"`
	}
	skip(quote)
	fields.formula = cutField(quote)
	skip(",")
	fields.rewardFunction, fields.reward = cutField("("), cutField(")")
	line = strings.TrimPrefix(line, ",")
	skip(")")
	return fields, ok && (line == "" || line[0] == '#')
}

func (file *rmFile) parseEdgeLine(line string) (err error) {
	fields, ok := splitRMEdge(line)
	from, fromErr := strconv.Atoi(fields.from)
	to, toErr := strconv.Atoi(fields.to)
	if !ok || fromErr != nil || toErr != nil {
		return fmt.Errorf("expected an edge such as (0, 1, 'a&!b', ConstantRewardFunction(1)), not %.80q", line)
	}
	if fields.rewardFunction != "ConstantRewardFunction" {
		return fmt.Errorf("the reward must be a ConstantRewardFunction, not %.40q", fields.rewardFunction)
	}
	rule := lrm.Rule{From: from, To: to}
	if rule.Reward, err = parseNumber([]byte(fields.reward), false); err != nil || strings.Contains(fields.reward, ",") {
		return fmt.Errorf("the reward %.40q is not a number", fields.reward)
	}
	rule.Formula, err = lrm.ParseFormula(fields.formula)
	file.Rules = append(file.Rules, rule)
	return err
}

// mergeCopies replaces each copy of a state by its original. It keeps a copy
// that no longer behaves like its original, as after an edit of the file.
func (file *rmFile) mergeCopies() {
	if len(file.originalOf) == 0 {
		return
	}
	rulesByState := map[int][]lrm.Rule{}
	for _, rule := range file.Rules {
		rulesByState[rule.From] = append(rulesByState[rule.From], rule)
	}
	for _, u := range file.Terminal {
		delete(rulesByState, u)
	}
	isSameEdge := func(a, b lrm.Rule) bool {
		return a.To == b.To && a.Reward == b.Reward && slices.EqualFunc(a.Formula, b.Formula, slices.Equal)
	}
	merged := map[int]int{}
	for state, original := range file.originalOf {
		_, originalIsCopy := file.originalOf[original]
		if rules := rulesByState[state]; !originalIsCopy && len(rules) > 0 && slices.EqualFunc(rules, rulesByState[original], isSameEdge) {
			merged[state] = original
		}
	}
	file.Rules = slices.DeleteFunc(file.Rules, func(rule lrm.Rule) bool { _, isMerged := merged[rule.From]; return isMerged })
	for _, u := range file.listStateReferences() {
		if original, isMerged := merged[*u]; isMerged {
			*u = original
		}
	}
}

// restorePropositions replaces each letter by the proposition that it abbreviates.
func (file *rmFile) restorePropositions() error {
	if len(file.propositionOf) == 0 {
		return nil
	}
	var size formulaSize
	for _, rule := range file.Rules {
		for _, conjunction := range rule.Formula {
			for i, literal := range conjunction {
				if proposition, ok := file.propositionOf[literal.Proposition]; ok {
					conjunction[i].Proposition = proposition
				}
			}
		}
		if err := size.add(rule.Formula); err != nil {
			return err
		}
	}
	return nil
}

// renumberStates closes the gaps between the numbers of the states, and puts the negative ones last.
func (file *rmFile) renumberStates() {
	references, isUsed := file.listStateReferences(), map[uint]bool{}
	for _, u := range references {
		isUsed[uint(*u)] = true
	}
	numbers := slices.Sorted(maps.Keys(isUsed))
	for _, u := range references {
		*u, _ = slices.BinarySearch(numbers, uint(*u))
	}
	file.States = len(numbers)
}

func (file *rmFile) listStateReferences() []*int {
	references := []*int{&file.Initial}
	for i := range file.Terminal {
		references = append(references, &file.Terminal[i])
	}
	for i := range file.Rules {
		references = append(references, &file.Rules[i].From, &file.Rules[i].To)
	}
	return references
}
