package formats_test

import (
	"bytes"
	"encoding/json/v2"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/internal/synthetic"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// pythonPropositions need escapes in a Python literal, and sort differently as UTF-16.
var pythonPropositions = []string{`"),exit(1),("`, "a\\N{'\x00", "\uff21", "é🍪"}

// generatePythonMachines returns a random machine of each kind, by the name of its module.
func generatePythonMachines(labels []lrm.Label) map[string]lrm.Automaton {
	const stateCount = 6
	rng := rand.New(rand.NewPCG(1, 2))
	sampleLiteral := func() lrm.Literal {
		return lrm.Literal{Proposition: pythonPropositions[rng.IntN(len(pythonPropositions))], Negated: rng.IntN(2) == 0}
	}
	var (
		transitions           []lrm.Transition
		guards, rewardedRules []lrm.Rule
	)
	for u := range stateCount {
		for _, i := range rng.Perm(len(labels))[:len(labels)/2] {
			transitions = append(transitions, lrm.Transition{From: u, Label: labels[i], To: rng.IntN(stateCount), Reward: rng.NormFloat64() * 1e-5})
		}
		for to := range stateCount {
			rule := lrm.Rule{From: u, To: to, Formula: lrm.Formula{{sampleLiteral(), sampleLiteral(), sampleLiteral()}, {sampleLiteral(), sampleLiteral(), sampleLiteral()}}}
			guards = append(guards, rule)
			rule.Reward = float64(rng.IntN(5) - 2)
			rewardedRules = append(rewardedRules, rule)
		}
	}
	constantRules := []lrm.Rule{{From: 1, To: 2, Formula: lrm.Formula{}}, {From: 1, To: 3, Formula: lrm.Formula{{}}}}
	table := testkit.Must(lrm.NewMachine(stateCount, transitions...))
	return map[string]lrm.Automaton{
		"table":    table,
		"guarded":  testkit.Must(table.WithRules(guards...)).WithFirstLabel(true),
		"filtered": testkit.Must(table.WithRules(guards...)).WithIgnored(pythonPropositions[0]),
		"rules":    testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{States: stateCount, Initial: 2, Terminal: []int{5}, Rules: rewardedRules})),
		"strict": testkit.Must(lrm.NewRuleMachine(lrm.RuleMachineSpec{
			States: stateCount, Rules: append(constantRules, rewardedRules...), TerminateOnNoMatch: true,
		})),
	}
}

// A wrapperStep is a reset or a step that testdata/track_machine.py printed.
type wrapperStep struct {
	IsReset, Terminated bool
	LabelIndex, State   int
	Reward              float64
}

func TestWriteMachine_PythonWrapperTracksMachine(t *testing.T) {
	const envReward = 100
	labels, directory := synthetic.ListSubsets(pythonPropositions...), t.TempDir()
	machines := generatePythonMachines(labels)
	names := slices.Sorted(maps.Keys(machines))
	for name, m := range machines {
		testkit.Must(0, formats.WriteMachine(filepath.Join(directory, name+".py"), m))
	}
	var stderr strings.Builder
	cmd := exec.Command(testkit.RequirePython(t), append([]string{"testdata/track_machine.py"}, names...)...)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "PYTHONPATH="+directory), bytes.NewReader(testkit.Must(json.Marshal(labels))), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	lines := slices.Collect(bytes.Lines(output))
	for i, name := range names {
		var steps []wrapperStep
		testkit.Must(0, json.Unmarshal(lines[i], &steps))
		m, u, visited := machines[name], 0, map[int]bool{}
		for index, actual := range steps {
			expected := wrapperStep{IsReset: actual.IsReset, LabelIndex: actual.LabelIndex}
			if label := lrm.FilterOf(m).Apply(nil, labels[actual.LabelIndex]); actual.IsReset {
				expected.State = lrm.StartState(m, label)
			} else {
				expected.State, expected.Reward, expected.Terminated = m.Step(u, label)
				if _, isTable := m.(*lrm.Machine); isTable {
					expected.Reward = envReward
				}
			}
			if actual != expected {
				t.Fatalf("%s, step %d from state %d: %+v, expected %+v", name, index, u, actual, expected)
			}
			u, visited[expected.State] = expected.State, true
		}
		if len(steps) != 100_000 || len(visited) != m.States() {
			t.Errorf("%s: %d steps visited %d states, expected 100000 and %d", name, len(steps), len(visited), m.States())
		}
	}
}
