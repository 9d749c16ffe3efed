package formats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var machineFormats = []formats.Format{formats.JSON, formats.RewardMachines, formats.DOT}

func tryEncodeMachine(m lrm.Automaton, format formats.Format, alphabet ...lrm.Label) (string, error) {
	var text strings.Builder
	err := formats.EncodeMachine(&text, m, format, alphabet...)
	return text.String(), err
}

func encodeMachine(m lrm.Automaton, format formats.Format, alphabet ...lrm.Label) string {
	return testkit.Must(tryEncodeMachine(m, format, alphabet...))
}

func parseMachine(text string) lrm.Automaton { return testkit.Must(formats.ParseMachine(text)) }

// runMachine returns "state=reward" for each of the comma-separated labels, and "end" where the task ends.
func runMachine(m lrm.Automaton, labels string) string {
	u, steps := m.Initial(), []string{}
	for label := range strings.SplitSeq(labels, ",") {
		next, reward, ended := m.Step(u, lrm.NewLabel(label))
		if u, steps = next, append(steps, fmt.Sprint(next, "=", reward)); ended {
			steps = append(steps, "end")
		}
	}
	return strings.Join(steps, " ")
}

// A machineCase is a file, the labels to run its machine on, and the expected result of runMachine.
type machineCase struct{ name, text, labels, expected string }

func runMachineCases(t *testing.T, cases []machineCase) {
	t.Helper()
	for _, c := range cases {
		if m, err := formats.ParseMachine(c.text); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := runMachine(m, c.labels); got != c.expected {
			t.Errorf("%s: got %s, expected %s", c.name, got, c.expected)
		}
	}
}

// A machineErrorCase is a file, and a part of the expected error.
type machineErrorCase struct{ text, expected string }

func runMachineErrorCases(t *testing.T, cases []machineErrorCase) {
	t.Helper()
	for _, c := range cases {
		if _, err := formats.ParseMachine(c.text); err == nil || !strings.Contains(err.Error(), c.expected) || len(err.Error()) > 1000 {
			t.Errorf("%.100q: got %.300v, expected %s", c.text, err, c.expected)
		}
	}
}

var jsonMachineCases = []machineCase{
	{
		"an unknown field, and an initial state that is not 0",
		`{"cost": 3, "initial": 1, "transitions": [{"from": 1, "label": "a", "to": 0}, {"from": 0, "label": "b", "to": 1, "reward": 2}]}`,
		"a,b", "1=0 0=2",
	},
	{
		"rules with constants",
		`{"rules": [{"from": 0, "formula": "a | !!c", "to": 1}, {"from": 1, "formula": "False|b&True", "to": 0, "reward": 2}]}`,
		"a,b", "1=0 0=2",
	},
}

func TestParseMachine_JSON(t *testing.T) { runMachineCases(t, jsonMachineCases) }

func TestParseMachine_JSONErrors(t *testing.T) {
	runMachineErrorCases(t, []machineErrorCase{
		{`{"version": 3, "states": "new"}`, "format version 3"},
		{"{\n\"states\": \"four\"}", "line 2: states: expected an integer"},
		{`{"states": 2.0}`, "line 1: states: expected an integer"},
		{`{"rules": [{"reward": "high"}]}`, "line 1: rules/0/reward: the value has the wrong type"},
		{"{\n\n\"states\": 4,,", "line 3: not JSON"},
		{`{"note": ` + strings.Repeat("[", 1<<20), "line 1: not JSON"},
		{`{"states": 4}`, `either "transitions" or "rules"`},
		{`{"states": 0, "rules": []}`, "not 0"},
		{`{"unmatched": "stop", "rules": []}`, `"unmatched" must be "stay" or "end"`},
		{`{"transitions": [{"from": 0, "lable": "a", "to": 0}]}`, `transition 1 needs`},
		{`{"transitions": [{"from": 0, "label": "a", "to": 99999999999}]}`, "1 to 10000 states"},
		{`{"transitions": [{"from": 0, "label": "a", "to": 1}, {"from": 0, "label": "a", "to": 0}]}`, "nondeterministic"},
		{`{"terminal": [1], "transitions": [{"from": 0, "label": "a", "to": 1}]}`, `only a machine with "rules"`},
		{`{"states": 2, "initial": 1, "state_outputs": ["a"], "transitions": []}`, "state outputs has length 1"},
	})
}

