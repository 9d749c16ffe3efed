package formats_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// An endingTable runs a table as an export should: after its filter, and ending the task on its terminal transitions.
type endingTable struct {
	*lrm.Machine
	// delaysLowerRewards makes all but a state's highest final reward lead to delayState.
	delaysLowerRewards bool
}

// delayState ends the task on every label.
const delayState = -2

func (m endingTable) Step(u int, label lrm.Label) (next int, reward float64, ended bool) {
	if u == delayState {
		return u, 0, true
	}
	filter, highest := m.LabelFilter(), math.Inf(-1)
	label = filter.Apply(nil, label)
	for _, t := range m.Transitions() {
		if t.From == u && t.Terminal && filter.Apply(nil, t.Label) == t.Label {
			ended, highest = ended || t.Label == label, max(highest, t.Reward)
		}
	}
	if next, reward, _ = m.Machine.Step(u, label); ended && m.delaysLowerRewards && reward < highest {
		return delayState, reward, false
	}
	return next, reward, ended
}

// checkSameAsTable compares a file's rules with its table on every trace over alphabet, by a search of their product.
func checkSameAsTable(t *testing.T, rules lrm.Automaton, table endingTable, alphabet []lrm.Label, text string) {
	t.Helper()
	var queue [][2]int
	isVisited := map[[2]int]bool{}
	visit := func(pair [2]int) {
		if !isVisited[pair] {
			isVisited[pair], queue = true, append(queue, pair)
		}
	}
	for _, first := range alphabet {
		visit([2]int{lrm.StartState(rules, first), lrm.StartState(table.Machine, table.LabelFilter().Apply(nil, first))})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, label := range alphabet {
			next, reward, ended := rules.Step(queue[0][0], label)
			expectedNext, expectedReward, expectedEnded := table.Step(queue[0][1], label)
			if reward != expectedReward || ended != expectedEnded || !ended && expectedNext != delayState && next != expectedNext {
				t.Fatalf("%v in states %v gives %d, %v and %t, expected %d, %v and %t, in\n%s",
					label, queue[0], next, reward, ended, expectedNext, expectedReward, expectedEnded, text)
			}
			if !ended {
				visit([2]int{next, expectedNext})
			}
		}
	}
}

func TestEncodeMachine_GuardedTableOnEveryLabel(t *testing.T) {
	propositions := []string{"c", "coin", "a&b", "鍵"}
	rng, alphabet := rand.New(rand.NewPCG(7, 7)), synthetic.ListSubsets(propositions...)
	for i := range 200 {
		m, _, err := synthetic.SampleGuardedMachine(rng, propositions)
		if m = testkit.Must(m, err); i%3 == 0 {
			m = m.WithIgnored("coin")
		}
		checkSameInRewardMachines(t, endingTable{m, true}, encodeMachine(m, formats.RewardMachines, alphabet...), alphabet)
		m = m.WithFirstLabel(i%2 == 0)
		if refused := checkMachineRoundTrips(t, m, alphabet); (refused != nil) != m.ReadsFirstLabel() || len(refused) > 1 {
			t.Fatalf("%v refused %v", refused, m)
		}
		if text := encodeMachine(m, formats.JSON); i%3 != 0 && !reflect.DeepEqual(parseMachine(text), m) {
			t.Fatalf("JSON changed the machine in\n%s", text)
		}
	}
}

const votingMachine = `{
  "version": 2,
  "states": 2,
  "initial": 0,
  "transitions": [],
  "label_filter": {
    "voted": [
      "key"
    ],
    "ignored": [
      "rain"
    ],
    "votes": [
      {
        "observation": "AQAAgD8=",
        "label": "key"
      }
    ]
  },
  "rules": [
    {
      "from": 0,
      "formula": "key",
      "to": 1
    }
  ]
}
`

func TestEncodeMachine_VotingFilter(t *testing.T) {
	m := parseMachine(votingMachine)
	if label := lrm.FilterOf(m).Apply(lrm.Observation{0, 1}, lrm.NewLabel("hall rain")); label != lrm.NewLabel("hall key") {
		t.Errorf("the filter gives %v, expected {hall, key}", label)
	}
	if text := encodeMachine(m, formats.JSON); text != votingMachine {
		t.Errorf("got\n%sexpected\n%s", text, votingMachine)
	}
	for _, format := range []formats.Format{formats.DOT, formats.RewardMachines, formats.Python} {
		if text, err := tryEncodeMachine(m, format); err == nil || !strings.Contains(err.Error(), "-drop-filter") || text != "" {
			t.Errorf("%s: wrote %q with the error %v, expected a refusal", format, text, err)
		}
	}
}

func TestEncodeMachine_TerminalTransitionInMealyMachine(t *testing.T) {
	m := testkit.Must(lrm.NewMachine(2,
		lrm.Transition{From: 0, Label: lrm.NewLabel("key"), To: 1}, lrm.Transition{From: 1, Label: lrm.NewLabel("pit"), To: 1, Terminal: true}))
	text := encodeMachine(m, formats.DOT)
	for _, dot := range []string{text, string(runGraphviz(t, "canon", text))} {
		if !reflect.DeepEqual(parseMachine(dot), m) {
			t.Errorf("the machine differs after reading\n%s", dot)
		}
	}
}

var guardedMachineCases = []machineCase{{
	"a self-loop that overrides a rule, and an initial state that is not 0",
	`{"initial": 1, "transitions": [{"from": 1, "label": "a b", "to": 1}, {"from": 0, "label": "c", "to": 0, "reward": 2, "terminal": true}],
	  "rules": [{"from": 1, "formula": "a", "to": 0}], "label_filter": {"ignored": ["coin"]}}`,
	"a b,a c,c", "0=0 1=0 1=2",
}}

func TestParseMachine_GuardedTable(t *testing.T) { runMachineCases(t, guardedMachineCases) }

func TestParseMachine_GuardedTableErrors(t *testing.T) {
	runMachineErrorCases(t, []machineErrorCase{
		{`{"transitions": [], "rules": [{"from": 0, "formula": "a", "to": 0, "reward": 1}]}`, "rewards belong to its transitions"},
		{`{"rules": [{"from": 0, "formula": "a", "to": 0, "terminal": true}]}`, `rule 1 cannot be "terminal"`},
		{`{"rules": [], "label_filter": {}}`, `"label_filter" needs "transitions"`},
		{"{\"transitions\": [],\n\"label_filter\": {\"ignored\": [\"a b\"]}}", `line 2: label_filter: "a b" is not one proposition`},
		{"{\"transitions\": [],\n\"label_filter\": {\"votes\": 3}}", "line 2: label_filter: not a label filter"},
		{`digraph {inputs=formulas; __start0 -> a; a -> a [label="b/0", terminal=true]}`, "shape=doublecircle"},
	})
}
