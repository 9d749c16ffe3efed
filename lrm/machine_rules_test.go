package lrm_test

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var guardPropositions = []string{"a", "b", "c", "d", "e"}

func newRule(from int, formula string, to int) lrm.Rule {
	return lrm.Rule{From: from, Formula: testkit.Must(lrm.ParseFormula(formula)), To: to}
}

func ExampleNewGuardedMachine() {
	m, _ := lrm.NewGuardedMachine(3, nil, newRule(0, "key & !guard", 1), newRule(0, "key", 2))
	for _, text := range []string{"key rain", "key guard", "rain"} {
		next, _, _ := m.Step(0, lrm.NewLabel(text))
		fmt.Println(lrm.NewLabel(text), "leads to", next)
	}
	// Output:
	// {key, rain} leads to 1
	// {guard, key} leads to 2
	// {rain} leads to 0
}

// findFirstMatch evaluates conjunctions of one-letter propositions on a label's text.
func findFirstMatch(rules []lrm.Rule, u int, text string) int {
	for _, rule := range rules {
		matches := rule.From == u
		for _, literal := range rule.Formula[0] {
			matches = matches && strings.Contains(text, literal.Proposition) != literal.Negated
		}
		if matches {
			return rule.To
		}
	}
	return u
}

func TestNewGuardedMachine_FirstMatchOnEveryLabel(t *testing.T) {
	rng, labels := rand.New(rand.NewPCG(1, 1)), synthetic.ListSubsets(guardPropositions...)
	for range 200 {
		stateCount, seen := 1+rng.IntN(6), labels[rng.IntN(16):16+rng.IntN(16)]
		rules := synthetic.SampleRules(rng, stateCount, guardPropositions)
		m := testkit.Must(lrm.NewGuardedMachine(stateCount, seen, rules...))
		estimated := m.WithRewards(synthetic.SampleTraces(rng, synthetic.SampleMachine(rng, 2, seen), seen, 3, 20))
		table := testkit.Must(estimated.WithRules())
		for u := range stateCount {
			for _, label := range labels {
				expected := findFirstMatch(rules, u, label.Text())
				for name, machine := range map[string]*lrm.Machine{"new": m, "with rewards": estimated, "table alone": table} {
					next, _, ended := machine.Step(u, label)
					if (machine != table || slices.Contains(seen, label)) && (next != expected || ended) {
						t.Fatalf("%s: %v in %d leads to %d with ended = %v, expected %d, under %v", name, label, u, next, ended, expected, rules)
					}
				}
			}
		}
	}
}

func TestNewGuardedMachine_Invalid(t *testing.T) {
	for expected, rule := range map[string]lrm.Rule{"cannot have a reward": {Reward: 1}, "state 2 is out of range": {To: 2}} {
		if _, err := lrm.NewGuardedMachine(2, nil, rule); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestWithRewards_KeepsSelfLoopThatOverridesRule(t *testing.T) {
	label := lrm.NewLabel("a b")
	m := testkit.Must(testkit.Must(lrm.NewMachine(2, lrm.Transition{Label: label, Reward: 1})).WithRules(newRule(0, "a", 1)))
	var decoded lrm.Machine
	testkit.Must(0, decoded.GobDecode(testkit.Must(m.WithRewards(parseTraces("a a")).GobEncode())))
	if next, reward, _ := decoded.Step(0, label); next != 0 || reward != 0 {
		t.Errorf("%v leads to %d with reward %v, expected a self-loop with reward 0", label, next, reward)
	}
}

// parseVotingFilter returns a filter that ignores e, and knows that a holds at the observation (0, 1).
func parseVotingFilter() (filter *lrm.LabelFilter) {
	// The key is the index 1, then the float32 1 in little-endian order.
	const text = `{"voted": ["a"], "ignored": ["e"], "votes": [{"observation": "AQAAgD8=", "label": "a"}]}`
	testkit.Must(0, json.Unmarshal([]byte(text), &filter))
	return filter
}

func TestGobDecode_GuardedMachine(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range 100 {
		m, _, err := synthetic.SampleGuardedMachine(rng, guardPropositions)
		m = testkit.Must(m, err).WithFirstLabel(i%2 == 0)
		if i%3 == 0 {
			m = m.WithLabelFilter(parseVotingFilter())
		}
		decoded := new(lrm.Machine)
		if err := decoded.GobDecode(testkit.Must(m.GobEncode())); err != nil || !reflect.DeepEqual(decoded, m) {
			t.Fatalf("got %#v and the error %v, expected %#v", decoded, err, m)
		}
	}
}

func TestGobDecode_RuleMachineReadsFirstLabel(t *testing.T) {
	m := testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: 2, Rules: []lrm.Rule{newRule(0, "a", 1)}, ReadsFirstLabel: true}))
	decoded := new(lrm.RuleMachine)
	testkit.Must(0, decoded.GobDecode(testkit.Must(m.GobEncode())))
	if u := lrm.StartState(decoded, lrm.NewLabel("a")); u != 1 {
		t.Errorf("the state after the first label is %d, expected 1", u)
	}
}

