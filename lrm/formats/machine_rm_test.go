package formats_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// formatRMEdges expands edges such as "0,1,'a',2", one a line.
func formatRMEdges(edges ...string) (text string) {
	for _, edge := range edges {
		rest, reward, _ := strings.CutLast(edge, ",")
		text += fmt.Sprintf("(%s,ConstantRewardFunction(%s))\n", rest, reward)
	}
	return text
}

var rmCases = []machineCase{
	{
		"sparse numbers, a byte-order mark and CRLF",
		"\ufeff# sparse\r\n10\r\n[-1,]\r\n(10,30,\"a\",ConstantRewardFunction(0))\r\n(30,-1,'b',ConstantRewardFunction(2.0))",
		"a,b", "1=0 2=2 end",
	},
	{"spaces, a final comma and a comment", "0\n[]\n( 0 , 1 , 'a#|b,' , ConstantRewardFunction ( 2 ) , ) # (it's)", "a#", "1=2"},
	{"CR", "0\r[1]\r(0,1,'a',ConstantRewardFunction(2))\r", "a", "1=2 end"},
	{"-1 is terminal without being listed", "0\n[]\n" + formatRMEdges("0,-1,'a',2"), "a", "1=2 end"},
	{"letters with meanings", "0 # lrm-propositions: c=coin x=a%26b\n[]\n" + formatRMEdges("0,0,'c&a',1", "0,0,'x',2"), "coin a,a&b,c a", "0=1 0=2 0=0 end"},
	{"another comment", "0 # propositions: c=coin\n[]\n" + formatRMEdges("0,0,'c',1"), "c", "0=1"},
	{"a copy", "0\n[] # lrm-copies: 1=0\n" + formatRMEdges("0,1,'a',1", "0,0,'True',0", "1,1,'a',1", "1,0,'True',0"), "a,a", "0=1 0=1"},
	{"an edited copy", "0\n[] # lrm-copies: 1=0\n" + formatRMEdges("0,1,'a',1", "0,0,'True',0", "1,1,'a',5", "1,0,'True',0"), "a,a", "1=1 1=5"},
}

func TestParseMachine_RewardMachines(t *testing.T) { runMachineCases(t, rmCases) }

func TestReadMachine_FirstMatchingEdge(t *testing.T) {
	m := testkit.Must(formats.ReadMachine("../../testdata/post.rm"))
	for labels, expected := range map[string]string{
		"m,o s":   "1=0 2=3 end",   // the first of two parallel edges that match
		"m,o":     "1=0 2=0.5 end", // the second
		"o,m,d u": "0=0 1=0 1=-0.25",
		"m,d":     "1=0 1=0 end", // no edge matches
	} {
		if got := runMachine(m, labels); got != expected {
			t.Errorf("%s: got %s, expected %s", labels, got, expected)
		}
	}
}

func TestParseMachine_RewardMachinesErrors(t *testing.T) {
	withFormula := func(formula string) string { return "0\n[]\n" + formatRMEdges("0,1,'"+formula+"',0") }
	runMachineErrorCases(t, []machineErrorCase{
		{"0\n(0,1,'a',ConstantRewardFunction(0))", "line 2: the second line must list the terminal states"},
		{"0\n[0]", "the initial state, 0, is terminal"},
		{"0\n[]\n(0,1,'a',RewardControl())", "line 3: the reward must be a ConstantRewardFunction"},
		{"0\n[]\n(0,1,'a',ConstantRewardFunction(1/2))", `line 3: the reward "1/2" is not a number`},
		{withFormula("a&(b|c)"), `line 3: formula "a&(b|c)": parentheses are not supported`},
		{"0\n[]\n(0,1,a,ConstantRewardFunction(1))", "line 3: expected an edge"},
		{"0\n[]\n(0,u1,'a',ConstantRewardFunction(1))", "line 3: expected an edge"},
		{"0\n[]\n(0,1,'a',ConstantRewardFunction(1)*2)", "line 3: expected an edge"},
		{"0\n[]\n(0,1,'a',ConstantRewardFunction(1)) (1,0,'a',ConstantRewardFunction(1))", "line 3: expected an edge"},
		{withFormula("a&"), "a proposition is missing"},
		{withFormula("a b"), "not one proposition"},
		{withFormula(strings.Repeat("a&", 40_000) + "a"), "the limit is 65536"},
		{"0 # lrm-propositions: coffee\n[]", "line 1: lrm-propositions: must be followed by pairs"},
		{"0 # lrm-propositions: c=coffee c=coin\n[]", "line 1: lrm-propositions: defines c twice"},
		{"0\n[] # lrm-copies: 1", "line 2: lrm-copies: must be followed by pairs"},
		{"0 # lrm-propositions: a=" + strings.Repeat("x", 60_000) + "\n[]\n" + formatRMEdges("0,0,'a|a',0"), "bytes in a formula"},
	})
}

