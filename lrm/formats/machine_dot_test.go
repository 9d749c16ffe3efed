package formats_test

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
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

// wrapInDigraph returns a graph whose initial state is s0, and whose statements start in line 2.
func wrapInDigraph(statements string) string {
	return "digraph { __start0 -> s0\n" + statements + "\n}"
}

var dotLanguageCases = []machineCase{
	{"comments, quotes and spaces", `/* a tool's */ digraph "g" { node [shape=circle]
		off; "on" [label="lit"] // states
		off->"on" [color=red label="a / 0"]; on -> off [label="b/2"]
		__start0 [shape=none]; __start0 -> off } // the end`, "a,b", "1=0 0=2"},
	{"subgraphs", wrapInDigraph(`subgraph cluster_0 { label="x"; { rank=same; s1; s2 } s0 -> s2 [label="a/1"] }`), "a", "2=1"},
	{"a chain, and ports", wrapInDigraph(`s0:n -> s1:f0:se -> s2 [label="a/1"]`), "a,a,a", "1=1 2=1 2=0"},
	{"a subgraph as an endpoint", wrapInDigraph(`{s0 s1} -> s2 [label="a/1"]; s2 -> s1 [label="b/2"]`), "a,b,a", "2=1 1=2 2=1"},
	{"a reopened subgraph", wrapInDigraph(`subgraph x {s0} subgraph x {s1} -> s2 [label="a/1"]`), "a", "2=1"},
	{"a list of nodes", wrapInDigraph(`s0, s1 -> s2 [label="a/1"]; s2 -> s1 [label="b/2"]`), "a,b,a", "2=1 1=2 2=1"},
	{"edge defaults end with their subgraph", wrapInDigraph(`edge [label="a/1"]; { edge [label="b/2"]; s0 -> s1 } s1 -> s0`), "b,a", "1=2 0=1"},
	{"node defaults apply when a node is created", wrapInDigraph(`inputs=formulas; node [shape=doublecircle] s2; s0; node [shape=circle]
		s0 -> s1 [label="a/0"]; s1 -> s2 [label="b/1"]`), "a,b", "1=0 2=1 end"},
	{"graph attributes in a list", wrapInDigraph(`graph ["inputs"="formulas", unmatched=end]; s0 -> s1 [label="a&!b/1"]`), "a c,a", "1=1 1=0 end"},
	{"attributes of a subgraph stay in it", wrapInDigraph(`{ inputs=formulas; s0 -> s1 [label="a/1"] }`), "a b,a", "0=0 1=1"},
	{"an entity needs a semicolon", wrapInDigraph(`inputs=formulas; s0 -> s0 [label="a&copy&amp;b&notes;/1"]`), "a copy b notes;", "0=1"},
	{"joined and continued strings", wrapInDigraph("s0 -> s1 [label=\"co\" /* */ +\n \"i\\\nn/1\"]"), "coin", "1=1"},
	{"an HTML label", wrapInDigraph(`s0 -> s1 [label=<<b>a&lt;b</b> / <i>2</i>>]`), "a<b", "1=2"},
	{"a label with several lines", wrapInDigraph(`s0 -> s1 [label="a/1\nb/2\l"]; s1 -> s0 [label=<c/3<br/>d/4>]`), "a,c,b,d", "1=1 0=3 1=2 0=4"},
	{"an invisible edge", wrapInDigraph(`s1 -> s0 [style=invis]; s0 -> s1 [label="a/1"]`), "a", "1=1"},
	{"a repeated edge of a strict graph", `STRICT dIgraph { __start0 -> a; a -> b; a -> b [label="a/1"] }`, "a", "1=1"},
	{"a point marks the initial state", `digraph { q.1 -> q-2 [label="a/1"]; entry [shape=point]; entry -> q-2; q-2 -> q.1 [label="b/2"] }`, "b,a", "1=2 0=1"},
	{"priorities", wrapInDigraph(`inputs=formulas; s0 -> s0 [label="True/0", priority=10]; s0 -> s1 [label="a/1", priority=9]`), "a", "1=1"},
}

func TestParseMachine_DOTLanguage(t *testing.T) { runMachineCases(t, dotLanguageCases) }