func TestParseMachine_UnknownFormat(t *testing.T) {
	runMachineErrorCases(t, []machineErrorCase{
		{"", "machine: the file is empty"},
		{"trace,label\n0,a", "line 1: not a machine"},
		{"0\n[]\n# caf\xe9", "line 3: not UTF-8"},
		{strings.Repeat(" ", formats.MaxMachineFile+1<<20), "16777216 bytes"},
	})
}

func generateTable(rng *rand.Rand, alphabet []lrm.Label) lrm.Automaton {
	stateCount := 1 + rng.IntN(12)
	var transitions []lrm.Transition
	for u := range stateCount {
		for _, label := range alphabet {
			if rng.IntN(3) == 0 {
				transitions = append(transitions, lrm.Transition{From: u, Label: label, To: rng.IntN(stateCount), Reward: randomReward(rng)})
			}
		}
	}
	return testkit.Must(lrm.NewMachine(stateCount, transitions...))
}

// generateRuleMachine returns a machine whose formulas are made of the labels of alphabet, with random negations.
func generateRuleMachine(rng *rand.Rand, alphabet []lrm.Label) *lrm.RuleMachine {
	stateCount := 2 + rng.IntN(5)
	order := rng.Perm(stateCount)
	spec := lrm.RuleMachineSpec{States: stateCount, Initial: order[0], Terminal: order[1 : 1+rng.IntN(stateCount)], TerminateOnNoMatch: rng.IntN(2) == 0}
	for range rng.IntN(25) {
		formula := make(lrm.Formula, rng.IntN(3))
		for i := range formula {
			for _, proposition := range alphabet[rng.IntN(len(alphabet))].Propositions() {
				formula[i] = append(formula[i], lrm.Literal{Proposition: proposition, Negated: rng.IntN(2) == 0})
			}
		}
		spec.Rules = append(spec.Rules, lrm.Rule{From: rng.IntN(stateCount), Formula: formula, To: rng.IntN(stateCount), Reward: randomReward(rng)})
	}
	return testkit.Must(lrm.NewRuleMachine(spec))
}

// checkSameBehaviour compares every step. It does not compare the states in which a task ends.
func checkSameBehaviour(t *testing.T, got, expected lrm.Automaton, alphabet []lrm.Label, text string) {
	t.Helper()
	if got.States() != expected.States() || got.Initial() != expected.Initial() {
		t.Fatalf("got %v that starts in %d, expected %v that starts in %d, from\n%s", got, got.Initial(), expected, expected.Initial(), text)
	}
	describeStep := func(m lrm.Automaton, u int, label lrm.Label) string {
		next, reward, ended := m.Step(u, label)
		if reward += 0; ended { // -0 + 0 is 0
			return fmt.Sprint("end=", reward)
		}
		return fmt.Sprint(next, "=", reward)
	}
	for u := range expected.States() {
		for _, label := range alphabet {
			if got, expected := describeStep(got, u, label), describeStep(expected, u, label); got != expected {
				t.Fatalf("%v in state %d gives %s, expected %s, in\n%s", label, u, got, expected, text)
			}
		}
	}
}

// checkMachineRoundTrips returns the formats that cannot express m.
func checkMachineRoundTrips(t *testing.T, m lrm.Automaton, alphabet []lrm.Label) (refused []formats.Format) {
	t.Helper()
	for _, format := range machineFormats {
		text, err := tryEncodeMachine(m, format, alphabet...)
		if err != nil {
			refused = append(refused, format)
			continue
		}
		decoded, err := formats.ParseMachine(text)
		if err != nil {
			t.Fatalf("%s: %v in\n%s", format, err, text)
		}
		table, isTable := m.(*lrm.Machine)
		if _, hasFormulas := decoded.(*lrm.RuleMachine); isTable && hasFormulas {
			checkSameAsTable(t, decoded, endingTable{table, format == formats.RewardMachines}, alphabet, text)
		} else {
			checkSameBehaviour(t, decoded, m, alphabet, text)
		}
		if again := encodeMachine(decoded, format, alphabet...); format != formats.RewardMachines && again != text {
			t.Fatalf("%s: wrote\n%s\nand, after reading that,\n%s", format, text, again)
		}
	}
	return refused
}

