package counterfactual_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrm-go/rewardmachines/lrm"
	. "github.com/lrm-go/rewardmachines/lrm/counterfactual"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func newRule(from int, formula string, to int, reward float64) lrm.Rule {
	return lrm.Rule{From: from, Formula: testkit.Must(lrm.ParseFormula(formula)), To: to, Reward: reward}
}

// Both machines describe the task a > b. In ruleMachine, the label {plant} fails it.
var (
	ruleMachine = testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{
		States: 3, Terminal: []int{2}, TerminateOnNoMatch: true,
		Rules: []lrm.Rule{newRule(0, "a", 1, 0), newRule(0, "!plant", 0, 0), newRule(1, "b", 2, 1), newRule(1, "!plant", 1, 0)},
	}))
	tableMachine = testkit.Must(lrm.NewMachine(2,
		lrm.Transition{From: 0, Label: lrm.NewLabel("a"), To: 1},
		lrm.Transition{From: 1, Label: lrm.NewLabel("b"), To: 1, Reward: 1}))
)

func newExperience(m lrm.Automaton, state int, label, nextLabel string, reward float64, status lrm.Status) lrm.Experience {
	e := lrm.Experience{State: state, Label: lrm.NewLabel(label), NextLabel: lrm.NewLabel(nextLabel), Reward: reward, Status: status}
	e.NextState, _, _ = m.Step(state, e.NextLabel)
	return e
}

func TestModel_AppendTransitions(t *testing.T) {
	table := func(state int, nextLabel string, reward float64, status lrm.Status) lrm.Experience {
		return newExperience(tableMachine, state, "", nextLabel, reward, status)
	}
	for _, test := range []struct {
		name     string
		machine  lrm.Automaton
		steps    []lrm.Experience // the last is queried
		expected string
	}{
		{"completion in another state", ruleMachine, []lrm.Experience{newExperience(ruleMachine, 0, "", "b", 0, lrm.Running)}, "[{0 0 0 false} {1 2 1 true}]"},
		{"completion in the actual state", ruleMachine, []lrm.Experience{newExperience(ruleMachine, 1, "", "b", 1, lrm.Terminal)}, "[{0 0 0 false} {1 2 1 true}]"},
		{"failure", ruleMachine, []lrm.Experience{newExperience(ruleMachine, 0, "", "plant", 0, lrm.Terminal)}, "[{0 0 0 true} {1 1 0 true}]"},
		{"state 0 cannot follow {a}", ruleMachine, []lrm.Experience{newExperience(ruleMachine, 1, "a", "", 0, lrm.Running)}, "[{1 1 0 false}]"},
		{"a cut-off is not terminal", tableMachine, []lrm.Experience{table(0, "a", 0, lrm.CutOff)}, "[{0 1 0 false} {1 1 0 false}]"},
		{"a rewarded self-loop is assumed terminal", tableMachine, []lrm.Experience{table(0, "b", 0, lrm.Running)}, "[{0 0 0 false} {1 1 1 true}]"},
		{"experience corrects it", tableMachine, []lrm.Experience{table(1, "b", 5, lrm.Running), table(0, "b", 0, lrm.Running)}, "[{0 0 0 false} {1 1 5 false}]"},
		{"a termination in one state only", tableMachine, []lrm.Experience{table(0, "b", 0, lrm.Running), table(1, "b", 1, lrm.Terminal)}, "[{0 0 0 false} {1 1 1 true}]"},
		{"a termination that no label shows", tableMachine, []lrm.Experience{table(1, "", 0, lrm.Running), table(1, "", 0, lrm.Terminal), table(0, "", 0, lrm.Terminal)}, "[{0 0 0 true} {1 1 0 true}]"},
		{"a varying reward", tableMachine, []lrm.Experience{table(1, "", 1, lrm.Running), table(1, "", -1, lrm.Running), table(0, "", 0, lrm.Running)}, "[{0 0 0 false}]"},
	} {
		model, loaded := NewModel(test.machine), NewModel(test.machine)
		for _, e := range test.steps {
			model.AddExperience(e)
		}
		var data bytes.Buffer
		if saveErr, loadErr := model.Save(gob.NewEncoder(&data)), loaded.Load(gob.NewDecoder(&data)); saveErr != nil || loadErr != nil {
			t.Fatal(saveErr, loadErr)
		}
		for _, m := range []*Model{model, loaded} {
			if actual := fmt.Sprint(m.AppendTransitions(nil, test.steps[len(test.steps)-1])); actual != test.expected {
				t.Errorf("%s: got %s, expected %s", test.name, actual, test.expected)
			}
		}
	}
}