var dotKindCases = []machineCase{
	{"Mealy, with a slash in an input", wrapInDigraph(`s0 -> s1 [label="a/b/2"]`), "a/b", "1=2"},
	{"Mealy, with words", wrapInDigraph(`s0 -> s1 [label="coin/ beep"]; s1 -> s0 [label="a/3"]`), "coin,a", "1=0 0=3"},
	{"Mealy, with a slash in an output", wrapInDigraph(`s0 -> s1 [label="get/text/html"]`), "get", "1=0"},
	{"Mealy, with slashes in both", wrapInDigraph(`s0 -> s1 [label="get/index / text/html"]`), "get/index", "1=0"},
	{"Moore, as AALpy writes it", wrapInDigraph(`s0 [label="s0|2"]; s1 [label="{ s1 | 5 }"]
		s0 -> s1 [label=a]; s1 -> s1 [label=a]; s1 -> s0 [label=b]`), "b,a,a,b", "0=0 1=5 1=5 0=2"},
	{"Moore, as AutomataLib writes it", wrapInDigraph(`s0 [label="0 / 2"]; s1 [label="1 / 5"]; s0 -> s1 [label=a]`), "a", "1=5"},
	{"Moore, with outputs alone", wrapInDigraph(`s0 [label=0]; s1 [label=0]; s2 [label=4]; s0 -> s1 -> s2 [label=a]`), "a,a", "1=0 2=4"},
	{"Moore, declared", wrapInDigraph(`automaton=moore; s0 [label=0]; s1 [label=1]; s0 -> s1 [label="a/b"]`), "a/b", "1=1"},
	{"a DFA on bits", wrapInDigraph(`s1 [shape=doublecircle]; s0 -> s1 -> s1 [label=1]; s1 -> s0 -> s0 [label=0]`), "0,1,1,0", "0=0 1=1 1=1 0=0"},
	{"a partial DFA rejects", wrapInDigraph(`s1, s2 [peripheries=2]; s0 -> s1 [label=a]; s1 -> s2 [label=b]`), "a,a,b", "1=1 3=0 3=0"},
	{"a DFA that accepts nothing", wrapInDigraph(`s0 -> s1 -> s0 [label=a]`), "a,a", "1=0 0=0"},
	{"a stack operation is part of the input", wrapInDigraph(`s0 [shape=doublecircle]; s0 -> s0 [label=a]; s0 -> s0 [label="b / pop(x)"]`), "b,b / pop(x)", "0=0 0=1"},
	{"a declared kind has no probabilities", wrapInDigraph(`automaton=dfa; s0 [shape=doublecircle]; s0 -> s0 [label="volume:0.5"]`), "volume:0.5", "0=1"},
}

func TestParseMachine_DOTKinds(t *testing.T) { runMachineCases(t, dotKindCases) }