func TestEncodeMachine_RoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 150 {
		alphabet := randomTraces(rng).Labels()
		if refused := checkMachineRoundTrips(t, generateTable(rng, alphabet), alphabet); refused != nil {
			t.Fatalf("%v refused a table", refused)
		}
		// TestEncodeMachine_SameRulesInRewardMachines checks when that format refuses.
		refused := checkMachineRoundTrips(t, generateRuleMachine(rng, alphabet), alphabet)
		if refused != nil && !reflect.DeepEqual(refused, []formats.Format{formats.RewardMachines}) {
			t.Fatalf("%v refused a machine with rules", refused)
		}
	}
}

func TestEncodeMachine_RefusesWhatCannotBeRead(t *testing.T) {
	longFormula := lrm.Formula{{{Proposition: strings.Repeat("&", lrm.MaxFormula/2)}}}
	for expected, m := range map[string]lrm.Automaton{
		"not finite":         testkit.Must(lrm.NewMachine(1, lrm.Transition{Reward: math.Inf(1)})),
		"bytes in a formula": testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: 1, Rules: []lrm.Rule{{Formula: longFormula}}})),
	} {
		for _, format := range machineFormats {
			if text, err := tryEncodeMachine(m, format); err == nil || !strings.Contains(err.Error(), expected) || text != "" {
				t.Errorf("%s: got %.40q and %v, expected %s", format, text, err, expected)
			}
		}
	}
}

func FuzzParseMachine(f *testing.F) {
	for _, cases := range [][]machineCase{jsonMachineCases, guardedMachineCases, rmCases, dotLanguageCases, dotKindCases} {
		for _, c := range cases {
			f.Add(c.text)
			f.Add(encodeMachine(parseMachine(c.text), formats.JSON))
		}
	}
	alphabet := lrm.NewTraces(lrm.NewTrace("", "a", "b", "c", "a b", "coin")).Labels()
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := formats.ParseMachine(text); err == nil && m.States() < 50 {
			checkMachineRoundTrips(t, m, alphabet)
		}
	})
}

func TestEncodeMachine_FirstLabel(t *testing.T) {
	table := testkit.Must(lrm.NewMachine(2, lrm.Transition{From: 0, Label: lrm.NewLabel("a"), To: 1, Reward: 1}))
	for _, format := range []formats.Format{formats.JSON, formats.DOT} {
		for _, isRead := range []bool{false, true} {
			var text strings.Builder
			testkit.Must(0, formats.EncodeMachine(&text, table.WithFirstLabel(isRead), format))
			if decoded := testkit.Must(formats.ParseMachine(text.String())); lrm.ReadsFirstLabel(decoded) != isRead {
				t.Errorf("with isRead = %v, got %v from\n%s", isRead, decoded, &text)
			}
			if format == formats.JSON && strings.Contains(text.String(), `"version": 2`) != isRead {
				t.Errorf("with isRead = %v, the version is wrong in\n%s", isRead, &text)
			}
		}
	}
	var text strings.Builder
	err := formats.EncodeMachine(&text, table.WithFirstLabel(true), formats.RewardMachines)
	if err == nil || !strings.Contains(err.Error(), "first label") || text.Len() > 0 {
		t.Errorf("wrote %q with the error %v, expected a refusal", &text, err)
	}
}

func TestParseMachine_FirstLabel(t *testing.T) {
	for _, text := range []string{
		`{"initial": 1, "reads_first_label": true, "transitions": [{"from": 1, "label": "a", "to": 0}]}`,
		`{"reads_first_label": true, "rules": [{"from": 0, "formula": "a", "to": 1}]}`,
		`digraph {first_input=read; inputs=formulas; __start0 -> s0; s0 -> s1 [label="a/0"]}`,
	} {
		if u := lrm.StartState(parseMachine(text), lrm.NewLabel("a")); u != 1 {
			t.Errorf("%s: the state after the first label is %d, expected 1", text, u)
		}
	}
	runMachineErrorCases(t, []machineErrorCase{{`digraph {first_input=yes; __start0 -> a}`, `not "yes"`}})
}