func TestComputeStateValues_ClosedForms(t *testing.T) {
	newMachine := func(terminateOnNoMatch bool, rules ...lrm.Rule) lrm.Automaton {
		return testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: 2, Rules: rules, TerminateOnNoMatch: terminateOnNoMatch}))
	}
	for _, test := range []struct {
		machine  lrm.Automaton
		expected []float64
	}{
		{ruleMachine, []float64{0.9, 1, 0}},
		{tableMachine, []float64{0.9, 1}},
		{newMachine(false, newRule(0, "a", 1, 0), newRule(1, "b", 0, 1)), []float64{0.9 / 0.19, 1 / 0.19}},
		{newMachine(true, newRule(0, "a", 1, -2), newRule(0, "True", 0, -1)), []float64{-2, 0}},
	} {
		if actual := testkit.Must(ComputeStateValues(test.machine, 0.9)); !floats.EqualApprox(actual, test.expected, 1e-6) {
			t.Errorf("%v: got %v, expected %v", test.machine, actual, test.expected)
		}
	}
}

// Shaping preserves the optimal policy because it adds the same amount to the return of every episode.
func TestShaping_AddsConstantToReturn(t *testing.T) {
	const gamma = 0.8
	shaping := testkit.Must(NewShaping(ruleMachine, gamma, 0.9))
	for _, labels := range []string{"a b", "b x a x x b", "plant", "a x plant"} {
		sum, discount, state := 0.0, 1.0, 0
		for label := range strings.FieldsSeq(labels) {
			next, reward, ended := ruleMachine.Step(state, lrm.NewLabel(label))
			sum += discount * shaping.ComputeBonus(Transition{From: state, To: next, Reward: reward, Terminal: ended})
			discount, state = discount*gamma, next
		}
		if !floats.EqualApprox([]float64{sum}, []float64{0.9}, 1e-9) {
			t.Errorf("%s: the bonuses add %v to the return, expected 0.9", labels, sum)
		}
	}
}

func TestListOptions_OnePerEdge(t *testing.T) {
	guarded := testkit.Must(lrm.NewGuardedMachine(3, nil, newRule(0, "b", 2, 0), newRule(0, "a", 1, 0), newRule(0, "c", 1, 0)))
	for machine, expected := range map[lrm.Automaton][][]Option{
		ruleMachine:  {{{From: 0, To: 1}}, {{From: 1, To: 2}}, {{From: 2, To: 2}}},
		tableMachine: {{{From: 0, To: 1}}, {{From: 1, To: 1}}},
		guarded:      {{{From: 0, To: 1}, {From: 0, To: 2}}, {{From: 1, To: 1}}, {{From: 2, To: 2}}},
	} {
		if actual := testkit.Must(ListOptions(machine)); !reflect.DeepEqual(actual, expected) {
			t.Errorf("%v: got %v, expected %v", machine, actual, expected)
		}
	}
	if _, err := ListOptions(struct{ lrm.Automaton }{ruleMachine}); !strings.Contains(fmt.Sprint(err), "cannot be listed") {
		t.Errorf("a user-defined machine: got %v", err)
	}
}

func TestOption_Relabel(t *testing.T) {
	transitions := []Transition{{To: 0}, {To: 0, Reward: 1}, {To: 0, Terminal: true}, {To: 1}, {To: 2}}
	for to, expected := range [][]string{{"0 false", "11 true", "0 true", "0 true", "0 true"}, {"0 false", "1 false", "0 true", "10 true", "0 true"}} {
		var actual []string
		for _, transition := range transitions {
			relabeled := Option{To: to}.Relabel(transition, 10)
			actual = append(actual, fmt.Sprint(relabeled.Reward, relabeled.Terminal))
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("the option from 0 to %d: got %q, expected %q", to, actual, expected)
		}
	}
}

func TestProgress_CountEdgesAndIsFailure(t *testing.T) {
	// The task a > b > c repeats. The label {x} loses the progress, and {trap} leads to state 3, which has no reward.
	progress := testkit.Must(NewProgress(testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: 4, Rules: []lrm.Rule{
		newRule(0, "a", 1, 0), newRule(1, "b", 2, 0), newRule(2, "c", 0, 5), newRule(2, "x", 0, 0), newRule(1, "trap", 3, 0),
	}}))))
	if progress.MaxReward != 5 {
		t.Errorf("got MaxReward %v, expected 5", progress.MaxReward)
	}
	for transition, expected := range map[Transition]string{
		{From: 0, To: 1}:                            "1 false",
		{From: 1, To: 1}:                            "0 false",
		{From: 2, To: 0}:                            "-2 false",
		{From: 2, To: 0, Reward: 5}:                 "0 false",
		{From: 2, To: 0, Reward: 5, Terminal: true}: "0 false",
		{From: 0, To: 1, Terminal: true}:            "0 true",
		{From: 1, To: 3}:                            "0 true",
		{From: 3, To: 3, Terminal: true}:            "0 false",
	} {
		if actual := fmt.Sprint(progress.CountEdges(transition), progress.IsFailure(transition)); actual != expected {
			t.Errorf("%+v: got %s, expected %s", transition, actual, expected)
		}
	}
}