func TestGobDecode_ObservationIDs(t *testing.T) {
	traces, decoded := parseTraces("a b a", "b"), new(lrm.Traces)
	traces.List[0].ObservationIDs, traces.Observations = []int32{1, lrm.NoObservation, 0}, []lrm.Observation{{0, 1}, {0.5, 0}}
	if err := decoded.GobDecode(testkit.Must(traces.GobEncode())); err != nil || !reflect.DeepEqual(decoded, traces) {
		t.Errorf("got %+v and the error %v, expected %+v", decoded, err, traces)
	}
}

func TestWithRewards_TerminalTransitionsByHand(t *testing.T) {
	traces := parseTraces(
		"s k g", // terminal: g ends the episode in state 1
		"s g k g",
		"s p p", // terminal on a repeat, but not on the first p
		"s k p",
		"s k w", // cut off
		"x",     // no transition is taken
		"s k m", // terminal, unlike the next
		"s k m s")
	for i := range traces.List {
		traces.List[i].Terminal = i != 4
	}
	predictions := lrm.Predict(parseMachine(2, "0k1"), traces)
	m := parseMachine(2, "0k1").WithPredictedRewards(lrm.NewPredictions(predictions.Automaton, predictions.Stats()...))
	var terminal []string
	for _, transition := range m.Transitions() {
		if _, _, ended := m.Step(transition.From, transition.Label); ended {
			t.Errorf("Step ends the task on %v", transition)
		}
		if transition.Terminal {
			terminal = append(terminal, fmt.Sprint(transition.From, transition.Label))
		}
	}
	if expected := []string{"1 {g}", "1 {p}", "1 {s}"}; !slices.Equal(terminal, expected) {
		t.Errorf("the terminal transitions are %v, expected %v", terminal, expected)
	}
	if again := m.WithRewards(parseTraces("s k g s")); len(again.Transitions()) != 1 {
		t.Errorf("other traces give %v, expected only the edge", again.Transitions())
	}
}

func TestCost_AppliesLabelFilter(t *testing.T) {
	// In the first trace the reading of a is missed, and e is irrelevant. Corrected, the traces are "s a x y" and "s b x z".
	traces := lrm.NewTraces(lrm.NewTrace("s", "e", "e x", "y"), lrm.NewTrace("s", "b", "x", "z"))
	traces.List[0].ObservationIDs, traces.Observations = []int32{1, 0, 1, 1}, []lrm.Observation{{0, 1}, {1, 0}}
	traces.List[0].Steps[3].Reward = 2
	m := parseMachine(2, "0a1").WithLabelFilter(parseVotingFilter()).WithRewards(traces)
	if cost, saving := lrm.Cost(m, traces), lrm.Saving(m, traces); cost != 2*math.Ln2 || saving != 2*math.Ln2 {
		t.Errorf("the cost is %v and the saving %v, expected 2 ln 2 for both", cost, saving)
	}
	if _, reward, _ := m.Step(1, lrm.NewLabel("y")); reward != 2 || lrm.CountWrongRewards(m, traces) != 0 {
		t.Errorf("y in state 1 gives %v, expected 2 and no wrong reward", reward)
	}
}

func TestWithIgnored_KeepsVotes(t *testing.T) {
	original := lrm.OneState().WithLabelFilter(parseVotingFilter())
	label, observation := lrm.NewLabel("b d e"), lrm.Observation{0, 1}
	for expected, m := range map[string]*lrm.Machine{"a b d": original, "a b": original.WithIgnored("d"), "b e": lrm.OneState().WithIgnored("d")} {
		if actual := m.LabelFilter().Apply(observation, label).Text(); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}