func TestParseMachine_DOTErrors(t *testing.T) {
	runMachineErrorCases(t, []machineErrorCase{
		{"digraph {", "line 1: invalid DOT"},
		{wrapInDigraph("a [label=\"x\" +\n\"y\"]\n/*\n*/ a [label]"), "line 5: invalid DOT"},
		{wrapInDigraph("\na [label=\"x]"), "line 3: the string has no closing quote"},
		{wrapInDigraph("a [label=<x]"), "line 2: the HTML label has no closing >"},
		{wrapInDigraph("/* a"), "line 2: the comment has no closing */"},
		{"graph { a -- b }", "line 1: the graph is undirected"},
		{wrapInDigraph("a -- b"), "line 2: -- is an undirected edge"},
		{"digraph {} digraph {}", "the file has 2 graphs"},
		{`digraph { a -> b [label="x/1"] }`, "no edge from __start0"},
		{wrapInDigraph(`s0 -> __start0`), "line 2: __start0 marks the initial state"},
		{wrapInDigraph(`s0 -> s1`), `line 2: the edge from "s0" to "s1" has no label`},
		{wrapInDigraph("s0 -> s1 [label=\"a/1\"]\ns1 -> s0 [label=b]"), `line 3: expected "input/output", as in line 2`},
		{wrapInDigraph(`s0 -> s1 [label="a\nb"]`), "line 2: each line of a label"},
		{wrapInDigraph(`s0 -> s1 [label="a/1,000"]`), `line 2: the reward "1,000" is not a plain number`},
		{wrapInDigraph(`s0 -> s1 [label="a/−1"]`), `line 2: the reward "−1" is not a plain number`},
		{wrapInDigraph(`s0 -> s1 [label="a & !b/1"]`), "line 2: \"a & !b/1\" may be a formula or a symbol"},
		{wrapInDigraph(`s0 -> s1 [label="go left/1"]; s0 -> s0 [label="left go/1"]`), "are one label"},
		{wrapInDigraph(`s0 [label=0]; s1 [label=1]; s0 -> s1 [label=a]`), "add automaton=moore or automaton=dfa"},
		{wrapInDigraph(`s0 [label="s0|1"]; s0 -> s1 [label=a]`), "but not every state's is"},
		{wrapInDigraph(`automaton=nfa`), "must be mealy, moore or dfa"},
		{wrapInDigraph(`unmatched=end`), "needs inputs=formulas"},
		{wrapInDigraph(`inputs=formulas; s0 -> s1 [label="a/beep"]`), "line 2: with inputs=formulas"},
		{wrapInDigraph(`inputs=formulas; s0 -> s1 [label="a/1", priority=high]`), "line 2: priority must be an integer"},
		{wrapInDigraph(`inputs=formulas; node [label="\N"]; s0 -> s0 [label="!b/0"]; s0 -> s1 [label="a/1"]`), "Graphviz has reordered the edges"},
		{"strict " + wrapInDigraph("s0 -> s1 [label=\"a/1\"]\ns0 -> s1 [label=\"b/1\"]"), "line 3: this edge replaces that of line 2"},
	})
}

func TestParseMachine_DOTNotDeterministic(t *testing.T) {
	runMachineErrorCases(t, []machineErrorCase{
		{wrapInDigraph("s0 -> s1 [label=\"a/x\"]\ns0 -> s1 [label=\"a/y\"]"), `line 3: the machine is nondeterministic: state "s0" has another transition on "a" in line 2`},
		{wrapInDigraph(`s0 -> {s1 s2} [label=a]`), "nondeterministic"},
		{wrapInDigraph(`s0 -> s1 [label="ε"]`), "nondeterministic"},
		{wrapInDigraph(`__start1 -> s1`), "nondeterministic"},
		{wrapInDigraph("s0 -> s1 [label=\"a:0.25\"]\ns0 -> s0 [label=\"a:0.75\"]"), "line 2: the model is stochastic"},
		{wrapInDigraph(`s0 -> s1 [label="a:1"]; s1 -> s0 [label="a:1"]`), "stochastic"},
		{wrapInDigraph(`s0 -> s1 [label="a/x:0.5"]; s0 -> s0 [label="a/y:0.5"]`), "stochastic"},
		{wrapInDigraph(`s0 -> s1 [label=0.3]; s0 -> s0 [label=0.7]; s1 -> s1 [label=1]`), "stochastic"},
	})
}

func TestParseMachine_DOTLimits(t *testing.T) {
	listNodes := func(count int) string {
		var names strings.Builder
		for i := range count {
			fmt.Fprint(&names, " s", i)
		}
		return names.String()
	}
	var partialDFA strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&partialDFA, "s%d -> s0 [label=a%[1]d]\n", i)
	}
	longLabel := `[label="` + strings.Repeat("a", 1<<20) + `/1"]`
	runMachineErrorCases(t, []machineErrorCase{
		{wrapInDigraph(strings.Repeat("{", 4<<20)), "100 nested subgraphs"},
		{wrapInDigraph(strings.Repeat("a,", 2<<20)), "1048576 edges"},
		{wrapInDigraph(strings.Repeat("{}", 3<<20)), "2097152 mentions"},
		{wrapInDigraph(listNodes(lrm.MaxStates + 1)), "10000 states"},
		{wrapInDigraph("subgraph x {" + listNodes(5000) + "} -> subgraph x {} " + longLabel), "defaults are expanded"},
		{wrapInDigraph("node " + longLabel + listNodes(5000)), "defaults are expanded"},
		{wrapInDigraph(partialDFA.String()), "completing the partial DFA"},
	})
}

