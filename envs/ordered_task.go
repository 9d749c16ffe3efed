package envs

import (
	"fmt"
	"regexp"
	"slices"
)

// The limits of a text map's task.
const (
	MaxSubtasks   = 64  // names in the expression
	MaxTaskStates = 256 // distinct sets of completed subtasks
)

// An orderedTask is a partial order of places to visit, compiled to an automaton
// over their names. A state is a set of completed subtasks; state 0 is the empty set.
type orderedTask struct {
	names       []string         // of the places, sorted
	transitions []map[string]int // the next state by state and name; any other name is a self-loop
}

// taskComplete is the next state when the last subtask is completed.
const taskComplete = -1

func (t *orderedTask) nextState(state int, name string) int {
	if next, found := t.transitions[state][name]; found {
		return next
	}
	return state
}

// A subtask is one name in a task's expression.
type subtask struct {
	name          string
	prerequisites subtaskSet
}

// A subtaskSet has bit i set if it contains subtask i.
type subtaskSet uint64

var taskToken = regexp.MustCompile(`[()|>]|[^\s()|>]+`)

// parseOrderedTask parses an expression of this grammar:
//
//	interleaving = sequence { "|" sequence }
//	sequence     = operand { ">" operand }
//	operand      = NAME | "(" interleaving ")"
func parseOrderedTask(text string) (*orderedTask, error) {
	const maxTokens = 8 * MaxSubtasks // bounds the depth of recursion
	p := &taskParser{tokens: taskToken.FindAllString(text, maxTokens+1)}
	if len(p.tokens) > maxTokens {
		return nil, fmt.Errorf("the task exceeds the limit of %d names, operators and parentheses", maxTokens)
	}
	all, err := p.parseInterleaving(0)
	if err != nil {
		return nil, err
	}
	if len(p.tokens) > 0 {
		return nil, p.newSyntaxError("> or |")
	}
	return compileTask(p.subtasks, all)
}

// A taskParser is a recursive descent parser. Each of its parse methods appends
// subtasks that need the given prerequisites, and returns the set of those subtasks.
type taskParser struct {
	tokens   []string // not yet consumed
	subtasks []subtask
}

func (p *taskParser) consumeToken(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *taskParser) newSyntaxError(expected string) error {
	if len(p.tokens) == 0 {
		return fmt.Errorf("expected %s at the end of the task", expected)
	}
	return fmt.Errorf("expected %s in the task, but found %.40q", expected, p.tokens[0])
}

func (p *taskParser) parseInterleaving(prerequisites subtaskSet) (parsed subtaskSet, err error) {
	for {
		sequence, err := p.parseSequence(prerequisites)
		if parsed |= sequence; err != nil || !p.consumeToken("|") {
			return parsed, err
		}
	}
}

func (p *taskParser) parseSequence(prerequisites subtaskSet) (parsed subtaskSet, err error) {
	for {
		operand, err := p.parseOperand(prerequisites | parsed)
		if parsed |= operand; err != nil || !p.consumeToken(">") {
			return parsed, err
		}
	}
}

func (p *taskParser) parseOperand(prerequisites subtaskSet) (subtaskSet, error) {
	switch {
	case p.consumeToken("("):
		parsed, err := p.parseInterleaving(prerequisites)
		if err == nil && !p.consumeToken(")") {
			err = p.newSyntaxError(">, | or )")
		}
		return parsed, err
	case len(p.tokens) == 0 || slices.Contains([]string{")", "|", ">"}, p.tokens[0]):
		return 0, p.newSyntaxError("the name of a place")
	case len(p.subtasks) == MaxSubtasks:
		return 0, fmt.Errorf("the task exceeds the limit of %d names", MaxSubtasks)
	}
	p.subtasks, p.tokens = append(p.subtasks, subtask{p.tokens[0], prerequisites}), p.tokens[1:]
	return 1 << (len(p.subtasks) - 1), nil
}

// compileTask enumerates the reachable sets of completed subtasks, breadth first. all is the set of all subtasks.
func compileTask(subtasks []subtask, all subtaskSet) (*orderedTask, error) {
	task := new(orderedTask)
	for _, s := range subtasks {
		task.names = append(task.names, s.name)
	}
	task.names = sortedSet(task.names)

	// visit completes each subtask of that name whose prerequisites are completed.
	visit := func(completed subtaskSet, name string) subtaskSet {
		next := completed
		for i, s := range subtasks {
			if s.name == name && s.prerequisites&^completed == 0 {
				next |= 1 << i
			}
		}
		return next
	}
	states := []subtaskSet{0}
	for state := 0; state < len(states); state++ {
		transitions := map[string]int{}
		for _, name := range task.names {
			switch next := visit(states[state], name); {
			case next == states[state]:
			case visit(next, name) != next:
				return nil, fmt.Errorf("%s directly follows itself in the task, but labels do not distinguish a second visit from a longer first one", name)
			case next == all:
				transitions[name] = taskComplete
			default:
				if !slices.Contains(states, next) {
					states = append(states, next)
				}
				transitions[name] = slices.Index(states, next)
			}
		}
		if len(states) > MaxTaskStates {
			return nil, fmt.Errorf("the task exceeds the limit of %d states", MaxTaskStates)
		}
		task.transitions = append(task.transitions, transitions)
	}
	return task, nil
}