// An rmSimulator has the behaviour that was observed in the reward_machines tool. It shares no code with the package.
type rmSimulator struct {
	initial  int
	edges    map[int][]simulatedEdge // by state; every terminal state is -1
	letterOf map[string]string       // by proposition, from the comment
}

type simulatedEdge struct {
	to      int
	formula string
	reward  float64
}

var (
	rmHeaderPattern = regexp.MustCompile(`^(\d+) #(.*)\n\[([\d, ]*)\] #.*\n`)
	// The tool takes no blank line, no line that is only a comment, and no name of several letters.
	rmEdgeLinePattern = regexp.MustCompile(`^\((\d+),(\d+),'((?:(?:!?[a-zA-Z0-9]|True|False)[&|])*(?:!?[a-zA-Z0-9]|True|False))',ConstantRewardFunction\((.+)\)\)\n$`)
)

func newRMSimulator(t *testing.T, text string) rmSimulator {
	t.Helper()
	header := rmHeaderPattern.FindStringSubmatch(text)
	s := rmSimulator{testkit.Must(strconv.Atoi(header[1])), map[int][]simulatedEdge{}, map[string]string{}}
	for pair := range strings.FieldsSeq(header[2]) {
		if letter, proposition, ok := strings.Cut(pair, "="); ok {
			s.letterOf[testkit.Must(url.PathUnescape(proposition))] = letter
		}
	}
	for line := range strings.Lines(text[len(header[0]):]) {
		match := rmEdgeLinePattern.FindStringSubmatch(line)
		if match == nil {
			t.Fatalf("the tool cannot read %q", line)
		}
		from := testkit.Must(strconv.Atoi(match[1]))
		edge := simulatedEdge{testkit.Must(strconv.Atoi(match[2])), match[3], testkit.Must(strconv.ParseFloat(match[4], 64))}
		if slices.Contains(strings.Split(header[3], ", "), match[2]) {
			edge.to = -1
		}
		if i := s.findEdge(from, edge.to); i >= 0 {
			s.edges[from][i] = edge // the last edge between two states replaces the others
		} else {
			s.edges[from] = append(s.edges[from], edge)
		}
	}
	return s
}

func (s rmSimulator) findEdge(from, to int) int {
	return slices.IndexFunc(s.edges[from], func(edge simulatedEdge) bool { return edge.to == to })
}

func (s rmSimulator) step(t *testing.T, u int, label lrm.Label) (next int, reward float64) {
	t.Helper()
	if len(s.edges[u]) == 0 {
		t.Fatalf("the tool raises KeyError in state %d, which has no edge", u)
	}
	isTrue := map[string]bool{"True": true}
	for _, proposition := range label.Propositions() {
		if letter, ok := s.letterOf[proposition]; ok {
			proposition = letter
		}
		isTrue[proposition] = true
	}
	isFalse := func(literal string) bool {
		name, negated := strings.CutPrefix(literal, "!")
		return isTrue[name] == negated
	}
	for _, edge := range s.edges[u] {
		for conjunction := range strings.SplitSeq(edge.formula, "|") {
			if !slices.ContainsFunc(strings.Split(conjunction, "&"), isFalse) {
				return edge.to, edge.reward
			}
		}
	}
	if i := s.findEdge(u, -1); i >= 0 {
		return -1, s.edges[u][i].reward // although that edge did not match
	}
	return -1, 0
}