// listDOTStatements returns the sorted edges and Moore states of a flat file, in the form that AALpy parses.
func listDOTStatements(text string) (statements []string) {
	for _, match := range regexp.MustCompile(`(?m)^\s*(s\d+ -> s\d+ \[label="[^"]*"|s\d+ \[label="s\d+(\|[^"]*"|", shape=doublecircle))`).FindAllStringSubmatch(text, -1) {
		statements = append(statements, match[1])
	}
	slices.Sort(statements)
	return statements
}

func TestEncodeMachine_KeepsInputsAndOutputs(t *testing.T) {
	for name, statements := range map[string]string{
		"an input that has no effect": `
			s0 -> s0 [label="idle/0"]
			s0 -> s0 [label="pull/1"]`,
		"Mealy": `
			s0 -> s1 [label="push button/RST(0,<1>) & close"]
			s0 -> s0 [label="a&b/text/html"]
			s1 -> s1 [label="push button/007"]
			s1 -> s1 [label="a&b/0"]`,
		"Moore": `
			s0 [label="s0|red light"]
			s1 [label="s1|2.50"]
			s0 -> s1 [label="tick"]
			s0 -> s0 [label="wait"]
			s1 -> s0 [label="tick"]`,
		"DFA": `
			s0 [label="s0", shape=doublecircle]
			s0 -> s1 [label="0"]
			s0 -> s0 [label="1"]
			s1 -> s1 [label="0"]
			s1 -> s1 [label="1"]`,
	} {
		var stored lrm.Machine
		testkit.Must(0, stored.GobDecode(testkit.Must(parseMachine(wrapInDigraph(statements)).(*lrm.Machine).GobEncode())))
		text := encodeMachine(parseMachine(encodeMachine(&stored, formats.JSON)), formats.DOT)
		if got, expected := listDOTStatements(text), listDOTStatements(statements); !slices.Equal(got, expected) || len(got) != strings.Count(statements, "\n") {
			t.Errorf("%s: got %q, expected %q", name, got, expected)
		}
	}
}

func TestEncodeMachine_SpecialOutputs(t *testing.T) {
	outputs := append([]string{" padded ", "two\nlines", "\x00\uFFFD", `a\|b`, "x / y", "p:0.5"}, specialWords...)
	for _, output := range outputs {
		if _, err := strconv.ParseFloat(output, 64); err == nil {
			continue // it would need a reward
		}
		mealy := testkit.Must(lrm.NewMachine(1, lrm.Transition{Output: output}, lrm.Transition{Label: lrm.NewLabel("a"), Output: "word"}))
		moore := testkit.Must(testkit.Must(lrm.NewMachine(2)).WithAnnotations(lrm.Annotations{StateOutputs: []string{output, "word"}}))
		for _, m := range []*lrm.Machine{mealy, moore} {
			if text := encodeMachine(m, formats.DOT); !reflect.DeepEqual(parseMachine(text), m) {
				t.Errorf("the output %q is changed by\n%s", output, text)
			}
		}
	}
}

func TestParseMachine_InitialStateKeepsItsOutput(t *testing.T) {
	for statements, expected := range map[string]lrm.Annotations{
		`a [label="a|off"]; b [label="b|on"]`: {StateOutputs: []string{"on", "off"}},
		`a; b [shape=doublecircle]`:           {Accepting: []bool{true, false}},
	} {
		m := parseMachine("digraph {" + statements + "; a -> b -> a [label=x]; __start0 -> b }").(*lrm.Machine)
		if got := m.Annotations(); !reflect.DeepEqual(got, expected) {
			t.Errorf("%s: got %v, expected %v", statements, got, expected)
		}
	}
}