// checkSameInRewardMachines compares m and text on every trace over alphabet, by a search of their product.
func checkSameInRewardMachines(t *testing.T, m lrm.Automaton, text string, alphabet []lrm.Label) {
	t.Helper()
	s := newRMSimulator(t, text)
	pairs := [][2]int{{m.Initial(), s.initial}}
	for i := 0; i < len(pairs); i++ {
		for _, label := range alphabet {
			next, expected, ended := m.Step(pairs[i][0], label)
			simulatedNext, got := s.step(t, pairs[i][1], label)
			if got != expected || ended != (simulatedNext == -1) {
				t.Fatalf("%v in states %v gives %v and state %d, expected %v and ended = %t, in\n%s", label, pairs[i], got, simulatedNext, expected, ended, text)
			}
			if pair := [2]int{next, simulatedNext}; !ended && !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
}

func TestEncodeMachine_SameTableInRewardMachines(t *testing.T) {
	rng, alphabet := rand.New(rand.NewPCG(3, 3)), synthetic.ListSubsets("c", "coin", "cookie", "鍵")
	for range 100 {
		m := generateTable(rng, alphabet)
		checkSameInRewardMachines(t, m, encodeMachine(m, formats.RewardMachines, alphabet...), alphabet)
	}
}

// hasTwoFinalRewards reports whether some state can end the task with two different rewards.
func hasTwoFinalRewards(m lrm.Automaton, alphabet []lrm.Label) bool {
	for u := range m.States() {
		finalRewards := map[float64]bool{}
		for _, label := range alphabet {
			if _, reward, ended := m.Step(u, label); ended {
				finalRewards[reward] = true
			}
		}
		if len(finalRewards) > 1 {
			return true
		}
	}
	return false
}

func TestEncodeMachine_SameRulesInRewardMachines(t *testing.T) {
	rng, alphabet := rand.New(rand.NewPCG(4, 4)), synthetic.ListSubsets("key", "door", "north", "south")
	refusedCount := 0
	for range 1000 {
		m := generateRuleMachine(rng, alphabet)
		text, err := tryEncodeMachine(m, formats.RewardMachines)
		if (err != nil) != hasTwoFinalRewards(m, alphabet) {
			t.Fatalf("got the error %v for %v", err, m.Spec())
		}
		if err != nil {
			refusedCount++
		} else {
			checkSameInRewardMachines(t, m, text, alphabet)
		}
	}
	if refusedCount < 100 || refusedCount > 900 {
		t.Errorf("%d of 1000 machines were refused, so one branch is hardly tested", refusedCount)
	}
}

func TestEncodeMachine_RewardMachinesText(t *testing.T) {
	m := parseMachine(`{"states": 3, "unmatched": "end", "rules": [
		{"from": 0, "formula": "k", "to": 1}, {"from": 0, "formula": "key", "to": 1, "reward": 2},
		{"from": 0, "formula": "door", "to": 1}, {"from": 1, "formula": "door", "to": 2}]}`)
	expected := "0 # initial state; lrm-propositions: d=door e=key\n[] # terminal states; lrm-copies: 3=1\n" +
		formatRMEdges("0,3,'k|d&!e',0", "0,1,'e',2", "1,2,'d',0", "2,2,'False',0", "3,2,'d',0")
	if got := encodeMachine(m, formats.RewardMachines); got != expected {
		t.Errorf("got\n%sexpected\n%s", got, expected)
	}
}

func TestEncodeMachine_RewardMachinesErrors(t *testing.T) {
	var manyTransitions, pairs []string
	for i := range 63 {
		manyTransitions = append(manyTransitions, fmt.Sprintf(`{"from": 0, "label": "p%d", "to": 1}`, i))
	}
	for i := range 30 { // the negation of their disjunction has 2^30 conjunctions
		pairs = append(pairs, fmt.Sprintf("p%d&q%[1]d", i))
	}
	for _, c := range []machineErrorCase{
		{"0\n[1]\n" + formatRMEdges("0,1,'a',1", "0,0,'!b',0"), "state 0 ends the task with reward 1, or with 0 if no edge matches"},
		{"0\n[1, 2]\n" + formatRMEdges("0,1,'a',1", "0,2,'True',-1"), "state 0 ends the task with reward 1 or -1"},
		{`{"transitions": [{"from": 0, "label": "a", "to": 0, "output": "beep"}]}`, "outputs that are not numbers"},
		{`{"transitions": [` + strings.Join(manyTransitions, ",") + `]}`, "63 propositions"},
		{"0\n[]\n" + formatRMEdges("0,0,'a',0", "0,1,'"+strings.Join(pairs, "|")+"',0", "0,0,'True',0"), "too complex"},
	} {
		if _, err := tryEncodeMachine(parseMachine(c.text), formats.RewardMachines); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%.100q: got %v, expected %s", c.text, err, c.expected)
		}
	}
}