func TestEncodeMachine_DOTErrors(t *testing.T) {
	for _, c := range []machineErrorCase{
		{`{"transitions": [{"from": 0, "label": "a", "to": 0, "reward": 1, "output": "beep"}]}`, `both the output "beep" and the reward 1`},
		{`{"transitions": [{"from": 0, "label": "a", "to": 0, "output": "1,000"}]}`, "looks like a reward"},
		{`{"state_outputs": ["0", "1"], "transitions": [{"from": 0, "label": "a", "to": 1}]}`, "the reward 0, but entering state 1 gives 1"},
		{`{"is_accepting": [false, false], "transitions": [{"from": 0, "label": "", "to": 1}]}`, "an empty label"},
	} {
		if _, err := tryEncodeMachine(parseMachine(c.text), formats.DOT); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: got %v, expected %s", c.text, err, c.expected)
		}
	}
}

// AALpy reads one statement a line, declares a state only in a line with a label,
// splits a label at its first slash, decodes nothing, and fails on a missing edge.
func TestEncodeMachine_SameTableInAALpy(t *testing.T) {
	rng, alphabet := rand.New(rand.NewPCG(5, 5)), synthetic.ListSubsets("key", "a&b", "<x>")
	for range 50 {
		m := generateTable(rng, alphabet)
		lines := strings.Split(encodeMachine(m, formats.DOT, alphabet...), "\n")
		for u := range m.States() {
			expected := []string{fmt.Sprintf(`s%d [label=`, u), "__start0 -> s0 "}
			for _, label := range alphabet {
				next, reward, _ := m.Step(u, label)
				expected = append(expected, fmt.Sprintf(`s%d -> s%d [label="%s/%v"]`, u, next, label.Text(), reward))
			}
			for _, prefix := range expected {
				if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, prefix) }) {
					t.Fatalf("no line starts with %s in %q", prefix, lines)
				}
			}
		}
	}
}

func runGraphviz(t *testing.T, format, input string) []byte {
	t.Helper()
	if _, err := exec.LookPath("dot"); err != nil && os.Getenv("CI") == "" {
		t.Skip("Graphviz is not installed")
	}
	dot := exec.CommandContext(t.Context(), "dot", "-T"+format)
	dot.Stdin = strings.NewReader(input)
	return testkit.Must(dot.Output())
}

func TestEncodeMachine_GraphvizDrawsLabelsVerbatim(t *testing.T) {
	printable := slices.DeleteFunc(slices.Clone(specialWords), func(word string) bool { return word[0] < ' ' })
	text := encodeMachine(lrm.OneState(), formats.DOT, lrm.NewTraces(lrm.NewTrace(printable...)).Labels()...)
	var svg struct {
		Texts []string `xml:"g>g>text"`
	}
	testkit.Must(0, xml.Unmarshal(runGraphviz(t, "svg", text), &svg))
	for _, word := range printable {
		if !slices.Contains(svg.Texts, word+"/0") {
			t.Errorf("%s is not among %q", word, svg.Texts)
		}
	}
}

func TestParseMachine_RewrittenByGraphviz(t *testing.T) {
	rng, alphabet := rand.New(rand.NewPCG(6, 6)), synthetic.ListSubsets("key", "center", `"\/&amp;`)
	var machines []lrm.Automaton
	for range 10 {
		machines = append(machines, generateTable(rng, alphabet), generateRuleMachine(rng, alphabet))
	}
	for _, c := range dotKindCases {
		machines = append(machines, parseMachine(c.text))
	}
	var texts []string
	for _, m := range machines {
		texts = append(texts, encodeMachine(m, formats.DOT))
	}
	for i, rewritten := range strings.SplitAfter(strings.TrimSpace(string(runGraphviz(t, "canon", strings.Join(texts, "")))), "\n}\n") {
		if got := encodeMachine(parseMachine(rewritten), formats.DOT); got != texts[i] {
			t.Errorf("got\n%sexpected\n%sfrom\n%s", got, texts[i], rewritten)
		}
	}
}

// Graphviz's canonical form has no chains, lists or joined strings, so it is an independent expansion of them.
func TestParseMachine_ExpandsLikeGraphviz(t *testing.T) {
	for _, c := range dotLanguageCases {
		if !strings.Contains(c.text, "q.1") { // Graphviz would split that name
			c.text = string(runGraphviz(t, "canon", c.text))
			runMachineCases(t, []machineCase{c})
		}
	}
}
